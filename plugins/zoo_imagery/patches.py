"""A rectangle of a satellite's own pixels, in memory."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

import zoo
from zoo import Array
from zoo_imagery import maps

OUTLINE_POINTS = 17


@dataclass(frozen=True)
class Patch:
    """Its axes are metres on the projection; with none, they are latitudes and longitudes."""

    kelvin: Array
    ys: Array
    xs: Array
    projection: maps.Projection

    def cut(self, target: zoo.Target) -> Array:
        if not self.projection:
            return target.from_lat_lon(self.kelvin, self.ys, self.xs)
        return maps.cut(self.projection, self.kelvin, self.ys, self.xs, target)

    def around(self, wanted: zoo.Wanted) -> "Patch":
        rows, columns = window(self.projection, self.ys, self.xs, wanted)
        kelvin = self.kelvin[rows, columns]
        return replace(self, kelvin=kelvin, ys=self.ys[rows], xs=self.xs[columns])


def outline(
    wanted: zoo.Wanted, half_width_km: float = zoo.Wanted.half_width_km
) -> tuple[Array, Array]:
    """Latitudes and longitudes spread over the square round a storm."""
    grid = zoo.Grid(OUTLINE_POINTS, 2 * half_width_km / (OUTLINE_POINTS - 1))
    return zoo.Target(grid, wanted.lat, wanted.lon).lat_lon()


def between(axis: Array, values: Array) -> slice:
    """The part of an axis that these values span, with a pixel to spare; it may be empty."""
    values, step = values[np.isfinite(values)], abs(axis[1] - axis[0])
    low, high = values.min(initial=np.inf) - step, values.max(initial=-np.inf) + step
    inside = np.flatnonzero((axis >= low) & (axis <= high))
    return slice(int(inside[0]), int(inside[-1]) + 1) if len(inside) else slice(0, 0)


def window(
    projection: maps.Projection, ys: Array, xs: Array, wanted: zoo.Wanted
) -> tuple[slice, slice]:
    """The rows and columns round a storm."""
    y, x = maps.place(projection, wanted.lat, wanted.lon)
    if not (ys.min() <= y <= ys.max() and xs.min() <= x <= xs.max()):
        raise zoo.ZooError("it does not cover the storm")
    down, across = maps.place(projection, *outline(wanted))
    return between(ys, down), between(xs, across)


def mosaic(patches: Sequence[Patch]) -> Patch:
    """Of patches on one regular grid. What lies between them is missing."""
    ys, tops = _common_axis([patch.ys for patch in patches])
    xs, lefts = _common_axis([patch.xs for patch in patches])
    kelvin = np.full((len(ys), len(xs)), np.nan, np.float32)
    for patch, top, left in zip(patches, tops, lefts, strict=True):
        kelvin[top : top + len(patch.ys), left : left + len(patch.xs)] = patch.kelvin
    return Patch(kelvin, ys, xs, patches[0].projection)


def _common_axis(axes: Sequence[Array]) -> tuple[Array, list[int]]:
    """An axis that spans them all, and where each starts on it."""
    step = (axes[0][-1] - axes[0][0]) / (len(axes[0]) - 1)
    origin = min((axis[0] for axis in axes), key=lambda value: value / step)
    starts = [round((axis[0] - origin) / step) for axis in axes]
    length = max(start + len(axis) for start, axis in zip(starts, axes, strict=True))
    if length > 2**13:
        raise zoo.ZooError("its parts do not lie on one grid")
    return origin + step * np.arange(length), starts
