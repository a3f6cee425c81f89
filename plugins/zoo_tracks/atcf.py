"""ATCF b-decks (best tracks) and a-decks (forecasts, of which only positions are used)."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import zoo
from zoo_tracks.records import degrees, numbered_lines, opening, parsing, positive, track_table

# Official forecasts, then consensus aids, then ATCF's own extrapolation: the first one present.
FORECASTS = ("OFCL", "JTWC", "OFCI", "JTWI", "TVCN", "CONW", "XTRP")


def agency_of(storm: str) -> str:
    return "NHC" if storm[:2] in ("AL", "EP", "CP") else "JTWC"


def name_storms(table: pd.DataFrame, path: Path) -> pd.Series:
    """Identifiers such as AL132023, from basin and number in `storm_id`.

    A deck is named for its storm. Otherwise the season is that of each storm's first record.
    """
    codes, time = table["storm_id"], table["time"]
    named = re.match(r"(?i)[abf]([a-z]{2}\d\d)(\d{4})\.", path.name)
    if named and (time.max() - time.min()).days < 90 and (codes == named[1].upper()).any():
        return pd.Series(named[1].upper() + named[2], table.index)
    order = table.sort_values(["storm_id", "time"])
    is_new = order["storm_id"].ne(order["storm_id"].shift()) | (order["time"].diff().dt.days > 60)
    start = order["time"].where(is_new).ffill().reindex(table.index)
    season = start.dt.year + (codes.str.startswith("SH") & (start.dt.month > 6))
    return codes + season.astype(str)


class Deck:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(
            re.search(
                r"(?m)^\s*[A-Z]{2}, *\d\d?, *\d{10}, *\d*, *\w+, *-?\d+,", opening(path, head)
            )
        )

    def read(self, paths: Sequence[Path]) -> list[zoo.Source]:
        table = pd.concat(map(self._table, paths), ignore_index=True)
        forecast = table[table["technique"].isin(FORECASTS) & (table["lead"] >= 0)]
        rank = forecast["technique"].map(FORECASTS.index)
        forecast = forecast[
            rank == rank.groupby([forecast["storm_id"], forecast["time"]]).transform("min")
        ]
        forecast = forecast.assign(
            issued=forecast["time"], time=forecast["time"] + pd.to_timedelta(forecast["lead"], "h")
        ).drop_duplicates(["storm_id", "issued", "time"])
        sources = [
            zoo.Source(forecast[["storm_id", "issued", "time", "lat", "lon"]], "forecast")
        ] * bool(len(forecast))
        # A time has a line for each wind radius.
        best = table[table["technique"] == "BEST"].drop_duplicates(["storm_id", "time"])
        for agency, track in best.groupby(best["storm_id"].map(agency_of)):
            track = track.drop(columns=["technique", "lead"])
            sources.append(zoo.Source(track, "track", zoo.WindStandard(agency, 1)))
        if not sources:
            raise zoo.ZooError(
                f"{paths[0]} has no best track, and no forecast of {', '.join(FORECASTS)}"
            )
        return sources

    def _table(self, path: Path) -> pd.DataFrame:
        rows: list[tuple[Any, ...]] = []
        with parsing(path, "ATCF record") as cursor:
            for cursor.line, line in numbered_lines(path):
                if not rows and line.count(",") < 7:  # a title
                    continue
                fields = [field.strip() for field in line.split(",", 10)] + ["", ""]
                basin, number, hour, minutes, technique, lead, lat, lon, wind, pressure = fields[
                    :10
                ]
                if technique not in ("BEST", *FORECASTS) or (lat[:-1] == lon[:-1] == "0"):
                    continue
                time = int(hour) * 100 + (int(minutes or 0) if technique == "BEST" else 0)
                place, labels = (
                    (degrees(lat, 10), degrees(lon, 10)),
                    (positive(wind), positive(pressure)),
                )
                rows.append(
                    (
                        cursor.line,
                        f"{basin}{int(number):02}",
                        time,
                        *place,
                        *labels,
                        technique,
                        int(lead),
                    )
                )
        table = track_table(path, rows, ["technique", "lead"])
        return table.assign(storm_id=name_storms(table, path)) if rows else table
