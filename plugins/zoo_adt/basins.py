"""The basin that a storm belongs to."""

import re

import numpy as np

import zoo
from zoo_adt.scene import basin

OTHER_BASINS = {"CP": "EP", "NI": "IO", "SH": "IO", "SI": "IO", "SP": "WP"}


def home_basins(data: zoo.Dataset) -> list[str]:
    """The basin whose tables each row takes. A storm keeps those of the basin where it formed."""
    first_rows = data.table.groupby(data.storm)[["storm_id", "basin", "lat", "lon"]].first()
    homes = []
    for storm, named, lat, lon in first_rows.itertuples(index=False):
        if numbered := re.fullmatch(r"(AL|EP|CP|WP|IO)\d{6}", storm):
            named = numbered[1]
        elif not np.isnan(lat + lon):
            named = basin(lat, lon)
        homes.append(OTHER_BASINS.get(named, named))
    return [homes[storm] for storm in data.storm.tolist()]
