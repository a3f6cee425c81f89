"""Times in their many spellings, as UTC. An ambiguous one is refused, never guessed."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array

COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
NUMERIC_DATE = r"^(|.*?[\s,])(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d{2})(?!\d),?(.*)$"
YEARS = (1840, 2200)
ADVICE = "write it like 2016-08-29T06:00Z"


class BadTime(ValueError):
    def __init__(self, text: pd.Series, bad: pd.Series, fault: str) -> None:
        self.bad, self.row = bad, bad.idxmax()
        super().__init__(f"'{text[self.row]}' {fault}; {ADVICE}")


def parse_times(text: pd.Series) -> pd.Series:
    """Naive UTC times to the second. A time with no zone is taken as UTC."""
    known = text.dropna().astype(str)
    times = _parse(known) if len(known) else pd.to_datetime(known, utc=True)
    if (bad := ~times.dt.year.between(*YEARS)).any():
        raise BadTime(known, bad, "is not a date and time")
    return to_seconds(times.dt.tz_localize(None)).reindex(text.index)


def to_seconds(times: Any) -> pd.Series:
    """Rounds times to the second, since decoded netCDF times are microseconds off.

    Args:
        times: datetimes in UTC, with no zone.

    Returns:
        A series of the type that a reader's `time` column has.

    Example:
        ```python
        times = zoo.to_seconds(pd.to_datetime(["2021-08-29 11:59:59.9999"]))
        print(times[0])  # 2021-08-29 12:00:00
        ```
    """
    return pd.Series(times).dt.round("s").astype("datetime64[s]")


def hours_of(times: pd.Series) -> Array:
    """Hours since 1970."""
    return np.asarray(times.to_numpy("datetime64[s]").astype(np.int64) / 3600)


def season_of(year: Any, month: Any, is_southern: Any) -> Any:
    """Names a storm's season. A southern season ends in June, and is named for that year.

    Args:
        year: the year in which it forms, as a number or an array.
        month: the month, from 1.
        is_southern: whether it forms south of the equator.

    Returns:
        The season's year.

    Example:
        ```python
        print(zoo.season_of(2020, 12, True))  # 2021
        ```
    """
    return year + (is_southern & (month > 6))


def _parse(text: pd.Series) -> pd.Series:
    first = text.iloc[0]
    if first.isdigit():
        text = text.where(text.str.len() == len(first))
        return _read(text, COMPACT.get(len(first), COMPACT[14]))
    times = _read(text.where(text.str.match(r"\d{4}-?\d\d-?\d\d")), "ISO8601")
    if times.notna().all():
        return times
    # The general parser reads UTC+8 as POSIX does, with the sign reversed.
    text = text.str.replace(r"(?i)\(?(?:UTC|GMT) ?([+-])(\d\d?):?(\d\d)?\)?$", _offset, regex=True)
    parts = text.str.extract(NUMERIC_DATE).dropna().set_axis(["before", 0, 1, 2, 3], axis=1)
    if len(parts):
        text = _year_first(text, parts).reindex(text.index).fillna(text)
    # The general parser would invent a missing year or day.
    whole = text.str.contains(r"\d{4}") & text.str.match(r"(?:\W*\w+\b){3}")
    return _read(text.where(whole), "mixed")


def _offset(zone: re.Match[str]) -> str:
    return f"{zone[1]}{int(zone[2]):02}:{zone[3] or '00'}"


def _year_first(text: pd.Series, parts: pd.DataFrame) -> pd.Series:
    """Settle day-first against month-first from the whole column."""
    first, second = parts[0].astype(int), parts[1].astype(int)
    if (short := parts[2].str.len() == 2).any():
        raise BadTime(text, short, "has a two-digit year, so its order is ambiguous")
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first == month_first and (first != second).any():
        raise BadTime(text, first != second, "is ambiguous: the day or the month could come first")
    day, month = (parts[0], parts[1]) if day_first else (parts[1], parts[0])
    return parts[2] + "-" + month + "-" + day + " " + parts["before"] + parts[3]


def _read(text: pd.Series, form: str) -> pd.Series:
    with warnings.catch_warnings():
        warnings.simplefilter("error", FutureWarning)  # an unknown zone must not be dropped
        return pd.to_datetime(text, format=form, utc=True, errors="coerce")
