"""Himawari Standard Data, whose files say by their names which scan they are part of."""

import functools
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

import zoo
from zoo import Array
from zoo_imagery import archive, bands, hsd, maps, patches

NAME = re.compile(
    r"HS_(?P<satellite>H\d\d)_(?P<slot>\d{8}_\d{4})_B(?P<band>\d\d)_(?P<sector>FLDK|\w\w\d\d)"
    r"_R\d\d_S\d{4}\.DAT(?:\.bz2)?"
)


class Level1b:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(NAME.fullmatch(path.name))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        parts, skipped = archive.read_each(paths, lambda path, _: _part(path))
        rows = []
        for channels in bands.by_scan(parts, bands.IMAGER_BANDS, skipped):
            files = [part.path for segments in channels.values() for part in segments]
            cut = archive.forgiving(functools.partial(_cut, channels))
            tag = archive.version(*files)
            picture = zoo.Picture(files[0], cut, tag, wide=True, channels=tuple(channels))
            rows.append(
                {"time": channels["ir"][0].time, "image": files[0].name, "picture": picture}
            )
        return zoo.Source(pd.DataFrame(rows), skipped=skipped)


def _part(path: Path) -> bands.Part:
    named = archive.name_parts(NAME, path)
    repeat = 0 if named["sector"] == "FLDK" else int(named["sector"][2:]) - 1
    time = archive.time_in_name(named["slot"], "%Y%m%d_%H%M") + repeat * hsd.REPEAT
    return bands.Part(path, int(named["band"]), named["satellite"] + named["sector"], time)


def _cut(channels: Mapping[str, list[bands.Part]], target: zoo.Target) -> dict[str, Array]:
    layers = {}
    for channel, segments in channels.items():
        try:
            layers[channel] = _band(segments, target, is_window=channel == "ir")
        except (zoo.Unusable, *archive.DAMAGE):
            if channel == "ir":
                raise
    return layers


def _band(segments: list[bands.Part], target: zoo.Target, is_window: bool) -> Array:
    """Only the segments that the target touches are decoded."""
    touched, ys = [], None
    for part in segments:
        file = hsd.opened(part.path.name, part.path.read_bytes())
        header = hsd.header(file)
        if is_window:
            hsd.require_window(header)
        if ys is None:
            ys = maps.place(header.projection, *target.lat_lon())[0]
        if patches.between(header.ys, ys).stop:
            touched.append(hsd.patch(file))
    if not touched:
        raise zoo.Unusable(zoo.OUTSIDE)
    return patches.mosaic(touched).cut(target)
