"""The small files in which fetched imagery is cached: one scan's pixels round one storm."""

import functools
import io
import json
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_imagery import archive
from zoo_imagery.patches import Patch

SUFFIX = ".piece"
STEPS_PER_KELVIN, MISSING = 100, 0
EARTHLY_KELVIN = (100, 400)


def piece(
    source: str,
    size: float,
    wanted: zoo.Wanted,
    time: pd.Timestamp,
    patch: Callable[[], Patch],
    is_whole: bool = True,
) -> zoo.Piece:
    """`source` is the name of the file that `patch` reads, or of the first of them."""

    def fetch() -> bytes:
        with archive.faults_of(source):
            found = patch()
        is_valid = (found.kelvin > EARTHLY_KELVIN[0]) & (found.kelvin < EARTHLY_KELVIN[1])
        steps = np.where(is_valid, np.rint(found.kelvin * STEPS_PER_KELVIN), MISSING)
        arrays = {"steps": steps.astype(np.uint16), "ys": found.ys, "xs": found.xs}
        return _packed(wanted, time, {"image": source, "projection": found.projection}, arrays)

    return zoo.Piece(source + SUFFIX, size, fetch, is_whole)


def without_picture(wanted: zoo.Wanted, reason: str) -> zoo.Piece:
    """Its row has only a reason."""
    return zoo.Piece(
        f"none{SUFFIX}", 0, lambda: _packed(wanted, wanted.time, {"reason": reason}, {})
    )


def _packed(
    wanted: zoo.Wanted, time: pd.Timestamp, facts: dict[str, Any], arrays: dict[str, Any]
) -> bytes:
    facts = {"storm_id": wanted.storm_id, "time": time.isoformat(), **facts}
    buffer = io.BytesIO()
    np.savez_compressed(buffer, facts=json.dumps(facts, default=lambda v: v.tolist()), **arrays)
    return buffer.getvalue()


class Pieces:
    def recognises(self, path: Path, head: bytes) -> bool:
        return path.suffix == SUFFIX

    def read(self, paths: Sequence[Path]) -> list[zoo.Source]:
        return archive.read_frames(paths, _rows)


@contextmanager
def _opened(path: Path) -> Iterator[tuple[dict[str, Any], Any]]:
    try:
        with path.open("rb") as file, np.load(file) as arrays:
            yield json.loads(arrays["facts"].item()), arrays
    except (zipfile.BadZipFile, zlib.error, ValueError, EOFError) as error:
        raise OSError(str(error)) from error


def _rows(path: Path) -> list[archive.Row]:
    with _opened(path) as (facts, _):
        picture = zoo.Picture(path, archive.forgiving(functools.partial(_cut, path)), wide=True)
        row = {"time": pd.Timestamp(facts["time"]), "image": facts.get("image"), "picture": picture}
        return [{"storm_id": facts["storm_id"], **row}]


def _cut(path: Path, target: zoo.Target) -> dict[str, Array]:
    if np.isnan(target.lat + target.lon):
        raise zoo.Unusable("no track gives the storm's position at this time")
    with _opened(path) as (facts, arrays):
        if "reason" in facts:
            raise zoo.Unusable(facts["reason"])
        steps, ys, xs = (arrays[name] for name in ("steps", "ys", "xs"))
    kelvin = np.where(steps == MISSING, np.nan, steps / STEPS_PER_KELVIN)
    return {"ir": Patch(kelvin, ys, xs, facts["projection"]).cut(target)}
