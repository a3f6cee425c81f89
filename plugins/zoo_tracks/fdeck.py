"""ATCF f-decks: objective Dvorak, SATCON and aircraft fixes."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import zoo
from zoo_tracks.atcf import name_storms
from zoo_tracks.records import degrees, numbered_lines, opening, parsing, positive, track_table

TECHNIQUES = {"DVTO": "adt", "SATC": "satcon", "AIRC": "aircraft"}
SCENES = {"CDO": "UNIFRM", "ICDO": "IRRCDO", "CBND": "CRVBND", "SHER": "SHEAR"}
ANALYSIS = ["ci", "final_t", "raw_t", "centre_temp_c", "cloud_temp_c", "scene"]
ONE_MINUTE = zoo.WindStandard("", 1)


class FDeck:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(
            re.search(r"(?m)^\s*[A-Z]{2}, *\d\d?, *\d{12}, *\d+, *\w+,", opening(path, head))
        )

    def read(self, paths: Sequence[Path]) -> list[zoo.Source]:
        """Dvorak fixes are observations that a strategy can take; the others are only to score."""
        sources = []
        for technique, fixes in pd.concat(map(self._table, paths)).groupby("technique"):
            column = f"{technique}_wind_kt"
            fixes = fixes.rename(columns={"wind_kt": column}).drop_duplicates(
                ["storm_id", "time"], keep="last"
            )
            if fixes["scene"].notna().any() or technique == "adt":
                table = fixes.rename(columns={"pressure_hpa": "mslp_hpa"}).drop(columns="technique")
                sources.append(zoo.Source(table, references={column: ONE_MINUTE}, min_wind_kt=30))
            else:
                table = fixes[["storm_id", "time", "lat", "lon", column]]
                sources.append(zoo.Source(table, "fixes", references={column: ONE_MINUTE}))
        if not sources:
            raise zoo.ZooError(f"{paths[0]} has no fixes of the types {', '.join(TECHNIQUES)}")
        return sources

    def _table(self, path: Path) -> pd.DataFrame:
        rows = []
        with parsing(path, "f-deck record") as cursor:
            for cursor.line, line in numbered_lines(path):
                fields = ["", *(field.strip() for field in line.split(","))]  # numbered from 1
                if not re.match(r"\s*[A-Z]{2},", line) or fields[5] not in TECHNIQUES:
                    continue
                technique = TECHNIQUES[fields[5]]
                analysis: list[float | str | None] = [*[np.nan] * 5, None]
                if technique == "adt":
                    numbers = [positive(fields[n]) / 10 for n in (34, 36, 39)]
                    numbers += [float(fields[n] or "nan") for n in (40, 41)]
                    analysis = [*numbers, SCENES.get(fields[42], fields[42]) or None]
                    # Others' objective fixes, ours included, are not CIMSS's ADT.
                    technique = "adt" if fields[31] in ("CIMS", "SAB", "") else fields[31].lower()
                wind = (
                    np.nan if fields[7] in ("I", "F") else positive(fields[12])
                )  # flagged suspect
                place = degrees(fields[8], 100), degrees(fields[9], 100)
                storm = f"{fields[1]}{int(fields[2]):02}"
                rows.append(
                    (
                        cursor.line,
                        storm,
                        int(fields[3]),
                        *place,
                        wind,
                        positive(fields[14]),
                        technique,
                        *analysis,
                    )
                )
        table = track_table(path, rows, ["technique", *ANALYSIS])
        return table.assign(storm_id=name_storms(table, path)) if rows else table
