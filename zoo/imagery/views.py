"""What an image feature source returns: frames, and the view of them that a model gets."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.imagery.frames import Frames
from zoo.storms.timeline import Timeline

if TYPE_CHECKING:
    import torch

    from zoo.imagery.sampling import Sampler

PAST_TOLERANCE = 1 / 3  # of its age: how far from the wanted time a past frame may lie


@dataclass(frozen=True)
class Images:
    """What a feature source returns for an image model: frames, and how to view them.

    Attributes:
        frames: one for each row.
        mirrored: for each row, whether to flip it north to south. Pass `data.southern`.
        pixels: the side of the view.
        width_km: how much of the frame the view covers.
        channels: the channels to show.
        magnify: how much larger the core is drawn than an even scale would draw it.
        past: earlier frames by their age in hours, as `with_past` sets them.
    """

    frames: Frames
    mirrored: Array
    pixels: int
    width_km: float
    channels: tuple[str, ...] = ("ir",)
    magnify: float = 1.0
    past: dict[float, Frames] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frames)

    def with_past(self, timeline: Timeline, hours: Sequence[float]) -> "Images":
        """Adds each row's earlier frames as further channels, youngest first.

        Where a storm has none near that time, the next younger one stands in.

        Args:
            timeline: the rows' storms and times.
            hours: the ages of the frames to add.

        Returns:
            The same views with those channels.

        Example:
            ```python
            data = zoo.testing.sample_data()
            images = zoo.Images(data.pictures(), data.southern, 64, 800)
            images = images.with_past(zoo.Timeline(data.storm, data.hours), [6, 12])
            ```
        """
        past, rows = {}, timeline.rows
        for age in sorted(set(hours)):
            found = timeline.nearest_before(age, PAST_TOLERANCE * age)
            rows = np.where((found >= 0) & (self.reasons[found] == ""), found, rows)
            past[age] = self.frames.take(rows)
        return replace(self, past=past)

    @property
    def moments(self) -> list[Frames]:
        """The present frames, and then the past ones. A view has every channel of each in turn."""
        return [self.frames, *self.past.values()]

    @cached_property
    def reasons(self) -> Array:
        """Rows that lack a channel which only some sources have."""
        reasons = np.full(len(self), "", object)
        for channel in set(self.channels) - {"ir"}:
            core = self.frames.packed(channel, self.frames.grid.pixels // 2 - 4)
            reasons[(core == 0).any(axis=(1, 2))] = f"no '{channel}' channel"
        return reasons

    def identities(self) -> pd.DataFrame:
        """What decides each view besides its size: its frames, their centres and its mirroring."""
        columns = {"its mirroring": self.mirrored}
        names = ["the picture", *(f"the picture of {age:g} hours before" for age in self.past)]
        for name, frames in zip(names, self.moments, strict=True):
            down, right = frames.moves.T
            columns[name] = frames.digests.astype(str)
            columns |= {f"the centre's row in {name}": down, f"its column in {name}": right}
        return pd.DataFrame(columns)

    def take(self, rows: Array) -> "Images":
        """Selects views, without reading their pixels.

        Args:
            rows: row numbers or a boolean mask.

        Returns:
            The views of those rows.

        Example:
            ```python
            images = zoo.testing.sample_features(pixels=64).images
            print(len(images.take(np.arange(3))))  # 3
            ```
        """
        past = {age: frames.take(rows) for age, frames in self.past.items()}
        return replace(self, frames=self.frames.take(rows), mirrored=self.mirrored[rows], past=past)

    def kelvin(self) -> Array:
        """Draws the views, for a model that is not a `zoo.ImageNetwork`.

        Returns:
            Kelvin as (row, channel, y, x), with NaN for missing pixels.

        Example:
            ```python
            images = zoo.testing.sample_features(pixels=64).images.take(np.arange(3))
            print(images.kelvin().shape)  # (3, 1, 64, 64)
            ```
        """
        import torch

        return self.sampler(torch.device("cpu")).kelvin(self.mirrored)

    def sampler(self, device: "torch.device", spare_km: float = 0) -> "Sampler":
        """`spare_km` leaves room for shifting the centre."""
        from zoo.imagery.sampling import Sampler, view_points

        points = view_points(self.pixels, self.width_km, self.magnify)
        return Sampler(
            *self._distinct_frames(), self.channels, points, self.margin(spare_km), device
        )

    def margin(self, spare_km: float = 0) -> int:
        """The pixels on each side of a frame that no turned view reaches."""
        corner = math.sqrt(2) if self.magnify == 1 else 1  # a magnified view is a disc
        reach_km, grid = corner * self.width_km / 2 + spare_km, self.frames.grid
        return max(grid.pixels // 2 - math.ceil(reach_km / grid.km_per_pixel) - 1, 0)

    def _distinct_frames(self) -> tuple[Frames, Array]:
        """Each frame once, however many views show it, and as (row, moment) its place there."""
        marks = [
            np.column_stack([each.store_of, each.slots, each.digests, each.moves])
            for each in self.moments
        ]
        distinct, places = np.unique(np.vstack(marks).astype(np.int64), axis=0, return_inverse=True)
        frames = replace(
            self.frames,
            store_of=distinct[:, 0],
            slots=distinct[:, 1],
            digests=distinct[:, 2],
            shifts=None if self.frames.shifts is None else distinct[:, 3:],
        )
        return frames, places.reshape(len(marks), len(self)).T.copy()
