"""Identifiers such as AL132023, for records that give only a basin and a number."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

import zoo
from zoo_tracks import dates
from zoo_tracks.documents import Document
from zoo_tracks.names import with_names
from zoo_tracks.sizes import with_sizes

DECK_NAME = re.compile(
    r"(?i)[abf]([a-z]{2}\d{6}(?:(?<=9\d{5})-\d)?)\."
)  # an invest's number may recur
STORM_GAP_DAYS, INVEST_GAP_DAYS, INVEST_LEAP_KM = 60, 3, 1500


def storm_in_name(name: str) -> str:
    named = DECK_NAME.match(name)
    return named[1].upper() if named else ""


def by_agency(track: pd.DataFrame, sizes: pd.DataFrame) -> list[zoo.Source]:
    is_nhc = track["storm_id"].str[:2].isin(["AL", "EP", "CP"])
    return [
        zoo.Source(with_sizes(part, sizes), "track", zoo.WindStandard("NHC" if nhc else "JTWC", 1))
        for nhc, part in with_names(track).groupby(is_nhc)
    ]


def name_for_decks(table: pd.DataFrame, documents: Sequence[Document]) -> pd.Series:
    """A deck is named for its storm, whatever basin, number or year its rows give.

    The rows decide where the file has no such name, or plainly holds other storms.
    """
    number = table["document"].to_numpy()
    storms = pd.Series([each.storm for each in documents]).take(number).set_axis(table.index)
    seasons = np.array([int(each.storm[4:8] or 0) for each in documents])[number]
    is_in_season = (table["time"].dt.year - seasons).abs() <= 1
    is_own_number = storms.str[:4] == table["storm_id"]
    is_foreign = ~(is_in_season | is_own_number).groupby(number).transform("any")
    age = table["time"] - table["time"].groupby(number).transform("min")
    is_odd = ~is_own_number | (age.dt.days > STORM_GAP_DAYS)
    doubtful = table[np.isin(number, number[is_odd & ~is_foreign])]
    for document, rows in doubtful.groupby("document"):
        if not documents[document].member and _holds_several(rows):
            is_foreign[rows.index] = True
    if is_foreign.any():
        storms[is_foreign] = name_by_season(table[is_foreign])
    return storms


def _holds_several(rows: pd.DataFrame) -> bool:
    """Whether there are numbered storms that do not carry on from each other."""
    spans = rows["time"].groupby(name_by_season(rows)).agg(["min", "max", "nunique"])
    spans = spans[(spans["nunique"] > dates.MOST_STRAY_TIMES) & (spans.index.str[2] != "9")]
    spans = spans.sort_values("min")
    return bool(((spans["min"] - spans["max"].shift()).abs() > pd.Timedelta(days=2)).any())


def name_by_season(table: pd.DataFrame) -> pd.Series:
    """From `storm_id`, which starts like AL13. Invests that share a name add -2, -3 and so on."""
    rows = table.sort_values(["storm_id", "time"])
    codes, days = rows["storm_id"], rows["time"].diff() / pd.Timedelta(days=1)
    km = zoo.geography.distance_km(
        rows["lat"], rows["lon"], rows["lat"].shift(), rows["lon"].shift()
    )
    is_reused = (codes.str[2] == "9") & ((days > INVEST_GAP_DAYS) | (km > INVEST_LEAP_KM))
    is_first = (codes != codes.shift()) | (days > STORM_GAP_DAYS) | is_reused
    firsts = rows[is_first].sort_values("time", kind="stable")
    starts = zip(firsts["storm_id"], firsts["time"], strict=True)
    names = pd.Series([_name(code, start) for code, start in starts], firsts.index, dtype=str)
    use = names.groupby(names).cumcount() + 1
    names = names.mask((use > 1) & (names.str[2] == "9"), names + "-" + use.astype(str))
    return names.reindex(rows.index).ffill().reindex(table.index)


def _name(code: str, start: pd.Timestamp) -> str:
    basin, number = code[:2], int(code[2:4])
    is_southern = basin == "SH"
    season = zoo.season_of(start.year, start.month, is_southern)
    if 10 <= number < 50:  # in a season's first month, so late a number is of the season before
        last_month = start - pd.Timedelta(days=start.day)
        season = zoo.season_of(last_month.year, last_month.month, is_southern)
    elif start.month == 12 and code == "WP01":
        season += 1
    return f"{basin}{number:02}{season}"
