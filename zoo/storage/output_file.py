"""Writes a file that the user named, and replaces only one that we can prove we wrote.

The proof is a receipt under ZOO_HOME: a checksum of the file's name and content.
"""

import logging
import os
import shutil
from contextlib import suppress
from pathlib import Path

from zoo.base.errors import ZooError
from zoo.base.files import atomic, digest, file_checksum, store_folder

log = logging.getLogger(__name__)

RECEIPTS = "written.txt"
STANDARD_OUTPUT = 1


def write_file(
    path: Path, content: bytes, vouched: str | None = None, receipt: bool = True
) -> None:
    """Write whole or not at all. A link is followed, and a pipe or a terminal is written into.

    A caller that keeps the checksums of what it wrote, to vouch for them, needs no `receipt`.
    """
    if _is_stream(path):
        with path.open("ab") as stream:
            stream.write(content)
        return
    target = path.resolve()
    with atomic(target) as draft:
        draft.write_bytes(content)
        if receipt:
            _keep_receipt(draft)
        refuse_foreign_file(path, vouched)  # last, since a file may have appeared meanwhile
        if target.exists():
            shutil.copymode(target, draft)


def refuse_foreign_file(path: Path, vouched: str | None = None) -> None:
    """Stop if writing here would lose anything. `vouched` is a checksum that is ours as well."""
    refuse_non_folder(path.parent)
    if not may_replace(path, vouched):
        raise in_the_way(path)


def may_replace(path: Path, vouched: str | None = None) -> bool:
    try:
        size = path.stat().st_size
    except FileNotFoundError:
        return True
    if _is_stream(path):
        return True
    if not path.is_file():
        return False
    if size == 0:
        return True
    checksum, receipts = file_checksum(path), store_folder() / RECEIPTS
    if checksum == vouched:
        return True
    return receipts.is_file() and _receipt(path, checksum) in receipts.read_bytes()


def refuse_non_folder(folder: Path) -> None:
    for path in (folder, *folder.parents):
        if path.exists() and not path.is_dir():
            raise in_the_way(path)


def in_the_way(path: Path) -> ZooError:
    return ZooError(
        f"{path} is in the way: zoo did not write it, or it has changed since. Move it, or choose"
        " another name"
    )


def _is_stream(path: Path) -> bool:
    with suppress(OSError):
        if os.path.samestat(path.stat(), os.fstat(STANDARD_OUTPUT)):
            return True
    return path.is_fifo() or path.is_char_device()


def _receipt(file: Path, checksum: str) -> bytes:
    """Leaves the folder out, so that a project can move."""
    return digest(file.resolve().name, checksum).encode() + b"\n"


def _keep_receipt(file: Path) -> None:
    receipt = _receipt(file, file_checksum(file))
    try:
        store_folder().mkdir(parents=True, exist_ok=True)
        with (store_folder() / RECEIPTS).open("ab") as receipts:
            receipts.write(receipt)
    except OSError as error:
        log.warning("no receipt is kept for %s, so zoo will not replace it: %s", file.name, error)
