"""Himawari's band 13: the tiles round the storm, or else the segments, or else the target area."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

import zoo
from zoo import Array
from zoo_imagery import archive, hsd, maps, patches, pieces, remote_netcdf, satellites
from zoo_imagery.patches import Patch
from zoo_imagery.satellites import HIMAWARI

NOMINAL = hsd.projection(HIMAWARI.lon, 42164, 6378.137, 6356.7523)
PIXELS, PIXEL_RADIANS = 5500, 55.88799e-6  # across the full disk
SIDE = 550  # the pixels of a tile's side, and the lines of a segment
MARGINS = (
    2,
    1,
    0,
    0,
    0,
    0,
    0,
    0,
    1,
    2,
)  # the tiles of space at either end of each row
CELLS = [(row, column) for row, skip in enumerate(MARGINS) for column in range(skip, 10 - skip)]
OLDER_TILES = set(range(1, 77))  # another layout, which we cannot place by number
CORE_KM = 240  # half the width of the least picture that will do
TILE = re.compile(r"OR_HFD-020-B\d\d-M\dC13-T(\d{3})_.*\.nc")
SEGMENT = re.compile(r"HS_.*_B13_FLDK_R20_S(\d\d)10\.DAT(?:\.bz2)?")
TARGET = re.compile(r"HS_.*_B13_R30([1-4])_R20_S0101\.DAT(?:\.bz2)?")

Files = Mapping[int, zoo.RemoteFile]


class Himawari:
    """Himawari-8 and Himawari-9, at 141° E."""

    def rank(self, wanted: zoo.Wanted) -> float | None:
        return HIMAWARI.rank(wanted)

    def find(self, hosts: zoo.Hosts, wanted: zoo.Wanted) -> zoo.Piece | None:
        found = (_in_bucket(hosts, bucket, wanted) for bucket in HIMAWARI.buckets(wanted.time))
        return next(filter(None, found), None)


def _in_bucket(hosts: zoo.Hosts, bucket: str, wanted: zoo.Wanted) -> zoo.Piece | None:
    def files(product: str, start: str, pattern: re.Pattern[str]) -> Files:
        """By number. Of one that was sent twice, the later."""
        listed = hosts.objects(bucket, f"{product}/{wanted.time:%Y/%m/%d/%H%M}/{start}")
        return {int(named[1]): each for each in listed if (named := pattern.fullmatch(each.name))}

    tiles = files("AHI-L2-FLDK-ISatSS", "OR_HFD-020-B12-M1C13", TILE)
    tiles = {n: each for n, each in tiles.items() if satellites.scan_start(each.name, wanted)}
    tiled = None if set(tiles) == OLDER_TILES else _joined(tiles, _tile_numbers, _tile, wanted)
    if tiled and tiled.is_whole:
        return tiled
    start = f"HS_H0{bucket[-1]}_{wanted.time:%Y%m%d_%H%M}_B13"
    striped = _joined(files("AHI-L1b-FLDK", start, SEGMENT), _segment_numbers, _segment, wanted)
    if striped and striped.is_whole:
        return striped
    if wanted.is_recent:  # the rest is on its way
        return None
    return striped or tiled or _target_area(files("AHI-L1b-Target", start, TARGET), wanted)


def _joined(
    files: Files,
    numbers: Callable[[set[tuple[int, int]]], set[int]],
    read: Callable[[zoo.RemoteFile], Patch],
    wanted: zoo.Wanted,
) -> zoo.Piece | None:
    """From the parts of a full disk, unless one at the storm's core is missing."""
    core, all_round = (numbers(_cells(wanted, km)) for km in (CORE_KM, wanted.half_width_km))
    if not core <= set(files):
        return None
    parts = [files[number] for number in sorted(all_round & set(files))]
    return pieces.piece(
        parts[0].name,
        sum(part.size for part in parts),
        wanted,
        wanted.time,
        lambda: patches.mosaic([read(part) for part in parts]).around(wanted),
        is_whole=len(parts) == len(all_round),
    )


def _cells(wanted: zoo.Wanted, half_width_km: float) -> set[tuple[int, int]]:
    """The rows and columns of the tiles that a square round the storm touches."""
    y, x = maps.place(NOMINAL, *patches.outline(wanted, half_width_km))
    metres, is_seen = PIXEL_RADIANS * NOMINAL["perspective_point_height"], np.isfinite(x + y)
    rows, columns = ((PIXELS / 2 + axis[is_seen] / metres) // SIDE for axis in (-y, x))
    return set(zip(rows.astype(int).tolist(), columns.astype(int).tolist(), strict=True))


def _tile_numbers(cells: set[tuple[int, int]]) -> set[int]:
    return {number for number, cell in enumerate(CELLS, 1) if cell in cells}


def _segment_numbers(cells: set[tuple[int, int]]) -> set[int]:
    return {row + 1 for row, _ in cells}


def _tile(remote: zoo.RemoteFile) -> Patch:
    return remote_netcdf.read(remote, _tile_in, whole=True)


def _tile_in(file: remote_netcdf.File) -> Patch:
    """Its axes are in microradians, and its ellipsoid's attributes have names of their own."""
    projection, name = dict(NOMINAL), file.root["Sectorized_CMI"].attrs.get("grid_mapping")
    if name and name in file.root:
        stated = remote_netcdf.attributes(file.root[name])
        projection |= {key: stated[key] for key in NOMINAL if key in stated}
    ys, xs = (file.numbers(axis) * projection["perspective_point_height"] / 1e6 for axis in "yx")
    return Patch(file.numbers("Sectorized_CMI"), ys, xs, projection)


def _segment(remote: zoo.RemoteFile) -> Patch:
    return hsd.patch(hsd.opened(remote.name, remote.read()))


def _target_area(files: Files, wanted: zoo.Wanted) -> zoo.Piece | None:
    """It may be following another storm, and only the small file itself can say."""
    if not files:
        return None
    scan, remote = min(files.items())
    with suppress(zoo.ZooError, *archive.DAMAGE):
        patch = _segment(remote)
        ys, xs = maps.place(patch.projection, *patches.outline(wanted, CORE_KM))
        if _spans(patch.ys, ys) and _spans(patch.xs, xs):
            time = wanted.time + (scan - 1) * hsd.REPEAT
            return pieces.piece(remote.name, remote.size, wanted, time, lambda: patch)
    return None


def _spans(axis: Array, values: Array) -> bool:
    return bool(axis.min() <= values.min() and values.max() <= axis.max())
