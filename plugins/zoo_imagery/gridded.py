"""Wide imagery in CF netCDF: GridSat-B1, MERGIR, and any other grid of brightness temperature."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import zoo
from zoo import Array, netcdf

KNOWN = {"ir": ("irwin_cdr", "tb", "irwin", "ir", "bt", "tbb"), "wv": ("irwvp", "wv")}
AXES = {
    "lat": ("lat", "latitude", "degrees_north", "degree_north"),
    "lon": ("lon", "longitude", "degrees_east", "degree_east"),
    "time": ("time",),
}


class Gridded:
    generic = True

    def recognises(self, path: Path, head: bytes) -> bool:
        if not head.startswith(netcdf.SIGNATURES) or not netcdf.names_in(path):
            return False
        with netcdf.opened(path) as file:
            return bool(_fields(file))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        rows = []
        for path in paths:
            try:
                names, times = _describe(path)
            except zoo.ZooError as error:
                raise zoo.ZooError(f"{path}: {error}") from error
            for index, time in enumerate(times):
                cut = functools.partial(_cut, path, names, index)
                picture = zoo.Picture(path, cut, str(index), wide=True, channels=tuple(names))
                rows.append({"time": time, "image": path.name, "picture": picture})
        return zoo.Source(pd.DataFrame(rows))


def _axis(file: Any, axis: str) -> Any:
    for variable in file.variables.values():
        words = (
            variable.name,
            getattr(variable, "standard_name", ""),
            getattr(variable, "units", ""),
        )
        if variable.size > (axis != "time") and any(
            str(word).lower() in AXES[axis] for word in words
        ):
            return variable
    return None


def _fields(file: Any) -> list[Any]:
    """Variables on the latitude-longitude grid."""
    lat, lon = _axis(file, "lat"), _axis(file, "lon")
    if lat is None or lon is None or len(plane := {*lat.dimensions, *lon.dimensions}) != 2:
        return []
    return [
        v for v in file.variables.values() if plane <= set(v.dimensions) and v not in (lat, lon)
    ]


def _describe(path: Path) -> tuple[dict[str, str], Array]:
    with netcdf.opened(path) as file:
        fields = {each.name.lower(): each for each in _fields(file)}
        found = {
            c: next((fields[n] for n in names if n in fields), None) for c, names in KNOWN.items()
        }
        if found["ir"] is None:
            others = [each for each in fields.values() if each is not found["wv"]]
            titles = [
                f"{each.name} {getattr(each, 'standard_name', '')} {getattr(each, 'long_name', '')}"
                for each in others
            ]
            bright = [
                each
                for each, title in zip(others, titles, strict=True)
                if "brightness" in title.lower()
            ]
            for each in others if len(others) == 1 else ():
                netcdf.require_kelvin(each.name, getattr(each, "units", ""))
            if len(bright) != 1:
                raise zoo.ZooError(
                    f"cannot tell which of {', '.join(fields)} is the 11-micron brightness"
                    " temperature; name that variable Tb"
                )
            found["ir"] = bright[0]
        for each in (each for each in found.values() if each is not None):
            netcdf.require_kelvin(each.name, getattr(each, "units", ""))
        if (time := _axis(file, "time")) is None:
            raise zoo.ZooError("it has no time coordinate")
        return {c: each.name for c, each in found.items() if each is not None}, netcdf.times(time)


def _cut(path: Path, names: dict[str, str], index: int, target: zoo.Target) -> dict[str, Array]:
    with netcdf.opened(path) as file:
        lat, lon = _axis(file, "lat"), _axis(file, "lon")
        plane = lat.dimensions + lon.dimensions if lat.ndim == 1 else lat.dimensions
        regrid = target.from_lat_lon if lat.ndim == 1 else target.from_swath
        clock = _axis(file, "time").dimensions
        return {
            channel: regrid(
                _Plane(file[name], plane, dict.fromkeys(clock, index)),
                netcdf.numbers(lat),
                netcdf.numbers(lon),
            )
            for channel, name in names.items()
        }


class _Plane:
    """One time of a variable as (row, column), read only where it is sliced."""

    def __init__(self, variable: Any, plane: tuple[str, str], at: dict[str, int]) -> None:
        self.variable, self.plane, self.at = variable, plane, at
        sizes = dict(zip(variable.dimensions, variable.shape, strict=True))
        self.shape = tuple(sizes[name] for name in plane)
        for name in sizes.keys() - {*plane, *at}:
            if sizes[name] > 1:
                raise zoo.ZooError(f"'{variable.name}' has several values along '{name}'; keep one")

    def __getitem__(self, window: tuple[slice, slice]) -> Array:
        chosen: dict[str, Any] = {**self.at, **dict(zip(self.plane, window, strict=True))}
        order = self.variable.dimensions
        values = netcdf.numbers(self.variable, tuple(chosen.get(name, 0) for name in order))
        return (
            values
            if order.index(self.plane[0]) < order.index(self.plane[1])
            else np.transpose(values)
        )
