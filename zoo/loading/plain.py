"""One picture file with the storm at its middle, whose pixel size and scale are typed."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError, unknown
from zoo.base.files import digest
from zoo.imagery.channels import WINDOW
from zoo.loading.typed import UNNAMED, Typed
from zoo.parsing.pictures import calibrations, centred_picture, grey_levels, is_picture
from zoo.registry.catalogue import Catalogue
from zoo.registry.declarations import Scale
from zoo.registry.descriptor import require_pixel_size
from zoo.storms.source import Source
from zoo.storms.tracks import TYPED

log = logging.getLogger(__name__)

ENDS = re.compile(r"\s*(-?\d+\.?\d*)\s*K?\s*:\s*(-?\d+\.?\d*)\s*K?\s*", re.IGNORECASE)
NO_TIME = pd.Timestamp(0)


def plain_picture(paths: Sequence[Path], typed: Typed, catalogue: Catalogue) -> Source:
    if len(paths) != 1 or paths[0].is_dir():
        raise ZooError(
            "--km-per-pixel and --scale describe one picture; list several, with their times, in"
            " a dataset.yaml"
        )
    (path,), km = paths, typed.km_per_pixel
    if not path.exists():
        raise ZooError(f"{path}: no such file")
    if not is_picture(path):
        raise ZooError(f"{path} is no plain picture, so leave out --km-per-pixel and --scale")
    if km is None:
        raise ZooError("a plain picture also needs its pixel size: give --km-per-pixel")
    require_pixel_size(km)
    if typed.time is None:
        log.warning("with no --time, the picture is dated %s", NO_TIME.date())
    levels = None if typed.scale is None else _levels(str(typed.scale), typed.time, catalogue)
    tag = f"{None if levels is None else digest(levels.tobytes())} {km}"
    row = {
        "storm_id": typed.storm or UNNAMED,
        "time": typed.time or NO_TIME,
        "centre": TYPED,
        "image": path.name,
        "picture": centred_picture(path, levels, lambda *_: (km, km), tag),
    }
    return Source(pd.DataFrame([row]), origin=path.parent)


def _levels(scale: str, time: pd.Timestamp | None, catalogue: Catalogue) -> Array:
    if ends := ENDS.fullmatch(scale):
        kelvin = np.array(ends.groups(), float)
        if kelvin.min() < WINDOW.low - 50 or kelvin.max() > WINDOW.high + 50 or np.ptp(kelvin) < 20:
            raise ZooError(f"--scale {scale}: give the kelvin of grey 0 and 255, as in 310:180")
        return grey_levels(np.array([0, 255]), kelvin)
    if (file := Path(scale).expanduser()).is_file():
        (found,) = calibrations(file, pd.Series([time or NO_TIME]))
        if not found:
            raise ZooError(f"{file} has no calibration for that date: check --time")
        return found[0]
    scales = catalogue.declared(Scale)
    if (named := scales.get(scale.lower())) is None:
        raise ZooError(
            f"--scale is not WARM:COLD, no file, and an {unknown('scale', scale, scales)}"
        )
    if named.fault:
        raise ZooError(f"temperatures cannot be read back from the scale '{scale}': {named.fault}")
    return grey_levels(np.array(named.greys), np.array(named.kelvin))
