"""The rows of a table of estimates in which a wind is hardest to get right."""

import numpy as np
import pandas as pd

import zoo


def situations(table):
    """Masks by name. They go by the best track, but for the estimated categories."""
    truth, lat, lon = table[["best_track_kt", "lat", "lon"]].to_numpy(float).T
    hours = table["time"].to_numpy("datetime64[s]").astype(float) / 3600
    timeline = zoo.Timeline(pd.factorize(table["storm_id"])[0], hours)
    day_before, on_land = timeline.nearest_before(24, 1), zoo.land.is_land(lat, lon)
    lands = on_land & ~np.roll(on_land, 1) & ~timeline.is_first
    masks = {
        "all": np.ones(len(table), bool),
        "category 5": truth >= 137,
        "rapid intensification": (day_before >= 0) & (truth - truth[day_before] >= 30),
        "over land": on_land,
        "24 hours after landfall": timeline.window_max(lands.astype(float), 24) > 0,
        "no position": np.isnan(lat),
    }
    for basin in table["basin"].dropna().unique():
        masks[f"basin {basin}"] = (table["basin"] == basin).to_numpy()
    for category in zoo.WindStandard().categories:
        masks[f"estimated {category}"] = (table["category"] == category).to_numpy()
    return masks
