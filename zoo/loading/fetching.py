"""Fetches a storm's track and imagery by its name, and lists the storms that are active."""

import logging
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import pandas as pd

from zoo.base.errors import ZooError
from zoo.interfaces import ActiveStorm, Wanted
from zoo.loading.hosts import Network
from zoo.loading.load import Paths, as_list
from zoo.loading.lookup import Found, in_own_track, look_up, track_feeds, with_forecast
from zoo.loading.pieces import Pieces
from zoo.registry import Registry
from zoo.storage.cache import cache_lease
from zoo.storms.times import BadTime, hours_of, parse_times

log = logging.getLogger(__name__)

HOUR, SCAN = pd.Timedelta(hours=1), pd.Timedelta(minutes=Wanted.minutes)
STAND_IN = pd.Timedelta(minutes=30)  # for a missing scan, the next within so long will do
ARRIVING = pd.Timedelta(minutes=30)
STALE, FORECAST_REACH, ENDED = 12 * HOUR, 24 * HOUR, 72 * HOUR  # after a storm's last fix
MOST_TIMES = 5000
INTERVAL = re.compile(r"(?i)(\d{1,4}(?:\.\d+)?) ?(min(?:ute)?s?|m|h(?:ours?|rs?)?|d(?:ays?)?)")
MINUTES = {"m": 1, "h": 60, "d": 1440}


@dataclass(frozen=True)
class Fetched:
    """`load_data(files, track=tracks)` gives this storm's rows, and no other's."""

    storm_id: str
    name: str  # blank if it has none
    files: list[Path]
    tracks: list[Path]
    notes: list[str]  # on missing times, and on dead or stale feeds


@dataclass(frozen=True)
class Active:
    """With no storms and no notes, the feeds are sound and the season is quiet."""

    storms: list[ActiveStorm]
    notes: list[str]


@cache_lease()
def fetch_storm(
    storm: str,
    *,
    start: str | datetime | None = None,
    until: str | datetime | None = None,
    every: str = "3h",
    mirror: str | None = None,
    track: Paths | None = None,
    registry: Registry | None = None,
) -> Fetched:
    """Fetches a storm's track, and the imagery round it, into the cache. Only what is new is read.

    Args:
        storm: an identifier such as AL092021, or a name and year such as "Ida 2021".
        start: the earliest time, in UTC unless it has a zone; by default the track's first.
        until: the latest time; by default the track's last, or now for a storm that is active.
        every: the time between pictures, such as 3h or 30min. It is counted from 00 UTC.
        mirror: one address that stands in for all hosts.
        track: your own track of that storm, in place of the agencies'.
        registry: by default the bundled one, with the working folder's.

    Returns:
        Its `storm_id` and `name`, the cached `files` and `tracks`, and `notes` on what is missing.

    Raises:
        ZooError: if the storm is unknown or ambiguous, or if no picture at all can be had.

    Example:
        ```python
        ida = zoo.fetch_storm("Ida 2021", start="2021-08-28", every="6h")
        data = zoo.load_data(ida.files, track=ida.tracks)
        ```
    """
    step, first, last = interval_of(every), _time(start), _time(until)
    if first and last and first > last:
        raise ZooError(f"the start, {first}, is after the end, {last}")
    catalogue, hosts = (registry or Registry()).catalogue, Network(mirror)
    storm, now = " ".join(storm.split()), pd.Timestamp.now("UTC").tz_localize(None)
    if track:
        found = in_own_track(storm, [Path(each).absolute() for each in as_list(track)], catalogue)
    else:
        found = look_up(storm, hosts, catalogue)
    first_fix, last_fix = found.span
    is_active = now - last_fix < ENDED
    if is_active and now - last_fix > STALE:
        hosts.notes.append(
            f"the track of {found.storm_id} ends {(now - last_fix) / HOUR:.0f} hours ago:"
            " the storm is over, or its feed is stale"
        )
    if is_active:
        found = with_forecast(found, hosts, catalogue)
    end = min(now, last_fix + FORECAST_REACH, last or (now if is_active else last_fix))
    slots = _slots(found, max(first or first_fix, first_fix), end, step, now)
    if not slots:
        raise ZooError(
            f"{found.storm_id} has no position at the times asked for: its track runs from"
            f" {first_fix:%Y-%m-%d %H:%M} to {last_fix:%Y-%m-%d %H:%M}"
        )
    feeds = {name: each.build() for name, each in catalogue.of_kind("imagery_feed").items()}
    files = Pieces(found.storm_id, feeds, hosts).gather(slots)
    notes = list(dict.fromkeys(hosts.notes))
    if not files:
        raise ZooError("\n".join([f"found no picture of {found.storm_id}", *notes]))
    for note in notes:
        log.warning("%s", note)
    name = found.tracks.names.get(found.storm_id, "")
    return Fetched(found.storm_id, name, files, found.paths, notes)


@cache_lease()
def active_storms(*, mirror: str | None = None, registry: Registry | None = None) -> Active:
    """Lists the storms and invests that the warning centres are following.

    Args:
        mirror: one address that stands in for all hosts.
        registry: by default the bundled one, with the working folder's.

    Returns:
        `storms`, a list of `ActiveStorm`, and `notes`. A dead feed is a note, and no error.

    Raises:
        ZooError: if `mirror` is not a web address.

    Example:
        ```python
        for storm in zoo.active_storms().storms:
            print(storm.storm_id, storm.name)
        ```
    """
    hosts, feeds = Network(mirror), track_feeds((registry or Registry()).catalogue)
    storms = {each.storm_id: each for feed in feeds for each in feed.active(hosts)}
    return Active([storms[key] for key in sorted(storms)], list(dict.fromkeys(hosts.notes)))


def _slots(
    found: Found, start: pd.Timestamp, end: pd.Timestamp, step: pd.Timedelta, now: pd.Timestamp
) -> list[list[Wanted]]:
    """For each time that is asked for, the scans that would do and for which there is a centre."""
    if (count := (end - start) // step) > MOST_TIMES:
        raise ZooError(f"that is {count:,} pictures, and the limit is {MOST_TIMES:,}")
    if start > end:
        return []
    scans = pd.Series(pd.date_range(start.ceil(SCAN), end, freq=SCAN))
    slots = scans.dt.floor(step)
    if not (slots >= start).any():  # a period too short to hold a round time
        slots = pd.Series(start.ceil(SCAN), scans.index)
    hours = hours_of(scans)
    lat, lon, origin = found.tracks.centres(found.storm_id, hours)
    origin_at_end = found.tracks.centres(found.storm_id, hours + SCAN / HOUR)[2]
    will_do = (slots >= start) & (scans - slots < STAND_IN) & (origin != "") & (origin_at_end != "")
    return [
        [
            Wanted(found.storm_id, time, lat[row], lon[row], is_recent=now - time < ARRIVING)
            for row, time in times.items()
        ]
        for _, times in scans[will_do].groupby(slots[will_do])
    ]


def interval_of(text: str) -> pd.Timedelta:
    if not (given := INTERVAL.fullmatch(str(text).strip())):
        raise ZooError(f"'{text}' is not a time between pictures; write it like 3h or 30min")
    minutes = round(float(given[1]) * MINUTES[given[2][0].lower()])
    if minutes < Wanted.minutes:
        raise ZooError(f"'{text}' is too often: pictures come every {Wanted.minutes} minutes")
    return pd.Timedelta(minutes=minutes)


def _time(given: str | datetime | None) -> pd.Timestamp | None:
    if given is None:
        return None
    try:
        return parse_times(pd.Series([str(given).strip()])).iloc[0]
    except BadTime as error:
        raise ZooError(str(error)) from error
