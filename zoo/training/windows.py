"""A sequence network's input: for each row, a window of its storm's rows that ends with it.

The rows are chosen by their age, so a record of any cadence or length gives much the same window.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import torch
from torch import Tensor

from zoo.base.columns import Array
from zoo.storms.timeline import Timeline

GROWTH = 1.35  # of each age over the one before, once that is more than a step
RECENT_HOURS = 12
TIME_INPUTS = 2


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


@dataclass(frozen=True)
class Windows:
    values: Tensor  # (row, input)
    members: Tensor  # (window, step): rows of `values`
    age_hours: Tensor  # (window, step)

    @classmethod
    def of(
        cls, values: Array, timeline: Timeline, ages: Sequence[float], device: torch.device
    ) -> Self:
        members = window_rows(timeline, ages)
        age_hours = (timeline.hours[:, None] - timeline.hours[members]).astype(np.float32)
        return cls(*(torch.from_numpy(each).to(device) for each in (values, members, age_hours)))

    def __len__(self) -> int:
        return len(self.members)

    def take(self, windows: Array) -> Self:
        return replace(self, members=self.members[windows], age_hours=self.age_hours[windows])

    def batch(self, rows: Tensor, random: torch.Generator | None) -> Tensor:
        """(window, step, input). The last two inputs are each step's recency and age in days."""
        age = self.age_hours[rows][..., None]
        times = torch.exp(-age / RECENT_HOURS), age / 24
        return torch.cat([self.values[self.members[rows]], *times], dim=-1)


def at_present(steps: Tensor, windows: Tensor) -> Tensor:
    """Of values as (window, step, ...), those at the row that each window is for."""
    present = (windows[..., -1] > 0).sum(dim=1)
    return steps[torch.arange(len(steps), device=steps.device), present]
