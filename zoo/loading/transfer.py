"""HTTP transfers that retry, carry on where they broke off, and never join two editions."""

import re
import time
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from typing import TypeVar
from urllib.parse import unquote

import requests

from zoo.base.errors import ZooError
from zoo.base.files import read_json, write_json
from zoo.base.progress import progress

T = TypeVar("T")
ATTEMPTS, TIMEOUT_SECONDS = 4, 60
WEB_PAGE = re.compile(rb"(?i)\s*<(!doctype html|html)")


class Interrupted(Exception):
    """The transfer is worth another attempt."""


class Unreachable(ZooError):
    """Every attempt has failed."""


class Absent(ZooError):
    """The server answers, and has no such file for us."""


@dataclass(frozen=True)
class Edition:
    """What a server says of one version of a file. Blank where it says nothing."""

    url: str = ""
    etag: str = ""
    modified: str = ""
    size: int | None = None

    @classmethod
    def of(cls, url: str, response: requests.Response) -> "Edition":
        headers = response.headers
        size = headers.get("content-range", headers.get("content-length", "")).rpartition("/")[2]
        is_exact = size.isdecimal() and not _is_encoded(response)
        return cls(
            url,
            headers.get("etag", ""),
            headers.get("last-modified", ""),
            int(size) if is_exact else None,
        )

    @property
    def is_identified(self) -> bool:
        return bool(self.etag or self.modified)

    @property
    def range_validator(self) -> str:
        """A weak tag does not promise the same bytes."""
        return self.modified if not self.etag or self.etag.startswith("W/") else self.etag


def _is_encoded(response: requests.Response) -> bool:
    return bool(response.headers.get("content-encoding", "identity") != "identity")


def get(
    url: str,
    consume: Callable[[requests.Response], T],
    headers: Callable[[], Mapping[str, str]] = dict,
    timeout: float = TIMEOUT_SECONDS,
) -> T:
    """`headers` is called anew for each attempt."""
    for attempt in range(ATTEMPTS):
        time.sleep((2**attempt - 1) / 4)
        try:
            with requests.get(url, headers=headers(), stream=True, timeout=timeout) as response:
                status = f"{response.status_code} {response.reason}"
                if response.status_code in (400, 401, 403, 404, 410):
                    raise Absent(f"{url}: {status}")
                if response.ok or response.status_code == 416:
                    return consume(response)
                cause = status
        except Interrupted as error:
            cause = str(error)
        except requests.RequestException:
            cause = "the connection failed"
    raise Unreachable(f"could not fetch {url} in {ATTEMPTS} attempts ({cause})")


def links(url: str, timeout: float = TIMEOUT_SECONDS) -> list[str]:
    """The names that a folder's index page links to."""
    page = get(url, lambda response: str(response.text), timeout=timeout)
    found = re.findall(r"""(?i)href=["']([^"'?#]+)["']""", page)
    return list(dict.fromkeys(PurePosixPath(unquote(link)).name for link in found))


class Transfer:
    """Fetches `url` into `file`, which keeps what has arrived between attempts and runs."""

    def __init__(self, url: str, file: Path, held: Edition) -> None:
        self.url, self.file, self.note = url, file, file.with_name(f"{file.name}.json")
        self.held = held if held.url == url else Edition()

    def run(self, timeout: float = TIMEOUT_SECONDS) -> Edition | None:
        """The edition now in the file; or None if the server still has the one `held`."""
        return get(self.url, self._receive, self._headers, timeout)

    def discard(self) -> None:
        self.note.unlink(missing_ok=True)
        self.file.unlink(missing_ok=True)

    def _begun(self) -> tuple[Edition, int]:
        """The edition of which a part has arrived, and how many bytes of it can be kept."""
        if self.note.exists() and self.file.exists():
            edition = Edition(**read_json(self.note))
            if edition.url == self.url and edition.range_validator:
                return edition, self.file.stat().st_size
        return Edition(), 0

    def _headers(self) -> dict[str, str]:
        headers = {"Accept-Encoding": "identity"}  # ranges count the bytes as sent
        if self.held.etag:
            headers["If-None-Match"] = self.held.etag
        elif self.held.modified:
            headers["If-Modified-Since"] = self.held.modified
        begun, offset = self._begun()
        if offset:
            headers |= {"Range": f"bytes={offset}-", "If-Range": begun.range_validator}
        return headers

    def _receive(self, response: requests.Response) -> Edition | None:
        edition, (begun, offset) = Edition.of(self.url, response), self._begun()
        # A server may ignore the conditions, so its answer is checked against them.
        is_held = response.status_code == 304 or edition == self.held
        if is_held and self.held.is_identified:
            self.discard()
            return None
        if response.status_code == 200:
            self.discard()
            offset = 0
            if not _is_encoded(response):
                write_json(self.note, asdict(edition))
        elif not (response.status_code == 206 and _carries_on(response, edition, begun, offset)):
            self.discard()
            raise Interrupted("the server sent another part than was asked for")
        self._append(response, edition.size, offset)
        return begun if offset else edition

    def _append(self, response: requests.Response, size: int | None, offset: int) -> None:
        # The length is checked here: urllib3's own check drops the last bytes that did arrive.
        response.raw.enforce_content_length = size is None
        bar = progress(size or 0, self.url.rpartition("/")[2], "B", offset)
        with bar, self.file.open("ab") as file:
            for chunk in response.iter_content(2**16):
                if not file.tell() and WEB_PAGE.match(chunk):
                    raise ZooError(f"{self.url} came as a web page, not data: it may need a login")
                bar.update(file.write(chunk))
            if size is not None and file.tell() != size:
                raise Interrupted(f"it broke off after {file.tell():,} of {size:,} bytes")


def _carries_on(response: requests.Response, edition: Edition, begun: Edition, offset: int) -> bool:
    """Whether a partial answer is the rest of what has arrived."""
    is_next = response.headers.get("content-range", "").startswith(f"bytes {offset}-")
    # A partial answer must repeat the tag, but need not repeat the date.
    is_same = edition.etag == begun.etag and edition.modified in ("", begun.modified)
    is_same_size = edition.size is not None and begun.size in (None, edition.size)
    return bool(offset and is_next and is_same and is_same_size)
