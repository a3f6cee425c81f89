"""How much each row counts in a fit."""

import numpy as np

from zoo.base.columns import Array


def strength_weights(y: Array, favour: float) -> Array:
    """1 up to one standard deviation above the mean wind, then rising with its square."""
    strength = np.nan_to_num((y - np.nanmean(y)) / (np.nanstd(y) + 1e-6))
    weights = 1 + favour * np.maximum(strength - 1, 0) ** 2
    return np.asarray(weights / weights.mean())
