"""Colour tables, which turn an enhanced picture back into temperatures."""

from pathlib import Path

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.imagery.grid import Unusable
from zoo.parsing.tables import refuse_rows

COLOURS = ["red", "green", "blue"]
STEPS_BETWEEN_ROWS = 16
NEAR = 24  # in units of red, green and blue: a pixel further from every colour is a mark
ALIKE, UNLIKE_KELVIN = 3, 10  # colours so near must not stand for temperatures so far apart
MOST_MARKED, MOST_AMBIGUOUS = 0.2, 0.05


def colour_levels(path: Path, table: pd.DataFrame) -> Array:
    """Rows of (red, green, blue, kelvin), with the blends between each row and the next."""
    from scipy.spatial import KDTree

    colours = table[COLOURS].to_numpy(float)
    colours = colours * (255 if colours.max() <= 1 else 1)
    is_outside = pd.Series(((colours < 0) | (colours > 255)).any(axis=1), table.index)
    refuse_rows(path, is_outside, "has a colour outside 0 to 255")
    if len(table) < 2:
        raise ZooError(f"{path}: a colour table needs at least two rows")
    rows = np.column_stack([colours, table["kelvin"]])
    rows = rows[::-1] if rows[0, 3] > rows[-1, 3] else rows
    rows = rows[np.argsort(rows[:, 3], kind="stable")]
    is_ramp = np.diff(rows[:, 3]) > 1.5  # nearer rows have nothing between them
    blends = np.linspace(rows[:-1][is_ramp], rows[1:][is_ramp], STEPS_BETWEEN_ROWS + 1)[1:-1]
    levels = np.vstack([rows, blends.reshape(-1, 4)])
    pairs = KDTree(levels[:, :3]).query_pairs(ALIKE, output_type="ndarray")
    clashes = pairs[np.ptp(levels[pairs, 3], axis=1) > UNLIKE_KELVIN]
    if len(np.unique(clashes)) > MOST_AMBIGUOUS * len(levels):
        cold, warm = np.sort(levels[clashes[0], 3])
        raise ZooError(
            f"{path}: one colour stands for both {cold:.0f} and {warm:.0f} K, so temperatures"
            " cannot be read back from such a picture"
        )
    return np.delete(levels, np.unique(clashes), axis=0).astype(np.float32)


def from_colours(picture: Array, levels: Array) -> Array:
    """Kelvin from (y, x, colour). Coastlines and lettering in other colours are missing."""
    from scipy.spatial import KDTree

    distance, nearest = KDTree(levels[:, :3]).query(picture)
    if (distance > NEAR).mean() > MOST_MARKED:
        raise Unusable("the picture's colours are not those of the colour table")
    return np.where(distance > NEAR, np.float32("nan"), levels[nearest, 3])
