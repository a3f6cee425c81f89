"""Wide imagery in CF netCDF: GridSat-B1, MERGIR, and any other grid of brightness temperature."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import zoo
from zoo import Array, netcdf
from zoo_imagery import GriddedParams, archive, cf, channels

# Kelvin, Celsius or radiance: an image in the wrong one is refused by name, not passed over.
IMAGE_UNITS = re.compile(r"(?i)k|kelvins?|(deg\w*\W*)?(k|c|celsius)|.*sr.*")


class Gridded(GriddedParams):
    generic = True

    def recognises(self, path: Path, head: bytes) -> bool:
        if not head.startswith(netcdf.SIGNATURES):
            return False
        try:
            with netcdf.opened(path) as file:
                return any(_may_be_image(each) for each in cf.planes(file))
        except archive.DAMAGE:
            return False

    def read(self, paths: Sequence[Path]) -> list[zoo.Source]:
        rows = functools.partial(_rows, is_alone=len(paths) == 1, typed=pd.Timestamp(self.time))
        return archive.read_frames(paths, rows)


def _may_be_image(variable: Any) -> bool:
    if channels.is_brightness(variable):
        return True
    is_other_quantity = "temperature" in str(getattr(variable, "standard_name", ""))
    has_units = IMAGE_UNITS.fullmatch(str(getattr(variable, "units", "")))
    return bool(has_units) and not is_other_quantity and cf.Image(variable).axes is not None


def _rows(path: Path, is_alone: bool, typed: pd.Timestamp) -> list[archive.Row]:
    with netcdf.opened(path) as file:
        names = channels.find(file)
        start = cf.coverage(file)[0]
        times = cf.Image(file[names["ir"]]).times(otherwise=typed if pd.isna(start) else start)
    rows = []
    for frame, time in enumerate(times):
        cut: archive.Cut = functools.partial(_cut, path, frame)
        if not is_alone:
            cut = archive.forgiving(cut)
        picture = zoo.Picture(path, cut, str(frame), wide=True, channels=tuple(names))
        rows.append({"time": time, "image": path.name, "picture": picture})
    return rows


def _cut(path: Path, frame: int, target: zoo.Target) -> dict[str, Array]:
    with netcdf.opened(path) as file:
        return channels.cut(file, frame, target)
