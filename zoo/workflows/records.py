"""A storm's record across a watcher's rounds: its kept past, and its changes of identifier."""

import re
import time
from dataclasses import replace

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.dataset.dataset import Dataset
from zoo.dataset.record import extended
from zoo.storms.geography import distance_km
from zoo.storms.plausibility import LONGEST_STORM_GAP_DAYS
from zoo.storms.times import hours_of
from zoo.storms.tracks import MATCH_KM, interpolate

# A disturbance has a number from 90 to 99, which it gives back when it develops or dies.
INVEST = re.compile(r"(?i)[a-z]{2}9\d(\d{4})?(-\d+)*|9\d[a-z]")
INVEST_GAP_DAYS, INVEST_LEAP_KM = 3, 1500
HANDOVER_HOURS, DRIFT_KMH = 24, 30  # between a storm's last row as one and its first as another
LOST_PICTURE = "unreadable|no picture"
IDENTITY = ["storm_id", "alias", "name"]


def is_invest(storm: str) -> bool:
    return bool(INVEST.fullmatch(storm))


def with_past(data: Dataset, past: Dataset | None, same_within_hours: float = 0) -> Dataset:
    """With the kept rows of those times whose files have gone. Whatever is there now wins."""
    if past is None:
        return data
    if past.frames and not data.frames:  # only its track is left
        raise ZooError("its pictures have gone")
    present = data.hours[~data.table["reason"].str.match(LOST_PICTURE).to_numpy(bool)]
    is_there = (np.abs(past.hours[:, None] - present) <= same_within_hours).any(axis=1)
    is_misdated = past.hours > time.time() / 3600 + 1  # it would pass for the latest
    return _joined(data, past.take(np.flatnonzero(~is_there & ~is_misdated)))


def with_forerunner(data: Dataset, earlier: Dataset) -> Dataset:
    """Led by the rows that the storm had under another identifier, before this record began."""
    earlier = earlier.take(np.flatnonzero(earlier.hours < data.hours[0]))
    identity = data.table.iloc[0].filter(IDENTITY).to_dict()
    return _joined(data, replace(earlier, table=earlier.table.assign(**identity)))


def _joined(data: Dataset, more: Dataset) -> Dataset:
    """Labels of another averaging period are left behind."""
    if not len(more):
        return data
    rows = more.table.filter(data.table.columns)
    if more.wind.averaging_minutes != data.wind.averaging_minutes:
        rows = rows.drop(columns=rows.filter(regex="_(kt|hpa)$").columns)
    return extended(replace(more, table=rows), data)


def uses(data: Dataset) -> list[Dataset]:
    """The storms that have had this one identifier, in their order."""
    lat, lon = data.column("lat"), data.column("lon")
    days, km = np.diff(data.hours) / 24, distance_km(lat[:-1], lon[:-1], lat[1:], lon[1:])
    is_new = days > LONGEST_STORM_GAP_DAYS
    if is_invest(data.table["storm_id"][0]):
        is_new = (days > INVEST_GAP_DAYS) | (km > INVEST_LEAP_KM)
    return [data.take(rows) for rows in np.split(np.arange(len(data)), np.flatnonzero(is_new) + 1)]


def carries_on(earlier: pd.DataFrame, later: pd.DataFrame) -> bool:
    """Whether two tables follow one storm: side by side, or one from where the other ends."""
    earlier, later = (each.dropna(subset=["lat", "lon"]) for each in (earlier, later))
    if earlier.empty or later.empty:
        return False
    hours, later_hours = hours_of(earlier["time"]), hours_of(later["time"])
    if (gap := later_hours[0] - hours[-1]) >= 0:
        km = distance_km(*earlier[["lat", "lon"]].iloc[-1], *later[["lat", "lon"]].iloc[0])
        return bool(gap <= HANDOVER_HOURS and km <= MATCH_KM + DRIFT_KMH * gap)
    when = np.concatenate([hours, later_hours])
    return bool((distance_km(*_at(when, earlier), *_at(when, later)) <= MATCH_KM).any())


def _at(when: Array, table: pd.DataFrame) -> list[Array]:
    path = table["lat"].to_numpy(float), np.unwrap(table["lon"].to_numpy(float), period=360)
    return [interpolate(when, hours_of(table["time"]), axis) for axis in path]
