"""What the readers of archives share: one bad file costs that file, and never the rest."""

import logging
import re
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import pandas as pd

import zoo
from zoo import Array

log = logging.getLogger(f"zoo.{__name__}")

Row = dict[str, Any]
Cut = Callable[[zoo.Target], Mapping[str, Array]]
Content = TypeVar("Content")

# The ways in which h5py and netCDF4 report a damaged file.
DAMAGE = (OSError, KeyError, RuntimeError, UnicodeError)


def read_each(
    paths: Sequence[Path], read: Callable[[Path, list[str]], Content]
) -> tuple[list[Content], list[str]]:
    """What `read` makes of each file, and a sentence for each file that it cannot read.

    `read` gets the list of sentences too, for bad rows. If no file can be read, that is an error.
    """
    contents: list[Content] = []
    skipped: list[str] = []
    for path in paths:
        try:
            contents.append(read(path, skipped))
        except zoo.ZooError as error:
            skipped.append(str(error) if str(path) in str(error) else f"{path}: {error}")
        except DAMAGE:
            skipped.append(f"{path}: the file is damaged")
    if not contents:
        raise zoo.ZooError(skipped[0])
    return contents, skipped


def read_frames(
    paths: Sequence[Path], read: Callable[[Path], list[Row]], wind: zoo.WindStandard | None = None
) -> list[zoo.Source]:
    """The frames of all files. Those that name their storm and those that do not come apart."""

    def timed_rows(path: Path, skipped: list[str]) -> list[Row]:
        rows = read(path)
        timed = [row for row in rows if not pd.isna(row["time"])]
        if not timed:
            raise zoo.ZooError("it has no valid time")
        if len(timed) < len(rows):
            skipped.append(f"{path}: {len(rows) - len(timed)} of its frames have no valid time")
        return timed

    files, skipped = read_each(paths, timed_rows)
    centred = [row for rows in files for row in rows if "storm_id" in row]
    wide = [row for rows in files for row in rows if "storm_id" not in row]
    sources = [zoo.Source(pd.DataFrame(rows), wind=wind) for rows in (centred, wide) if rows]
    sources[0].skipped = skipped
    return sources


def is_beside_zero(values: pd.Series, is_fix: pd.Series) -> pd.Series:
    """For one storm in time order: which rows are, or were interpolated towards, a fix of zero."""
    fixes = values.where(is_fix)
    return (fixes.ffill() == 0) | (fixes.bfill() == 0)


def without_empty_sizes(table: pd.DataFrame) -> pd.DataFrame:
    sizes = table.filter(regex="_nmi$")
    return table.drop(columns=sizes.columns[sizes.isna().all()])


def forgiving(cut: Cut) -> Cut:
    """A fault in this frame becomes its row's reason, and does not stop the others."""

    def forgiving_cut(target: zoo.Target) -> Mapping[str, Array]:
        try:
            return cut(target)
        except zoo.ZooError as error:
            raise zoo.Unusable(f"unreadable picture: {error}") from error
        except DAMAGE as error:
            raise zoo.Unusable("unreadable picture: the file is damaged or missing") from error

    return forgiving_cut


@contextmanager
def faults_of(name: str) -> Iterator[None]:
    """Whatever is wrong with a remote file becomes an error that names it."""
    try:
        yield
    except zoo.ZooError as error:
        raise zoo.ZooError(str(error) if name in str(error) else f"{name}: {error}") from error
    except (*DAMAGE, ValueError, IndexError, EOFError, BadZipFile, zlib.error) as error:
        raise zoo.ZooError(f"{name} is damaged") from error


def version(*paths: Path) -> str:
    """A picture's tag, for the files besides its own that decide its pixels."""
    return " ".join(
        f"{path.name} {path.stat().st_size} {path.stat().st_ctime_ns}" for path in paths
    )


def name_parts(pattern: re.Pattern[str], path: Path) -> re.Match[str]:
    if not (named := pattern.fullmatch(path.name)):
        raise zoo.ZooError("the file is damaged, and its name does not say what it held")
    return named


def time_in_name(text: str, form: str) -> pd.Timestamp:
    try:
        return pd.Timestamp(datetime.strptime(text, form))
    except ValueError as error:
        raise zoo.ZooError(f"{text}, in its name, is not a valid time") from error


def chosen(
    held: Collection[str],
    season_of: Callable[[str], int],
    seasons: Sequence[int],
    storms: Sequence[str],
) -> list[str]:
    """Of an archive's storms, those that are named, or else those of these seasons."""
    if strange := [storm for storm in storms if storm not in held]:
        raise zoo.ZooError(zoo.unknown("storm", strange[0], held))
    if storms:
        return sorted(set(storms))
    if empty := sorted(set(seasons) - set(map(season_of, held))):
        log.warning("the archive has no storm of %s", ", ".join(map(str, empty)))
    return [storm for storm in held if season_of(storm) in seasons]
