"""The storm-centred grid, and the one path from any source's pixels onto it."""

import functools
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.imagery.channels import WINDOW, Channel
from zoo.storms.geography import KM_PER_DEGREE, displace, wrap

MAX_PIXELS = 64_000_000  # of one picture that has to be decoded whole
GAP_STEPS = 2.5  # an axis has a gap where one step is as long as so many of its neighbours
OUTSIDE = "centre outside the image"


class Unusable(Exception):
    """One frame cannot be used. The message becomes its row's `reason`."""


@dataclass(frozen=True)
class Grid:
    """A square of pixels, north up, true in distance and bearing from the storm at its middle.

    The default is that of the largest public archive, which then needs no resampling.

    Attributes:
        pixels: the length of a side.
        km_per_pixel: the size of a pixel.

    Raises:
        ZooError: unless there are 16 to 1024 pixels a side, each larger than 0 km.

    Example:
        ```python
        east_km, north_km = zoo.Grid().offsets
        northern_core = (zoo.Grid().radius < 100) & (north_km > 0)
        ```
    """

    pixels: int = 256
    km_per_pixel: float = 5.08

    def __post_init__(self) -> None:
        if not (16 <= self.pixels <= 1024 and self.km_per_pixel > 0):
            raise ZooError("a grid has 16 to 1024 pixels a side, each larger than 0 km")

    @functools.cached_property
    def offsets(self) -> tuple[Array, Array]:
        """Kilometres east and north of the centre, for every pixel."""
        axis = (np.arange(self.pixels) - (self.pixels - 1) / 2) * self.km_per_pixel
        east, north = np.meshgrid(axis.astype(np.float32), -axis.astype(np.float32))
        return east, north

    @functools.cached_property
    def radius(self) -> Array:
        """Kilometres from the centre, for every pixel."""
        return np.asarray(np.hypot(*self.offsets))


@dataclass(frozen=True)
class Target:
    """A grid at one storm centre, onto which a reader's `Picture` puts its pixels.

    Call the `from_` method that suits the file's geometry. Each turns values outside the channel's
    range into NaN. For any channel but `ir`, an unusable picture gives all NaN and no error.

    Attributes:
        grid: the grid to fill.
        lat: the centre's latitude; NaN if unknown.
        lon: its longitude, east positive.
        channel: the channel being filled.
    """

    grid: Grid
    lat: float = np.nan
    lon: float = np.nan
    channel: Channel = WINDOW

    def of(self, channel: Channel) -> "Target":
        """Turns to another channel.

        Args:
            channel: that channel.

        Returns:
            The same grid and centre, with that channel's limits.

        Example:
            ```python
            target = zoo.Target(zoo.Grid(), 15, 135).of(zoo.Channel("h89", 60, 320))
            ```
        """
        return replace(self, channel=channel)

    def lat_lon(self) -> tuple[Array, Array]:
        """Says where the grid's pixels lie.

        Returns:
            Latitudes and longitudes, each as (y, x). Longitudes are not wrapped.

        Example:
            ```python
            lats, lons = zoo.Target(zoo.Grid(), 15, 135).lat_lon()
            ```
        """
        return displace(self.lat, self.lon, *self.grid.offsets)

    def from_centred(self, kelvin: Array, km_north: float, km_east: float | None = None) -> Array:
        """Regrids a north-up picture that has the storm at its middle.

        Args:
            kelvin: the picture, as (y, x).
            km_north: a pixel's size from north to south.
            km_east: its size from west to east, if that differs.

        Returns:
            Kelvin on the grid, with NaN for missing pixels.

        Raises:
            Unusable: if the pixels are too coarse.
            ZooError: if the values are not kelvin.

        Example:
            ```python
            frame = zoo.Target(zoo.Grid()).from_centred(np.full((301, 301), 280.0), 4)
            print(frame.shape)  # (256, 256)
            ```
        """
        km_east = km_east or km_north
        if fault := self._too_coarse(max(km_north, km_east)):
            return self._nothing(fault)
        top, left = ((side - self.grid.pixels) / 2 for side in kelvin.shape)
        aligned = min(top, left) >= 0 and top.is_integer() and left.is_integer()
        if aligned and km_north == km_east == self.grid.km_per_pixel:
            rows, columns = (slice(int(at), int(at) + self.grid.pixels) for at in (top, left))
            return _masked(kelvin[rows, columns], self.channel)
        pixels = _centred_pixels(self.grid, kelvin.shape, km_north, km_east)
        return self._sample(kelvin, *pixels, min(km_north, km_east))

    def from_lat_lon(self, kelvin: Any, lats: Array, lons: Array) -> Array:
        """Regrids an array on latitudes and longitudes, reading only the part near the storm.

        Args:
            kelvin: any sliceable (lat, lon) array.
            lats: its rows' latitudes, in any order.
            lons: its columns' longitudes, in any order.

        Returns:
            Kelvin on the grid, with NaN for missing pixels.

        Raises:
            Unusable: if the centre is outside the array, or its pixels are too coarse.
            ZooError: if the values are not kelvin.

        Example:
            ```python
            lats, lons = np.linspace(5, 25, 401), np.linspace(125, 145, 401)
            target = zoo.Target(zoo.Grid(), 15, 135)
            frame = target.from_lat_lon(np.full((401, 401), 280.0), lats, lons)
            ```
        """
        # Longitudes are counted from the storm, so that no seam of the array's lies near it.
        lat, lon = self.lat_lon()
        axes = lats.astype(float), wrap(lons.astype(float) - self.lon)
        km = KM_PER_DEGREE * float(np.nanmedian(np.abs(np.diff(lats))))
        return self.from_axes(kelvin, axes, (lat, wrap(lon - self.lon)), km)

    def from_axes(
        self, kelvin: Any, axes: tuple[Array, Array], at: tuple[Array, Array], km: float
    ) -> Array:
        """Regrids an array on the axes of a map projection.

        Args:
            kelvin: any sliceable (y, x) array.
            axes: its y and x coordinates.
            at: the y and x of each grid pixel on that map: project `lat_lon()` to get them.
            km: about how large the array's pixels are.

        Returns:
            Kelvin on the grid, with NaN for missing pixels.

        Raises:
            Unusable: if the centre is outside the array, or its pixels are too coarse.
            ZooError: if the values are not kelvin.

        Example:
            ```python
            target, axis = zoo.Target(zoo.Grid()), np.linspace(-800, 800, 401)
            east, north = target.grid.offsets
            frame = target.from_axes(np.full((401, 401), 280.0), (axis, axis), (north, east), 4)
            ```
        """
        (ys, row_order), (xs, column_order) = map(_ascending, axes)
        ordered = _Reordered(kelvin, row_order, column_order)
        return self.from_pixels(ordered, _index(at[0], ys), _index(at[1], xs), km)

    def from_swath(self, kelvin: Any, lats: Array, lons: Array) -> Array:
        """Regrids an array that has a latitude and a longitude for every pixel.

        Args:
            kelvin: any sliceable (y, x) array.
            lats: latitudes, in the same shape.
            lons: longitudes, in the same shape.

        Returns:
            Kelvin on the grid, with NaN for missing pixels.

        Raises:
            Unusable: if the centre is outside the swath, or its pixels are too coarse.
            ZooError: if the values are not kelvin.

        Example:
            ```python
            lons, lats = np.meshgrid(np.linspace(130, 140, 201), np.linspace(10, 20, 201))
            target = zoo.Target(zoo.Grid(64), 15, 135)
            frame = target.from_swath(np.full((201, 201), 280.0), lats, lons)
            ```
        """
        from scipy.spatial import KDTree

        def flat(lat: Array, lon: Array) -> Array:  # kilometres, near enough around the storm
            east = wrap(lon - self.lon) * np.cos(np.radians(self.lat))
            return np.stack([lat - self.lat, east], axis=-1) * KM_PER_DEGREE

        points, wanted = flat(lats, lons), flat(*self.lat_lon())
        near = (np.abs(points) < 1.3 * np.abs(wanted).max()).all(axis=-1)
        near[-1], near[:, -1] = False, False  # these have no next pixel to measure a step by
        if not near.any():
            return self._nothing(OUTSIDE)
        nearest = KDTree(points[near]).query(wanted)[1]
        rows, columns = (index[nearest] for index in np.nonzero(near))
        here = points[rows, columns]
        steps = np.nan_to_num(
            np.stack([points[rows + 1, columns] - here, points[rows, columns + 1] - here], -1)
        )
        rest = (np.linalg.pinv(steps) @ (wanted - here)[..., None])[..., 0]
        rest[(np.abs(rest) > 1.5).any(axis=-1)] = np.nan
        km = float(np.median(np.linalg.norm(steps, axis=-2)))
        return self.from_pixels(kelvin, rows + rest[..., 0], columns + rest[..., 1], km)

    def from_pixels(self, kelvin: Any, rows: Array, columns: Array, km: float) -> Array:
        """Regrids an array of any geometry, given where each grid pixel lies in it.

        Args:
            kelvin: any sliceable (y, x) array.
            rows: for each grid pixel, its fractional row in the array.
            columns: its fractional column.
            km: about how large the array's pixels are. Much finer ones are averaged.

        Returns:
            Kelvin on the grid, with NaN for missing pixels.

        Raises:
            Unusable: if the centre is outside the array, or its pixels are too coarse.
            ZooError: if the values are not kelvin.

        Example:
            ```python
            target, kelvin = zoo.Target(zoo.Grid()), np.full((401, 401), 280.0)
            east, north = target.grid.offsets
            frame = target.from_pixels(kelvin, 200 - north / 4, 200 + east / 4, 4)
            ```
        """
        height, width = kelvin.shape
        inside = (rows >= 0) & (rows <= height - 1) & (columns >= 0) & (columns <= width - 1)
        middle = self.grid.pixels // 2
        if not inside[middle, middle]:
            return self._nothing(OUTSIDE)
        if fault := self._too_coarse(self._pixel_km(rows, columns)):
            return self._nothing(fault)
        top, left = (max(int(index[inside].min()) - 4, 0) for index in (rows, columns))
        bottom = min(int(rows[inside].max()) + 6, height)
        right = min(int(columns[inside].max()) + 6, width)
        rows, columns = (
            np.where(inside, index, -9).astype(np.float32) for index in (rows - top, columns - left)
        )
        return self._sample(np.asarray(kelvin[top:bottom, left:right]), rows, columns, km)

    def _pixel_km(self, rows: Array, columns: Array) -> float:
        """The longer side of the source's pixels at the storm: they grow towards a disc's edge."""
        core = (slice(self.grid.pixels // 2 - 4, self.grid.pixels // 2 + 4),) * 2
        steps = np.array([np.hypot(*np.gradient(index[core])) for index in (rows, columns)])
        steps = steps[:, np.isfinite(steps).all(axis=0)]
        return self.grid.km_per_pixel / np.median(steps, axis=1).min() if steps.size else np.nan

    def _too_coarse(self, pixel_km: float) -> str:
        """A model on a coarser grid than the channel's limit has never seen more detail."""
        limit = max(self.channel.coarsest_km, 1.1 * self.grid.km_per_pixel)
        if not round(pixel_km, 1) > limit:
            return ""
        return (
            f"the picture is too coarse to show the storm's core: its pixels are"
            f" {round(pixel_km, 1):g} km wide, and at most {limit:.0f} km will do"
        )

    def _nothing(self, reason: str) -> Array:
        """A frame can do without any channel but the window."""
        if self.channel.name == WINDOW.name:
            raise Unusable(reason)
        return np.full(self.grid.radius.shape, np.nan, np.float32)

    def _sample(self, kelvin: Array, rows: Array, columns: Array, km: float) -> Array:
        import cv2

        kelvin = _masked(kelvin, self.channel)
        ratio = self.grid.km_per_pixel / km
        if ratio > 2:  # average much finer pixels, so that they do not alias
            kelvin = _blur(kelvin, ratio)
        return np.asarray(cv2.remap(kelvin, columns, rows, cv2.INTER_LINEAR, borderValue=np.nan))


def _blur(kelvin: Array, ratio: float) -> Array:
    import cv2

    known = ~np.isnan(kelvin)
    total, weight = (
        cv2.GaussianBlur(layer, (0, 0), 0.3 * ratio)
        for layer in (np.where(known, kelvin, 0), known.astype(np.float32))
    )
    return np.where(known, total / np.maximum(weight, 1e-6), np.nan)


def _masked(values: Array, channel: Channel) -> Array:
    """Kelvin with fill values and dead lines as NaN. Other units are refused."""
    kelvin = values.astype(np.float32, copy=False)
    coldest, warmest = channel.low, channel.high
    if kelvin.min() >= coldest and kelvin.max() <= warmest:
        return kelvin
    valid = (kelvin >= coldest) & (kelvin <= warmest)
    other = kelvin[(kelvin > -98) & (kelvin < coldest)]
    # Fill is one or two values; a spread of them is a field in other units.
    if other.size > 0.05 * valid.sum() and len(np.unique(other[:: 1 + other.size // 4096])) > 8:
        units = "Celsius" if other.min() < -1 else "radiance or counts"
        raise ZooError(
            f"values from {other.min():.1f} to {other.max():.1f} look like {units};"
            " brightness temperature in kelvin is expected"
        )
    return np.where(valid, kelvin, np.nan)


def _ascending(axis: Array) -> tuple[Array, Array]:
    """An axis's distinct values in order, and where each stands in it."""
    values, positions = np.unique(axis, return_index=True)
    known = np.isfinite(values)
    if known.sum() < 2:
        raise Unusable("unreadable picture: its coordinates are missing")
    return values[known], positions[known]


def _index(values: Array, axis: Array) -> Array:
    """Fractional positions along an ascending axis; NaN beyond its ends and within its gaps."""
    index = np.interp(values, axis, np.arange(len(axis)), np.nan, np.nan)
    steps = np.diff(axis)
    usual = np.median(sliding_window_view(np.pad(steps, 3, "reflect"), 7), axis=1)
    for gap in np.flatnonzero(steps > GAP_STEPS * usual):
        index[(index > gap) & (index < gap + 1)] = np.nan
    return np.asarray(index)


@functools.lru_cache(maxsize=32)
def _centred_pixels(
    grid: Grid, shape: tuple[int, int], km_north: float, km_east: float
) -> tuple[Array, Array]:
    east, north = grid.offsets
    rows, columns = (shape[0] - 1) / 2 - north / km_north, (shape[1] - 1) / 2 + east / km_east
    return rows.astype(np.float32), columns.astype(np.float32)


class _Reordered:
    """An array with its rows and columns in another order, read on demand."""

    def __init__(self, array: Any, rows: Array, columns: Array) -> None:
        self.array, self.rows, self.columns = array, rows, columns
        self.shape = len(rows), len(columns)

    def __getitem__(self, window: tuple[slice, slice]) -> Array:
        rows, columns = self.rows[window[0]], self.columns[window[1]]
        seams = np.flatnonzero(np.abs(np.diff(columns)) > 1) + 1
        return np.hstack([self._block(rows, run) for run in np.split(columns, seams)])

    def _block(self, rows: Array, columns: Array) -> Array:
        top, left = rows.min(), columns.min()
        block = np.asarray(self.array[top : rows.max() + 1, left : columns.max() + 1])
        return np.asarray(block[rows - top][:, columns - left])
