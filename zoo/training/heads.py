"""A network's outputs for one target: how they are scaled, scored and read."""

from dataclasses import dataclass

import numpy as np
import torch.nn.functional as F
from torch import Tensor

from zoo.base.columns import Array
from zoo.storms.targets import ESTIMATE, Quantity

WIND_SD_KT = 25
FURTHER_WEIGHT = 0.3  # in the loss, against the wind's; a target's parts share as much again


@dataclass(frozen=True)
class Head:
    """Its first output is the scaled estimate. A second gives the spread."""

    zero: float
    unit: float
    estimate: str = ESTIMATE
    spread: str = "sd_kt"
    knot: float = 1  # as much of the target as a knot is of a wind
    weight: float = 1

    @classmethod
    def of(cls, target: Quantity, labels: Array) -> "Head":
        """For a target after the first. With no labels, it will give no estimates."""
        weight = 1.0 if target.is_wind else FURTHER_WEIGHT / (4 if target.part_of else 1)
        if np.isnan(labels).all():
            return cls(0, 1, target.estimate, str(target.column("sd_kt")), weight=0)
        zero, unit = scale_of(labels, "standard")
        knot = 1 if target.is_wind else unit / WIND_SD_KT
        return cls(zero, unit, target.estimate, str(target.column("sd_kt")), knot, weight)

    def loss(self, outputs: Tensor, labels: Tensor, kind: str) -> Tensor:
        if kind == "mse":
            return F.mse_loss(outputs[:, 0], labels, reduction="none")
        beta = 15 * self.knot / self.unit
        loss = F.smooth_l1_loss(outputs[:, 0], labels, beta=beta, reduction="none")
        if kind == "gaussian":  # detached, so that the spread does not reweight the mean
            error, spread = outputs[:, 0].detach() - labels, self._spread(outputs)
            loss = loss + 0.1 * (spread.log() + (error / spread).square() / 2)
        return loss

    def decode(self, outputs: Tensor) -> dict[str, Tensor]:
        columns = {self.estimate: outputs[..., 0] * self.unit + self.zero}
        if outputs.shape[-1] > 1:
            columns[self.spread] = self._spread(outputs) * self.unit
        return columns if self.weight else {name: each * np.nan for name, each in columns.items()}

    def _spread(self, outputs: Tensor) -> Tensor:
        return self.knot * (1 + 10 * F.softplus(outputs[..., 1])) / self.unit


def scale_of(labels: Array, way: str) -> tuple[float, float]:
    """The zero and the unit."""
    if way == "none":
        return 0.0, 1.0
    if way == "minmax":
        return float(np.nanmin(labels)), max(float(np.nanmax(labels) - np.nanmin(labels)), 1.0)
    return float(np.nanmean(labels)), max(float(np.nanstd(labels)), 1.0)
