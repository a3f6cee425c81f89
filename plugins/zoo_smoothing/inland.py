"""Keeps a storm's past from outweighing its picture once it is well inland.

A model learns to trust the past, since a storm at sea outlasts its cloud pattern. A small, strong
one can collapse in hours over mountains, and archives hold few frames of that. So the estimate may
be no further above the picture's own than best tracks were, that far inland or further.
"""

import numpy as np

import zoo
from zoo import Array
from zoo_smoothing import InlandParams

LAND = ("land_60km", "land_past8h")  # their product is 0 at sea, and 0.8 after 13 hours inland
EXPOSURES = np.arange(2, 10) / 10
SHARE_ALLOWED, FEWEST_ROWS = 0.98, 8


class Inland(InlandParams):
    def fit(self, x: zoo.Sequences, y: Array, context: zoo.Context) -> None:
        self.exposures: list[float] = []
        self.margins: list[float] = []
        if not x.target.by_standard:  # it is no measure of strength
            return
        excess, exposure = _sign(x) * (y - _pictured(x)), _exposure(x)
        for least in EXPOSURES:
            seen = excess[(exposure >= least) & ~np.isnan(excess)]
            if len(seen) >= FEWEST_ROWS:
                margin = max(float(np.quantile(seen, SHARE_ALLOWED)), 0)
                self.exposures.append(float(least))
                self.margins.append(min([margin, *self.margins]))

    def predict(self, x: zoo.Sequences) -> Array:
        if not self.margins:
            return x.wind
        margin = np.interp(_exposure(x), self.exposures, self.margins, left=np.inf)
        sign = _sign(x)
        return np.asarray(sign * np.fmin(sign * x.wind, sign * _pictured(x) + margin))


def _sign(x: zoo.Sequences) -> int:
    return -1 if x.target.falls_with_strength else 1


def _exposure(x: zoo.Sequences) -> Array:
    if not set(LAND) <= set(x.names):
        raise zoo.ZooError("list land-and-motion among its features, with a memory of 8 hours")
    return np.asarray(np.nan_to_num(x.matrix(LAND).prod(axis=1)))


def _pictured(x: zoo.Sequences) -> Array:
    names = [name for name in x.names if name.endswith(f".{x.target.estimate}")]
    if len(names) != 1:
        raise zoo.ZooError(f"list one model of single pictures, which gives {x.target.name}")
    return np.asarray(x.matrix(names)[:, 0])
