"""Keeps a wind of a longer averaging period from exceeding the shorter one's in a weak storm.

An agency with 10-minute winds may give none for depressions, so what learned from it never reads
that low. From gale force up, two agencies really do differ by a few knots either way.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from zoo.storms.targets import INTERVAL, WIND, Quantity
from zoo.storms.wind import WindStandard

SHORTER_KT, MOST_ABOVE_KT = (25, 35), (0, 5)
LEVELS = {INTERVAL[0]: 5, **{f"q{n}_kt": n for n in range(10, 100, 10)}, INTERVAL[1]: 95}


def with_periods_in_order(
    table: pd.DataFrame, targets: Sequence[Quantity], leading: WindStandard
) -> pd.DataFrame:
    """Lowers such a wind together with its interval, deciles and probabilities."""
    winds = {each.averaging_minutes: each for each in targets if each.is_wind and each != WIND}
    if not winds or not leading.averaging_minutes:
        return table
    winds[leading.averaging_minutes] = WIND
    (_, shortest), *longer = sorted(winds.items())
    shorter, table = table[shortest.estimate].to_numpy(float), table.copy()
    most = shorter + np.interp(shorter, SHORTER_KT, MOST_ABOVE_KT)
    for minutes, wind in longer:
        excess = (table[wind.estimate] - most).clip(lower=0).fillna(0)
        ends = [name for each in LEVELS if (name := wind.column(each)) in table]
        shifted = [wind.estimate, *ends]
        table[shifted] = table[shifted].sub(excess, axis=0).clip(lower=0)
        categories = WindStandard("", minutes).categories
        chances = [wind.column(f"p_{name.lower()}") for name in categories]
        if len(ends) == len(LEVELS) and set(chances) <= set(table) and excess.any():
            quantiles = table.loc[excess > 0, ends].to_numpy(float)
            table.loc[excess > 0, chances] = [_chances(each, categories) for each in quantiles]
    return table


def _chances(quantiles: Sequence[float], categories: dict[str, int]) -> list[float]:
    """Each tail is taken to end as far beyond the interval as its last decile lies within."""
    points = [2 * quantiles[0] - quantiles[1], *quantiles, 2 * quantiles[-1] - quantiles[-2]]
    below = np.interp(
        np.array(list(categories.values())[1:]) - 0.5, points, [0, *LEVELS.values(), 100]
    )
    return list(np.diff([0, *below, 100]) / 100)
