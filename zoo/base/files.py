"""Where things are stored, and how they are written whole or not at all."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import platformdirs
import xxhash

from zoo.base.errors import ZooError

PARTIAL = ".partial-"  # starts the name of anything that is still being written


def cache_folder() -> Path:
    """Holds only what can be computed again."""
    if cache := os.environ.get("ZOO_CACHE"):
        return _absolute(cache)
    home = os.environ.get("ZOO_HOME")
    return _absolute(home) / "cache" if home else platformdirs.user_cache_path("cyclone-zoo")


def store_folder() -> Path:
    """Holds the run history and downloads."""
    home = os.environ.get("ZOO_HOME")
    return _absolute(home) if home else platformdirs.user_data_path("cyclone-zoo")


def _absolute(path: str) -> Path:
    return Path(path).expanduser().resolve()


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at, and move it to `target` on success."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=target.parent) as scratch:
        draft = Path(scratch) / target.name
        yield draft
        replaced = Path(scratch) / ".replaced"
        try:
            if draft.is_dir() and target.is_dir():
                target.rename(replaced)
            draft.replace(target)
        finally:
            if replaced.exists() and not target.exists():  # stopped between the two moves
                replaced.rename(target)


def digest(*parts: object) -> str:
    """A short fingerprint of bytes and of anything JSON can spell."""
    hasher = xxhash.xxh3_128()
    for part in parts:
        if not isinstance(part, bytes):
            part = json.dumps(part, sort_keys=True, default=str).encode()
        hasher.update(len(part).to_bytes(8) + part)
    return hasher.hexdigest()[:24]


def file_checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_text(path: Path) -> str:
    """Reads a UTF-8 file, with or without a byte order mark.

    Args:
        path: the file.

    Returns:
        Its text.

    Raises:
        ZooError: if it cannot be read, or is not UTF-8.

    Example:
        ```python
        lines = zoo.read_text(Path("track.csv")).splitlines()
        ```
    """
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise ZooError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except OSError as error:
        raise ZooError(f"cannot read {path}: {error.strerror}") from error


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except ValueError as error:
        raise ZooError(f"{path} is damaged: {error}") from error


def write_json(path: Path, content: object) -> None:
    with atomic(path) as draft:
        draft.write_text(json.dumps(content, indent=1) + "\n", encoding="utf-8")
