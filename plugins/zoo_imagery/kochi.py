"""Kochi University's GAME images, the source of Tong et al. Each hour has its own calibration."""

import functools
import gzip
import io
import re
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import zoo
from zoo import Array

IMAGE = re.compile(r"(?i)([a-z0-9]{4})(\d{8})\.?IR1\.pgm(\.gz)?")
CALIBRATION = re.compile(r"(?i)([a-z0-9]{4})(\d{8})\.?CAL\.dat(\.gz)?")
NORTH, WEST, SPAN_DEGREES = 70, 70, 90


class Kochi:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(IMAGE.fullmatch(path.name) or CALIBRATION.fullmatch(path.name))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        beside = [each for folder in {path.parent for path in paths} for each in folder.iterdir()]
        tables = {
            m[1] + m[2]: path
            for path in [*beside, *paths]
            if (m := CALIBRATION.fullmatch(path.name))
        }
        rows = []
        for path in paths:
            if not (named := IMAGE.fullmatch(path.name)):
                continue
            table, picture = tables.get(named[1] + named[2]), None
            if table:
                tag = f"{table.stat().st_size} {table.stat().st_ctime_ns}"
                picture = zoo.Picture(path, functools.partial(_cut, path, table), tag, wide=True)
            time = pd.to_datetime(named[2], format="%y%m%d%H")
            rows.append(
                {
                    "time": time,
                    "image": path.name,
                    "picture": picture,
                    "reason": "" if table else "no calibration file",
                }
            )
        if not any(row["picture"] for row in rows):
            raise zoo.ZooError(
                f"{paths[0]}: these 8-bit pictures need each hour's calibration file, CAL.dat"
            )
        return zoo.Source(pd.DataFrame(rows))


def _content(path: Path) -> bytes:
    try:
        return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    except (EOFError, zlib.error) as error:
        raise zoo.Unusable("unreadable picture: a damaged archive") from error


def _levels(path: Path) -> Array:
    """Entries are lines that end in a count and its temperature, under a channel's name."""
    channel = "1"
    entries: dict[int, float] = {}
    for line in _content(path).decode("latin-1").splitlines():
        if named := re.search(r"(?i)\b(?:IR ?(\d)|VIS|WV)", line):
            channel = named[1]
        entry = re.search(r"(?<![\w.])(\d{1,3})\)?[\s,:=]+(\d{3}(?:\.\d*)?)\s*K?\s*$", line)
        if entry and channel == "1":
            entries.setdefault(int(entry[1]), float(entry[2]))
    counts, kelvin = np.array(sorted(entries.items())).reshape(-1, 2).T
    if len(counts) < 128 or counts.max() > 255 or len(set(np.sign(np.diff(kelvin))) - {0}) != 1:
        raise zoo.ZooError(f"{path.name} holds no IR1 calibration from 8-bit counts to kelvin")
    return zoo.pictures.grey_levels(counts, kelvin)


def _cut(path: Path, table: Path, target: zoo.Target) -> dict[str, Array]:
    kelvin = zoo.pictures.read_picture(io.BytesIO(_content(path)), _levels(table))
    down, across = (SPAN_DEGREES * (np.arange(side) + 0.5) / side for side in kelvin.shape)
    return {"ir": target.from_lat_lon(kelvin, NORTH - down, WEST + across)}
