"""Distances, bearings and basins on the sphere. Longitudes are east-positive."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

EARTH_RADIUS_KM = 6371.0
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180


def wrap(lon: Any) -> Any:
    """Brings longitudes into [-180, 180).

    Args:
        lon: degrees east, as a number or an array.

    Returns:
        The same meridians. Values already in the range are returned bit for bit.

    Example:
        ```python
        print(zoo.geography.wrap(190))  # -170.0
        ```
    """
    return lon - 360 * np.floor((lon + 180) / 360)


def distance_km(lat: Any, lon: Any, other_lat: Any, other_lon: Any) -> Any:
    """Measures a great circle. Takes numbers or arrays.

    Args:
        lat: one end's latitude.
        lon: its longitude.
        other_lat: the other end's latitude.
        other_lon: its longitude.

    Returns:
        The distance in kilometres.

    Example:
        ```python
        print(round(zoo.geography.distance_km(15, 135, 16, 135)))  # 111
        ```
    """
    north, east = np.radians(other_lat - lat), np.radians(other_lon - lon)
    widths = np.cos(np.radians(lat)) * np.cos(np.radians(other_lat))
    haversine = np.sin(north / 2) ** 2 + widths * np.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1)))


def offsets_km(lat: Any, lon: Any, other_lat: Any, other_lon: Any) -> tuple[Any, Any]:
    """Finds the step that `displace` would take from one position to another.

    Args:
        lat: the start's latitude.
        lon: its longitude.
        other_lat: the end's latitude.
        other_lon: its longitude.

    Returns:
        Kilometres east and north.

    Example:
        ```python
        east_km, north_km = zoo.geography.offsets_km(15, 135, 16, 134)
        ```
    """
    here, there, turn = np.radians(lat), np.radians(other_lat), np.radians(other_lon - lon)
    north = np.cos(here) * np.sin(there) - np.sin(here) * np.cos(there) * np.cos(turn)
    bearing = np.arctan2(np.sin(turn) * np.cos(there), north)
    distance = distance_km(lat, lon, other_lat, other_lon)
    return distance * np.sin(bearing), distance * np.cos(bearing)


def displace(lat: Any, lon: Any, east_km: Any, north_km: Any) -> tuple[Any, Any]:
    """Takes a step along a great circle.

    Args:
        lat: the start's latitude.
        lon: its longitude.
        east_km: the step's eastward part.
        north_km: its northward part.

    Returns:
        The end's latitude and longitude. The longitude is not wrapped.

    Example:
        ```python
        lat, lon = zoo.geography.displace(15, 135, east_km=-100, north_km=50)
        ```
    """
    arc, bearing = np.hypot(east_km, north_km) / EARTH_RADIUS_KM, np.arctan2(east_km, north_km)
    sine, cosine = np.sin(np.radians(lat)), np.cos(np.radians(lat))
    end_sine = sine * np.cos(arc) + cosine * np.sin(arc) * np.cos(bearing)
    turn = np.arctan2(np.sin(bearing) * np.sin(arc) * cosine, np.cos(arc) - sine * end_sine)
    return np.degrees(np.arcsin(end_sine)), lon + np.degrees(turn)


BASIN_NAMES = {
    "AL": "Atlantic",
    "EP": "East Pacific",
    "CP": "Central Pacific",
    "WP": "West Pacific",
    "IO": "North Indian Ocean",
    "NI": "North Indian Ocean",
    "SH": "Southern Hemisphere",
    "SI": "South Indian Ocean",
    "SP": "South Pacific",
}


def basin_of(lat: NDArray[Any], lon: NDArray[Any]) -> NDArray[Any]:
    """Names the basin of each position.

    Args:
        lat: latitudes.
        lon: longitudes.

    Returns:
        AL, EP (with the central Pacific), WP, IO or SH; '' without a position.

    Example:
        ```python
        print(zoo.geography.basin_of(np.array([25, 15]), np.array([-88, 135])))  # ['AL' 'WP']
        ```
    """
    lon = wrap(lon)
    # Central America parts the Atlantic from the East Pacific.
    isthmus = np.interp(lon, [-100, -93, -86, -83, -78, -77], [18, 17, 13.5, 9.5, 8.8, 0])
    pacific = (lon < -100) | ((lon < -77) & (lat < isthmus))
    return np.select(
        [np.isnan(lat + lon), lat < 0, lon >= 100, lon >= 35, pacific],
        ["", "SH", "WP", "IO", "EP"],
        "AL",
    )
