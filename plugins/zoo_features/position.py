"""Where and when a storm is, folded so that both hemispheres look alike."""

import numpy as np
import pandas as pd

import zoo
from zoo_features import PositionParams


class Position(PositionParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        lat, lon = data.column("lat"), data.column("lon")
        year = 2 * np.pi * (data.hours / (24 * 365.25) + data.southern / 2)
        day = 2 * np.pi * (data.hours / 24 + lon / 360)
        columns = {"abs_lat": np.abs(lat)}
        for name, angle in (("lon", np.radians(lon)), ("year", year), ("day", day)):
            columns |= {f"{name}_sin": np.sin(angle), f"{name}_cos": np.cos(angle)}
        columns |= {f"land_{km}km": zoo.land.land_share(lat, lon, km) for km in (60, 250)}
        if self.motion:
            columns |= motion(lat, lon, zoo.Timeline(data.storm, data.hours))
        # A source with no position may have no clock either, and then counts from its first row.
        return pd.DataFrame(columns).mask(pd.Series(np.isnan(lat)), axis=0)


def motion(lat: zoo.Array, lon: zoo.Array, timeline: zoo.Timeline) -> dict[str, zoo.Array]:
    """Since about six hours earlier."""
    before = timeline.nearest_before(6, 6)
    hours = np.where(before < 0, np.nan, timeline.hours - timeline.hours[before])
    degrees = np.abs(lat) - np.abs(lat[before]), zoo.geography.wrap(lon - lon[before])
    north, east = (each * zoo.geography.KM_PER_DEGREE / hours for each in degrees)
    return {"poleward_kmh": north, "eastward_kmh": east * np.cos(np.radians(lat))}
