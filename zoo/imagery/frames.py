"""Prepared frames, read from memory-mapped cache files and verified on first use."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.base.table import Table
from zoo.imagery.grid import Grid
from zoo.storage.cache import mark_used

# Frames are stored as hundredths of a kelvin, with 0 for missing.
STEPS_PER_KELVIN = 100
NEUTRAL_KELVIN = 250  # a view's zero, which also stands in for missing pixels
INDEX = "index.sqlite"  # beside the pixels: which slot holds which picture


class Store:
    """The frames of one source, as (slot, channel, y, x): a cache file, or an array."""

    def __init__(self, pixels: Path | Array, channels: tuple[str, ...], side: int) -> None:
        self.file = pixels if isinstance(pixels, Path) else None
        self.channels, self.side = channels, side
        self._pixels = None if isinstance(pixels, Path) else pixels
        self._verified = np.zeros(0, bool)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pixels": None} if self.file else vars(self)

    def layer(self, channel: str, slots: Array, digests: Array) -> Array:
        """One channel of every slot, once those slots have been checked."""
        if self._pixels is None:
            self._pixels = self._mapped()
        if self.file:
            self._verify(self._pixels, self.file, slots, digests)
        return self._pixels[:, self.channels.index(channel)]

    def release(self) -> None:
        if self.file:
            self._pixels = None

    def _mapped(self) -> Array:
        assert self.file
        shape = (len(self.channels), self.side, self.side)
        count = self.file.stat().st_size // (2 * int(np.prod(shape)))
        self._verified = np.zeros(count, bool)
        return np.asarray(np.memmap(self.file, np.uint16, "r", shape=(count, *shape)))

    def _verify(self, pixels: Array, file: Path, slots: Array, digests: Array) -> None:
        fresh = ~self._verified[slots]
        for slot, expected in zip(slots[fresh], digests[fresh], strict=True):
            if checksum(pixels[slot]) != expected:
                file.with_name(INDEX).unlink(missing_ok=True)
                raise ZooError(
                    f"the picture cache {file.parent} was damaged, and has been emptied;"
                    " run the command again"
                )
        self._verified[slots] = True


@dataclass
class Frames:
    """The pictures of a data set: one frame for each row, all on the same storm-centred grid.

    A feature source gets them from `data.pictures()`. Pixels stay on disk until they are asked for.

    Attributes:
        grid: the frames' `Grid`, which gives each pixel's distance from the centre.
    """

    stores: tuple[Store, ...]
    grid: Grid
    store_of: Array  # for each row, the number of its store
    slots: Array  # its place there; -1 if it has no usable picture, and all its pixels are missing
    digests: Array
    shifts: Array | None = None  # (row, 2): pixels down and right to a better centre

    @classmethod
    def of(cls, store: Store, grid: Grid, slots: Array, digests: Array) -> "Frames":
        return cls((store,), grid, np.zeros(len(slots), int), slots, digests)

    @classmethod
    def in_memory(cls, packed: Array, channels: tuple[str, ...], grid: Grid) -> "Frames":
        digests = np.array([checksum(frame) for frame in packed])
        return cls.of(Store(packed, channels, grid.pixels), grid, np.arange(len(packed)), digests)

    @classmethod
    def gathered(cls, count: int, parts: Sequence[tuple[Array, "Frames"]]) -> "Frames":
        """So many rows, from pairs of rows and their frames, each of one store."""
        store_of, slots = np.zeros(count, int), np.full(count, -1)
        digests = np.zeros(count, np.int64)
        for number, (rows, frames) in enumerate(parts):
            store_of[rows], slots[rows], digests[rows] = number, frames.slots, frames.digests
        stores = tuple(frames.stores[0] for _, frames in parts)
        return cls(stores, parts[0][1].grid, store_of, slots, digests)

    def __len__(self) -> int:
        return len(self.slots)

    @property
    def channels(self) -> tuple[str, ...]:
        """The names of the channels that any frame has."""
        return tuple(sorted({channel for store in self.stores for channel in store.channels}))

    def mark_used(self) -> None:
        """So that pruning the cache leaves them."""
        for store in self.stores:
            if store.file:
                mark_used(store.file.parent)

    def take(self, rows: Array | slice) -> "Frames":
        """Selects frames, without reading their pixels.

        Args:
            rows: row numbers, a boolean mask or a slice.

        Returns:
            The frames of those rows.

        Example:
            ```python
            first = zoo.testing.sample_data().pictures().take(slice(3))
            print(len(first))  # 3
            ```
        """
        return replace(
            self,
            store_of=self.store_of[rows],
            slots=self.slots[rows],
            digests=self.digests[rows],
            shifts=None if self.shifts is None else self.shifts[rows],
        )

    def copied(self) -> "Frames":
        """In memory, and so independent of the cache."""
        store = Store(replace(self, shifts=None).all_packed(), self.channels, self.grid.pixels)
        slots = np.where(self.slots >= 0, np.arange(len(self)), -1)
        return replace(Frames.of(store, self.grid, slots, self.digests), shifts=self.shifts)

    def followed_by(self, other: "Frames") -> "Frames":
        return Frames(
            self.stores + other.stores,
            self.grid,
            np.r_[self.store_of, other.store_of + len(self.stores)],
            np.r_[self.slots, other.slots],
            np.r_[self.digests, other.digests],
            np.vstack([self.moves, other.moves]),
        )

    @property
    def moves(self) -> Array:
        """`shifts`, or zeros."""
        return np.zeros((len(self), 2), int) if self.shifts is None else self.shifts

    def centred_on(self, east_km: Array, north_km: Array) -> "Frames":
        """Moves each frame's centre, to the nearest pixel.

        Args:
            east_km: for each frame, how far east the new centre lies. NaN counts as 0.
            north_km: how far north it lies.

        Returns:
            The same frames around the new centres. Pixels beyond the old edge are missing.

        Example:
            ```python
            frames = zoo.testing.sample_data().pictures().take(slice(2))
            moved = frames.centred_on(np.array([20, 0]), np.array([-10, 0]))
            ```
        """
        steps = np.rint(np.column_stack([-north_km, east_km]) / self.grid.km_per_pixel)
        return replace(self, shifts=self.moves + np.nan_to_num(steps).astype(int))

    def packed(self, channel: str = "ir", margin: int = 0) -> Array:
        """Stored values as (row, y, x), less a margin on every side."""
        side = self.grid.pixels - 2 * margin
        window, packed = slice(margin, margin + side), np.zeros((len(self), side, side), np.uint16)
        for number in np.unique(self.store_of):
            store = self.stores[number]
            rows = np.flatnonzero((self.store_of == number) & (self.slots >= 0))
            if not len(rows) or channel not in store.channels:
                continue
            layer = store.layer(channel, self.slots[rows], self.digests[rows])
            if self.shifts is not None:
                for row in rows:
                    _copy_window(layer[self.slots[row]], packed[row], *(margin + self.shifts[row]))
            elif len(rows) == len(self):  # the usual case, with one copy fewer
                return layer[self.slots, window, window]
            else:
                packed[rows] = layer[self.slots[rows], window, window]
        return packed

    def from_neutral(self, channels: Sequence[str], margin: int) -> Array:
        """Hundredths of a kelvin from neutral, as int16 (row, channel, y, x)."""
        neutral = np.uint16(NEUTRAL_KELVIN * STEPS_PER_KELVIN)
        layers = [self.packed(channel, margin) for channel in channels]
        packed = np.stack(layers, axis=1) if len(layers) > 1 else layers[0][:, None]
        if packed.min() == 0:
            packed += (packed == 0) * neutral
        packed -= neutral
        return packed.view(np.int16)

    def identities(self) -> Table:
        """What decides each frame's pixels."""
        down, right = self.moves.T
        return Table({"pixels": self.digests, "down": down, "right": right}, len(self))

    def release(self) -> None:
        """Gives back the memory in which the cache files' pages were mapped."""
        for store in self.stores:
            store.release()

    def window_km(self, margin: int) -> float:
        """From the centre to the side of what that margin leaves."""
        return (self.grid.pixels / 2 - margin) * self.grid.km_per_pixel

    def all_packed(self) -> Array:
        """Of every channel, as (row, channel, y, x)."""
        return np.stack([self.packed(channel) for channel in self.channels], axis=1)

    def kelvin(self, channel: str = "ir", margin: int = 0) -> Array:
        """Reads whole frames, north up. Southern storms are not mirrored.

        Args:
            channel: the channel's name.
            margin: pixels to leave out on every side.

        Returns:
            Brightness temperatures as (row, y, x), with NaN for missing pixels.

        Raises:
            ZooError: if the cache of frames is damaged. The next command rebuilds it.

        Example:
            ```python
            frames = zoo.testing.sample_data().pictures().take(slice(3))
            print(frames.kelvin(margin=96).shape)  # (3, 64, 64)
            ```
        """
        return _unpack(self.packed(channel, margin))

    def at(self, rows: Array, columns: Array, channel: str = "ir") -> Array:
        """Reads the same pixels of every frame.

        Args:
            rows: the pixels' y indices on the grid.
            columns: their x indices, in the same shape.
            channel: the channel's name.

        Returns:
            Kelvin as (frame, *shape of the indices), with NaN for missing pixels.

        Raises:
            ZooError: if the cache of frames is damaged.

        Example:
            ```python
            frames = zoo.testing.sample_data().pictures()
            core = frames.at(*np.nonzero(frames.grid.radius < 50))
            warmest = np.nanmax(core, axis=1)
            ```
        """
        last = self.grid.pixels - 1
        margin = max(int(min(np.min([rows, last - rows]), np.min([columns, last - columns]))), 0)
        side = self.grid.pixels - 2 * margin
        flat = self.packed(channel, margin).reshape(len(self), side * side)
        return _unpack(flat.take((rows - margin) * side + columns - margin, axis=1))

    def batches(self, size: int = 256) -> Iterator["Frames"]:
        """Splits the frames, so that a large data set need not fit in memory.

        Args:
            size: the most frames in a batch.

        Returns:
            An iterator over the batches, in row order.

        Example:
            ```python
            frames = zoo.testing.sample_data().pictures()
            coldest = [np.nanmin(batch.kelvin(), axis=(1, 2)) for batch in frames.batches()]
            ```
        """
        return (self.take(slice(at, at + size)) for at in range(0, len(self), size))


def _copy_window(frame: Array, window: Array, top: int, left: int) -> None:
    """The window may reach beyond the frame."""
    part = frame[max(top, 0) : top + len(window), max(left, 0) : left + len(window)]
    window[max(-top, 0) :, max(-left, 0) :][: part.shape[0], : part.shape[1]] = part


def _unpack(packed: Array) -> Array:
    kelvin = packed / np.float32(STEPS_PER_KELVIN)
    kelvin[packed == 0] = np.nan
    return kelvin


def checksum(frame: Array) -> int:
    return xxhash.xxh3_64_intdigest(frame.data) >> 1  # SQLite's integers are signed
