"""Makes the parts of a fix agree with each other, and with the wind that is shown."""

from collections.abc import Sequence

import numpy as np

from zoo.base.columns import Array
from zoo.base.table import Table
from zoo.compose.outputs import mean_of_known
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
Fix = dict[str, Array]  # its columns, which each rule replaces


def reconciled(table: Table, targets: Sequence[Quantity]) -> Table:
    """Also drops the statistics that no user needs."""
    fix = table.without(*_spare_columns(targets)).columns
    wholes = [each for each in targets if not each.part_of]
    for target in wholes:
        if target.zero_below_kt:
            _follow_wind(fix, target, [each for each in wholes if target.name in each.inside])
        for ceiling in _ceilings(target, wholes):
            _keep_below(fix, target, ceiling)
        if _parts(fix, target):
            _share_out(fix, target, _ceilings(target, wholes))
    for target in wholes:
        for outer in wholes:
            if outer.name in target.inside:
                largest = np.fmax.reduce([fix[n] for n in _parts(fix, outer) or [outer.estimate]])
                limit = np.where(largest > 0, largest, np.nan)
                fix[target.estimate] = _at_most(fix[target.estimate], limit)
        _hold_in_interval(fix, target)
    return Table(fix, len(table))


def _at_most(values: Array, limit: Array) -> Array:
    """A missing limit is none, and a missing value stays missing."""
    return np.where(values > limit, limit, values)


def _spare_columns(targets: Sequence[Quantity]) -> list[str]:
    spare = []
    for target in targets:
        if not target.is_wind:
            wanted = [] if target.part_of else [*INTERVAL, "sd_kt"]
            spare += [str(target.column(name)) for name in STATISTICS if name not in wanted]
    return spare


def _parts(fix: Fix, target: Quantity) -> list[str]:
    return [each.estimate for each in target.each_part() if each.estimate in fix]


def _interval(fix: Fix, target: Quantity) -> list[str]:
    """The columns of its two ends, or none."""
    ends = [str(target.column(name)) for name in INTERVAL]
    return ends if all(name in fix for name in ends) else []


def _ceilings(target: Quantity, present: Sequence[Quantity]) -> list[Quantity]:
    """All that it cannot exceed, also by way of a target that is not estimated."""
    known = {each.name: each for each in (*STANDARD_TARGETS, *present)}
    above: list[Quantity] = []
    while target.at_most in known and known[target.at_most] not in above:
        target = known[target.at_most]
        above.append(target)
    return [each for each in above if each in present]


def _follow_wind(fix: Fix, target: Quantity, inner: Sequence[Quantity]) -> None:
    """Zero below its threshold, and above it never: then it reaches at least to what is inside."""
    size = fix[target.estimate]
    least = np.fmax.reduce([np.full(len(size), np.nan), *(fix[each.estimate] for each in inner)])
    size = np.where(size < LEAST_SIZE, np.nan_to_num(least, nan=LEAST_SIZE), size)
    fix[target.estimate] = np.where(to_whole(fix[ESTIMATE]) < target.zero_below_kt, 0, size)
    if _interval(fix, target) and _interval(fix, WIND):
        for own, winds in zip(_interval(fix, target), INTERVAL, strict=True):
            fix[own] = np.where(to_whole(fix[winds]) < target.zero_below_kt, 0, fix[own])


def _keep_below(fix: Fix, target: Quantity, ceiling: Quantity) -> None:
    pairs = zip(_interval(fix, target), _interval(fix, ceiling), strict=False)
    for own, limit in ((target.estimate, ceiling.estimate), *pairs):
        fix[own] = _at_most(fix[own], fix[limit])


def _share_out(fix: Fix, target: Quantity, ceilings: Sequence[Quantity]) -> None:
    """Scales the parts to have the estimate as their mean, but none beyond a ceiling's."""
    parts, mean = _parts(fix, target), fix[target.estimate]
    limits = np.full((len(parts), len(mean)), np.inf)
    for ceiling in ceilings:
        for own, theirs in zip(target.each_part(), ceiling.each_part(), strict=False):
            if own.estimate in parts:
                limit = limits[parts.index(own.estimate)]
                np.fmin(limit, fix.get(theirs.estimate, fix[ceiling.estimate]), out=limit)
    shape = np.array([fix[name] for name in parts])
    shape = np.where((shape >= LEAST_SIZE) & (limits > 0), shape, 0)
    shape = np.where(shape.sum(axis=0) == 0, limits > 0, shape)
    sizes = _at_most(shape * (mean / _mean_of_parts(shape)), limits)
    fix |= zip(parts, np.where(mean == 0, 0, sizes), strict=True)
    fix[target.estimate] = np.minimum(mean, np.nan_to_num(_mean_of_parts(sizes)))


def _mean_of_parts(sizes: Array) -> Array:
    return mean_of_known(np.where(sizes > 0, sizes, np.nan))


def _hold_in_interval(fix: Fix, target: Quantity) -> None:
    if ends := _interval(fix, target):
        (low, high), estimate = ends, fix[target.estimate]
        fix[low] = np.minimum(fix[low].clip(target.low), estimate)
        fix[high] = np.maximum(fix[high], estimate)
