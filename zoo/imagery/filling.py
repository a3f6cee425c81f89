"""Fills in what a small picture leaves out, for a model that learned from whole ones.

To a network, missing pixels look like a sheet of middle cloud, and so like a large storm.
"""

import numpy as np

from zoo.base.columns import Array
from zoo.imagery.frames import STEPS_PER_KELVIN, Frames

SURROUNDINGS_KM = 520
FAR_KELVIN, FADE_KM = 280, 150  # what a gap tends to, and how quickly


def gap_shares(frames: Frames) -> Array:
    """Of the storm's surroundings, the share that each frame lacks."""
    rows, columns = (4 * at for at in np.nonzero(frames.grid.radius[::4, ::4] < SURROUNDINGS_KM))
    shares = [np.isnan(batch.at(rows, columns)).mean(axis=1) for batch in frames.batches()]
    return np.concatenate([np.empty(0), *shares])


def filled(frames: Frames, rows: Array) -> Frames:
    """With no missing pixel in the infrared window of these rows."""
    pixels, order = frames.take(rows).all_packed(), np.arange(len(frames))
    for window in pixels[:, frames.channels.index("ir")]:
        _fill(window, frames.grid.km_per_pixel)
    order[rows] = len(frames) + np.arange(len(rows))
    return frames.followed_by(Frames.in_memory(pixels, frames.channels, frames.grid)).take(order)


def _fill(packed: Array, km_per_pixel: float) -> None:
    """A gap mirrors what lies across its edge, and fades to the usual far from a storm."""
    from scipy.ndimage import distance_transform_edt

    is_missing = packed == 0
    distance, edge = distance_transform_edt(is_missing, return_indices=True)
    across = tuple((2 * edge - np.indices(packed.shape)).clip(0, len(packed) - 1))
    mirrored = np.where(is_missing[across], packed[tuple(edge)], packed[across])
    kept = np.exp(-distance * km_per_pixel / FADE_KM)
    packed[:] = np.rint(kept * mirrored + (1 - kept) * FAR_KELVIN * STEPS_PER_KELVIN)
