"""Lists and prunes the cache. Everything in it can be computed again."""

import shutil
import time
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from zoo.files import cache_folder, read_json

KINDS = ("frames", "fits", "unfinished", "outputs", "runs")


def cache_entries() -> list[dict[str, Any]]:
    rows = []
    for kind in KINDS:
        for path in sorted((cache_folder() / kind).glob("*")):
            if path.suffix != ".lock":
                stats = [each.stat() for each in (path, *path.rglob("*"))]
                rows.append(
                    {
                        "kind": kind,
                        "what": _what(path),
                        "megabytes": sum(each.st_size for each in stats) / 1e6,
                        "idle_days": (time.time() - max(each.st_mtime for each in stats)) / 86400,
                        "path": str(path),
                    }
                )
    return rows


def _what(path: Path) -> str:
    if (path / "origin.txt").is_file():
        return (path / "origin.txt").read_text(encoding="utf-8")
    return str(read_json(path / "fit.json")["name"]) if (path / "fit.json").is_file() else path.name


def prune_cache(older_than_days: float = 30) -> list[dict[str, Any]]:
    """Remove entries unused for that long, except any being written. Returns those removed."""
    removed = []
    for entry in cache_entries():
        path = Path(entry["path"])
        if entry["idle_days"] < older_than_days:
            continue
        try:
            with FileLock(path.with_suffix(".lock"), timeout=0):
                doomed = path.rename(path.with_name(f".partial-{path.name}"))  # never half there
        except Timeout:
            continue
        shutil.rmtree(doomed) if doomed.is_dir() else doomed.unlink()
        removed.append(entry)
    return removed
