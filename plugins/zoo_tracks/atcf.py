"""ATCF b-decks (best tracks) and a-decks (forecasts, of which only positions are used)."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import zoo
from zoo_tracks import dates, deck_sizes
from zoo_tracks.decks import STORM_FIELDS, deck_sign, read_decks, storm_of
from zoo_tracks.documents import Document, Line
from zoo_tracks.layout import COMMAS, Layout, degrees, positive
from zoo_tracks.naming import by_agency, name_for_decks
from zoo_tracks.records import MISTYPED, Records

# Official forecasts, then consensus aids, then ATCF's own extrapolation: the first one present.
FORECASTS = ("OFCL", "JTWC", "OFCI", "JTWI", "TVCN", "CONW", "XTRP")
USED = {"BEST", *FORECASTS}
FIELDS = [
    *STORM_FIELDS,
    ("time", r"(\d{10})"),
    ("minutes", r"(\d{0,2})"),  # a forecast has a sorting number here
    ("technique", r"([^,\s]+)"),
    ("lead time", r"(-?\d{1,3})"),
    ("latitude", r"(\d{1,3}[NSns]|0|)"),
    ("longitude", r"(\d{1,4}[EWew]|0|)"),
    ("wind", r"(-?\d{1,3}|)"),
    ("pressure", r"(-?\d{1,4}|)"),
    ("storm type", r"[^,\d]*"),
    *deck_sizes.FIELDS,
]
RECORD, START = Layout(FIELDS, 9, COMMAS), Layout(FIELDS[:6], 6, COMMAS)
SIGN = deck_sign(time_digits=10)
NAME_FIELD = 28
NO_POSITION = {("0N", "0W"), ("0N", "0E"), ("0S", "0W"), ("0S", "0E"), ("0", "0")}


class Deck:
    def recognises(self, path: Path, head: bytes) -> bool:
        return SIGN.opens(path, head)

    def read(self, paths: Sequence[Path]) -> list[zoo.Source]:
        records = Records("ATCF", ["technique", "lead", *deck_sizes.TEXTS, "name"])
        for document, lines in read_decks(records, paths, SIGN, wind_field=9):
            _add(records, document, lines)
        table = records.table()
        misplaced = dates.out_of_order(table[table["technique"] == "BEST"])
        table = records.without(table, misplaced, MISTYPED)
        if len(table):
            table["storm_id"] = name_for_decks(table, records.documents)
        table, skipped = records.finish(table.assign(deck=table["document"]))
        sources = _best_tracks(table[table["technique"] == "BEST"])
        if len(forecast := _forecasts(table)):
            sources.insert(0, zoo.Source(forecast, "forecast"))
        if not sources:
            raise zoo.ZooError(
                f"{paths[0]} has no best track, and no forecast of {', '.join(FORECASTS)}"
            )
        sources[0].skipped.extend(skipped)
        return sources


def _add(records: Records, document: Document, lines: list[Line]) -> None:
    is_best_track = bool(document.storm) and document.name[0] in "bB"
    for number, line in lines:
        if not (fields := RECORD.read(line)):
            start = START.read(line)
            if not start or start[4] in USED:
                records.reject(document, number, storm_of(line), RECORD.fault(line))
            continue
        basin, storm, hour, minutes, technique, lead, lat, lon, wind, pressure, radii, rmw = fields
        if technique not in USED:
            if is_best_track:
                records.reject(document, number, "", f"has '{technique}' where BEST should be")
        elif (lat, lon) not in NO_POSITION:
            time = 100 * int(hour)
            if minutes and technique == "BEST":
                time += int(minutes)
            records.rows.append(
                (document.number, number, basin + storm.zfill(2), time, degrees(lat, 10),
                 degrees(lon, 10), positive(wind), positive(pressure), technique, int(lead),
                 radii, rmw, "".join(line.split(",", NAME_FIELD)[NAME_FIELD - 1 : NAME_FIELD]))
            )  # fmt: skip


def _best_tracks(lines: pd.DataFrame) -> list[zoo.Source]:
    """A fix is its time's first line, with the sizes of all that time's lines in the same deck."""
    fix = lines.groupby(["deck", "storm_id", "time"], sort=False).ngroup()
    firsts = lines[~fix.duplicated()]
    sizes = deck_sizes.of_lines(lines).groupby(fix).first().set_axis(firsts.index)
    track = firsts.drop(columns=["deck", "technique", "lead", *deck_sizes.TEXTS])
    return by_agency(track.drop_duplicates(["storm_id", "time"]), sizes)


def _forecasts(table: pd.DataFrame) -> pd.DataFrame:
    rows = table[table["technique"].isin(FORECASTS) & (table["lead"] >= 0)]
    rows = rows.dropna(subset=["lat", "lon"])
    if rows.empty:
        return rows
    rank = rows["technique"].map(FORECASTS.index)
    rows = rows[rank == rank.groupby([rows["storm_id"], rows["time"]]).transform("min")]
    rows = rows.assign(issued=rows["time"], time=rows["time"] + pd.to_timedelta(rows["lead"], "h"))
    key = ["storm_id", "issued", "time"]
    return rows.drop_duplicates(key)[[*key, "lat", "lon"]]
