"""HURDAT2, the best track of the National Hurricane Center."""

import re
from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import zoo
from zoo_tracks.records import degrees, opening, parsing, positive, storms, track_table

HEADER = re.compile(r"(?m)^[A-Z]{2}\d{6},[^,\n]*,\s*\d+[,\s]*$")


class Hurdat2:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(re.search(HEADER.pattern + r"\s+\d{8},\s*\d+,", opening(path, head)))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        table = pd.concat(map(self._table, paths), ignore_index=True)
        return zoo.Source(table, "track", zoo.WindStandard("NHC", 1))

    def _table(self, path: Path) -> pd.DataFrame:
        rows = []
        with parsing(path, "HURDAT2 record") as cursor:
            for (_, header), records in storms(path, HEADER.match, lambda h: int(h.split(",")[2])):
                storm, name = (field.strip() for field in header.split(",")[:2])
                for cursor.line, line in records:
                    date, clock, _, _, lat, lon, wind, pressure = line.split(",", 8)[:8]
                    place = degrees(lat.strip()), degrees(lon.strip())
                    time = int(date) * 10_000 + int(clock)
                    rows.append(
                        (cursor.line, storm, time, *place, positive(wind), positive(pressure), name)
                    )
        return track_table(path, rows, ["name"])
