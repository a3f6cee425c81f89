"""Refines a storm's centre by spiral and ring alignment, after ARCHER (Wimmers and Velden 2010)."""

import functools

import cv2
import numpy as np

import zoo
from zoo import Array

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


class SpiralAndRing:
    def find(self, kelvin: Array, grid: zoo.Grid, lat: float) -> tuple[float, float]:
        """Kilometres (east, north) to the centre; (0, 0) where the score is weak."""
        scores, east, north = self.scores(kelvin[::-1] if lat < 0 else kelvin, grid)
        row, column = np.unravel_index(scores.argmax(), scores.shape)
        if scores[row, column] < LEAST_SCORE:
            return 0.0, 0.0
        weight = np.maximum(scores - PEAK_SHARE * scores[row, column], 0)
        weight *= np.hypot(east - east[row, column], north - north[row, column]) < 25
        offset = [float((weight * axis).sum() / weight.sum()) for axis in (east, north)]
        return offset[0], -offset[1] if lat < 0 else offset[1]

    def scores(self, kelvin: Array, grid: zoo.Grid) -> tuple[Array, Array, Array]:
        """For each candidate centre: its score, and its kilometres east and north."""
        km, middle = grid.km_per_pixel, grid.pixels // 2
        reach, search = (min(int(each / km), middle) for each in (SEARCH_KM + SPIRAL_KM, SEARCH_KM))
        window, inner = slice(middle - reach, middle + reach), slice(reach - search, reach + search)
        smooth = cv2.GaussianBlur(np.ascontiguousarray(kelvin[window, window]), (0, 0), BLUR_KM / km)
        down, right = (np.nan_to_num(each) / km for each in np.gradient(smooth))
        # Compressed, so that a ring must be whole and not merely steep on one side.
        size = np.hypot(right, down) + 1e-6
        gradient = (right - 1j * down) / size * np.tanh(size / STEEP_K_PER_KM)
        spiral, rings = _kernels(km)
        aligned = _correlate(gradient**2 / (np.abs(gradient) + 1e-6), spiral)
        ring = np.max([_correlate(gradient, kernel) for kernel in rings], axis=0)
        east, north = (axis[window, window][inner, inner] for axis in grid.offsets)
        penalty = PENALTY_AT_100_KM * (east**2 + north**2) / 100**2
        return (ring + SPIRAL_WEIGHT * aligned)[inner, inner] - penalty, east, north


def _correlate(field: Array, kernel: Array) -> Array:
    """The dot product of two vector fields, written as complex numbers, at every shift."""
    parts = [cv2.filter2D(np.float32(part(field)), -1, np.float32(part(kernel))) for part in (np.real, np.imag)]
    return np.asarray(parts[0] + parts[1])


@functools.cache
def _kernels(km: float) -> tuple[Array, list[Array]]:
    """The direction across the spiral bands (doubled, since either sign fits), and into each ring."""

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
