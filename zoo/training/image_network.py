"""The base class of networks over pictures."""

import math

import torch
from torch import Tensor, nn

from zoo.base.columns import Array
from zoo.base.errors import ZooError, unknown
from zoo.imagery.augmentation import Augmentation
from zoo.interfaces import Context, Features
from zoo.training.batches import Views
from zoo.training.networks import Network
from zoo.training.settings import ImageTraining


class ImageNetwork(Network, ImageTraining):
    """A network over (batch, channel, y, x). `self.pixels` is the side of its input."""

    _augmentation: Augmentation | None = None

    def _learn(self, x: Features, y: Array, context: Context) -> None:
        if self.augment not in ("rotate", "none", *context.augmentations):
            raise ZooError(
                unknown("augment", self.augment, ["rotate", "none", *context.augmentations])
            )
        self._augmentation = context.augmentations.get(self.augment)
        super()._learn(x, y, context)

    def prepare(self, x: Features, y: Array) -> int:
        if x.names:
            raise ZooError("an image network takes no columns; stack another model on top of it")
        self.pixels = x.images.pixels
        return len(x.images.channels)

    def inputs(self, x: Features, device: torch.device) -> Views:
        return Views(x.images, self, device, self._augmentation)

    def infer(self, network: nn.Module, x: Features, device: torch.device) -> Tensor:
        views = self.inputs(x, device)
        turns = [2 * math.pi * index / self.rotations for index in range(self.rotations)]
        turns = [0.0] if self.augment == "none" else turns
        batches = torch.arange(len(views), device=device).split(32 if device.type == "cpu" else 256)
        return torch.cat(
            [
                torch.stack([network(views.batch(rows, None, t)) for t in turns]).mean(0)
                for rows in batches
            ]
        )
