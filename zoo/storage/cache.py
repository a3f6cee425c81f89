"""Lists and prunes the cache. Everything in it can be computed or fetched again.

A workflow holds a lease while it runs, and touches what it uses. Pruning leaves whatever was
touched since the oldest live lease began. A lease is a file lock, so it ends with its process.
"""

import logging
import math
import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from zoo.base.errors import ZooError
from zoo.base.files import PARTIAL, cache_folder, digest, read_json, read_text

log = logging.getLogger(__name__)

KINDS = ("frames", "fits", "unfinished", "outputs", "runs", "tracks", "pieces")
LOCKED_WHILE_WRITTEN = ("frames", "unfinished")
DAMAGED = "(damaged)"


@contextmanager
def cache_lease() -> Iterator[None]:
    """Protect from pruning what is touched from now on. Serves as a decorator too."""
    lease = cache_folder() / "leases" / f"{uuid.uuid4().hex}.lease"
    with ExitStack() as held:
        with suppress(OSError), _gate():  # a cache that cannot be written needs no lease
            held.callback(_remove_lease, lease)
            held.enter_context(FileLock(lease.with_suffix(".lock")))
            lease.touch()
        yield


def mark_used(path: Path) -> None:
    """Touch a file or folder, if it lies in the cache."""
    if path.is_relative_to(cache_folder()):
        with suppress(OSError):
            os.utime(path)


def cache_entry(kind: str, what: str) -> Path:
    """The folder for this, made if need be and marked as used."""
    folder = cache_folder() / kind / digest(what)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "origin.txt").write_text(what, encoding="utf-8")
    return folder


def cache_entries() -> list[dict[str, Any]]:
    """Lists what is cached.

    Returns:
        For each entry, its `kind`, `what` it is, its `megabytes`, `idle_days` and `path`.

    Example:
        ```python
        megabytes = sum(entry["megabytes"] for entry in zoo.cache_entries())
        ```
    """
    return [entry for entry, _ in _entries()]


def prune_cache(older_than_days: float = 30) -> list[dict[str, Any]]:
    """Removes cache entries that are damaged or long unused, unless a command is using them.

    Args:
        older_than_days: how long an entry must have been unused.

    Returns:
        The entries that were removed, as `cache_entries` gives them.

    Example:
        ```python
        removed = zoo.prune_cache(older_than_days=90)
        ```
    """
    removed = []
    with ExitStack() as deletions, _gate():  # the slow deleting follows the gate's release
        in_use_since, spared = _oldest_lease(), 0
        for entry, touched in _entries():
            if entry["idle_days"] < older_than_days and entry["what"] != DAMAGED:
                continue
            if touched >= in_use_since:
                spared += 1
                continue
            try:
                _discard(entry["kind"], Path(entry["path"]), deletions)
            except Timeout:
                spared += 1
            except OSError as error:
                log.warning("cannot remove %s: %s", entry["path"], error.strerror)
            else:
                removed.append(entry)
    if spared:
        log.info("left %d entries that a running command may be using", spared)
    return removed


def _discard(kind: str, path: Path, deletions: ExitStack) -> None:
    """Move an entry away in one step, so that it is never half there."""
    trash = deletions.enter_context(
        tempfile.TemporaryDirectory(prefix=PARTIAL, dir=path.parent, ignore_cleanup_errors=True)
    )
    with ExitStack() as held:
        if kind in LOCKED_WHILE_WRITTEN:
            held.enter_context(FileLock(path.with_suffix(".lock"), timeout=0))
        path.rename(Path(trash) / path.name)


def _entries() -> list[tuple[dict[str, Any], float]]:
    """Each entry, and when it was last touched."""
    found = []
    for kind in KINDS:
        for path in sorted((cache_folder() / kind).glob("*")):
            if path.suffix == ".lock" or not (stats := _stats(path)):
                continue
            touched = max(each.st_mtime for each in stats)
            entry = {
                "kind": kind,
                "what": _what(kind, path),
                "megabytes": sum(each.st_size for each in stats) / 1e6,
                "idle_days": max(time.time() - touched, 0) / 86400,
                "path": str(path),
            }
            found.append((entry, touched))
    return found


def _stats(path: Path) -> list[os.stat_result]:
    """Of a path and all in it, less whatever another process removes meanwhile."""
    inside = [Path(top, name) for top, folders, files in os.walk(path) for name in folders + files]
    stats = []
    for each in (path, *inside):
        with suppress(OSError):
            stats.append(each.lstat())
    return stats


def _what(kind: str, path: Path) -> str:
    if path.name.startswith(PARTIAL):
        return path.name
    if kind == "fits":
        try:
            return str(read_json(path / "fit.json")["name"])
        except (ZooError, KeyError, TypeError):
            return DAMAGED
    with suppress(ZooError):
        return read_text(path / "origin.txt") or path.name
    return path.name


def _gate() -> FileLock:
    """Keeps a lease from beginning while pruning decides."""
    (cache_folder() / "leases").mkdir(parents=True, exist_ok=True)
    return FileLock(cache_folder() / "leases" / "gate.lock")


def _oldest_lease() -> float:
    """When it began, by the file system's clock. Those of dead processes are removed."""
    oldest = math.inf
    for lease in (cache_folder() / "leases").glob("*.lease"):
        try:
            with FileLock(lease.with_suffix(".lock"), timeout=0):
                pass
        except (Timeout, PermissionError):  # another user's is taken to be alive
            with suppress(FileNotFoundError):
                oldest = min(oldest, lease.stat().st_mtime)
        else:
            _remove_lease(lease)
    return oldest


def _remove_lease(lease: Path) -> None:
    for file in (lease, lease.with_suffix(".lock")):
        with suppress(OSError):
            file.unlink()
