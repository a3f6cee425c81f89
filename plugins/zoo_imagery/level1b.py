"""Himawari level 1b, through the satpy extra. satpy knows files by their names."""

import bz2
import functools
import re
import struct
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_imagery import archive, bands

NAME = re.compile(
    r"HS_(?P<satellite>H\d\d)_(?P<slot>\d{8}_\d{4})_B(?P<band>\d\d)_(?P<sector>FLDK|\w\w\d\d)"
    r"_R\d\d_S\d{4}\.DAT(?:\.bz2)?"
)
# The number of the header's fifth block, and the wavelength in it.
CALIBRATION = struct.Struct("<598xB4xd")
_lock = threading.Lock()


class Level1b:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(NAME.fullmatch(path.name))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        zoo.import_extra("satpy", "satpy")
        parts, skipped = archive.read_each(paths, lambda path, _: _part(path))
        rows = []
        for channels in bands.by_scan(parts, bands.IMAGER_BANDS, skipped):
            files = [part.path for segments in channels.values() for part in segments]
            names = {channel: f"B{segments[0].band:02}" for channel, segments in channels.items()}
            cut = archive.forgiving(functools.partial(_cut, files, names))
            tag = archive.version(*files)
            picture = zoo.Picture(files[0], cut, tag, wide=True, channels=tuple(names))
            rows.append(
                {"time": channels["ir"][0].time, "image": files[0].name, "picture": picture}
            )
        return zoo.Source(pd.DataFrame(rows), skipped=skipped)


def _part(path: Path) -> bands.Part:
    named = archive.name_parts(NAME, path)
    # Himawari scans its regional sectors four times in each ten-minute slot.
    repeat = 0 if named["sector"] == "FLDK" else int(named["sector"][2:]) - 1
    time = archive.time_in_name(named["slot"], "%Y%m%d_%H%M") + pd.Timedelta(seconds=150 * repeat)
    return bands.Part(path, int(named["band"]), named["satellite"] + named["sector"], time)


def _require_window(path: Path) -> None:
    """By the header, since the file may have been renamed."""
    with (bz2.open if path.suffix == ".bz2" else open)(path, "rb") as file:
        try:
            block, microns = CALIBRATION.unpack(file.read(CALIBRATION.size))
        except (EOFError, struct.error):
            return  # satpy will say that it is damaged
    if block == 5 and (band := zoo.pictures.wavelengths.other_band(f"{microns:.1f} um")):
        raise zoo.Unusable(zoo.pictures.wavelengths.not_the_window(band))


def _cut(files: list[Path], names: dict[str, str], target: zoo.Target) -> dict[str, Array]:
    _require_window(files[0])
    satpy, layers = zoo.import_extra("satpy", "satpy"), {}
    with _lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about pixels off the Earth
        try:
            scene = satpy.Scene([str(file) for file in files], "ahi_hsd")
            scene.load(list(names.values()), calibration="brightness_temperature")
            images = {channel: scene[band] for channel, band in names.items()}
        except (ValueError, KeyError, EOFError, IndexError) as error:
            raise zoo.Unusable("unreadable picture: satpy cannot decode it") from error
        for channel, image in images.items():
            area, (lat, lon) = image.attrs["area"], target.lat_lon()
            columns, rows = area.get_array_coordinates_from_lonlat(zoo.geography.wrap(lon), lat)
            layers[channel] = target.from_pixels(
                image.data, np.asarray(rows), np.asarray(columns), area.pixel_size_y / 1000
            )
    return layers
