"""Finds a storm's track from its identifier, or from its name and year."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from zoo.base.errors import ZooError, listed, unknown
from zoo.base.files import atomic, read_text
from zoo.interfaces import Hosts, TrackFeed
from zoo.loading.discovery import read_files
from zoo.loading.sources import read_tracks
from zoo.registry.catalogue import Catalogue
from zoo.storage.cache import cache_entry
from zoo.storms.source import Source
from zoo.storms.tracks import Tracks

NAME_AND_YEAR = re.compile(r"([^\W\d](?:[^\W\d]|[ '-])*?)[\s,_-]*\(?(1[89]\d\d|2\d{3})\)?")
ADVICE = 'give an identifier such as AL092021, or a name and year such as "Ida 2021"'


@dataclass(frozen=True)
class Found:
    storm_id: str
    paths: list[Path]
    tracks: Tracks
    feed: TrackFeed | None = None

    @property
    def span(self) -> tuple[pd.Timestamp, pd.Timestamp]:
        first, last = pd.to_datetime(self.tracks.span(self.storm_id), unit="h").round("s")
        return first, last


def in_own_track(storm: str, paths: list[Path], catalogue: Catalogue) -> Found:
    tracks = _positions(read_tracks(paths, catalogue, None))
    storm_id = tracks.named(storm)
    if not storm_id and (asked := NAME_AND_YEAR.fullmatch(storm)):
        storm_id = _only_one(asked[1], int(asked[2]), _names_of_year(tracks, int(asked[2])))
    if not storm_id:
        held = [*tracks.rows, *tracks.forecasts]
        raise ZooError(f"{listed(paths)} has no storm '{storm}'; it has {listed(held)}")
    return Found(storm_id, paths, tracks)


def look_up(storm: str, hosts: Hosts, catalogue: Catalogue) -> Found:
    feeds = track_feeds(catalogue)
    if asked := NAME_AND_YEAR.fullmatch(storm):
        storm = _identifier(asked[1], int(asked[2]), feeds, hosts, catalogue)
    for feed in feeds:
        for path in feed.tracks(hosts, storm.upper()):
            tracks = _positions(_read([path], hosts, catalogue))
            if storm_id := tracks.named(storm):
                return Found(storm_id, [path], tracks, feed)
    raise ZooError("\n".join([f"found no track of '{storm}': {ADVICE}", *hosts.notes]))


def with_forecast(found: Found, hosts: Hosts, catalogue: Catalogue) -> Found:
    if not (found.feed and (path := found.feed.forecast(hosts, found.storm_id))):
        return found
    paths = [*found.paths, path]
    return replace(found, paths=paths, tracks=_positions(_read(paths, hosts, catalogue)))


def track_feeds(catalogue: Catalogue) -> list[TrackFeed]:
    return [each.build() for each in catalogue.of_kind("track_feed").values()]


def _identifier(
    name: str, year: int, feeds: Sequence[TrackFeed], hosts: Hosts, catalogue: Catalogue
) -> str:
    """It is remembered, since the search reads whole archives."""
    if year > pd.Timestamp.now("UTC").year + 1:
        raise ZooError(f"the season of {year} has not begun")
    record = cache_entry("tracks", f"the identifier of {name.title()} {year}") / "identifier.txt"
    if record.exists():
        return read_text(record)
    seen: set[str] = set()
    for names in _seasons(year, feeds, hosts, catalogue):
        if storm_id := _only_one(name, year, names):
            with atomic(record) as draft:
                draft.write_text(storm_id, encoding="utf-8")
            return storm_id
        seen.update(f"{each} {year}" for each in names.values() if each)
    fault = f"found no list of the storms of {year}, in which to look for '{name}'"
    if seen:
        fault = unknown("storm", f"{name} {year}", seen)
    raise ZooError("\n".join([fault, *hosts.notes]))


def _seasons(
    year: int, feeds: Sequence[TrackFeed], hosts: Hosts, catalogue: Catalogue
) -> Iterator[dict[str, str]]:
    """Sets of that year's names, by identifier."""
    for feed in feeds:
        if year >= (pd.Timestamp.now("UTC") - pd.Timedelta(days=30)).year:
            active = feed.active(hosts)
            yield {s.storm_id: s.name for s in active if _is_of(year, s.storm_id, s.time)}
        for paths in feed.seasons(hosts, year):
            sources = [each for path in paths for each in _read([path], hosts, catalogue)]
            yield _names_of_year(_positions(sources), year)


def _names_of_year(tracks: Tracks, year: int) -> dict[str, str]:
    starts = tracks.table.groupby("storm_id")["time"].min()
    return {
        storm: name for storm, name in tracks.names.items() if _is_of(year, storm, starts[storm])
    }


def _is_of(year: int, storm_id: str, start: pd.Timestamp) -> bool:
    """A southern storm of December goes by either year."""
    return bool(start.year == year or (start.year + 1 == year and storm_id.endswith(str(year))))


def _only_one(name: str, year: int, names: dict[str, str]) -> str | None:
    """A storm that was renamed on its way has both names, as in Bonnie:Celia."""
    wanted = _letters(name)
    matches = [s for s, own in names.items() if wanted in map(_letters, own.split(":"))]
    if len(matches) > 1:
        raise ZooError(f"'{name} {year}' names several storms; choose from {listed(matches)}")
    return matches[0] if matches else None


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name.casefold()))


def _read(paths: list[Path], hosts: Hosts, catalogue: Catalogue) -> list[Source]:
    try:
        return read_files(paths, catalogue)
    except ZooError as error:
        hosts.notes.append(str(error))
        return []


def _positions(sources: Sequence[Source]) -> Tracks:
    """Without winds, whose standards need not agree here."""
    return Tracks(
        [replace(s, table=s.table.drop(columns="wind_kt", errors="ignore")) for s in sources]
    )
