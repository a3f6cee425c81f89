"""One command's way to the network: it caches files, notes failures and gives up on dead hosts."""

import filecmp
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import TypeVar
from urllib.parse import urlsplit

from filelock import FileLock

from zoo.base.errors import ZooError
from zoo.base.files import atomic, read_json, write_json
from zoo.base.progress import progress
from zoo.interfaces import RemoteFile
from zoo.loading.buckets import Bucket
from zoo.loading.transfer import Absent, Edition, Transfer, Unreachable, links
from zoo.loading.web_file import WebFile
from zoo.storage.cache import cache_entry

T = TypeVar("T")
Result = TypeVar("Result")
TIMEOUT_SECONDS, WORKERS = 10, 8


class Network:
    """What feeds know as `Hosts`. A mirror has buckets at /bucket/key, and web pages at /path."""

    def __init__(self, mirror: str | None = None) -> None:
        if mirror is not None and not _is_address(mirror):
            raise ZooError(f"the mirror '{mirror}' is not an address like https://host/folder")
        self.mirror = mirror and mirror.rstrip("/")
        self.notes: list[str] = []
        self._is_alive: dict[str, bool] = {}
        self._buckets: dict[str, Bucket] = {}
        self._listings: dict[tuple[str, str], Sequence[RemoteFile]] = {}

    def address(self, url: str) -> str:
        return self.mirror + urlsplit(url).path if self.mirror else url

    def bucket(self, name: str) -> Bucket:
        if name not in self._buckets:
            self._buckets[name] = Bucket(name, self.mirror)
        return self._buckets[name]

    def objects(self, bucket: str, prefix: str) -> Sequence[RemoteFile]:
        if (bucket, prefix) not in self._listings:
            found = self._ask(bucket, lambda: self.bucket(bucket).objects(prefix))
            self._listings[bucket, prefix] = found or []
        return self._listings[bucket, prefix]

    def listing(self, url: str) -> list[str]:
        host = urlsplit(url).netloc
        return self._ask(host, lambda: links(self.address(url), TIMEOUT_SECONDS)) or []

    def file(
        self, url: str, check: Callable[[Path], object] | None = None, final: bool = False
    ) -> Path | None:
        folder = cache_entry("tracks", url)
        path = folder / PurePosixPath(url).name
        if final and path.exists():
            return path
        with FileLock(folder.with_suffix(".lock")):
            host = urlsplit(url).netloc
            is_current = self._ask(host, lambda: _refresh(self.address(url), path, check))
            if not path.exists():
                shutil.rmtree(folder, ignore_errors=True)
                return None
        if not is_current:
            self.notes.append(f"{path.name} could not be refreshed, so the cached copy is used")
        return path

    def large_file(self, url: str) -> RemoteFile:
        try:
            return WebFile.at(self.address(url))
        except Absent:
            if not self.mirror:
                raise
            return WebFile.at(f"{self.mirror}/{PurePosixPath(url).name}")  # a copy of its folder

    def save(self, name: str, content: bytes) -> Path:
        path = cache_entry("tracks", name) / name
        if not path.exists() or path.read_bytes() != content:
            with atomic(path) as draft:
                draft.write_bytes(content)
        return path

    def _ask(self, host: str, request: Callable[[], T]) -> T | None:
        """A host that fails before it has ever answered is not waited for again."""
        if self._is_alive.get(host) is False:
            return None
        try:
            answer = request()
        except Absent:
            answer = None
        except Unreachable as error:
            if host not in self._is_alive:
                self._is_alive[host] = False
                self.notes.append(f"{host} is not answering: {error}")
            elif self._is_alive[host]:
                self.notes.append(str(error))
            return None
        except ZooError as error:
            answer = None
            self.notes.append(str(error))
        self._is_alive[host] = True
        return answer


def in_parallel(
    work: Callable[[T], Result], items: Sequence[T], what: str, unit: str
) -> Iterator[Result]:
    """The results in order, with a progress bar."""
    with ThreadPoolExecutor(WORKERS) as pool, progress(len(items), what, unit) as bar:
        try:
            for result in pool.map(work, items):
                bar.update()
                yield result
        finally:
            pool.shutdown(cancel_futures=True)


def amount(sizes: Iterable[float]) -> str:
    megabytes = sum(sizes) / 1e6
    if megabytes >= 1000:
        return f"{megabytes / 1000:.1f} GB"
    return f"{megabytes:.{0 if megabytes >= 10 else 1}f} MB"


def _is_address(text: str) -> bool:
    try:
        parts = urlsplit(text)
        is_plain = not (parts.query or parts.fragment or " " in text) and parts.port != 0
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and is_plain


def _refresh(url: str, path: Path, check: Callable[[Path], object] | None) -> bool:
    record = path.with_name(".edition")
    held = Edition(**read_json(record)) if path.exists() and record.exists() else Edition()
    transfer = Transfer(url, path.with_name(".part"), held)
    if (edition := transfer.run(TIMEOUT_SECONDS)) is None:
        return True
    try:
        if not (path.exists() and filecmp.cmp(transfer.file, path, shallow=False)):
            with atomic(path) as draft:
                transfer.file.rename(draft)
                if check:
                    check(draft)
    except ZooError as error:
        raise ZooError(f"{url} answered with something that cannot be used") from error
    finally:
        transfer.discard()
    write_json(record, asdict(edition))
    return True
