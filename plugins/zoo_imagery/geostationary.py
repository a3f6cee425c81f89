"""How a geostationary satellite sees a place: how slant, and how far its cloud seems displaced."""

from typing import Any

import numpy as np

from zoo import geography

ORBIT_KM = 42164  # from the Earth's centre
CLOUD_TOP_KM = 12
MOST_ZENITH = 70  # degrees; beyond it the eyewall hides the eye


def zenith(lat: Any, lon: Any, satellite_lon: float) -> Any:
    """Degrees between the vertical and the satellite; over 90 beyond its horizon."""
    radius = geography.EARTH_RADIUS_KM
    arc = geography.distance_km(lat, lon, 0, satellite_lon) / radius
    return np.degrees(np.arctan2(np.sin(arc), np.cos(arc) - radius / ORBIT_KM))


def apparent(lat: Any, lon: Any, satellite_lon: float) -> tuple[Any, Any]:
    """The ground that lies behind the cloud top above each place, as seen from the satellite."""
    east, north = geography.offsets_km(lat, lon, 0, satellite_lon)
    slope = np.tan(np.radians(np.minimum(zenith(lat, lon, satellite_lon), 85)))
    away = -CLOUD_TOP_KM * slope / np.maximum(np.hypot(east, north), 1)
    return geography.displace(lat, lon, away * east, away * north)


def too_slant(degrees: float) -> str:
    return (
        f"the satellite's view is too slant: {np.ceil(degrees):.0f}° from the zenith,"
        f" and at most {MOST_ZENITH}° will do"
    )
