"""A watcher's output folder, and the database in it from which a restart carries on.

The database holds each storm's record and its entry on the page, and the checksums that prove
which files are ours.
"""

import hashlib
import io
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
from filelock import FileLock, Timeout

from zoo.base.errors import ZooError
from zoo.base.files import digest, file_checksum
from zoo.dataset.dataset import Dataset
from zoo.imagery.frames import Frames
from zoo.imagery.grid import Grid
from zoo.reporting.live_page import Entry
from zoo.storage.output_file import refuse_foreign_file, refuse_non_folder, write_file
from zoo.storms.wind import WindStandard

PAGE, STATE = "index.html", ".zoo-watch"
PLAIN_NAME = re.compile(r"\w[\w .-]{0,59}")
TABLES = """
CREATE TABLE IF NOT EXISTS written (name, checksum, PRIMARY KEY (name, checksum));
CREATE TABLE IF NOT EXISTS entries (storm PRIMARY KEY, entry);
CREATE TABLE IF NOT EXISTS records (storm PRIMARY KEY, rows, layout);
CREATE TABLE IF NOT EXISTS frames (storm, digest, pixels, PRIMARY KEY (storm, digest));
"""
FRAME_COLUMNS = ["_digest", "_down", "_right"]
Layout = tuple[WindStandard, Grid | None]


def file_stem(storm: str) -> str:
    """The identifier, or else a name that is safe in a path and still that storm's alone."""
    if PLAIN_NAME.fullmatch(storm):
        return storm
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', storm)[:40]}-{digest(storm)[:8]}"


class Board:
    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder, self.database = folder, database
        database.executescript(TABLES)
        self.entries = {
            storm: msgspec.json.decode(entry, type=Entry)
            for storm, entry in database.execute("SELECT * FROM entries")
        }

    def write(self, name: str, content: bytes) -> None:
        """The checksum is noted first, so that the file is ours wherever we are stopped."""
        checksum, vouched = hashlib.sha256(content).hexdigest(), self.vouched(name)
        if checksum == vouched:
            return
        with self.database:
            outdated = "DELETE FROM written WHERE name = ? AND checksum IS NOT ?"
            self.database.execute(outdated, (name, vouched))
            self.database.execute("INSERT INTO written VALUES (?, ?)", (name, checksum))
        write_file(self.folder / name, content, vouched, receipt=False)

    def vouched(self, name: str) -> str | None:
        """The checksum of that file, if we wrote it."""
        file = self.folder / name
        key = name, file_checksum(file) if file.is_file() else None
        query = "SELECT 1 FROM written WHERE name = ? AND checksum = ?"
        return key[1] if self.database.execute(query, key).fetchone() else None

    def show(self, storm: str, entry: Entry) -> None:
        with self.database:
            encoded = msgspec.json.encode(entry)
            self.database.execute("REPLACE INTO entries VALUES (?, ?)", (storm, encoded))
        self.entries[storm] = entry

    def forget(self, storm: str) -> None:
        """Its files stay."""
        with self.database:
            for table in ("entries", "records", "frames"):
                self.database.execute(f"DELETE FROM {table} WHERE storm = ?", (storm,))
        self.entries.pop(storm, None)

    def keep(self, storm: str, data: Dataset) -> None:
        """The usable rows and their frames, which outlive the files that they came from."""
        data = data.take(data.usable_rows())
        table, frames = data.table, data.frames
        with self.database:
            if frames:
                marks = (frames.digests, *frames.moves.T)
                table = table.assign(**dict(zip(FRAME_COLUMNS, marks, strict=True)))
                self._keep_frames(storm, frames)
            layout = msgspec.json.encode((data.wind, frames.grid if frames else None))
            record = storm, table.to_parquet(), layout
            self.database.execute("REPLACE INTO records VALUES (?, ?, ?)", record)

    def _keep_frames(self, storm: str, frames: Frames) -> None:
        query = "SELECT digest FROM frames WHERE storm = ?"
        kept = {each for (each,) in self.database.execute(query, (storm,))}
        rows = {each: row for row, each in enumerate(frames.digests.tolist())}
        gone = [(storm, each) for each in kept - rows.keys()]
        self.database.executemany("DELETE FROM frames WHERE storm = ? AND digest = ?", gone)
        for each in rows.keys() - kept:
            frame, buffer = replace(frames.take(np.array([rows[each]])), shifts=None), io.BytesIO()
            np.savez(buffer, **{name: frame.packed(name)[0] for name in frame.channels})
            entry = storm, each, buffer.getvalue()
            self.database.execute("INSERT INTO frames VALUES (?, ?, ?)", entry)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every kept record, without its frames."""
        records = self.database.execute("SELECT storm, rows FROM records")
        return {storm: pd.read_parquet(io.BytesIO(rows)) for storm, rows in records}

    def record(self, storm: str) -> Dataset | None:
        query = "SELECT rows, layout FROM records WHERE storm = ?"
        if not (found := self.database.execute(query, (storm,)).fetchone()):
            return None
        table = pd.read_parquet(io.BytesIO(found[0]))
        wind, grid = msgspec.json.decode(found[1], type=Layout)
        if grid is None:
            return Dataset(table, None, wind)
        query = "SELECT digest, pixels FROM frames WHERE storm = ?"
        layers = {d: np.load(io.BytesIO(npz)) for d, npz in self.database.execute(query, (storm,))}
        channels = tuple(sorted({name for each in layers.values() for name in each}))
        marks = table[FRAME_COLUMNS].to_numpy()
        missing = np.zeros((grid.pixels, grid.pixels), np.uint16)
        pixels = np.array([[layers[d].get(c, missing) for c in channels] for d in marks[:, 0]])
        frames = Frames.in_memory(pixels, channels, grid)
        frames = replace(frames, digests=marks[:, 0], shifts=marks[:, 1:])
        return Dataset(table.drop(columns=FRAME_COLUMNS), frames, wind)


@contextmanager
def opened_board(folder: Path) -> Iterator[Board]:
    """For this process alone. Refuses a folder whose page is somebody else's."""
    refuse_non_folder(state := folder / STATE)
    if not state.exists():
        refuse_foreign_file(folder / PAGE)
    state.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(state / "lock", timeout=0).acquire()
    except Timeout:
        raise ZooError(f"another watcher is writing to {folder}") from None
    try:
        with lock, closing(sqlite3.connect(state / "storms.sqlite")) as database:
            board = Board(folder, database)
            refuse_foreign_file(folder / PAGE, board.vouched(PAGE))
            yield board
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        raise ZooError(f"cannot use {state} ({error}); if it is damaged, change --out") from error
