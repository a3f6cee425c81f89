"""GOES ABI: level 2 cloud and moisture imagery, of one band or of all, and level 1b radiances."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import zoo
from zoo import Array, netcdf
from zoo_imagery import archive, bands, cf, channels

PRODUCT = re.compile(r"\w\w_ABI-L(?:1b|2)-(\w+)-M\d(?:C(\d\d))?_(G\d\d)_s\d+_.*\.nc")
IMAGE = re.compile(r"CMI(_C\d\d)?|Rad")
PLANCK = ("planck_fk1", "planck_fk2", "planck_bc1", "planck_bc2")


class Abi:
    def recognises(self, path: Path, head: bytes) -> bool:
        if PRODUCT.fullmatch(path.name):
            return True
        if not head.startswith(netcdf.SIGNATURES):
            return False
        has_own_names = any(
            name == "goes_imager_projection" or name.startswith("CMI")
            for name in netcdf.names_in(path)
        )
        original_name = str(netcdf.attributes_in(path).get("dataset_name"))
        return has_own_names or bool(PRODUCT.fullmatch(original_name))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        files, skipped = archive.read_each(paths, lambda path, _: _parts(path))
        parts = [part for file in files for part in file]
        rows = [
            {
                "time": window.time,
                "image": window.path.name,
                "picture": bands.picture(window, scan.get("wv", []), _cut, wide=True),
            }
            for scan in bands.by_scan(parts, bands.IMAGER_BANDS, skipped)
            for window in scan["ir"]  # a scan may have been cropped several times
        ]
        return zoo.Source(pd.DataFrame(rows), skipped=skipped)


def _parts(path: Path) -> list[bands.Part]:
    with netcdf.opened(path) as file:
        planes = cf.planes(file)
        images = [v for v in planes if IMAGE.fullmatch(v.name) or _is_renamed_image(v)]
        if not images:
            held = getattr(file, "title", ", ".join(each.name for each in planes))
            raise zoo.ZooError(
                f"this is not imagery ({held}); the cloud and moisture imagery (CMIP or MCMIP) or"
                " the radiances of band 13 or 14 are needed"
            )
        scene = f"{getattr(file, 'platform_ID', '')} {getattr(file, 'scene_id', '')}"
        starts = _scan_starts(file, cf.Image(images[0]))
        return [
            bands.Part(path, _band(path, image), scene, start, image.name, frame)
            for image in images
            for frame, start in starts.items()
        ]


def _is_renamed_image(variable: Any) -> bool:
    return channels.is_brightness(variable) and "flag" not in channels.title(variable)


def _scan_starts(file: Any, image: cf.Image) -> pd.Series:
    """The start of each frame's scan, by frame. The time coordinate marks a scan's middle."""
    start, end = cf.coverage(file)
    times = pd.Series(image.times(otherwise=start)).dropna()
    if times.empty:
        raise zoo.ZooError("it has no valid time")
    if pd.isna(start) or pd.isna(end):
        return times
    is_described = times.between(start.floor("s"), end.ceil("s"))
    return (times - (end - start) / 2).mask(is_described, start).dt.floor("s")


def _band(path: Path, image: Any) -> int:
    file = image.group()
    for name in (image.name, str(getattr(image, "ancillary_variables", ""))):
        if numbered := re.search(r"C(\d\d)$", name):
            return int(numbered[1])
    if "band_id" in file.variables:
        numbers = np.unique(netcdf.numbers(file["band_id"]))
        if len(numbers) > 1:
            raise zoo.ZooError(f"'{image.name}' joins several bands; keep one")
        if np.isfinite(numbers[0]):
            return int(numbers[0])
    for name in (str(getattr(file, "dataset_name", "")), path.name):
        if (named := PRODUCT.fullmatch(name)) and named[2]:
            return int(named[2])
    raise zoo.ZooError(f"nothing says which band '{image.name}' is; keep the variable band_id")


def _cut(part: bands.Part, target: zoo.Target) -> Array:
    with netcdf.opened(part.path) as file:
        variable = file[part.variable]
        if part.band in bands.IMAGER_BANDS["ir"] and (fault := channels.wrong_channel(variable)):
            raise zoo.Unusable(fault)
        image = cf.Image(variable)
        flags = file.variables.get(f"DQF_C{part.band:02}", file.variables.get("DQF"))
        units = str(getattr(variable, "units", ""))
        is_radiance = part.variable == "Rad" and "sr" in units
        if not is_radiance:
            netcdf.require_kelvin(part.variable, units)

        def kelvin(window: tuple[slice, slice]) -> Array:
            values = image.read(variable, part.frame, window)
            if flags is not None:
                values[image.read(flags, part.frame, window) != 0] = np.nan
            return _from_radiance(values, file, part.frame) if is_radiance else values

        return image.cut(part.frame, target, kelvin)


def _from_radiance(radiance: Array, file: Any, frame: int) -> Array:
    """Planck's law inverted, with the file's own constants and its correction for band width."""
    fk1, fk2, offset, slope = (cf.number_at(file, name, frame) for name in PLANCK)
    if np.isnan(fk1 + fk2 + offset + slope):
        raise zoo.ZooError(f"its radiances have no temperatures without {', '.join(PLANCK)}")
    positive = np.where(radiance > 0, radiance, np.nan)
    return np.asarray((fk2 / np.log(fk1 / positive + 1) - offset) / slope)
