"""The base class of networks over pictures."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from zoo.base.columns import Array
from zoo.base.errors import ZooError, unknown
from zoo.imagery.augmentation import Augmentation
from zoo.imagery.views import Images
from zoo.interfaces import Context, Features
from zoo.storms.targets import ESTIMATE
from zoo.training.batches import Views
from zoo.training.columns import ScalesColumns
from zoo.training.embedding import LastFeatures, description, fitted_axes, on_axes
from zoo.training.networks import Network
from zoo.training.settings import ImageTraining
from zoo.training.with_columns import SUMMARY, ViewsAndColumns, WithColumns

MOST_ROWS_FOR_AXES = 3000


class ImageNetwork(Network, ImageTraining, ScalesColumns):
    """The base of networks from (batch, channel, y, x) to (batch, output).

    A subclass defines `network`, in which `self.pixels` is the side of the input. Any columns among
    its features join after that module, so a subclass need not know of them.
    """

    moments = 1  # frames in a view: the present one's channels come first
    axes: Array | None = None  # from its last features to its embedding
    _augmentation: Augmentation | None = None

    def fit(self, x: Features, y: Array, context: Context) -> None:
        self.axes = None
        super().fit(x, y, context)

    def _learn(self, x: Features, y: Array, context: Context) -> None:
        if self.augment not in ("rotate", "none", *context.augmentations):
            raise ZooError(
                unknown("augment", self.augment, ["rotate", "none", *context.augmentations])
            )
        if self.embedding and self.classes:
            raise ZooError("a classifier gives only probabilities, so it can have no embedding")
        if self.embedding and self.embedding > x.images.pixels:
            raise ZooError(f"a view of {x.images.pixels} pixels allows an embedding of as many")
        self._augmentation = context.augmentations.get(self.augment)
        super()._learn(x, y, context)
        # Axes that exist are kept, since a few further storms would place them worse.
        if self.embedding and (self.axes is None or self.axes.shape[1] != self.embedding):
            self.axes = self._fitted_axes(x, self.embedding)

    def prepare(self, x: Features, y: Array) -> int:
        self.pixels = x.images.pixels
        if x.columns[x.names].notna().any(axis=None):
            self.learn_columns(x)
        self.moments = len(x.images.moments)
        _require_past_frames(x.images)
        return len(x.images.channels) * self.moments

    def inputs(self, x: Features, device: torch.device) -> Views | ViewsAndColumns:
        views = Views(x.images, self, device, self._augmentation)
        if not self.names:
            return views
        return ViewsAndColumns(views, torch.from_numpy(self.standardised(x)).to(device))

    def _assemble(self) -> nn.Module:
        if not self.names:
            return super()._assemble()
        image = self.network(self.input_count, self.outputs() + SUMMARY)
        return WithColumns(image, self.column_count, self.outputs())

    def predict(self, x: Features) -> Array | pd.DataFrame:
        if not self.embedding or self.axes is None:
            return super().predict(x)
        both = self._estimating(x, self._with_features)
        outputs, features = both.tensor_split([self.outputs()], dim=1)
        table = self.decode(outputs)
        table = table if isinstance(table, pd.DataFrame) else pd.DataFrame({ESTIMATE: table})
        embedding = pd.DataFrame(on_axes(features.numpy(), self.axes))
        return table.join(embedding.add_prefix("embedding_"))

    def infer(self, network: nn.Module, x: Features, device: torch.device) -> Tensor:
        return self._over_turns(network, x, device)

    @property
    def turns(self) -> list[float]:
        """The angles, in radians, at which it views a frame that it estimates."""
        if self.augment == "none":
            return [0.0]
        return [2 * math.pi * index / self.rotations for index in range(self.rotations)]

    def _over_turns(
        self, function: Callable[[Any], Tensor], x: Features, device: torch.device
    ) -> Tensor:
        """For each row, the mean of what `function` gives for each rotation of its view."""
        views = self.inputs(x, device)
        batches = torch.arange(len(views), device=device).split(32 if device.type == "cpu" else 256)
        return torch.cat(
            [
                torch.stack([function(views.batch(rows, None, t)) for t in self.turns]).mean(0)
                for rows in batches
            ]
        )

    def _with_features(self, network: nn.Module, x: Features, device: torch.device) -> Tensor:
        features = LastFeatures()

        def both(batch: Any) -> Tensor:
            outputs = network(batch)
            return torch.cat([outputs, features.latest()], dim=1)

        with features.watching(network.image if isinstance(network, WithColumns) else network):
            return self._over_turns(both, x, device)

    def _fitted_axes(self, x: Features, size: int) -> Array:
        x = x.take(np.arange(0, len(x), 1 + len(x) // MOST_ROWS_FOR_AXES))
        features = self._estimating(x, self._with_features)[:, self.outputs() :]
        views = Views(x.images, self, torch.device("cpu"))
        batches = torch.arange(len(views)).split(256)
        described = torch.cat([description(views.batch(rows, None), size) for rows in batches])
        return fitted_axes(features.numpy(), described.numpy())


def _require_past_frames(images: Images) -> None:
    """Or it would learn from stand-ins alone, and be misled by real ones in a denser record."""
    for younger, (age, frames) in zip(images.moments, images.past.items(), strict=False):
        if np.array_equal(frames.digests, younger.digests):
            raise ZooError(
                f"no training row has a further frame from about {age:g} hours before:"
                " take that out of past_hours"
            )
