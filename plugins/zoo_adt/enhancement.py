"""The steps of Dvorak's BD enhancement, by which ADT grades temperature."""

import math

ZERO_CELSIUS = 273.16  # as ADT has it
BD = (30, 9, -30, -42, -54, -64, -70, -76, -80, -84, -100)


def step(celsius: float) -> tuple[int, float]:
    """The whole and the fractional step of a temperature. The fraction is 0 throughout step 0."""
    for k in range(len(BD) - 1):
        if celsius > BD[k + 1]:
            return k, k + (celsius - BD[k]) / (BD[k + 1] - BD[k]) if k else 0.0
    return len(BD) - 2, len(BD) - 1.0


def truncate(t: float) -> float:
    """T-numbers are cut to tenths, not rounded."""
    return math.floor(10 * (t + 0.01)) / 10


def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
