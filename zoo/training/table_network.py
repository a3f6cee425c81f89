"""The base class of networks over columns."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.interfaces import Features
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


class TableNetwork(Network):
    """A network over standardised columns, matched by name. A missing value becomes the mean."""

    def prepare(self, x: Features, y: Array) -> int:
        columns = x.columns[x.names].astype(float).dropna(axis=1, how="all")
        if columns.empty:
            raise ZooError("this network needs numeric columns among its features")
        self.names = list(columns)
        self.mean, spread = columns.mean().to_numpy(), columns.std(ddof=0).to_numpy()
        # A flag that is hardly ever set would otherwise become a value in the dozens when it is.
        span = (columns.max() - columns.min()).to_numpy()
        is_rare_flag = (columns.nunique().to_numpy() == 2) & (spread < 0.1 * span)
        spread = np.where(is_rare_flag, span, spread)
        self.scale = np.where(spread > 1e-9, spread, np.inf)  # what never varied is ignored
        return len(self.names)

    def standardised(self, x: Features) -> Array:
        return np.asarray(np.nan_to_num((x.matrix(self.names) - self.mean) / self.scale), "f4")

    def inputs(self, x: Features, device: torch.device) -> Inputs:
        return Rows(torch.from_numpy(self.standardised(x)).to(device))
