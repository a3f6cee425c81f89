"""What a storm's position says of it in any basin: latitude, motion, and land now and lately."""

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_features import LandAndMotionParams
from zoo_features.position import motion

CORE_KM = 60
STEPS_BETWEEN_ROWS = 6  # a storm can cross an island between two pictures
LONGEST_GAP_HOURS = 24


class LandAndMotion(LandAndMotionParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        lat, lon = data.column("lat"), data.column("lon")
        timeline = zoo.Timeline(data.storm, data.hours)
        columns = {"abs_lat": np.abs(lat), **motion(lat, lon, timeline)}
        columns["speed_kmh"] = np.hypot(columns["poleward_kmh"], columns["eastward_kmh"])
        columns |= {f"land_{km}km": zoo.land.land_share(lat, lon, km) for km in (CORE_KM, 250)}
        ashore = _hours_ashore(lat, lon, timeline)
        for hours in self.memory_hours:
            columns[f"land_past{hours:g}h"] = _remembered(ashore, timeline, hours)
        return pd.DataFrame(columns).mask(pd.Series(np.isnan(lat + lon)), axis=0)


def _hours_ashore(lat: Array, lon: Array, timeline: zoo.Timeline) -> Array:
    """Since each row's last, along a straight path, weighted by the land under the core."""
    before = np.where(timeline.is_first, timeline.rows, timeline.rows - 1)
    north, east = lat - lat[before], zoo.geography.wrap(lon - lon[before])
    back = (np.arange(STEPS_BETWEEN_ROWS) + 0.5) / STEPS_BETWEEN_ROWS
    shares = [zoo.land.land_share(lat - s * north, lon - s * east, CORE_KM) for s in back]
    hours = np.where(timeline.gaps <= LONGEST_GAP_HOURS, timeline.gaps, 0)
    return np.asarray(np.nan_to_num(np.mean(shares, axis=0)) * hours)


def _remembered(ashore: Array, timeline: zoo.Timeline, hours: float) -> Array:
    """From 0 at sea to 1 after a long time inland. Each hour counts exp(-age / hours)."""
    gaps = np.where(timeline.is_first, 1, timeline.gaps)
    kept, share = np.exp(-timeline.gaps / hours), ashore / np.maximum(gaps, 1e-6)
    memory = (1 - kept) * share
    for rows in timeline.steps():
        memory[rows] += kept[rows] * memory[rows - 1]
    return np.asarray(memory)
