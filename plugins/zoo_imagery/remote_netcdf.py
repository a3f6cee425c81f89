"""Parts of a remote netCDF-4 file, read through h5py by range."""

import itertools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

import h5py
import numpy as np

import zoo
from zoo import Array, netcdf
from zoo_imagery.ranges import BLOCK, Patchwork, Range

T = TypeVar("T")
Window = tuple[slice, ...]
# What the netCDF library keeps in HDF5 attributes for itself.
INTERNAL = ("CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "_Netcdf4", "_NC", "_nc3")


class File:
    def __init__(self, root: Any, patchwork: Patchwork) -> None:
        self.root, self.patchwork = root, patchwork

    def require(self, *parts: tuple[Any, Window]) -> None:
        """Has these windows of these datasets fetched together, not chunk by chunk."""
        self.patchwork.require([each for part in parts for each in _ranges(*part)])

    def numbers(self, name: str, window: Window = ()) -> Array:
        self.require((self.root[name], window))
        return netcdf.numbers(_Variable(self.root[name]), window)


def read(remote: zoo.RemoteFile, extract: Callable[[File], T], whole: bool = False) -> T:
    """`extract` is started anew whenever it meets a part that has yet to be fetched."""
    patchwork = Patchwork(remote)
    patchwork.fetch([(0, remote.size if whole else 2 * BLOCK)])

    def attempt() -> T:
        with h5py.File(patchwork) as root:
            return extract(File(root, patchwork))

    return patchwork.patiently(attempt)


def attributes(holder: Any) -> dict[str, Any]:
    """As the netCDF library gives them."""
    found = {}
    for name in holder.attrs:
        if name.startswith(INTERNAL) or isinstance(value := holder.attrs[name], h5py.Empty):
            continue
        value = np.ravel(value)[0] if np.size(value) == 1 else value
        found[name] = value.decode(errors="replace") if isinstance(value, bytes) else value
    return found


def _ranges(dataset: Any, window: Window) -> Iterator[Range]:
    """Where a window's bytes lie in the file."""
    parts = zip(window or (slice(None),) * dataset.ndim, dataset.shape, strict=True)
    spans = [part.indices(length)[:2] for part, length in parts]
    if not dataset.size or any(start >= end for start, end in spans):
        return
    if dataset.chunks:
        sizes = zip(spans, dataset.chunks, strict=True)
        corners = [range(start - start % size, end, size) for (start, end), size in sizes]
        for corner in itertools.product(*corners):
            chunk = dataset.id.get_chunk_info_by_coord(corner)
            if chunk.byte_offset is not None:
                yield chunk.byte_offset, chunk.byte_offset + chunk.size
    elif spans and (offset := dataset.id.get_offset()) is not None:
        first, last = np.ravel_multi_index([(a, b - 1) for a, b in spans], dataset.shape).tolist()
        yield offset + first * dataset.dtype.itemsize, offset + (last + 1) * dataset.dtype.itemsize


class _Variable:
    """As much of a netCDF variable as `netcdf.numbers` needs."""

    __slots__ = ("__dict__", "dataset")

    def __init__(self, dataset: Any) -> None:
        self.dataset = dataset
        vars(self).update(attributes(dataset))

    def set_auto_maskandscale(self, on: bool) -> None:
        """h5py never does either."""

    def __getitem__(self, window: Window) -> Any:
        return self.dataset[window]
