"""Lets any image network take columns too."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from zoo.training.batches import Views

SUMMARY = 16  # further outputs of the image network, which meet the columns
HIDDEN = 64


class Pair(NamedTuple):
    views: Tensor
    columns: Tensor

    def numel(self) -> int:
        return self.views.numel() + self.columns.numel()


@dataclass(frozen=True)
class ViewsAndColumns:
    views: Views
    columns: Tensor

    def __len__(self) -> int:
        return len(self.views)

    def batch(self, rows: Tensor, random: torch.Generator | None, turn: float = 0) -> Any:
        """A `Pair`, which the trainer hands on as it would a tensor."""
        return Pair(self.views.batch(rows, random, turn), self.columns[rows])


class WithColumns(nn.Module):
    """Corrects an image network's first `outputs`, from all of its outputs and the columns."""

    def __init__(self, image: nn.Module, columns: int, outputs: int) -> None:
        super().__init__()
        self.image, self.outputs = image, outputs
        last = nn.Linear(HIDDEN, outputs)
        nn.init.zeros_(last.weight)
        self.correction = nn.Sequential(
            nn.Linear(outputs + SUMMARY + columns, HIDDEN), nn.GELU(), last
        )

    def forward(self, pair: Pair) -> Tensor:
        seen = self.image(pair.views)
        correction = self.correction(torch.cat([seen, pair.columns], dim=1))
        total: Tensor = seen[:, : self.outputs] + correction
        return total
