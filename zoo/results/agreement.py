"""Makes the parts of a fix agree with each other, and with the wind that is shown."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from zoo.storms.targets import (
    ESTIMATE,
    INTERVAL,
    STANDARD_TARGETS,
    STATISTICS,
    WIND,
    Quantity,
)
from zoo.storms.wind import to_whole

LEAST_SIZE = 1  # a size below this is none at all


def reconciled(table: pd.DataFrame, targets: Sequence[Quantity]) -> pd.DataFrame:
    """Also drops the statistics that no user needs."""
    table = table.drop(columns=_spare_columns(targets), errors="ignore")
    wholes = [each for each in targets if not each.part_of]
    for target in wholes:
        if target.zero_below_kt:
            _follow_wind(table, target, [each for each in wholes if target.name in each.inside])
        for ceiling in _ceilings(target, wholes):
            _keep_below(table, target, ceiling)
        if _parts(table, target):
            _share_out(table, target, _ceilings(target, wholes))
    for target in wholes:
        for outer in wholes:
            if outer.name in target.inside:
                largest = table[_parts(table, outer) or [outer.estimate]].max(axis=1)
                limit = largest.where(largest > 0)
                table[target.estimate] = table[target.estimate].clip(upper=limit)
        _hold_in_interval(table, target)
    return table


def _spare_columns(targets: Sequence[Quantity]) -> list[str | None]:
    spare = []
    for target in targets:
        if not target.is_wind:
            wanted = [] if target.part_of else [*INTERVAL, "sd_kt"]
            spare += [target.column(name) for name in STATISTICS if name not in wanted]
    return spare


def _parts(table: pd.DataFrame, target: Quantity) -> list[str]:
    return [each.estimate for each in target.each_part() if each.estimate in table]


def _interval(table: pd.DataFrame, target: Quantity) -> list[str]:
    """The columns of its two ends, or none."""
    ends = [str(target.column(name)) for name in INTERVAL]
    return ends if set(ends) <= set(table) else []


def _ceilings(target: Quantity, present: Sequence[Quantity]) -> list[Quantity]:
    """All that it cannot exceed, also by way of a target that is not estimated."""
    known = {each.name: each for each in (*STANDARD_TARGETS, *present)}
    above: list[Quantity] = []
    while target.at_most in known and known[target.at_most] not in above:
        target = known[target.at_most]
        above.append(target)
    return [each for each in above if each in present]


def _follow_wind(table: pd.DataFrame, target: Quantity, inner: Sequence[Quantity]) -> None:
    """Zero below its threshold, and above it never: then it reaches at least to what is inside."""
    least = table[[each.estimate for each in inner]].max(axis=1).fillna(LEAST_SIZE)
    size = table[target.estimate]
    is_too_weak = to_whole(table[ESTIMATE]) < target.zero_below_kt
    table[target.estimate] = size.mask(size < LEAST_SIZE, least).mask(is_too_weak, 0)
    if _interval(table, target) and _interval(table, WIND):
        for own, winds in zip(_interval(table, target), INTERVAL, strict=True):
            table[own] = table[own].mask(to_whole(table[winds]) < target.zero_below_kt, 0)


def _keep_below(table: pd.DataFrame, target: Quantity, ceiling: Quantity) -> None:
    pairs = zip(_interval(table, target), _interval(table, ceiling), strict=False)
    for own, limit in ((target.estimate, ceiling.estimate), *pairs):
        table[own] = table[own].clip(upper=table[limit])


def _share_out(table: pd.DataFrame, target: Quantity, ceilings: Sequence[Quantity]) -> None:
    """Scales the parts to have the estimate as their mean, but none beyond a ceiling's."""
    parts, mean = _parts(table, target), table[target.estimate]
    limits = pd.DataFrame(np.inf, table.index, parts)
    for ceiling in ceilings:
        for own, theirs in zip(target.each_part(), ceiling.each_part(), strict=False):
            if own.estimate in parts:
                limit = table.get(theirs.estimate, table[ceiling.estimate])
                limits[own.estimate] = np.fmin(limits[own.estimate], limit)
    shape = table[parts].where((table[parts] >= LEAST_SIZE) & (limits > 0), 0)
    shape = shape.mask(shape.sum(axis=1) == 0, (limits > 0).astype(float), axis=0)
    sizes = shape.mul(mean / _mean_of_parts(shape), axis=0).clip(upper=limits)
    table[parts] = sizes.mask(mean == 0, 0, axis=0)
    table[target.estimate] = np.minimum(mean, _mean_of_parts(sizes).fillna(0))


def _mean_of_parts(sizes: pd.DataFrame) -> pd.Series:
    return sizes.where(sizes > 0).mean(axis=1)


def _hold_in_interval(table: pd.DataFrame, target: Quantity) -> None:
    if ends := _interval(table, target):
        (low, high), estimate = ends, table[target.estimate]
        table[low] = np.minimum(table[low].clip(lower=target.low), estimate)
        table[high] = np.maximum(table[high], estimate)
