"""Keeps a wind of a longer averaging period from exceeding the shorter one's in a weak storm.

An agency with 10-minute winds may give none for depressions, so what learned from it never reads
that low. From gale force up, two agencies really do differ by a few knots either way.
"""

from collections.abc import Sequence

import numpy as np

from zoo.base.table import Table
from zoo.storms.targets import INTERVAL, WIND, Quantity
from zoo.storms.wind import WindStandard

SHORTER_KT, MOST_ABOVE_KT = (25, 35), (0, 5)
LEVELS = {INTERVAL[0]: 5, **{f"q{n}_kt": n for n in range(10, 100, 10)}, INTERVAL[1]: 95}


def with_periods_in_order(
    table: Table, targets: Sequence[Quantity], leading: WindStandard
) -> Table:
    """Lowers such a wind together with its interval, deciles and probabilities."""
    winds = {each.averaging_minutes: each for each in targets if each.is_wind and each != WIND}
    if not winds or not leading.averaging_minutes:
        return table
    winds[leading.averaging_minutes] = WIND
    (_, shortest), *longer = sorted(winds.items())
    shorter = table.numbers(shortest.estimate)
    most = shorter + np.interp(shorter, SHORTER_KT, MOST_ABOVE_KT)
    for minutes, wind in longer:
        excess = np.fmax(table.numbers(wind.estimate) - most, 0)
        ends = [name for each in LEVELS if (name := str(wind.column(each))) in table]
        table = table.updated({n: (table[n] - excess).clip(0) for n in (wind.estimate, *ends)})
        categories = WindStandard("", minutes).categories
        names = [str(wind.column(f"p_{name.lower()}")) for name in categories]
        if len(ends) == len(LEVELS) and set(names) <= set(table) and excess.any():
            chances, lowered = table.matrix(names), table.matrix(ends)[excess > 0]
            chances[excess > 0] = [_chances(each, categories) for each in lowered]
            table = table.updated(dict(zip(names, chances.T, strict=True)))
    return table


def _chances(quantiles: Sequence[float], categories: dict[str, int]) -> list[float]:
    """Each tail is taken to end as far beyond the interval as its last decile lies within."""
    points = [2 * quantiles[0] - quantiles[1], *quantiles, 2 * quantiles[-1] - quantiles[-2]]
    below = np.interp(
        np.array(list(categories.values())[1:]) - 0.5, points, [0, *LEVELS.values(), 100]
    )
    return list(np.diff([0, *below, 100]) / 100)
