"""HURSAT-B1. Its own WindSpd is no best-track wind, so labels must come from a track."""

import functools
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

import zoo
from zoo import Array, netcdf
from zoo_imagery import archive, cf, channels

NAME = re.compile(r"(\d{7}[NS]\d{5})\.[^.]*\.(\d{4}\.\d\d\.\d\d\.\d{4})\..*hursat-b1.*\.nc")
STORM_NAME = re.compile(r"\d{7}[NS]\d{5}\.(?!MISSING|UNNAMED|NAMELESS)([A-Z-]+)\.")
NAME_TIME = "%Y.%m.%d.%H%M"
VIEW = ("CentLat", "CentLon", "VZA")
CHANNELS = {"ir": "IRWIN", "wv": "IRWVP"}
SPAN_DEGREES = 21  # of a whole grid, which has the storm at its middle


class Hursat:
    def recognises(self, path: Path, head: bytes) -> bool:
        if NAME.fullmatch(path.name):
            return True
        if not head.startswith(netcdf.SIGNATURES):
            return False
        names = netcdf.names_in(path)
        return (
            {"CentLat", "CentLon"} <= names
            or {"IRWIN", "htime"} <= names
            or "TC_serial_number" in netcdf.attributes_in(path)
        )

    def read(self, paths: Sequence[Path]) -> list[zoo.Source]:
        sources = archive.read_frames(paths, _rows)
        # Of several satellites at one time, the first usable one is kept: put the best view first.
        for source in sources:
            source.table = source.table.round({"lat": 3, "lon": 3, "vza": 3})
            source.table = source.table.sort_values("vza", kind="stable")
        return sources


def _rows(path: Path) -> list[archive.Row]:
    if row := _row_as_published(path):
        return [row]
    try:
        with netcdf.opened(path) as file:
            return _rows_of_any_layout(path, file)
    except archive.DAMAGE:  # it still gets its row, and a reason
        named = archive.name_parts(NAME, path)
        time = archive.time_in_name(named[2], NAME_TIME)
        return [_row(path, 0, ["ir"], storm_id=named[1], time=time)]


def _row_as_published(path: Path) -> archive.Row | None:
    """A short cut for untouched files, through h5py, which opens them ten times as fast."""
    if not (named := NAME.fullmatch(path.name)):
        return None
    time = archive.time_in_name(named[2], NAME_TIME)
    try:
        with h5py.File(path) as file:
            days, *view = (np.ravel(file[name][()]) for name in ("htime", *VIEW))
            held = [channel for channel, name in CHANNELS.items() if name in file]
    except archive.DAMAGE:
        return None
    if len(held) < len(CHANNELS):
        return None
    if any(each.size != 1 or each.dtype.kind != "f" for each in (days, *view)):
        return None
    lat, lon, vza = (each.item() for each in view)
    if not (abs(days.item() * 86400 - time.timestamp()) < 1 and _is_position(lat, lon)):
        return None
    return _row(path, 0, held, storm_id=named[1], time=time, lat=lat, lon=lon, vza=vza)


def _rows_of_any_layout(path: Path, file: Any) -> list[archive.Row]:
    held = channels.find(file)
    image = cf.Image(file[held["ir"]])
    start, end = cf.coverage(file)
    rows = []
    for frame, time in enumerate(image.times(otherwise=start + (end - start) / 2)):
        lat, lon, vza = (cf.number_at(file, name, frame) for name in VIEW)
        if not _is_position(lat, lon):
            lat, lon = _middle(file, image, frame, time)
        row = {"time": time, "vza": vza}
        if _is_position(lat, lon):  # otherwise only a track can say where the storm is
            row |= {"storm_id": _storm(path, file, frame), "lat": lat, "lon": lon}
        rows.append(_row(path, frame, held, **row))
    return rows


def _is_position(lat: float, lon: float) -> bool:
    return -90 <= lat <= 90 and -180 <= lon <= 360


def _middle(file: Any, image: cf.Image, frame: int, time: pd.Timestamp) -> tuple[float, float]:
    """The storm lies at the middle of the grid as it was published; NaN if that is unknown."""
    start, end = cf.coverage(file)
    edges = [f"geospatial_{axis}_{edge}" for axis in ("lat", "lon") for edge in ("min", "max")]
    if start <= time <= end and set(edges) <= set(file.ncattrs()):
        south, north, west, east = (float(file.getncattr(name)) for name in edges)
        if abs((east - west) % 360 - (north - south)) < 0.01:  # square, even across 180 degrees
            return (south + north) / 2, west + (north - south) / 2
    _, lats, lons = image.pixels(frame)
    return _middle_if_whole(lats, lons)


def _middle_if_whole(lats: Array, lons: Array) -> tuple[float, float]:
    east = zoo.geography.wrap(lons - lons.flat[0])
    if not np.allclose([np.ptp(lats), np.ptp(east)], SPAN_DEGREES, atol=0.01):
        return np.nan, np.nan
    return lats.min() + SPAN_DEGREES / 2, lons.flat[0] + east.min() + SPAN_DEGREES / 2


def _storm(path: Path, file: Any, frame: int) -> str:
    if "sid" in file.variables:
        identifiers = np.ravel(netcdf.text(file["sid"]))
        return str(identifiers[min(frame, len(identifiers) - 1)])
    return str(getattr(file, "TC_serial_number", path.name.split(".")[0]))


def _row(path: Path, frame: int, held: Iterable[str], **columns: Any) -> archive.Row:
    """`held` are the file's channels. With no `storm_id`, the frame is cut along a track."""
    cut = archive.forgiving(functools.partial(_cut, path, frame))
    picture = zoo.Picture(
        path, cut, str(frame), wide="storm_id" not in columns, channels=tuple(held)
    )
    if "storm_id" in columns and (named := STORM_NAME.match(path.name)):
        columns["name"] = named[1].title()
    return {"image": path.name, "picture": picture, "vza": np.nan} | columns


def _cut(path: Path, frame: int, target: zoo.Target) -> dict[str, Array]:
    layers = {}
    with netcdf.opened(path) as file:
        for channel, name in channels.find(file).items():
            image = cf.Image(file[name])
            kelvin, lats, lons = image.pixels(frame)
            north, east = _displacement(file, image, frame, _middle_if_whole(lats, lons))
            regrid = target.from_lat_lon if lats.ndim == 1 else target.from_swath
            layers[channel] = regrid(kelvin, lats + north, lons + east)
    return layers


def _displacement(
    file: Any, image: cf.Image, frame: int, middle: tuple[float, float]
) -> tuple[float, float]:
    """Degrees to add to the axes: files stacked pixel on pixel all have the first one's."""
    lat, lon = (cf.number_at(file, name, frame) for name in ("CentLat", "CentLon"))
    north, east = lat - middle[0], zoo.geography.wrap(lon - middle[1])
    if _is_position(lat, lon) and np.hypot(north, east) > 0.001:
        start, end = cf.coverage(file)  # of the first file
        if not start <= image.times(otherwise=start)[frame] <= end:
            return north, east
    return 0, 0
