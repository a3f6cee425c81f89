"""How much each row counts in a fit."""

import numpy as np

from zoo.base.columns import Array


def strength_weights(y: Array, favour: float) -> Array:
    """Weights rows so that the strongest winds, which a plain fit underestimates, count more.

    A row weighs 1 + `favour` * (z - 1)², where z is its wind's standard score, or 1 if z is below
    1.

    Args:
        y: the winds.
        favour: how much more; 0 weights all rows alike.

    Returns:
        Each row's weight, scaled to a mean of 1.

    Example:
        ```python
        weights = zoo.strength_weights(np.array([35, 40, 45, 50, 140]), favour=1)
        ```
    """
    strength = np.nan_to_num((y - np.nanmean(y)) / (np.nanstd(y) + 1e-6))
    weights = 1 + favour * np.maximum(strength - 1, 0) ** 2
    return np.asarray(weights / weights.mean())
