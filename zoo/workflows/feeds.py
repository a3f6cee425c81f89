"""What a watcher follows, and what it finds there in one round."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from zoo.base.errors import ZooError
from zoo.dataset.dataset import Dataset
from zoo.workflows.board import Board

log = logging.getLogger(__name__)

READ_AGAIN_SECONDS = 600  # though no file has changed: a fault may have passed
Load = Callable[..., Dataset]  # `load_data`, with the watcher's options


@dataclass
class Reading:
    storms: dict[str, Dataset] = field(default_factory=dict)  # each one's whole record
    notes: list[str] = field(default_factory=list)
    storm_notes: dict[str, list[str]] = field(default_factory=dict)
    is_complete: bool = True  # whether a storm that is not here has really left the feed
    same_within_hours: float = 0  # a picture replaces a kept one that is so near in time
    mistakes: list[str] = field(default_factory=list)  # notes that only the user can put right

    def add(self, data: Dataset) -> None:
        for storm, rows in data.table.groupby("storm_id").indices.items():
            self.storms[storm] = data.take(rows)

    def note(self, text: str, storm: str | None = None, is_mistake: bool = False) -> None:
        (self.storm_notes.setdefault(storm, []) if storm else self.notes).append(text)
        if is_mistake:
            self.mistakes.append(text)

    @contextmanager
    def surviving(self, storm: str | None = None) -> Iterator[None]:
        """Whatever goes wrong becomes a note, so that the other storms go on."""
        try:
            yield
        except Exception as error:
            is_foreseen = isinstance(error, ZooError | OSError)
            if not is_foreseen:
                log.exception("an unforeseen error")
            self.note(f"Not updated: {error if is_foreseen else repr(error)}", storm)
            self.is_complete &= bool(storm)


class Feed(Protocol):
    interval_seconds: float

    def read(self, board: Board) -> Reading | None:
        """None if nothing has changed since the last reading."""


class Changes:
    """Tells whether files are worth reading again."""

    def __init__(self) -> None:
        self._seen: object = None

    def found_in(self, paths: Iterable[Path]) -> bool:
        versions = {}
        for file in files_in(paths):
            with suppress(OSError):  # removed meanwhile
                stat = file.stat()
                versions[file] = stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
        before, self._seen = self._seen, (versions, time.monotonic() // READ_AGAIN_SECONDS)
        return before != self._seen


def files_in(paths: Iterable[Path]) -> list[Path]:
    """These files, and all in these folders that are not hidden."""
    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
        for top, folders, names in os.walk(path, followlinks=True):
            folders[:] = [name for name in folders if not name.startswith(".")]
            files += [Path(top, name) for name in names if not name.startswith(".")]
    return sorted(files)
