"""Replaces what an earlier run wrote in an output folder, and nothing else."""

import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from zoo.errors import ZooError
from zoo.files import atomic, cache_folder, digest, read_json, write_json

LEDGER = ".written-by-zoo.json"
MARK = "made by cyclone-zoo"  # in the metadata of pages and figures


def refuse_foreign(folder: Path, names: Iterable[str]) -> None:
    """Stop if writing these in `folder` would replace something that we did not write."""
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise _in_the_way(path)
    foreign = _foreign_files(folder)
    for name in names:
        for file in foreign:
            if file.is_relative_to(name):
                raise _in_the_way(folder / file)


def refuse_unmarked(file: Path, marks: Iterable[bytes] = (MARK.encode(),)) -> None:
    """Stop if a file is there that has content, and none of the marks that our own files bear."""
    if file.exists():
        content = file.read_bytes() if file.is_file() else b"?"
        if content and not any(mark in content for mark in marks):
            raise _in_the_way(file)


@contextmanager
def replacing(folder: Path) -> Iterator[Path]:
    """Yield a draft to fill. It becomes `folder` in one step, and the user's files stay in it."""
    lock = cache_folder() / "locks" / digest(str(folder.resolve()))
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock), atomic(folder.resolve()) as draft:
        draft.mkdir()
        yield draft
        written = [
            file.relative_to(draft).as_posix() for file in draft.rglob("*") if file.is_file()
        ]
        refuse_foreign(folder, written)
        write_json(draft / LEDGER, written)
        for file in _foreign_files(folder):
            (draft / file).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(folder / file, draft / file, follow_symlinks=False)


def _foreign_files(folder: Path) -> list[Path]:
    ours = {LEDGER, *read_json(folder / LEDGER)} if (folder / LEDGER).is_file() else set()
    files = (f.relative_to(folder) for f in folder.rglob("*") if f.is_symlink() or not f.is_dir())
    return [file for file in files if file.as_posix() not in ours]


def _in_the_way(path: Path) -> ZooError:
    return ZooError(f"{path} is in the way, and zoo did not write it; choose another name")
