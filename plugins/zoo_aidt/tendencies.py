"""What ADT's records show over time that a mean or a peak of one column does not."""

import itertools

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_aidt import TendenciesParams

SCALES_HOURS = (1, 3, 9, 24, 72)
EYE_SCALES_HOURS = (2, 8, 30)
LONGEST_HOURS = 96
FOUND_IN_IMAGE = ["SPRL", "COMBO", "ARCHER"]  # other centres come from the forecast


class Tendencies(TendenciesParams):
    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        timeline = zoo.Timeline(data.storm, data.hours)
        scene = zoo.tables.text_column(data.table, "scene").str.upper()
        has_eye = scene.str.startswith("EYE").to_numpy(bool)
        columns = {}

        # Trees cannot subtract, so they are given the differences between means.
        for name in ("raw_t", "cloud_temp_c", "centre_temp_c"):
            means = {
                hours: timeline.decayed_mean(data.column(name), hours) for hours in SCALES_HOURS
            }
            for short, long in itertools.pairwise(SCALES_HOURS):
                columns[f"{name}_trend{long}h"] = means[short] - means[long]

        method = zoo.tables.text_column(data.table, "fix_method").str.upper()
        occasional = {"centre_found": method.isin(FOUND_IN_IMAGE).to_numpy(float)}
        for name in ("raw_t", "centre_temp_c", "rmw_km"):
            occasional[f"eyes_{name}"] = np.where(has_eye, data.column(name), np.nan)
        for (name, values), hours in itertools.product(occasional.items(), EYE_SCALES_HOURS):
            columns[f"{name}_mean{hours}h"] = timeline.decayed_mean(values, hours)

        score = data.column("mw_score")  # it is carried forward until the next pass
        is_new_score = ~np.isnan(score) & (timeline.is_first | (score != np.roll(score, 1)))
        events = {"eye": has_eye, "shear": (scene == "SHEAR").to_numpy(), "microwave": is_new_score}
        for name, happened in events.items():
            columns[f"hours_since_{name}"] = _hours_since(data, happened)
        oldest = timeline.window_start(LONGEST_HOURS)
        columns["hours_of_history"] = timeline.hours - timeline.hours[oldest]
        return pd.DataFrame(columns, dtype=np.float32)


def _hours_since(data: zoo.Dataset, happened: Array) -> Array:
    """NaN until it first happens to a storm."""
    latest = pd.Series(data.hours).where(happened).groupby(data.storm).ffill()
    return np.asarray(np.minimum(data.hours - latest.to_numpy(), LONGEST_HOURS))
