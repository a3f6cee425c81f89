"""An image network's last features, on axes that mean the same in every fit.

Two fits number and scale their features differently, so these can be neither averaged nor learned
from across folds. Each fit therefore regresses one fixed description of the view on its features,
and the embedding is what that regression gives. No label enters it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from zoo.base.columns import Array
from zoo.base.errors import ZooError

# The ridge, against the features' whole variance. Their faint directions are each fit's own.
DAMPING = 0.001


def description(views: Tensor, size: int) -> Tensor:
    """Of the first channel: the mean and then the spread of each ring, from the centre outwards."""
    rings, pixels = (size + 1) // 2, views.shape[-1]
    axis = (torch.arange(pixels, device=views.device) + 0.5) / pixels * 2 - 1
    radius = torch.hypot(axis, axis[:, None]).flatten()
    ring = (radius * rings).long().clamp(max=rings)  # the corners lie in none
    shares = F.normalize(F.one_hot(ring, rings + 1)[:, :rings].float(), p=1, dim=0)
    values = views[:, 0].flatten(1)
    mean = values @ shares
    spread = (values.square() @ shares - mean.square()).clamp(min=0).sqrt()
    return torch.stack([mean, spread], dim=2).flatten(1)[:, :size]


def fitted_axes(features: Array, described: Array) -> Array:
    """As (feature, axis), with the offsets in a last row."""
    middle = features.mean(axis=0, dtype=float)
    centred = features - middle
    spread = centred.T @ centred
    ridge = (DAMPING * np.trace(spread) + 1e-9) * np.eye(len(spread))
    slopes = np.linalg.solve(spread + ridge, centred.T @ described)
    return np.vstack([slopes, described.mean(axis=0) - middle @ slopes]).astype(np.float32)


def on_axes(features: Array, axes: Array) -> Array:
    return np.asarray(features @ axes[:-1] + axes[-1])


class LastFeatures:
    """What the last linear or convolutional layer to run was given, averaged over any places."""

    def __init__(self) -> None:
        self._given: tuple[nn.Module, Tensor] | None = None

    @contextmanager
    def watching(self, network: nn.Module) -> Iterator[None]:
        layers = [each for each in network.modules() if isinstance(each, nn.Linear | nn.Conv2d)]
        hooks = [layer.register_forward_pre_hook(self._note) for layer in layers]
        try:
            yield
        finally:
            for hook in hooks:
                hook.remove()

    def _note(self, layer: nn.Module, given: tuple[Tensor, ...]) -> None:
        self._given = layer, given[0]

    def latest(self) -> Tensor:
        """As (row, feature)."""
        if self._given is None:
            raise ZooError("an embedding needs a network that ends in nn.Linear or nn.Conv2d")
        layer, values = self._given
        if isinstance(layer, nn.Conv2d):
            values = values.movedim(1, -1)
        return values.reshape(len(values), -1, values.shape[-1]).mean(dim=1)
