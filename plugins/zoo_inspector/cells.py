"""The view that the networks see, and the map of cells in which they place its centre."""

import numpy as np

from zoo import Array

PIXELS, KM_PER_PIXEL = 160, 5.08
CELLS = PIXELS // 4  # of the map of centres
RADIUS_KM = PIXELS * KM_PER_PIXEL / 2


def places(cells: int) -> Array:
    """Kilometres (right, down) from the middle, for a view cut into so many cells a side."""
    axis = ((np.arange(cells, dtype=np.float32) + 0.5) / cells * 2 - 1) * RADIUS_KM
    return np.stack(np.meshgrid(axis, axis), axis=-1)


def log_prior(parts: list[tuple[float, float]]) -> Array:
    """Of each cell's being the centre, from (share, spread in km) of round normal distributions."""
    squared = np.square(places(CELLS)).sum(axis=-1).ravel()
    logs = [np.log(share / km**2) - squared / (2 * km**2) for share, km in parts]
    return np.asarray(np.logaddexp.reduce(logs), np.float32)
