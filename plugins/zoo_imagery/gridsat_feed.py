"""GridSat-B1, for the years before today's satellites and the places that they do not see."""

import functools

import numpy as np

import zoo
from zoo_imagery import patches, pieces, remote_netcdf
from zoo_imagery.geostationary import MOST_ZENITH

BUCKET, VARIABLE = "noaa-cdr-gridsat-b1-pds", "irwin_cdr"
FIRST_YEAR, HOURS_APART, FARTHEST_LAT = 1980, 3, 70
SHARE = 0.3  # of a file's bytes, at worst: the window is one of its several images


class GridSat:
    """GridSat-B1, every three hours from 1980."""

    def rank(self, wanted: zoo.Wanted) -> float | None:
        time = wanted.time
        is_due = time.year >= FIRST_YEAR and time.hour % HOURS_APART == time.minute == 0
        return MOST_ZENITH + 1 if is_due and abs(wanted.lat) < FARTHEST_LAT else None

    def find(self, hosts: zoo.Hosts, wanted: zoo.Wanted) -> zoo.Piece | None:
        # A month's listing serves all its times.
        month = hosts.objects(BUCKET, f"data/{wanted.time:%Y/GRIDSAT-B1.%Y.%m}.")
        for remote in reversed(month):
            if remote.name.startswith(f"GRIDSAT-B1.{wanted.time:%Y.%m.%d.%H}."):
                around = functools.partial(_around, wanted)
                patch = functools.partial(remote_netcdf.read, remote, around)
                return pieces.piece(remote.name, SHARE * remote.size, wanted, wanted.time, patch)
        return None


def _around(wanted: zoo.Wanted, file: remote_netcdf.File) -> patches.Patch:
    lats, lons = file.numbers("lat"), file.numbers("lon")
    lat, lon = patches.outline(wanted)
    rows = patches.between(lats, lat)
    # Across 180 degrees, the storm lies at both ends of the rows.
    runs = [patches.between(lons, lon + turn) for turn in (-360, 0, 360)]
    runs = [run for run in runs if run.stop]
    if not (rows.stop and runs):
        raise zoo.ZooError("it does not cover the storm")
    windows = [(slice(0, 1), rows, run) for run in runs]
    file.require(*((file.root[VARIABLE], window) for window in windows))
    kelvin = np.hstack([file.numbers(VARIABLE, window)[0] for window in windows])
    return patches.Patch(kelvin, lats[rows], np.hstack([lons[run] for run in runs]), {})
