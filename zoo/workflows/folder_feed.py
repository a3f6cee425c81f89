"""Follows a folder that somebody else fills."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from zoo.base.errors import ZooError
from zoo.dataset.dataset import Dataset
from zoo.loading.observations import observe
from zoo.loading.typed import is_called
from zoo.registry.catalogue import Catalogue
from zoo.registry.descriptor import Descriptor, descriptor_at
from zoo.workflows.board import Board
from zoo.workflows.feeds import Changes, Load, Reading, files_in


@dataclass
class FolderFeed:
    folder: Path
    tracks: Sequence[Path]
    wanted: Sequence[str]  # storms; all, if there are none
    load: Load
    catalogue: Catalogue
    interval_seconds: float = 5
    changes: Changes = field(default_factory=Changes)

    def read(self, board: Board) -> Reading | None:
        if not self.changes.found_in([self.folder, *self.tracks]):
            return None
        reading = Reading()
        with reading.surviving():
            self._read_into(reading)
        if self.wanted:
            self._keep_wanted(reading)
        return reading

    def _read_into(self, reading: Reading) -> None:
        if not files_in([self.folder]):
            reading.note("The folder is empty.")
            reading.is_complete = False
            return
        try:
            data = self.load(self.folder, track=self.tracks)
        except ZooError:
            if len(storms := self._storms()) < 2:
                raise
            for storm in storms:  # so that one's fault is its own
                with reading.surviving(storm):
                    reading.add(self.load(self.folder, track=self.tracks, storm=storm))
            return
        reading.add(data)
        for cause, count in data.dropped.items():
            reading.note(f"Left out: {count:,} ({cause})")

    def _storms(self) -> list[str]:
        descriptor = descriptor_at(self.folder) or Descriptor(files=[str(self.folder)])
        descriptor.tracks = [*map(str, self.tracks), *descriptor.tracks]
        table = observe(descriptor, self.catalogue, Counter()).table
        return list(table["storm_id"].astype(str).unique())

    def _keep_wanted(self, reading: Reading) -> None:
        found: dict[str, Dataset] = {}
        for name in self.wanted:
            own = {s: d for s, d in reading.storms.items() if is_called(d.table, name).any()}
            if not own:
                reading.note(f"The folder has nothing of {name}.")
            found |= own
        reading.storms = found
