"""Himawari and GOES level 1b, through the satpy extra. satpy knows files by their names."""

import functools
import re
import threading
import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import zoo
from zoo import Array

# The groups are a scan's own name and the band.
NAMES = {
    "ahi_hsd": re.compile(
        r"(HS_H\d\d_\d{8}_\d{4})_(?P<band>B\d\d)_(\w{4})_R\d\d_S\d{4}\.DAT(?:\.bz2)?"
    ),
    "abi_l1b": re.compile(r"\w\w_ABI-L1b-(Rad\w+)-M\d(?P<band>C\d\d)_(G\d\d_s\d{14})_.*\.nc"),
}
BANDS = {"ir": ("13", "14"), "wv": ("09", "08")}  # in order of preference
_lock = threading.Lock()


class Level1b:
    def recognises(self, path: Path, head: bytes) -> bool:
        return any(name.fullmatch(path.name) for name in NAMES.values())

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        zoo.import_extra("satpy", "satpy")
        scans: dict[tuple[str, str, str], dict[str, list[Path]]] = {}
        for path in paths:
            for reader, name in NAMES.items():
                if found := name.fullmatch(path.name):
                    scans.setdefault((reader, found[1], found[3]), {}).setdefault(
                        found["band"], []
                    ).append(path)
        rows = []
        for (reader, first, second), files in scans.items():
            by_number = {band[1:]: band for band in files}
            bands = {
                c: by_number[n]
                for c, numbers in BANDS.items()
                for n in numbers[::-1]
                if n in by_number
            }
            if "ir" in bands:
                used = [path for band in bands.values() for path in files[band]]
                tag = " ".join(f"{path.name} {path.stat().st_ctime_ns}" for path in used)
                cut = functools.partial(_cut, reader, used, bands)
                picture = zoo.Picture(used[0], cut, tag, wide=True, channels=tuple(bands))
                rows.append(
                    {
                        "time": _start(reader, first, second),
                        "image": used[0].name,
                        "picture": picture,
                    }
                )
        if not rows:
            raise zoo.ZooError(f"{paths[0]}: the infrared window is needed, which is band 13 or 14")
        return zoo.Source(pd.DataFrame(rows))


def _start(reader: str, first: str, second: str) -> pd.Timestamp:
    if reader == "abi_l1b":
        return pd.to_datetime(second[5:-1], format="%Y%j%H%M%S")
    # Himawari scans its regional sectors four times in each ten-minute slot.
    repeat = 0 if second == "FLDK" else int(second[2:]) - 1
    return pd.to_datetime(first[7:], format="%Y%m%d_%H%M") + pd.Timedelta(seconds=150 * repeat)


def _cut(
    reader: str, files: list[Path], bands: dict[str, str], target: zoo.Target
) -> dict[str, Array]:
    satpy, layers = zoo.import_extra("satpy", "satpy"), {}
    with _lock, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about pixels off the Earth
        try:
            scene = satpy.Scene([str(file) for file in files], reader)
            scene.load(list(bands.values()), calibration="brightness_temperature")
            images = {channel: scene[band] for channel, band in bands.items()}
        except (ValueError, KeyError, EOFError, IndexError) as error:
            raise zoo.Unusable("unreadable picture: satpy cannot decode it") from error
        for channel, image in images.items():
            area, (lat, lon) = image.attrs["area"], target.lat_lon()
            columns, rows = area.get_array_coordinates_from_lonlat(zoo.geography.wrap(lon), lat)
            layers[channel] = target.from_pixels(
                image.data, np.asarray(rows), np.asarray(columns), area.pixel_size_y / 1000
            )
    return layers
