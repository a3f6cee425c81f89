"""Fills in what a small picture leaves out, for a model that learned from whole ones.

To a network, missing pixels look like a sheet of middle cloud, and so like a large storm.
"""

import functools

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
    gaps, edge, across, kept = _ways_across((packed == 0).tobytes(), len(packed), km_per_pixel)
    pixels = packed.reshape(-1)
    mirrored = np.where(pixels[across] == 0, pixels[edge], pixels[across])
    pixels[gaps] = np.rint(kept * mirrored + (1 - kept) * FAR_KELVIN * STEPS_PER_KELVIN)


@functools.lru_cache(maxsize=8)  # a storm's pictures mostly lack the same pixels
def _ways_across(mask: bytes, side: int, km_per_pixel: float) -> tuple[Array, Array, Array, Array]:
    """The missing pixels; for each, the nearest known one, its mirror there, and what is kept."""
    import cv2

    is_missing = np.frombuffer(mask, bool).reshape(side, side)
    _, labels = cv2.distanceTransformWithLabels(
        is_missing.view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL
    )
    gaps, known = np.array(np.nonzero(is_missing)), np.array(np.nonzero(~is_missing))
    edge = known[:, labels[is_missing] - 1]  # OpenCV numbers the known pixels from 1, row by row
    across = (2 * edge - gaps).clip(0, side - 1)
    kept = np.exp(-np.hypot(*(edge - gaps)) * km_per_pixel / FADE_KM)
    gaps, edge, across = (rows * side + columns for rows, columns in (gaps, edge, across))
    return gaps, edge, across, kept
