"""AiDT's networks. The paper names no activation; ours is ReLU."""

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor, nn

import zoo
from zoo import Array
from zoo_aidt import AidtParams

BINS, LOWEST_KT, BIN_KT = 32, 25, 5
SPREADS = {"262": (0.2, 0.6, 0.2), "gaussian": (0.10, 0.23, 0.34, 0.23, 0.10)}


def bins_of(wind: Array) -> Array:
    return np.asarray(((wind - LOWEST_KT) // BIN_KT).clip(0, BINS - 1).astype(int))


class Aidt(AidtParams, zoo.TableNetwork):
    marks_missing = False  # the paper has no such inputs

    def network(self, inputs: int, outputs: int) -> nn.Module:
        layers: list[nn.Module] = []
        for units in self.hidden:
            layers += [nn.Linear(inputs, units), nn.ReLU()]
            inputs = units
        last = nn.Linear(inputs, outputs)
        if self.labels == "wind" and self.label_scale == "none":
            nn.init.constant_(
                last.bias, self.mean_wind
            )  # or a small data set never climbs from 0 kt
        return nn.Sequential(*layers, last)

    def prepare(self, x: zoo.Features, y: Array) -> int:
        if self.labels != "wind" and not x.target.is_wind:
            raise zoo.ZooError(f"its bins are winds, so it cannot learn {x.target.name}")
        counts, sums = (np.bincount(bins_of(y), weights, BINS) for weights in (None, y))
        # Best-track winds cluster at a bin's lower edge, so its mean stands for it, not its middle.
        middles = LOWEST_KT + BIN_KT * (np.arange(BINS) + 0.5)
        self.bin_kt = np.where(counts > 0, sums / counts.clip(1), middles)
        self.class_weights = len(y) / np.count_nonzero(counts) / counts.clip(1)  # 1/N, averaging 1
        self.mean_wind = float(y.mean())
        return super().prepare(x, y)

    def outputs(self) -> int:
        return super().outputs() if self.labels == "wind" else BINS

    def targets(self, x: zoo.Features, y: Array) -> Array:
        if self.labels == "wind":
            return super().targets(x, y)
        spread = SPREADS.get(self.labels, (1.0,))
        shares = np.array([np.convolve(row, spread, "same") for row in np.eye(BINS)])
        shares /= shares.sum(axis=1, keepdims=True)
        if self.labels == "single-weighted":
            shares *= self.class_weights[:, None]
        return np.asarray(shares[bins_of(y)], np.float32)

    def criterion(self, outputs: Tensor, targets: Tensor) -> Tensor:
        if self.labels == "wind":
            return super().criterion(outputs, targets)
        return F.cross_entropy(outputs, targets, reduction="none")

    def decode(self, outputs: Tensor) -> Array | pd.DataFrame:
        if self.labels == "wind":
            return super().decode(outputs)
        chances = torch.softmax(outputs, dim=1).numpy()
        near = chances * (np.abs(np.arange(BINS) - chances.argmax(axis=1)[:, None]) <= 1)
        return pd.DataFrame(
            {
                "estimate_kt": chances @ self.bin_kt,
                "three_bin_kt": near @ self.bin_kt / near.sum(axis=1),
            }
        )
