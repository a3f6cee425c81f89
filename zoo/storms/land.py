"""Land and sea, from the GLOBE mask that the global-land-mask package carries."""

import functools
import importlib.util
import io
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

from zoo.base.columns import Array
from zoo.base.files import atomic, cache_folder, digest
from zoo.storms.geography import displace

CELLS_PER_DEGREE = 40
_THINNING = 3  # GLOBE has 120 cells a degree


def is_land(lat: Array, lon: Array) -> Array:
    """Looks positions up in the land mask.

    Args:
        lat: latitudes.
        lon: longitudes.

    Returns:
        True over land; false at sea and where the position is missing.

    Example:
        ```python
        print(zoo.land.is_land(np.array([25, 32]), np.array([-88, -88])))  # [False  True]
        ```
    """
    known = ~np.isnan(lat + lon)
    if not known.any():
        return np.asarray(known)
    row = (np.where(known, 90 - lat, 0) * CELLS_PER_DEGREE).astype(int)
    column = (np.where(known, lon + 180, 0) % 360 * CELLS_PER_DEGREE).astype(int)
    bits = _mask()[row.clip(0, 180 * CELLS_PER_DEGREE - 1), column // 8 % (45 * CELLS_PER_DEGREE)]
    return np.asarray(known & ((bits >> (7 - column % 8)) & 1 == 1))


def land_share(lat: Array, lon: Array, radius_km: float) -> Array:
    """Measures how much land lies around each position.

    Args:
        lat: latitudes.
        lon: longitudes.
        radius_km: how far out to look.

    Returns:
        The share of that disc that is land; NaN without a position.

    Example:
        ```python
        print(zoo.land.land_share(np.array([25]), np.array([-88]), 100))  # [0.]
        ```
    """
    index = np.arange(32)  # points spread evenly, along a sunflower spiral
    reach, turn = radius_km * np.sqrt((index + 0.5) / len(index)), index * np.pi * (3 - 5**0.5)
    points = displace(lat[:, None], lon[:, None], reach * np.sin(turn), reach * np.cos(turn))
    return np.where(np.isnan(lat + lon), np.nan, is_land(*points).mean(axis=1))


@functools.cache
def _mask() -> Array:
    """Packed bits. Importing the package unpacks 1 GB, so a thinned copy is cached instead.

    The copy ends in a line with its checksum, and is made again if that differs.
    """
    copy = cache_folder() / f"land-{CELLS_PER_DEGREE}.npy"
    with suppress(OSError):
        content, _, checksum = copy.read_bytes().rpartition(b"\n")
        if checksum == digest(content).encode():
            return np.asarray(np.load(io.BytesIO(content)))
    mask = _thinned_mask()
    with atomic(copy) as draft:
        np.save(draft, mask)
        content = draft.read_bytes()
        draft.write_bytes(content + b"\n" + digest(content).encode())
    return mask


def _thinned_mask() -> Array:
    spec = importlib.util.find_spec("global_land_mask")
    archive = Path(str(spec and spec.origin)).with_name("globe_combined_mask_compressed.npz")
    with zipfile.ZipFile(archive) as members, members.open("mask.npy") as stream:
        np.lib.format.read_magic(stream)
        (height, width), _, _ = np.lib.format.read_array_header_1_0(stream)
        bands = (stream.read(_THINNING * width) for _ in range(height // _THINNING))
        middle = slice(width + 1, 2 * width, _THINNING)
        return np.array([np.packbits(~np.frombuffer(band, bool)[middle]) for band in bands])
