"""The basin that a storm belongs to."""

import re

import numpy as np

import zoo
from zoo_adt.scene import basin

OTHER_BASINS = {"CP": "EP", "NI": "IO", "SH": "IO", "SI": "IO", "SP": "WP"}


def home_basins(data: zoo.Dataset) -> list[str]:
    """The basin whose tables each row takes. A storm keeps those of the basin where it formed."""
    if not len(data):
        return []
    ids, basins = data.table["storm_id"].to_numpy(object), data.table["basin"].to_numpy(object)
    lat, lon, homes = data.column("lat"), data.column("lon"), []
    for rows in np.split(np.arange(len(data)), np.flatnonzero(np.diff(data.storm)) + 1):
        placed = rows[~np.isnan(lat[rows] + lon[rows])]
        if numbered := re.fullmatch(r"(AL|EP|CP|WP|IO)\d{6}", ids[rows[0]]):
            named = numbered[1]
        elif len(placed):
            named = basin(lat[placed[0]], lon[placed[0]])
        else:
            named = next((each for each in basins[rows] if isinstance(each, str)), "")
        homes.append(OTHER_BASINS.get(named, named))
    return [homes[storm] for storm in data.storm.tolist()]
