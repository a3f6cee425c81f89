"""What the published relations need to know of a storm's place."""

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_adt import SurroundingsParams
from zoo_adt.basins import home_basins

# Each basin's median latitude, and the environmental pressure with which Courtney and Knaff's
# relation best fits its training storms. The Indian Ocean takes the West Pacific's pressure.
TYPICAL = {"AL": (27, 1014), "EP": (17, 1013), "WP": (22, 1003), "IO": (17, 1003)}
ANY_BASIN = (20, 1010)
COAST_SAMPLES = 24  # along the step that makes landfall


class Surroundings(SurroundingsParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        typical = [TYPICAL.get(basin, ANY_BASIN) for basin in home_basins(data)]
        usual_lat, environment = np.array(typical, float).reshape(-1, 2).T
        lat = np.abs(data.column("lat"))
        return pd.DataFrame(
            {
                "latitude": np.where(np.isnan(lat), usual_lat, lat),
                "environment_hpa": environment,
                "inland_hours": _inland_hours(data),
            }
        )


def _inland_hours(data: zoo.Dataset) -> Array:
    """Since the latest landfall; 0 at sea. NaN with no position, or with no landfall on record."""
    placed = np.flatnonzero(~np.isnan(data.column("lat") + data.column("lon")))
    lat, lon = data.column("lat")[placed], data.column("lon")[placed]
    storm, hours = data.storm[placed], data.hours[placed]
    on_land = zoo.land.is_land(lat, lon)
    ashore = 1 + np.flatnonzero(on_land[1:] & ~on_land[:-1] & (storm[1:] == storm[:-1]))
    at_sea = ashore - 1

    # Walk back from the first position on land towards the last at sea, until the coast.
    back = (np.arange(COAST_SAMPLES) + 0.5) / COAST_SAMPLES
    east, north = zoo.geography.offsets_km(lat[ashore], lon[ashore], lat[at_sea], lon[at_sea])
    path = zoo.geography.displace(
        lat[ashore, None], lon[ashore, None], east[:, None] * back, north[:, None] * back
    )
    share_inland = np.cumprod(zoo.land.is_land(*path), axis=1).mean(axis=1)
    share_inland = share_inland.clip(min=back[0])

    landfall = np.full(len(placed), np.nan)
    landfall[ashore] = hours[ashore] - share_inland * (hours[ashore] - hours[at_sea])
    latest = pd.Series(landfall).groupby(storm).ffill().to_numpy()
    inland = np.full(len(data), np.nan)
    inland[placed] = np.where(on_land, hours - latest, 0)
    return inland
