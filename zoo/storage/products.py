"""Keeps what a run draws or derives from its results, so that repeating it costs little."""

import functools
import importlib.metadata
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import msgspec

from zoo.base.files import atomic, cache_folder, digest
from zoo.base.identity import library_versions
from zoo.storage.cache import mark_used

Products = dict[str, bytes]  # by name


def made_once(make: Callable[[], Products], *deciding: object) -> Products:
    """`deciding` is all that they depend on, besides the core's code and its libraries."""
    file = cache_folder() / "outputs" / f"{digest(_whole_core(), *deciding)}.msgpack"
    with suppress(OSError, msgspec.MsgspecError):
        checksum, content = msgspec.msgpack.decode(file.read_bytes(), type=tuple[str, bytes])
        if checksum == digest(content):
            mark_used(file)
            return msgspec.msgpack.decode(content, type=Products)
    products = make()
    content = msgspec.msgpack.encode(products)
    with suppress(OSError), atomic(file) as draft:  # a report needs no cache
        draft.write_bytes(msgspec.msgpack.encode((digest(content), content)))
    return products


@functools.cache
def _whole_core() -> str:
    files = sorted(Path(__file__).parents[1].rglob("*.py"))
    versions = library_versions(), importlib.metadata.version("matplotlib")
    return digest(versions, *(file.read_bytes() for file in files))
