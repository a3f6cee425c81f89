"""A file on a web server, read by range."""

from dataclasses import dataclass
from pathlib import PurePosixPath

import requests

from zoo.base.errors import ZooError
from zoo.loading.transfer import Edition, Interrupted, get

MOST_WHOLE_BYTES = 200_000_000  # from a server that sends no ranges


@dataclass(frozen=True)
class WebFile:
    url: str
    size: int
    whole: bytes | None = None

    @classmethod
    def at(cls, url: str) -> "WebFile":
        def consume(response: requests.Response) -> WebFile:
            size = Edition.of(url, response).size
            if size is not None and response.status_code == 206:
                return cls(url, size)
            if size is None or size > MOST_WHOLE_BYTES:
                raise ZooError(f"{url} cannot be read in parts; download and unpack it by hand")
            return cls(url, size, response.content)

        return get(url, consume, lambda: _asking_for(0, 1))

    @property
    def name(self) -> str:
        return PurePosixPath(self.url).name

    def read(self, start: int = 0, end: int | None = None) -> bytes:
        stop = self.size if end is None else end
        if self.whole is not None:
            return self.whole[start:stop]

        def consume(response: requests.Response) -> bytes:
            if response.headers.get("content-range") != f"bytes {start}-{stop - 1}/{self.size}":
                raise Interrupted("the server sent another part than was asked for")
            if len(response.content) != stop - start:
                raise Interrupted("it broke off")
            return bytes(response.content)

        return get(self.url, consume, lambda: _asking_for(start, stop))


def _asking_for(start: int, end: int) -> dict[str, str]:
    return {"Accept-Encoding": "identity", "Range": f"bytes={start}-{end - 1}"}
