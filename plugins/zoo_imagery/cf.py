"""An image in a netCDF file: its times and its place on the Earth, however it was last saved."""

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

import zoo
from zoo import Array, netcdf
from zoo_imagery import maps

# What marks a coordinate: its name, standard name or units. The earlier word is the surer sign.
MARKS = {
    "time": ("time", "htime", "t", "valid_time"),
    "lat": ("lat", "latitude", "degrees_north", "degree_north"),
    "lon": ("lon", "longitude", "degrees_east", "degree_east"),
    "y": ("projection_y_coordinate", "projection_y_angular_coordinate", "y"),
    "x": ("projection_x_coordinate", "projection_x_angular_coordinate", "x"),
}
METRES = {"m": 1, "metre": 1, "metres": 1, "meter": 1, "meters": 1, "km": 1000}
RADIANS = ("rad", "radian", "radians")

# From one frame of an image to its kelvin within a window of rows and columns.
ReadWindow = Callable[[tuple[slice, slice]], Array]


class Image:
    """A variable on a grid of latitudes and longitudes or on a map, at one time or several."""

    def __init__(self, variable: Any) -> None:
        self.variable = variable
        self.time = _time_of(variable)
        self.clock = self.time.dimensions if self.time is not None else ()
        self.projection = _projection_of(variable)
        self.axes = self._axes("y", "x") if self.projection is not None else None
        if self.axes is None:
            self.projection, self.axes = None, self._axes("lat", "lon")

    def _axes(self, *kinds: str) -> tuple[Any, Any] | None:
        """Two coordinates that span two of the image's own dimensions."""
        for down in _marked(self.variable, kinds[0]):
            for across in _marked(self.variable, kinds[1]):
                spans = self._span(down), self._span(across)
                plane = {*spans[0], *spans[1]}
                if len(plane) == 2 and len(spans[0]) == len(spans[1]):
                    return down, across
        return None

    def _span(self, variable: Any) -> tuple[str, ...]:
        """A variable's dimensions, less time and those of length one."""
        return tuple(name for name in _long_dimensions(variable) if name not in self.clock)

    def _known_axes(self) -> tuple[Any, Any]:
        if self.axes is None:
            raise zoo.ZooError(
                f"'{self.variable.name}' has lost its place on the Earth: keep its latitudes and"
                " longitudes, or its x, y and the variable that describes their projection"
            )
        return self.axes

    def _plane(self) -> tuple[str, ...]:
        """The dimensions of the rows and the columns."""
        down, across = self._known_axes()
        plane = tuple(dict.fromkeys(self._span(down) + self._span(across)))
        if others := [name for name in self._span(self.variable) if name not in plane]:
            raise zoo.ZooError(
                f"'{self.variable.name}' has several values along '{others[0]}'; keep one"
            )
        return plane

    def times(self, otherwise: pd.Timestamp = pd.NaT) -> list[pd.Timestamp]:
        """Each frame's time. `otherwise` serves a lone frame that has lost its coordinate."""
        self._plane()  # refuses an image that could not be cut, before it gets any rows
        if self.time is not None:
            return list(pd.DatetimeIndex(netcdf.times(self.time)))
        if pd.isna(otherwise):
            raise zoo.ZooError("it has no time coordinate")
        return [otherwise]

    def read(self, variable: Any, frame: int, window: tuple[slice, ...] = ()) -> Array:
        """One frame of any variable that shares the image's dimensions, as (row, column)."""
        plane = self._plane()
        chosen: dict[str, Any] = dict.fromkeys(self.clock, frame)
        chosen |= dict(zip(plane, window or (slice(None), slice(None)), strict=True))
        values = netcdf.numbers(variable, tuple(chosen.get(d, 0) for d in variable.dimensions))
        return values.T if self._span(variable) == plane[::-1] else values

    def pixels(self, frame: int, kelvin: ReadWindow | None = None) -> tuple[Any, Array, Array]:
        """One frame, read only where it is sliced, and the coordinates of its rows and columns."""
        sizes = dict(zip(self.variable.dimensions, self.variable.shape, strict=True))
        pixels = _OnDemand(
            kelvin or functools.partial(self.read, self.variable, frame),
            tuple(sizes[name] for name in self._plane()),
        )
        down, across = (self.read(axis, frame) for axis in self._known_axes())
        if down.ndim == 2 or not (_uneven(down) or _uneven(across)):
            return pixels, down, across
        # Frames on different grids were joined, so each has only some of the rows and columns.
        whole = pixels[:, :]
        rows, columns = (~np.isnan(whole).all(axis=axis) for axis in (1, 0))
        if min(rows.sum(), columns.sum()) < 2:
            return whole, down, across
        return whole[rows][:, columns], down[rows], across[columns]

    def cut(self, frame: int, target: zoo.Target, kelvin: ReadWindow | None = None) -> Array:
        """One frame on the target's grid. `kelvin` reads an image that is not stored in kelvin."""
        pixels, down, across = self.pixels(frame, kelvin)
        if down.ndim == 2:
            return target.from_swath(pixels, down, across)
        if self.projection is None:
            return target.from_lat_lon(pixels, down, across)
        return self._from_map(pixels, down, across, target)

    def _from_map(self, pixels: Any, ys: Array, xs: Array, target: zoo.Target) -> Array:
        description = vars(self.projection)
        units = str(getattr(self._known_axes()[0], "units", "")).lower()
        if units in RADIANS and "perspective_point_height" in description:
            metres = float(description["perspective_point_height"])  # of a scan angle
        elif units in METRES:
            metres = METRES[units]
        else:
            raise zoo.ZooError(f"its x and y are in '{units}'; metres or radians are expected")
        return maps.cut(description, pixels, ys * metres, xs * metres, target)


def planes(group: Any) -> list[Any]:
    """The numeric variables that could be images."""
    variables = [each for each in group.variables.values() if each.ndim >= 2]
    return [v for v in variables if len(_long_dimensions(v)) >= 2 and not netcdf.is_text(v)]


def coverage(group: Any) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The start and end in a file's attributes. A joined file keeps those of its first part."""
    stated = [getattr(group, f"time_coverage_{end}", None) for end in ("start", "end")]
    start, end = pd.to_datetime(stated, format="ISO8601", utc=True, errors="coerce")
    return start.tz_localize(None), end.tz_localize(None)


def number_at(group: Any, name: str, frame: int = 0) -> float:
    """From a variable with one value for each frame, or one for all; NaN if there is none."""
    if name not in group.variables:
        return np.nan
    values = np.ravel(netcdf.numbers(group[name]))
    return float(values[min(frame, len(values) - 1)])


def _long_dimensions(variable: Any) -> list[str]:
    sizes = zip(variable.dimensions, variable.shape, strict=True)
    return [name for name, size in sizes if size > 1]


def _marked(image: Any, kind: str) -> Iterator[Any]:
    """The coordinates of this kind that lie along an image's dimensions, the surest first."""
    beside = [v for v in image.group().variables.values() if v is not image]
    for attribute in ("name", "standard_name", "units"):
        words = [str(getattr(variable, attribute, "")).lower() for variable in beside]
        for mark in MARKS[kind]:
            for variable, word in zip(beside, words, strict=True):
                if word == mark and set(_long_dimensions(variable)) <= set(image.dimensions):
                    yield variable


def _time_of(image: Any) -> Any:
    """The time of each whole frame, which is not that of each line or pixel."""

    def candidates() -> Iterator[Any]:
        variables = image.group().variables
        own = [*image.dimensions, *str(getattr(image, "coordinates", "")).split()]
        attached = [variables[name] for name in own if name in variables]
        yield from (each for each in attached if each.name in MARKS["time"])
        yield from _marked(image, "time")
        yield from (each for each in attached if " since " in str(getattr(each, "units", "")))

    for time in candidates():
        if len(set(_long_dimensions(image)) - set(time.dimensions)) >= 2 and time.ndim <= 1:
            return time
    return None


def _projection_of(image: Any) -> Any:
    """The variable that describes an image's map projection, if it has one."""
    variables = image.group().variables
    if "grid_mapping" in image.ncattrs():
        maps = [variables[image.grid_mapping]] if image.grid_mapping in variables else []
    else:
        maps = [each for each in variables.values() if "grid_mapping_name" in each.ncattrs()]
    if len(maps) != 1 or getattr(maps[0], "grid_mapping_name", "") == "latitude_longitude":
        return None
    return maps[0]


def _uneven(axis: Array) -> bool:
    """Whether the step changes abruptly, which it does on no single grid."""
    steps = np.abs(np.diff(np.unwrap(axis, period=360)))
    return bool((np.abs(np.diff(steps)) > 0.02 * np.median(steps)).any())


class _OnDemand:
    """An array that is read only where it is sliced."""

    def __init__(self, read: ReadWindow, shape: tuple[int, ...]) -> None:
        self.read, self.shape = read, shape

    def __getitem__(self, window: tuple[slice, slice]) -> Array:
        return self.read(window)
