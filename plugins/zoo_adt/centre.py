"""Refines a storm's centre by spiral and ring alignment, after ARCHER (Wimmers and Velden 2010)."""

import functools

import cv2
import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_adt import EyeParams

SEARCH_KM, SPIRAL_KM = 110, 200
RING_RADII_KM = (8, 12, 17, 24, 32, 42, 54)
SPIRAL_DEGREES = 5
# Chosen on the train and validation storms of Digital Typhoon imagery.
BLUR_KM = 3.5
STEEP_K_PER_KM = 0.3  # steeper gradients count no more than this one
SPIRAL_CORE_KM = 30  # beyond this, a pixel's weight falls off with its radius
SPIRAL_WEIGHT = 4.0
PENALTY_AT_100_KM = 0.4
LEAST_SCORE = 1.0
PEAK_SHARE = 0.9  # the centre is the centroid of scores this near the best


class Eye(EyeParams):
    frame_by_frame = True

    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        frames, southern = data.pictures(), data.southern

        def one(row: int) -> tuple[float, float, float]:
            return locate(frames.take(slice(row, row + 1)).kelvin()[0], frames.grid, southern[row])

        found = zoo.in_threads(one, range(len(frames)))
        return pd.DataFrame(found, columns=["centre_east_km", "centre_north_km", "centre_score"])


def locate(kelvin: Array, grid: zoo.Grid, southern: bool) -> tuple[float, float, float]:
    """Kilometres east and north to the centre, and its score. A weak score keeps the guess."""
    scores, east, north = _scores(kelvin[::-1] if southern else kelvin, grid)
    peak = np.unravel_index(scores.argmax(), scores.shape)
    if (best := float(scores[peak])) < LEAST_SCORE:
        return 0.0, 0.0, best
    weight = np.maximum(scores - PEAK_SHARE * best, 0)
    weight *= np.hypot(east - east[peak], north - north[peak]) < 25
    offset = [float((weight * axis).sum() / weight.sum()) for axis in (east, north)]
    return offset[0], -offset[1] if southern else offset[1], best


def _scores(kelvin: Array, grid: zoo.Grid) -> tuple[Array, Array, Array]:
    """For each candidate centre: its score, and its kilometres east and north."""
    km, middle = grid.km_per_pixel, grid.pixels // 2
    reach, search = (min(int(each / km), middle) for each in (SEARCH_KM + SPIRAL_KM, SEARCH_KM))
    window, inner = slice(middle - reach, middle + reach), slice(reach - search, reach + search)
    smooth = cv2.GaussianBlur(np.ascontiguousarray(kelvin[window, window]), (0, 0), BLUR_KM / km)
    down, right = (np.nan_to_num(each) / km for each in np.gradient(smooth))
    # Compressed, so that a ring must be whole and not merely steep on one side.
    size = np.hypot(right, down) + 1e-6
    strength = np.tanh(size / STEEP_K_PER_KM)
    direction = (right - 1j * down) / size
    spiral, rings = _kernels(km)
    aligned = _correlate(strength * direction**2, spiral, search)
    ring = np.max([_correlate(strength * direction, kernel, search) for kernel in rings], axis=0)
    east, north = (axis[window, window][inner, inner] for axis in grid.offsets)
    penalty = PENALTY_AT_100_KM * (east**2 + north**2) / 100**2
    return ring + SPIRAL_WEIGHT * aligned - penalty, east, north


def _correlate(field: Array, kernel: Array, search: int) -> Array:
    """The dot product of two vector fields, as complex numbers, at shifts up to `search`."""
    spare = len(field) // 2 - search - len(kernel) // 2
    field = (
        np.pad(field, -spare)
        if spare < 0
        else field[spare : len(field) - spare, spare : len(field) - spare]
    )
    pairs = [each.astype(np.complex64)[..., None].view(np.float32) for each in (field, kernel)]
    return np.asarray(cv2.matchTemplate(pairs[0], pairs[1], cv2.TM_CCORR))


@functools.cache
def _kernels(km: float) -> tuple[Array, list[Array]]:
    """The direction across spiral bands (doubled: either sign fits), and into each ring."""

    def outward(reach_km: float) -> tuple[Array, Array]:
        axis = np.arange(-int(reach_km / km), int(reach_km / km) + 1) * km
        place = axis - 1j * axis[:, None]
        return np.abs(place), place / np.maximum(np.abs(place), 1e-6)

    radius, direction = outward(SPIRAL_KM)
    weight = (radius <= SPIRAL_KM) / (radius + SPIRAL_CORE_KM)
    spiral = weight / weight.sum() * (direction * np.exp(1j * np.radians(SPIRAL_DEGREES))) ** 2
    rings = []
    for ring_km in RING_RADII_KM:
        radius, direction = outward(ring_km + 12)
        weight = np.exp(-(((radius - ring_km) / (2.5 + 0.1 * ring_km)) ** 2) / 2)
        rings.append(-direction * weight / weight.sum())
    return spiral, rings
