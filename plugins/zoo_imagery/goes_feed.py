"""GOES full disks of band 13, of which only the chunks round the storm are fetched."""

import functools
import re

import numpy as np

import zoo
from zoo import netcdf
from zoo_imagery import patches, pieces, remote_netcdf, satellites

WINDOW_BAND = re.compile(r"OR_ABI-L2-CMIPF-M\dC13_G\d\d_s.*\.nc")
SHARE = 0.2  # of a full disk's bytes, in the rows round a storm


class East:
    """GOES-16 and GOES-19, at 75° W."""

    post = satellites.GOES_EAST

    def rank(self, wanted: zoo.Wanted) -> float | None:
        return self.post.rank(wanted)

    def find(self, hosts: zoo.Hosts, wanted: zoo.Wanted) -> zoo.Piece | None:
        for bucket in self.post.buckets(wanted.time):
            for remote in hosts.objects(bucket, f"ABI-L2-CMIPF/{wanted.time:%Y/%j/%H}/"):
                start = satellites.scan_start(remote.name, wanted)
                if start and WINDOW_BAND.fullmatch(remote.name):
                    around = functools.partial(_around, wanted)
                    patch = functools.partial(remote_netcdf.read, remote, around)
                    return pieces.piece(remote.name, SHARE * remote.size, wanted, start, patch)
        return None


class West(East):
    """GOES-17 and GOES-18, at 137° W."""

    post = satellites.GOES_WEST


def _around(wanted: zoo.Wanted, file: remote_netcdf.File) -> patches.Patch:
    netcdf.require_kelvin("CMI", file.root["CMI"].attrs.get("units", ""))
    projection = remote_netcdf.attributes(file.root["goes_imager_projection"])
    ys, xs = (file.numbers(axis) * projection["perspective_point_height"] for axis in "yx")
    window = rows, columns = patches.window(projection, ys, xs, wanted)
    names = [name for name in ("CMI", "DQF") if name in file.root]
    file.require(*((file.root[name], window) for name in names))
    kelvin = file.numbers("CMI", window)
    if "DQF" in names:
        kelvin[file.numbers("DQF", window) != 0] = np.nan
    return patches.Patch(kelvin, ys[rows], xs[columns], projection)
