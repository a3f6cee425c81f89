"""Fetches public data. A plugin says which files; this retries, and never leaves half of one."""

import inspect
import logging
import re
import shutil
import tarfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar
from urllib.parse import unquote

import requests

from zoo.errors import ZooError
from zoo.files import atomic, store_folder
from zoo.progress import progress
from zoo.registry import Registry

log = logging.getLogger(__name__)

T = TypeVar("T")
ATTEMPTS, TIMEOUT_SECONDS = 4, 60


@dataclass(frozen=True)
class Download:
    """One folder on a web server."""

    folder: str

    def listing(self, path: str) -> list[str]:
        """The names that a folder's index page links to."""
        page = self._get(path, lambda response: str(response.text))
        links = re.findall(r"""(?i)href=["']([^"'?#]+)["']""", page)
        return list(dict.fromkeys(PurePosixPath(unquote(link)).name for link in links))

    def fetch(self, path: str, target: Path) -> None:
        def save(response: requests.Response) -> None:
            size = int(response.headers.get("content-length", 0))
            bar = progress(size, target.name, "B")
            with bar, atomic(target) as draft, draft.open("wb") as file:
                for chunk in response.iter_content(2**16):
                    if not file.tell() and re.match(rb"(?i)\s*<(!doctype html|html)", chunk):
                        raise ZooError(f"{path} came as a web page, not data: it may need a login")
                    bar.update(file.write(chunk))

        self._get(path, save)

    def _get(self, path: str, consume: Callable[[requests.Response], T]) -> T:
        url = f"{self.folder.rstrip('/')}/{path}"
        for attempt in range(ATTEMPTS):
            time.sleep((2**attempt - 1) / 4)
            try:
                with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
                    if response.status_code in (401, 403, 404):
                        raise ZooError(f"{url}: {response.status_code} {response.reason}")
                    response.raise_for_status()
                    return consume(response)
            except requests.RequestException as error:
                cause = type(error).__name__
        raise ZooError(f"could not fetch {url} in {ATTEMPTS} attempts ({cause})")


def download(
    name: str,
    folder: str | Path | None = None,
    *,
    seasons: Sequence[int] = (),
    storms: Sequence[str] = (),
    mirror: str | None = None,
    registry: Registry | None = None,
) -> Path | str:
    """The folder that now holds the files; or, for data behind terms or a login, the steps."""
    source = (registry or Registry()).catalogue.get("download", name).build()
    if not hasattr(source, "files"):
        return inspect.getdoc(source) or ""
    site, folder = Download(mirror or source.folder), Path(folder or store_folder() / "data" / name)
    if not (paths := source.files(site, seasons, storms)):
        raise ZooError(f"nothing at {site.folder} matches")
    for path in paths:
        target = folder / PurePosixPath(path).name
        unpacked = folder / target.name.removesuffix(".tar.gz")
        if unpacked.exists():
            continue
        site.fetch(path, target)
        if unpacked != target:
            _unpack(target, unpacked)
        log.info("fetched %s", target.name)
    return folder


def _unpack(archive: Path, folder: Path) -> None:
    try:
        with atomic(folder) as draft:
            shutil.unpack_archive(archive, draft, filter="data")
    except (shutil.ReadError, tarfile.TarError, EOFError) as error:
        raise ZooError(f"{archive.name} arrived damaged; run the command again") from error
    finally:
        archive.unlink()
