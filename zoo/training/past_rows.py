"""Chooses the earlier rows that a sequence network sees with each row.

They are chosen by their age, so a record of any cadence or length gives much the same window.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.base.table import Table, table_in
from zoo.interfaces import Features, Sequences
from zoo.storms.targets import ESTIMATE
from zoo.storms.timeline import Timeline

GROWTH = 1.35  # of each age over the one before, once that is more than a step
SMOOTHED = "the smoothed "  # starts the names of the inputs that a smoother takes from its strategy


def wanted_ages(step_hours: float, history_hours: float) -> list[float]:
    """Whole steps back: each of the first few, and then ever fewer."""
    ages, steps = [], 1
    while steps * step_hours <= history_hours:
        ages.append(steps * step_hours)
        steps = max(steps + 1, round(steps * GROWTH))
    return ages


def window_rows(timeline: Timeline, ages: Sequence[float]) -> Array:
    """As (row, step): the earlier rows nearest to those ages, oldest first and each once.

    The row itself comes next, and is repeated to fill the width.
    """
    own = timeline.rows[:, None]
    if not ages:
        return own
    found = np.column_stack([timeline.nearest_before(age, age / 2) for age in ages])
    is_too_old = found < timeline.window_start(ages[-1] + ages[0] / 2)[:, None]
    is_repeat = np.diff(found, axis=1, prepend=-1) == 0
    found = np.where(is_too_old | is_repeat, own, found)
    return np.sort(np.hstack([found, own]), axis=1)


def window_of(timeline: Timeline, ages: Sequence[float]) -> tuple[Array, Array]:
    """Those rows, and their ages in hours."""
    members = window_rows(timeline, ages)
    return members, (timeline.hours[:, None] - timeline.hours[members]).astype(np.float32)


def timeline_of(x: Features) -> Timeline:
    if not isinstance(x, Sequences):
        raise ZooError("a sequence network needs zoo.Sequences, with storms and times")
    return Timeline(x.storm, x.hours)


def with_earlier(x: Features) -> Features:
    """With a smoother's estimate, and its spread if it has one, among the columns."""
    earlier = table_in(x, "earlier") if isinstance(x, Sequences) else Table({}, len(x))
    own = {SMOOTHED + name: earlier[name] for name in (ESTIMATE, "sd_kt") if name in earlier}
    return replace(x, columns=table_in(x, "columns").updated(own)) if own else x
