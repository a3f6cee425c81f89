"""The best tracks of JMA and CMA. Both mark a header with 66666; their time stamps differ."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import zoo
from zoo_tracks.records import opening, parsing, positive, storms, track_table


def _is_header(line: str) -> bool:
    return line.startswith("66666")


def _year(two_digits: str) -> int:
    return int(two_digits) + (1900 if int(two_digits) >= 51 else 2000)


class Jma:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(re.search(r"(?m)^66666 \d{4} .*\s+^\d{8} 002 ", opening(path, head)))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        table = pd.concat(map(self._table, paths), ignore_index=True)
        return zoo.Source(table, "track", zoo.WindStandard("JMA", 10))

    def _table(self, path: Path) -> pd.DataFrame:
        """Storms are named as Digital Typhoon names them: 201601. A wind of 000 is not analysed."""
        rows = []
        with parsing(path, "JMA record") as cursor:
            for (cursor.line, header), records in storms(path, _is_header, lambda h: int(h[12:15])):
                storm = f"{_year(header[6:8])}{header[8:10]}"
                for cursor.line, line in records:
                    time = (_year(line[:2]) * 10**6 + int(line[2:8])) * 100
                    place = int(line[15:18]) / 10, int(line[19:23]) / 10
                    labels = positive(line[33:36]), positive(line[24:28])
                    rows.append((cursor.line, storm, time, *place, *labels, header[30:50].strip()))
        return track_table(path, rows, ["name"])


class Cma:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(re.search(r"(?m)^66666 .*\s+^\d{10}\s+\d\s+\d+\s", opening(path, head)))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        table = pd.concat(map(self._table, paths), ignore_index=True)
        return zoo.Source(table, "track", zoo.WindStandard("CMA", 2))

    def _table(self, path: Path) -> pd.DataFrame:
        """Named by season and serial number, as CMA201602. A secondary centre adds a suffix."""
        rows = []
        with parsing(path, "CMA record") as cursor:
            for (cursor.line, header), records in storms(
                path, _is_header, lambda h: int(h.split()[2])
            ):
                fields = header.split()
                name = " ".join(fields[7:-1])
                secondary = re.search(r"\(-\)(\d+)", name)
                # A storm that spans New Year is one of the first of its season, or one of the last.
                year = records[-1 if int(fields[3]) < 10 else 0][1][:4]
                storm = f"CMA{year}{int(fields[3]):02}" + (f"-{secondary[1]}" if secondary else "")
                for cursor.line, line in records:
                    time, _, lat, lon, pressure, wind, *others = line.split()
                    if len(others) > 1:
                        raise ValueError(
                            "too many fields; were two files joined without a newline?"
                        )
                    # 0 is missing, and 9 stands for anything below 10 m/s.
                    knots = (
                        int(wind) * zoo.wind.KNOTS_PER_METRE_A_SECOND if int(wind) > 9 else np.nan
                    )
                    place = int(lat) / 10, int(lon) / 10
                    rows.append(
                        (
                            cursor.line,
                            storm,
                            int(time) * 100,
                            *place,
                            knots,
                            positive(pressure),
                            name,
                        )
                    )
        return track_table(path, rows, ["name"])
