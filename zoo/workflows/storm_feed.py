"""Follows storms by name, or all the active ones, and fetches their tracks and pictures."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

import pandas as pd

from zoo.dataset.dataset import Dataset
from zoo.loading.fetching import ENDED, HOUR, STAND_IN, Active, Fetched
from zoo.loading.typed import is_called
from zoo.workflows.board import Board
from zoo.workflows.feeds import Changes, Load, Reading
from zoo.workflows.records import carries_on, is_invest


@dataclass
class StormFeed:
    wanted: Sequence[str]  # all the active ones, if there are none
    fetch: Callable[[str], Fetched]
    active: Callable[[], Active]
    load: Load
    interval_seconds: float = 120
    changes: dict[str, Changes] = field(default_factory=lambda: defaultdict(Changes))
    loaded: dict[str, Dataset] = field(default_factory=dict)

    def read(self, board: Board) -> Reading:
        reading = Reading(same_within_hours=STAND_IN / HOUR)
        for name in self.wanted:
            with reading.surviving():
                self._read_named(name, reading, board)
        if not self.wanted:
            with reading.surviving():
                self._read_active(reading, board)
        self.loaded = {storm: d for storm, d in self.loaded.items() if storm in reading.storms}
        return reading

    def _read_active(self, reading: Reading, board: Board) -> None:
        active = self.active()
        reading.notes += active.notes
        storms = {each.storm_id for each in active.storms}
        if active.notes:  # a list may be lacking, while tracks and pictures still come
            followed = [storm for storm, entry in board.entries.items() if entry.is_followed]
            storms.update(storm for storm in followed if _is_recent(storm, board))
        for storm in sorted(storms):
            self._read(storm, storm, reading)

    def _read_named(self, name: str, reading: Reading, board: Board) -> None:
        """An invest is followed under the number that it gets."""
        tables = board.tables()
        known = [storm for storm, table in tables.items() if is_called(table, name).any()]
        storm = name.upper() if name.upper() in board.entries or not known else known[0]
        successors = [key for key, entry in board.entries.items() if storm in entry.formerly]
        for each in successors:
            self._read(each, each, reading)
        if any(_is_recent(each, board) for each in successors):
            return
        if not self._read(name, storm, reading) and storm not in board.entries and not successors:
            reading.mistakes += reading.storm_notes[storm]
        path = reading.storms[storm].table if storm in reading.storms else tables.get(storm)
        if is_invest(storm) and path is not None:
            for other in self.active().storms:
                fix = pd.DataFrame({"time": [other.time], "lat": other.lat, "lon": other.lon})
                if not is_invest(other.storm_id) and carries_on(path, fix):
                    self._read(other.storm_id, other.storm_id, reading)

    def _read(self, name: str, storm: str, reading: Reading) -> bool:
        """Whether it could be had. A failure is noted under `storm`."""
        with reading.surviving(storm):
            fetched = self.fetch(name)
            storm = fetched.storm_id
            reading.storm_notes[storm] = list(fetched.notes)
            is_changed = self.changes[storm].found_in([*fetched.files, *fetched.tracks])
            if is_changed or storm not in self.loaded:
                self.loaded.pop(storm, None)
                self.loaded[storm] = self.load(fetched.files, track=fetched.tracks)
            reading.add(self.loaded[storm])
            return True
        return False


def _is_recent(storm: str, board: Board) -> bool:
    return bool(datetime.now(UTC) - board.entries[storm].card.latest < ENDED)
