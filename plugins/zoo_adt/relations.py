"""Published relations between a storm's wind, pressure and size.

Winds are 1-minute knots, radii nautical miles and pressures hPa. Latitudes are absolute.
"""

import numpy as np

import zoo
from zoo import Array

KM_PER_NMI = 1.852
EARTH_TURN = 7.292e-5  # radians a second
GALE_KT = 34
# In place of a storm's own. The track's speed gave no better pressures than ADT's constant.
TYPICAL_SPEED_KT, TYPICAL_R34_NMI = 11, 120
INLAND_FLOOR_KT = 26.7


def courtney_knaff(wind: Array, lat: Array, r34: Array | float, environment: Array) -> Array:
    """Central pressure, after Courtney and Knaff 2009."""
    relative = wind - 1.5 * TYPICAL_SPEED_KT**0.63
    shape = 0.1147 + 0.0055 * wind - 0.001 * (lat - 25)
    usual_rmw_km = 66.785 - 0.09102 * wind + 1.0619 * (lat - 25)
    usual_wind_at_500_km = np.maximum(wind, 1) * (usual_rmw_km / 500) ** shape
    size = np.maximum((r34 / 9 - 3) / usual_wind_at_500_km, 0.4)
    poleward = 23.286 - 0.483 * relative - (relative / 24.254) ** 2 - 12.587 * size - 0.483 * lat
    tropical = 5.962 - 0.267 * relative - (relative / 18.26) ** 2 - 6.8 * size
    # The outermost closed isobar is 2 hPa below the environment, and the centre is inside it.
    return np.asarray(environment + np.minimum(np.where(lat >= 18, poleward, tropical), -2))


def chavas_knaff(wind: Array, lat: Array, r34: Array) -> Array:
    """The radius of maximum wind, after Chavas and Knaff 2022, for storms that have gales."""
    speed, gale = (each / zoo.wind.KNOTS_PER_METRE_A_SECOND for each in (wind, GALE_KT))
    coriolis = 2 * EARTH_TURN * np.sin(np.radians(lat))
    radius = 0.85 * r34 * KM_PER_NMI * 1000  # a quadrant's radius is its greatest, not its mean
    outer_momentum = radius * gale + coriolis * radius**2 / 2
    loss = (0.00618 + 0.00210 * coriolis * radius / 2) * (speed - gale)
    momentum = 0.699 * outer_momentum * np.exp(-loss)
    # The root of momentum = r speed + coriolis r^2 / 2, in a form that holds on the equator too.
    metres = 2 * momentum / (speed + np.sqrt(speed**2 + 2 * coriolis * momentum))
    return np.asarray(metres / 1000 / KM_PER_NMI)


def willoughby(wind: Array, lat: Array) -> Array:
    """The climatological radius of maximum wind, after Willoughby et al. 2006."""
    speed = wind / zoo.wind.KNOTS_PER_METRE_A_SECOND
    return np.asarray(46.4 * np.exp(-0.0155 * speed + 0.0169 * lat) / KM_PER_NMI)


def kaplan_demaria(landfall_wind: Array, hours: Array) -> Array:
    """The wind so many hours inland, after Kaplan and DeMaria 1995. It never rises."""
    ashore = 0.9 * landfall_wind
    decayed = INLAND_FLOOR_KT + (ashore - INLAND_FLOOR_KT) * np.exp(-0.095 * hours)
    return np.asarray(np.minimum(decayed, ashore))
