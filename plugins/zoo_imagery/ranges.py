"""A remote file as a seekable one, of which only the parts that are asked for are fetched."""

import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import zoo

BLOCK = 2**16  # the least that is worth a request

Range = tuple[int, int]
T = TypeVar("T")


class Lacking(OSError):
    """A part has not been fetched yet."""


class Patchwork(io.RawIOBase):
    """Reading never waits for the network: it notes what is `lacking`, and raises."""

    def __init__(self, remote: zoo.RemoteFile) -> None:
        self.remote, self.position = remote, 0
        self.parts: dict[Range, bytes] = {}
        self.lacking: list[Range] = []

    def fetch(self, ranges: Iterable[Range]) -> None:
        """Those that lie close together take one request."""
        merged: list[list[int]] = []
        for start, end in sorted(ranges):
            if merged and start - merged[-1][1] < BLOCK:
                merged[-1][1] = max(merged[-1][1], end)
            else:
                merged.append([start, end])
        for start, end in merged:
            end = min(end, self.remote.size)
            self.parts[start, end] = self.remote.read(start, end)

    @contextmanager
    def holding(self, start: int, end: int) -> Iterator[None]:
        """With this part for a while. Several threads may each hold their own."""
        self.parts[start, end] = self.remote.read(start, end)
        try:
            yield
        finally:
            self.parts.pop((start, end), None)

    def require(self, ranges: Iterable[Range]) -> None:
        if lacking := [each for each in ranges if self._held(*each) is None]:
            self.lacking += lacking
            raise Lacking

    def _held(self, start: int, end: int) -> memoryview | None:
        end = min(end, self.remote.size)
        if start >= end:
            return memoryview(b"")
        for (first, last), part in list(self.parts.items()):
            if first <= start and end <= last:
                return memoryview(part)[start - first : end - first]
        return None

    def readinto(self, buffer: Any) -> int:
        start, end = self.position, self.position + len(buffer)
        if (content := self._held(start, end)) is None:
            self.lacking.append((start - start % BLOCK, end - end % -BLOCK))
            raise Lacking
        memoryview(buffer)[: len(content)] = content
        self.position += len(content)
        return len(content)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self.position, self.remote.size)[whence]
        if position < 0:
            raise OSError("before the start of the file")
        self.position = position
        return position

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def patiently(self, read: Callable[[], T]) -> T:
        """Calls `read` again and again, fetching what it lacked, until it lacks nothing.

        So a library that holds a lock, as h5py does for all its files, never waits under it.
        """
        while True:
            try:
                result = read()
            except Exception:  # a library may dress ours up as one of its own
                if not self.lacking:
                    raise
            if not self.lacking:
                return result
            lacking, self.lacking = self.lacking, []
            self.fetch(lacking)
