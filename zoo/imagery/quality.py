"""Decides whether a regridded frame can carry an estimate, and bridges its dead lines."""

import functools

import numpy as np

from zoo.base.columns import Array
from zoo.imagery.grid import Grid, Unusable

WIDEST_BRIDGE_KM = 26
NOISE_KELVIN, NOISE_KM = 16, 15  # spots of real cloud so far apart differ by less on average
TOO_LITTLE = "too little of the storm is in the picture"
# (radius in km, the share of its pixels that may be missing, the reason beyond that)
COVERAGE = (
    (40, 0.05, "core missing"),
    (150, 0.10, "core missing"),
    (300, 0.25, TOO_LITTLE),
)


def screen(kelvin: Array, grid: Grid) -> Array:
    """The frame with thin gaps bridged. Raises `Unusable` for one that would mislead."""
    inner = kelvin[_window(grid)]
    spread = inner.max() - inner.min()
    if np.isnan(spread):
        _check_extent(~np.isnan(kelvin), grid)
        if np.isnan(inner[_disc(grid, 150)]).mean() > 0.4:  # too much to bridge
            raise Unusable("core missing")
        widest = max(int(WIDEST_BRIDGE_KM / grid.km_per_pixel), 1)
        kelvin = _bridge(_bridge(kelvin, widest).T, widest).T
        inner = kelvin[_window(grid)]
        for radius, allowed, reason in COVERAGE:
            if np.isnan(inner[_disc(grid, radius)]).mean() > allowed:
                raise Unusable(reason)
        spread = np.nanmax(inner) - np.nanmin(inner)
    if spread < 2:
        raise Unusable("blank picture")
    apart = max(round(NOISE_KM / grid.km_per_pixel), 1)  # resampling smooths coarse noise
    difference = np.nanmean(np.abs(inner[::8, apart:] - inner[::8, :-apart]))
    if difference > max(NOISE_KELVIN, 10 + grid.km_per_pixel):
        raise Unusable("the picture is noise")
    return kelvin


def require_size(north_km: float, east_km: float, grid: Grid) -> None:
    """Raises `Unusable` for a picture that is too small even with the storm at its middle."""
    radius, allowed, _ = COVERAGE[-1]
    if min(north_km, east_km) >= 2 * radius:
        return
    east, north = (np.abs(offset[grid.radius <= radius]) for offset in grid.offsets)
    if ((2 * east > east_km) | (2 * north > north_km)).mean() > allowed:
        needed = 2 * np.quantile(np.maximum(east, north), 1 - allowed) + grid.km_per_pixel
        raise Unusable(
            f"{TOO_LITTLE}: it is {min(north_km, east_km):.0f} km wide,"
            f" and must be at least {10 * np.ceil(needed / 10):.0f} km wide"
        )


def _check_extent(known: Array, grid: Grid) -> None:
    """Of a picture that ends within the grid on all four sides, the size can be measured."""
    rows, columns = np.flatnonzero(known.any(axis=1)), np.flatnonzero(known.any(axis=0))
    if len(rows) and min(rows[0], columns[0]) > 0 and max(rows[-1], columns[-1]) < grid.pixels - 1:
        north_km, east_km = ((np.ptp(span) + 1) * grid.km_per_pixel for span in (rows, columns))
        require_size(north_km, east_km, grid)


def _bridge(kelvin: Array, widest: int) -> Array:
    """Interpolate down each column across gaps of at most `widest` pixels."""
    missing, height = np.isnan(kelvin), len(kelvin)
    row = np.arange(height)[:, None]
    above = np.maximum.accumulate(np.where(missing, -height, row))
    below = np.minimum.accumulate(np.where(missing, 2 * height, row)[::-1])[::-1]
    rows, columns = np.nonzero(missing & (below - above <= widest + 1))
    top, bottom = above[rows, columns], below[rows, columns]
    share = (rows - top) / (bottom - top)
    bridged = kelvin.copy()
    bridged[rows, columns] = (1 - share) * kelvin[top, columns] + share * kelvin[bottom, columns]
    return bridged


@functools.cache
def _window(grid: Grid) -> tuple[slice, slice]:
    margin = max(int(grid.pixels / 2 - 330 / grid.km_per_pixel), 0)
    return (slice(margin, grid.pixels - margin),) * 2


@functools.cache
def _disc(grid: Grid, radius_km: float) -> Array:
    return grid.radius[_window(grid)] <= max(radius_km, grid.km_per_pixel)
