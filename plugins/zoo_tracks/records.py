"""What the text formats share: numbered lines, positions with letters, and checked columns."""

import gzip
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import zoo

Line = tuple[int, str]


def content_of(path: Path, size: int = -1) -> bytes:
    """The bytes of a file; or of the text inside, for the archives that agencies publish."""
    try:
        if path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                names = [name for name in archive.namelist() if not name.endswith("/")]
                return b"\n".join(archive.open(name).read(size) for name in names)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            return file.read(size)
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise zoo.ZooError(f"{path} is a damaged archive: {error}") from error


def opening(path: Path, head: bytes) -> str:
    """The start of a file as text, for recognising it."""
    if head.startswith((b"PK\x03\x04", b"\x1f\x8b")) and not path.name.endswith(".pgm.gz"):
        head = content_of(path, 8192)
    return head.decode("utf-8-sig", "replace")


def numbered_lines(path: Path) -> list[Line]:
    lines = content_of(path).decode("utf-8-sig", "replace").splitlines()
    return [(number, line) for number, line in enumerate(lines, 1) if line.strip(" ,\t\x1a")]


class Cursor:
    line = 0


@contextmanager
def parsing(path: Path, what: str) -> Iterator[Cursor]:
    """Set the cursor's `line` while parsing, and a failure names it."""
    cursor = Cursor()
    try:
        yield cursor
    except (ValueError, IndexError, KeyError) as error:
        raise zoo.ZooError(f"{path}:{cursor.line}: this is not a valid {what} ({error})") from error


def degrees(text: str, per_degree: int = 1) -> float:
    """'136S' with 10 a degree is -13.6. Blank is NaN."""
    if not text:
        return np.nan
    return float(text[:-1]) / per_degree * {"N": 1, "E": 1, "S": -1, "W": -1}[text[-1].upper()]


def positive(text: str) -> float:
    """Blank, zero and negative codes all mean missing."""
    return value if text.strip() and (value := float(text)) > 0 else np.nan


def track_table(
    path: Path, rows: Sequence[tuple[Any, ...]], extra: Sequence[str] = ()
) -> pd.DataFrame:
    """From rows of (line, storm, YYYYMMDDHHMM, lat, lon, wind, pressure, *extra)."""
    names = ["line", "storm_id", "time", "lat", "lon", "wind_kt", "pressure_hpa", *extra]
    table = pd.DataFrame(rows, columns=names).set_index("line")
    stamp = table["time"].astype(np.int64)
    day = pd.to_datetime((stamp // 10_000).astype(str), format="%Y%m%d", errors="coerce")
    hour, minute = stamp // 100 % 100, stamp % 100
    bad_time = day.isna() | (hour > 23) | (minute > 59) | (stamp < 10**11)
    zoo.tables.refuse_rows(path, bad_time, "has no valid date and time")
    wild = (table["lat"].abs() > 90) | (table["lon"].abs() > 360) | (table["wind_kt"] > 250)
    zoo.tables.refuse_rows(path, wild, "has an impossible position or wind")
    table["time"] = zoo.to_seconds(day + pd.to_timedelta(60 * hour + minute, "min"))
    return table.assign(lon=zoo.geography.wrap(table["lon"])).reset_index(drop=True)


def storms(
    path: Path, is_header: Callable[[str], Any], count_of: Callable[[str], int]
) -> Iterator[tuple[Line, list[Line]]]:
    """Each storm's header and records. A storm with fewer than it announces was cut short."""
    lines = numbered_lines(path)
    starts = [index for index, (_, line) in enumerate(lines) if is_header(line)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        with parsing(path, "header") as cursor:
            cursor.line, header = lines[start]
            count = count_of(header)
        if end - start - 1 < count:
            raise zoo.ZooError(
                f"{path}:{cursor.line}: this storm announces {count} records and has"
                f" {end - start - 1}; the file was cut short"
            )
        yield lines[start], lines[start + 1 : end]
