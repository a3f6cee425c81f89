"""Decodes pictures once, and appends them to the cache file that `Frames` maps."""

import os
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import astuple, dataclass, replace
from pathlib import Path

import numpy as np
import xxhash
from filelock import FileLock

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.base.files import cache_folder, digest
from zoo.base.identity import code_of
from zoo.base.progress import progress
from zoo.base.threads import thread_count
from zoo.imagery.frames import INDEX, STEPS_PER_KELVIN, Frames, Store, checksum
from zoo.imagery.grid import Grid, Target, Unusable
from zoo.imagery.quality import screen

PREPARING_CODE = (
    *(f"imagery/{name}.py" for name in ("preparation", "grid", "channels", "quality")),
    *(f"parsing/{name}.py" for name in ("pictures", "colours", "netcdf", "wavelengths")),
)
_BATCH = 512  # frames between two commits of the index
_WORKERS = thread_count()


@dataclass(frozen=True)
class Picture:
    """How to get one frame. A reader puts one in each row; nothing is decoded until `cut` runs.

    Attributes:
        path: the file. The frame is prepared again when it changes.
        cut: given a `Target`, returns kelvin on its grid for each channel's name.
        tag: whatever besides the file decides the pixels, such as an index or a calibration.
        wide: true if it is not storm-centred, so that a track must say where to cut.
        channels: the names that `cut` returns.

    Example:
        ```python
        def cut(target):
            return {"ir": target.from_centred(np.load("storm.npy"), 4)}

        picture = zoo.Picture("storm.npy", cut)
        ```
    """

    path: Path | str | None
    cut: Callable[[Target], Mapping[str, Array]]
    tag: str = ""
    wide: bool = False
    channels: tuple[str, ...] = ("ir",)


def prepare(
    pictures: Sequence[Picture], lat: Array, lon: Array, grid: Grid, origin: str, code: str = ""
) -> tuple[Frames, list[str], int]:
    """Cache the frames that are new or changed. Returns all, their reasons, and how many were new.

    The index is committed after the pixels are written, so an interrupted run loses only time.
    """
    channels = _channels(pictures)
    folder = (
        cache_folder()
        / "frames"
        / digest(origin, astuple(grid), channels, code, code_of(*PREPARING_CODE))
    )
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "origin.txt").write_text(origin, encoding="utf-8")
    file, frame_bytes = folder / "pixels", 2 * len(channels) * grid.pixels**2
    places = list(zip(pictures, lat.tolist(), lon.tolist(), strict=True))
    keys = [_key(*place) for place in places]

    def store(rows: Sequence[int], slot: int) -> list[tuple[int, int, str]]:
        """Write these rows' frames from `slot` on, and return each one's entry in the index."""
        entries = []
        with file.open("r+b") as pixels:
            pixels.seek(slot * frame_bytes)
            for picture, *centre in (places[row] for row in rows):
                frame, reason = _decode(picture, Target(grid, *centre), channels)
                entries.append((-1, 0, reason) if frame is None else (slot, checksum(frame), ""))
                if frame is not None:
                    pixels.write(frame.data)
                    slot += 1
        return entries

    with (
        FileLock(folder.with_suffix(".lock")),
        closing(_sound_index(file, frame_bytes)) as index,
        ThreadPoolExecutor(_WORKERS) as pool,
    ):
        known = {row[0]: row[1:] for row in index.execute("SELECT * FROM frames")}
        used = max((slot for slot, _, _ in known.values()), default=-1) + 1
        new = list({key: row for row, key in enumerate(keys) if key not in known}.values())
        with progress(len(new), "preparing", "frame") as bar:
            for start in range(0, len(new), _BATCH):
                batch = new[start : start + _BATCH]
                size = -(-len(batch) // (4 * _WORKERS))
                jobs = [
                    pool.submit(store, batch[at : at + size], used + start + at)
                    for at in range(0, len(batch), size)
                ]
                entries = [entry for job in jobs for entry in job.result()]
                fresh = dict(zip((keys[row] for row in batch), entries, strict=True))
                known |= fresh
                # A file that could not be read is tried again next time.
                kept = [(k, *e) for k, e in fresh.items() if not e[2].startswith("unreadable")]
                index.executemany("INSERT INTO frames VALUES (?,?,?,?)", kept)
                index.commit()
                bar.update(len(batch))
    slots, digests, reasons = zip(*(known[key] for key in keys), strict=True)
    frames = Frames.of(Store(file, channels, grid.pixels), grid, np.array(slots), np.array(digests))
    return frames, list(reasons), len(new)


def prepare_in_memory(
    pictures: Sequence[Picture], lat: Array, lon: Array, grid: Grid
) -> tuple[Frames, list[str]]:
    """As `prepare`, but nothing is cached."""
    channels = _channels(pictures)
    pixels = np.zeros((len(pictures), len(channels), grid.pixels, grid.pixels), np.uint16)

    def decode(row: int) -> str:
        frame, reason = _decode(pictures[row], Target(grid, lat[row], lon[row]), channels)
        pixels[row] = 0 if frame is None else frame
        return reason

    with ThreadPoolExecutor(_WORKERS) as pool:
        reasons = list(pool.map(decode, range(len(pictures))))
    frames = Frames.in_memory(pixels, channels, grid)
    return replace(frames, slots=np.where(np.array(reasons) == "", frames.slots, -1)), reasons


def _channels(pictures: Sequence[Picture]) -> tuple[str, ...]:
    return tuple(sorted({channel for picture in pictures for channel in picture.channels}))


def _sound_index(pixels: Path, frame_bytes: int) -> sqlite3.Connection:
    """The index of each frame's slot, checksum and reason; a new one if the cache is damaged."""
    pixels.touch()
    file = pixels.with_name(INDEX)
    index = sqlite3.connect(file)
    try:
        (last_slot,) = index.execute("SELECT max(slot) FROM frames").fetchone()
        if last_slot is None or pixels.stat().st_size >= (last_slot + 1) * frame_bytes:
            return index
    except sqlite3.DatabaseError:  # which is also how a new one answers
        pass
    index.close()
    file.unlink(missing_ok=True)
    index = sqlite3.connect(file)
    index.execute("CREATE TABLE frames (key PRIMARY KEY, slot, sum, reason)")
    return index


def _decode(picture: Picture, target: Target, channels: Sequence[str]) -> tuple[Array | None, str]:
    import cv2

    try:
        layers = dict(picture.cut(target))
        layers["ir"] = screen(layers["ir"], target.grid)
    except Unusable as reason:
        return None, str(reason)
    except ZooError as error:
        raise ZooError(f"{picture.path or 'a frame'}: {error}") from error
    except OSError as error:
        return None, f"unreadable picture: {error.strerror or 'it cannot be decoded'}"
    frame = np.zeros((len(channels), target.grid.pixels, target.grid.pixels), np.uint16)
    for name, kelvin in layers.items():
        known = cv2.patchNaNs(np.require(kelvin, np.float32, ["C", "W"]), 0)
        cv2.multiply(known, STEPS_PER_KELVIN, frame[channels.index(name)], dtype=cv2.CV_16U)
    return frame, ""


def _key(picture: Picture, lat: float, lon: float) -> bytes:
    try:
        stat = os.stat(picture.path) if picture.path else None  # noqa: PTH116 (twice as fast)
    except OSError:
        stat = None
    version = stat and (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    key = f"{picture.path} {version} {picture.tag} {lat:.4f} {lon:.4f}"
    return xxhash.xxh3_128_digest(key.encode(errors="surrogateescape"))
