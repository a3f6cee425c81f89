"""The picture cache: frames are decoded once, appended to a file and memory-mapped."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from filelock import FileLock

from zoo.data.grid import Array, Grid, Target, Unusable
from zoo.data.quality import screen
from zoo.errors import ZooError
from zoo.files import cache_folder, digest
from zoo.progress import progress

# Frames are stored as hundredths of a kelvin, with 0 for missing.
STEPS_PER_KELVIN = 100
_CHUNK = 32


@dataclass(frozen=True)
class Picture:
    """How to get one frame. Nothing is decoded until `cut` is called."""

    path: Path | str | None
    cut: Callable[[Target], Mapping[str, Array]]  # kelvin on the target's grid, by channel
    tag: str = ""  # whatever besides the file decides the pixels: an index, a calibration
    wide: bool = False  # not storm-centred, so a track must say where to cut
    channels: tuple[str, ...] = ("ir",)


@dataclass
class Frames:
    """Some rows of a cache file, as (row, channel, y, x)."""

    file: Path
    grid: Grid
    channels: tuple[str, ...]
    slots: Array
    digests: Array
    shifts: Array | None = None  # (row, 2): pixels down and right to a better centre
    # Shared by all selections of the same rows: the map, and the slots that have been verified.
    _shared: dict[str, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.slots)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_shared": {}}

    def take(self, rows: Array | slice) -> "Frames":
        shifts = None if self.shifts is None else self.shifts[rows]
        return replace(self, slots=self.slots[rows], digests=self.digests[rows], shifts=shifts)

    def centred_on(self, east_km: Array, north_km: Array) -> "Frames":
        """The same frames around other centres, to the nearest pixel."""
        shifts = np.rint(np.column_stack([-north_km, east_km]) / self.grid.km_per_pixel)
        return replace(self, shifts=np.nan_to_num(shifts).astype(int))

    def packed(self, channel: str = "ir", margin: int = 0) -> Array:
        """Stored values as (row, y, x), less a margin on every side."""
        layer, side = (
            self._verified_map()[:, self.channels.index(channel)],
            self.grid.pixels - 2 * margin,
        )
        if self.shifts is None:
            return layer[self.slots, margin : margin + side, margin : margin + side]
        packed = np.zeros((len(self), side, side), np.uint16)
        for frame, slot, (top, left) in zip(
            packed, self.slots, (margin + self.shifts).tolist(), strict=True
        ):
            part = layer[slot, max(top, 0) : top + side, max(left, 0) : left + side]
            frame[max(-top, 0) :, max(-left, 0) :][: part.shape[0], : part.shape[1]] = part
        return packed

    def kelvin(self, channel: str = "ir", margin: int = 0) -> Array:
        return _unpack(self.packed(channel, margin))

    def at(self, rows: Array, columns: Array, channel: str = "ir") -> Array:
        """Kelvin at the same pixels of every frame, as (row, *shape of the indices)."""
        return _unpack(
            self.packed(channel)
            .reshape(len(self), -1)
            .take(rows * self.grid.pixels + columns, axis=1)
        )

    def batches(self, size: int = 256) -> Iterator["Frames"]:
        return (self.take(slice(at, at + size)) for at in range(0, len(self), size))

    def _verified_map(self) -> Array:
        if not self._shared:
            shape = (len(self.channels), self.grid.pixels, self.grid.pixels)
            count = self.file.stat().st_size // (2 * int(np.prod(shape)))
            mapped = np.memmap(self.file, np.uint16, "r", shape=(count, *shape))
            self._shared.update(map=np.asarray(mapped), verified=np.zeros(count, bool))
        stored: Array = self._shared["map"]
        fresh = ~self._shared["verified"][self.slots]
        for slot, expected in zip(self.slots[fresh], self.digests[fresh], strict=True):
            if _checksum(stored[slot]) != expected:
                raise _damaged(self.file.parent)
        self._shared["verified"][self.slots] = True
        return stored


def prepare(
    pictures: Sequence[Picture], lat: Array, lon: Array, grid: Grid, origin: str
) -> tuple[Frames, list[str], int]:
    """Cache the frames that are new or changed. Returns all, their reasons, and how many were new.

    The index is committed after the pixels are written, so an interrupted run loses only time.
    """
    channels = tuple(sorted({channel for picture in pictures for channel in picture.channels}))
    folder = cache_folder() / "frames" / digest(origin, astuple(grid), channels, _code())
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "origin.txt").write_text(origin, encoding="utf-8")
    file, frame_bytes = folder / "pixels", 2 * len(channels) * grid.pixels**2
    keys = [_key(picture, lat[row], lon[row]) for row, picture in enumerate(pictures)]

    def decode(rows: Sequence[int]) -> list[tuple[Array | None, int, str]]:
        return [_decode(pictures[row], Target(grid, lat[row], lon[row]), channels) for row in rows]

    with (
        FileLock(folder.with_suffix(".lock")),
        closing(sqlite3.connect(folder / "index.sqlite")) as index,
    ):
        try:
            index.execute("CREATE TABLE IF NOT EXISTS frames (key PRIMARY KEY, slot, sum, reason)")
            known = {row[0]: row[1:] for row in index.execute("SELECT * FROM frames")}
        except sqlite3.DatabaseError as error:
            raise _damaged(folder) from error
        used = max((slot for slot, _, _ in known.values()), default=-1) + 1
        file.touch()
        if file.stat().st_size < used * frame_bytes:
            raise _damaged(folder)
        new = list({key: row for row, key in enumerate(keys) if key not in known}.values())
        with file.open("r+b") as pixels, progress(len(new), "preparing", "frame") as bar:
            pixels.seek(used * frame_bytes)
            for rows, results in _in_parallel(decode, new):
                for row, (frame, checksum, reason) in zip(rows, results, strict=True):
                    known[keys[row]] = (-1 if frame is None else used, checksum, reason)
                    if frame is not None:
                        pixels.write(frame.data)
                        used += 1
                pixels.flush()
                # A file that could not be read is tried again next time.
                kept = [keys[r] for r in rows if not known[keys[r]][2].startswith("unreadable")]
                index.executemany(
                    "INSERT INTO frames VALUES (?,?,?,?)", [(key, *known[key]) for key in kept]
                )
                index.commit()
                bar.update(len(rows))
    slots, digests, reasons = zip(*(known[key] for key in keys), strict=True)
    return Frames(file, grid, channels, np.array(slots), np.array(digests)), list(reasons), len(new)


def _in_parallel(
    decode: Callable[[Sequence[int]], list[Any]], rows: list[int]
) -> Iterator[tuple[list[int], list[Any]]]:
    """Results in order, a bounded batch at a time, so that memory stays flat."""
    workers = min(os.cpu_count() or 1, 16)
    with ThreadPoolExecutor(workers) as pool:
        for start in range(0, len(rows), 8 * _CHUNK * workers):
            batch = rows[start : start + 8 * _CHUNK * workers]
            size = min(_CHUNK, -(-len(batch) // workers))
            chunks = [batch[at : at + size] for at in range(0, len(batch), size)]
            yield batch, [result for results in pool.map(decode, chunks) for result in results]


def _decode(
    picture: Picture, target: Target, channels: Sequence[str]
) -> tuple[Array | None, int, str]:
    import cv2

    try:
        layers = dict(picture.cut(target))
        layers["ir"] = screen(layers["ir"], target.grid)
    except Unusable as reason:
        return None, 0, str(reason)
    except ZooError as error:
        raise ZooError(f"{picture.path}: {error}") from error
    except OSError as error:
        return None, 0, f"unreadable picture: {error.strerror or 'it cannot be decoded'}"
    frame = np.zeros((len(channels), target.grid.pixels, target.grid.pixels), np.uint16)
    for name, kelvin in layers.items():
        known = cv2.patchNaNs(np.require(kelvin, np.float32, ["C", "W"]), 0)
        cv2.multiply(known, STEPS_PER_KELVIN, frame[channels.index(name)], dtype=cv2.CV_16U)
    return frame, _checksum(frame), ""


def _unpack(packed: Array) -> Array:
    kelvin = packed / np.float32(STEPS_PER_KELVIN)
    kelvin[packed == 0] = np.nan
    return kelvin


def _key(picture: Picture, lat: float, lon: float) -> bytes:
    try:
        stat = os.stat(picture.path) if picture.path else None  # noqa: PTH116 (twice as fast)
    except OSError:
        stat = None
    version = stat and (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    key = f"{picture.path} {version} {picture.tag} {lat:.4f} {lon:.4f}"
    return xxhash.xxh3_128_digest(key.encode(errors="surrogateescape"))


def _checksum(frame: Array) -> int:
    return xxhash.xxh3_64_intdigest(frame.data) >> 1  # SQLite's integers are signed


def _code() -> str:
    here = Path(__file__)
    return digest(*(here.with_stem(name).read_bytes() for name in ("frames", "grid", "quality")))


def _damaged(folder: Path) -> ZooError:
    return ZooError(f"the picture cache {folder} is damaged; delete that folder and run again")
