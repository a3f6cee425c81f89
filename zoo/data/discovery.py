"""Hands each file to the reader plugin that recognises it."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from zoo.data.dataset import Source
from zoo.data.pictures import UNCALIBRATED
from zoo.errors import ZooError, listed
from zoo.identity import plugin_code
from zoo.plugins import Catalogue

log = logging.getLogger(__name__)

HEAD_BYTES = 8192
PICTURE_STARTS = (b"\xff\xd8\xff", b"\x89PNG", b"GIF8")


def read_files(
    paths: Iterable[Path],
    catalogue: Catalogue,
    options: Mapping[str, Any] | None = None,
    dropped: Counter[str] | None = None,
) -> list[Source]:
    """Read files and folders. Unknown files in a folder are counted; a named one is refused."""
    paths = list(paths)
    readers = _readers(catalogue, options or {}) if paths else {}
    claimed: dict[str, list[Path]] = {}
    for path in paths:
        if not path.exists():
            raise ZooError(f"{path}: no such file or folder")
        found = list(_claim(path.absolute(), readers))
        strays = [file for name, file in found if name is None]
        if len(strays) == len(found):
            raise ZooError(_why_not(path, strays) + catalogue.broken_note())
        if strays:
            log.warning("ignored files in no known format: %s", listed(f.name for f in strays))
            (Counter() if dropped is None else dropped)["file in no known format"] += len(strays)
        for name, file in found:
            if name is not None:
                claimed.setdefault(name, []).append(file)
    sources = []
    for name, files in claimed.items():
        files = list(dict.fromkeys(files))
        result = readers[name].read(files)
        for source in result if isinstance(result, list) else [result]:
            code = (
                plugin_code(catalogue.get("reader", name).load())
                if "picture" in source.table
                else ""
            )
            sources.append(replace(source, reader_code=code))
        what = files[0].name if len(files) == 1 else f"{len(files):,} files"
        log.info("read %s as %s", what, name)
    return sources


def _readers(catalogue: Catalogue, options: Mapping[str, Any]) -> dict[str, Any]:
    """A reader of something general, such as any CSV, declares `generic = True` and comes last."""
    catalogue.refuse_clashes()
    readers = {}
    for name, each in catalogue.of_kind("reader").items():
        try:
            readers[name] = each.build(
                {k: v for k, v in options.items() if v and k in each.parameters}
            )
        except ZooError as error:
            log.warning("%s", error)
    return dict(sorted(readers.items(), key=lambda pair: getattr(pair[1], "generic", False)))


def _claim(path: Path, readers: Mapping[str, Any]) -> Iterator[tuple[str | None, Path]]:
    head = _head(path)
    if b"<html" in head[:1024].lower() or head.lstrip().lower().startswith(b"<!doctype html"):
        if path.suffix.lower() in (".html", ".htm"):
            yield None, path
            return
        raise ZooError(f"{path} is a web page, not data: probably a login page saved by a download")
    for name, reader in readers.items():
        if reader.recognises(path, head):
            yield name, path
            return
    if not path.is_dir():
        yield None, path
        return
    for child in sorted(path.iterdir()):
        if not child.name.startswith(".") and child.exists():
            yield from _claim(child, readers)


def _head(path: Path) -> bytes:
    if not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(HEAD_BYTES)


def _why_not(path: Path, files: list[Path]) -> str:
    if not files:
        return f"{path} has no files"
    head = _head(files[0])
    if any(_head(file).startswith(PICTURE_STARTS) for file in files[:20]):
        return f"{path}: {UNCALIBRATED}"
    if path.is_file() and not head.strip():
        return f"{path} is empty"
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return f"{files[0]} is not UTF-8 text; save it as UTF-8"
    return (
        f"{path}: no reader recognises this (`zoo plugins` lists them); it may be damaged, or a"
        " table without storm_id and time columns"
    )
