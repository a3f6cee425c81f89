"""The base class of networks over columns."""

from dataclasses import dataclass

import torch
from torch import Tensor

from zoo.base.columns import Array
from zoo.interfaces import Features
from zoo.training.columns import ScalesColumns
from zoo.training.networks import Network
from zoo.training.trainer import Inputs


@dataclass(frozen=True)
class Rows:
    """Inputs that are already a tensor."""

    values: Tensor

    def __len__(self) -> int:
        return len(self.values)

    def batch(self, rows: Tensor, random: torch.Generator | None) -> Tensor:
        return self.values[rows]


class TableNetwork(Network, ScalesColumns):
    """The base of networks from (batch, column) to (batch, output). A subclass has `network`."""

    def prepare(self, x: Features, y: Array) -> int:
        return self.learn_columns(x)

    def inputs(self, x: Features, device: torch.device) -> Inputs:
        return Rows(torch.from_numpy(self.standardised(x)).to(device))
