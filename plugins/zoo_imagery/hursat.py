"""HURSAT-B1. Its own WindSpd is no best-track wind, so labels must come from a track."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

import zoo
from zoo import Array

NAME = re.compile(r"(\d{7}[NS]\d{5})\.[^.]*\.(\d{4}\.\d\d\.\d\d\.\d{4})\..*hursat-b1.*\.nc")
CHANNELS = {"ir": "IRWIN", "wv": "IRWVP"}


class Hursat:
    """Read with h5py, which opens these files ten times as fast as netCDF4 does."""

    def recognises(self, path: Path, head: bytes) -> bool:
        if NAME.fullmatch(path.name):
            return True
        return head.startswith(b"\x89HDF") and {"IRWIN", "CentLat", "htime"} <= zoo.netcdf.names_in(
            path
        )

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        table = pd.DataFrame(map(_row, paths))
        # Of several satellites at one time, the first usable one is kept: put the best view first.
        return zoo.Source(
            table.assign(time=zoo.to_seconds(table["time"])).sort_values("vza", kind="stable")
        )


def _row(path: Path) -> dict[str, Any]:
    picture = zoo.Picture(path, functools.partial(_cut, path), channels=tuple(CHANNELS))
    row = {"image": path.name, "picture": picture, "vza": np.nan}
    try:
        with h5py.File(path) as file:
            row |= {
                name: round(float(np.ravel(file[variable][()])[0]), 3)
                for name, variable in (("lat", "CentLat"), ("lon", "CentLon"), ("vza", "VZA"))
                if variable in file
            }
            storm = (
                b"".join(np.ravel(file["sid"][()])).decode().strip()
                if "sid" in file
                else path.name.split(".")[0]
            )
            return row | {
                "storm_id": storm,
                "time": pd.Timestamp(float(file["htime"][0]), unit="D"),
            }
    except (OSError, KeyError) as error:  # a damaged file still gets its row, and a reason
        if not (named := NAME.fullmatch(path.name)):
            raise zoo.ZooError(f"{path} is damaged: {error}") from error
        return row | {
            "storm_id": named[1],
            "time": pd.to_datetime(named[2], format="%Y.%m.%d.%H%M"),
        }


def _cut(path: Path, target: zoo.Target) -> dict[str, Array]:
    with h5py.File(path) as file:
        if np.isnan(target.lat) or "IRWIN" not in file:
            raise zoo.Unusable("unreadable picture: it has no IRWIN or no centre")
        lats, lons = file["lat"][()], file["lon"][()]
        layers = {
            channel: _kelvin(file[name]) for channel, name in CHANNELS.items() if name in file
        }
    return {channel: target.from_lat_lon(kelvin, lats, lons) for channel, kelvin in layers.items()}


def _kelvin(variable: Any) -> Array:
    """The fill value unpacks to -1 K, which regridding masks."""
    zoo.netcdf.require_kelvin(variable.name, np.ravel(variable.attrs.get("units", ""))[0])
    scale, offset = (
        np.float32(np.ravel(variable.attrs.get(n, v))[0])
        for n, v in (("scale_factor", 1), ("add_offset", 0))
    )
    return np.asarray(variable[0] * scale + offset)
