"""Joins further tables to observations, so that a row sees only what was known at its time."""

import logging
from dataclasses import replace
from pathlib import Path

import pandas as pd

from zoo.base.columns import plain_name
from zoo.base.errors import ZooError, listed, unknown
from zoo.dataset.dataset import PRIVATE
from zoo.parsing.tables import KNOWN_AT
from zoo.storms.source import Source
from zoo.storms.targets import ESTIMATE
from zoo.storms.times import BadTime, parse_times

log = logging.getLogger(__name__)

NOT_JOINED = {"storm_id", "time", "lat", "lon", "alias", "name", KNOWN_AT, *PRIVATE}
VALID, USABLE = "_valid", "_usable"


def join(
    source: Source, other: Source, file: str, known: float | str | None, within_hours: float
) -> Source:
    """Each row takes the other table's latest row that is known by then, and that row's age.

    `known` is the column with the time at which each became known, or a delay in hours.
    """
    own, theirs = source.table, other.table
    if isinstance(known, str):
        known = plain_name(known)
    offered = other.references if other.kind == "fixes" else theirs
    columns = [name for name in offered if name not in NOT_JOINED and name != known]
    if taken := [name for name in columns if name in own]:
        raise ZooError(f"join: the data set already has the column {listed(taken)}; rename it")
    right = theirs[["storm_id", *columns]].assign(
        **{VALID: theirs["time"], USABLE: _usable_from(theirs, file, known)}
    )
    left = own.astype({"storm_id": object, "time": "datetime64[s]"})
    table = pd.merge_asof(
        left.sort_values("time", kind="stable"),
        _newest_as_they_arrive(right),
        left_on="time",
        right_on=USABLE,
        by="storm_id",
        tolerance=_hours(within_hours),
    )
    table[_age_column(other, file, table)] = (table["time"] - table[VALID]) / _hours(1)
    references, labels = source.references | other.references, source.labels + other.labels
    return replace(
        source, table=table.drop(columns=[VALID, USABLE]), references=references, labels=labels
    )


def _hours(hours: float) -> pd.Timedelta:
    return pd.Timedelta(seconds=round(3600 * hours))


def _usable_from(table: pd.DataFrame, file: str, known: float | str | None) -> pd.Series:
    """Not before it is known, and a forecast not before the time that it is for."""
    times = table["time"]
    if isinstance(known, str):
        times = _times_in(table, file, known)
    elif KNOWN_AT in table:
        times = table[KNOWN_AT]
    if isinstance(known, int | float):
        delayed = table["time"] + _hours(known)
        times = times.mask(times < delayed, delayed)
    if unknowable := times.isna().sum():
        log.warning("%s: %d rows do not say when they were known, and are unused", file, unknowable)
    return times.mask(times < table["time"], table["time"])


def _times_in(table: pd.DataFrame, file: str, column: str) -> pd.Series:
    if column not in table:
        raise ZooError(f"join_known: in {file}, {unknown('column', column, table.columns)}")
    if table[column].dtype.kind == "M":
        return table[column]
    try:  # a time such as 2023090712 has been read as a number
        return parse_times(table[column].dropna().astype(str).str.removesuffix(".0")).reindex(
            table.index
        )
    except BadTime as error:
        raise ZooError(f"{file}: {column} {error}") from error


def _newest_as_they_arrive(table: pd.DataFrame) -> pd.DataFrame:
    """Without rows that come in after a later one of their storm."""
    types = {"storm_id": object, VALID: "datetime64[s]", USABLE: "datetime64[s]"}
    table = table.dropna(subset=USABLE).astype(types).sort_values([USABLE, VALID], kind="stable")
    return table[table[VALID] == table.groupby("storm_id")[VALID].cummax()]


def _age_column(other: Source, file: str, table: pd.DataFrame) -> str:
    """After the technique whose fixes these are, or else after the file."""
    techniques = [name for name in other.references if name != ESTIMATE]
    stem = plain_name(Path(file).stem)
    if other.kind == "fixes" and techniques:
        stem = techniques[0].removesuffix("_kt").removesuffix("_wind")
    name, number = f"{stem}_age_hours", 1
    while name in table:
        number += 1
        name = f"{stem}_{number}_age_hours"
    return name
