"""Pixels on a map projection, as CF describes it. A geostationary one is corrected for parallax."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

import zoo
from zoo import Array
from zoo_imagery import geostationary

Projection = Mapping[str, Any]


def cut(projection: Projection, kelvin: Any, ys: Array, xs: Array, target: zoo.Target) -> Array:
    """From rows and columns whose coordinates are in metres."""
    km = float(np.nanmedian(np.abs(np.diff(ys)))) / 1000
    at = place(projection, *target.lat_lon())
    if (satellite := _satellite_lon(projection)) is not None:
        slant = geostationary.zenith(target.lat, target.lon, satellite)
        y, x = place(projection, target.lat, target.lon)
        is_shown = np.nanmin(ys) <= y <= np.nanmax(ys) and np.nanmin(xs) <= x <= np.nanmax(xs)
        if is_shown and slant > geostationary.MOST_ZENITH:
            raise zoo.Unusable(geostationary.too_slant(slant))
    return target.from_axes(kelvin, (ys, xs), at, km)


def place(projection: Projection, lat: Any, lon: Any) -> tuple[Any, Any]:
    """Metres (y, x) at which the cloud over each place is shown; infinite beyond the horizon."""
    project = _projector(tuple((name, _hashable(value)) for name, value in projection.items()))
    if (satellite := _satellite_lon(projection)) is not None:
        lat, lon = geostationary.apparent(lat, lon, satellite)
    x, y = project(zoo.geography.wrap(lon), lat)
    return y, x


def _satellite_lon(projection: Projection) -> float | None:
    if projection.get("grid_mapping_name") != "geostationary":
        return None
    return float(projection.get("longitude_of_projection_origin", 0))


def _hashable(value: Any) -> Any:
    return tuple(value) if isinstance(value, np.ndarray) else value


@functools.lru_cache(maxsize=8)
def _projector(description: tuple[tuple[str, Any], ...]) -> Any:
    import pyproj

    try:
        return pyproj.Proj(pyproj.CRS.from_cf(dict(description)))
    except (KeyError, pyproj.exceptions.CRSError) as error:
        raise zoo.ZooError(f"its map projection is not described in full ({error})") from error
