"""A sequence network's input: for each row, a window of its storm's rows that ends with it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import torch
from torch import Tensor

from zoo.base.columns import Array
from zoo.storms.timeline import Timeline
from zoo.training.past_rows import window_of

RECENT_HOURS = 12
TIME_INPUTS = 2


@dataclass(frozen=True)
class Windows:
    values: Tensor  # (row, input)
    members: Tensor  # (window, step): rows of `values`
    age_hours: Tensor  # (window, step)

    @classmethod
    def of(
        cls, values: Array, timeline: Timeline, ages: Sequence[float], device: torch.device
    ) -> Self:
        parts = values, *window_of(timeline, ages)
        return cls(*(torch.from_numpy(each).to(device) for each in parts))

    def __len__(self) -> int:
        return len(self.members)

    def take(self, windows: Array) -> Self:
        return replace(self, members=self.members[windows], age_hours=self.age_hours[windows])

    def batch(self, rows: Tensor | slice, random: torch.Generator | None) -> Tensor:
        """(window, step, input). The last two inputs are each step's recency and age in days."""
        age = self.age_hours[rows][..., None]
        times = torch.exp(-age / RECENT_HOURS), age / 24
        return torch.cat([self.values[self.members[rows]], *times], dim=-1)


def at_present(steps: Tensor, windows: Tensor) -> Tensor:
    """Of values as (window, step, ...), those at the row that each window is for."""
    present = (windows[..., -1] > 0).sum(dim=1)
    return steps[torch.arange(steps.shape[0], device=steps.device), present]
