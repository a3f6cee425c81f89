"""Cuts views from cached frames on a device. Zoom, mirror, turn and shift are one resampling."""

import math
from collections.abc import Callable

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from zoo.base.columns import Array
from zoo.imagery.frames import NEUTRAL_KELVIN, STEPS_PER_KELVIN, Frames


def view_points(pixels: int, width_km: float, magnify: float) -> Tensor:
    """Each pixel's kilometres (right, down) from the centre."""
    axis = (torch.arange(pixels) + 0.5) / pixels * 2 - 1
    points = torch.stack(torch.meshgrid(axis, axis, indexing="xy"), dim=-1).reshape(-1, 2)
    radius = points.norm(dim=1, keepdim=True)
    if magnify != 1:  # a disc, whose scale shrinks evenly from the centre to the rim
        points = points * (radius + (1 - radius) / magnify)
        points[radius[:, 0] > 1] = 100
    return points * (width_km / 2)


def resampled(
    frames: Tensor, points: Tensor, angle: Tensor, flipped: Tensor, shift: Tensor | None = None
) -> Tensor:
    """Each frame's view. `points` and `shift` run from -1 to 1 across a frame."""
    cos, sin, side = angle.cos(), angle.sin(), 1 - 2 * flipped.float()
    places = points @ torch.stack([cos, side * sin, -sin, side * cos], 1).view(-1, 2, 2)
    if shift is not None:
        places.add_(shift)
    pixels = math.isqrt(len(points))
    return F.grid_sample(frames, places.view(-1, pixels, pixels, 2), align_corners=False)


class Sampler:
    def __init__(
        self,
        frames: Frames,
        shown: Array,
        channels: tuple[str, ...],
        points_km: Tensor,
        margin: int,
        device: torch.device,
    ) -> None:
        """`shown` says which frames each view has, as (row, moment). No `margin` is read."""
        self.frames, self.channels, self.device = frames, channels, device
        self.shown = torch.from_numpy(shown).to(device)
        self.margin, self.window_km = margin, frames.window_km(margin)
        self.points = (points_km / self.window_km).to(device)
        self.resident = self._on_gpu() if device.type == "cuda" else None

    def cut(
        self,
        rows: Tensor,
        angle: Tensor,
        flipped: Tensor,
        shift_km: Tensor | None = None,
        change: Callable[[Tensor], Tensor] | None = None,
    ) -> Tensor:
        """Hundredths of a kelvin from neutral, as (row, channel, y, x). `change` takes frames."""
        frames = self._frames(rows).float()
        shift = None if shift_km is None else shift_km / self.window_km
        return resampled(change(frames) if change else frames, self.points, angle, flipped, shift)

    def kelvin(self, mirrored: Array) -> Array:
        """Every view, unturned, with missing pixels as NaN."""
        flipped = torch.from_numpy(mirrored.copy())
        batches = torch.arange(len(self.shown)).split(256)
        views = torch.cat(
            [self.cut(rows, torch.zeros(len(rows)), flipped[rows]) for rows in batches]
        )
        steps = views.numpy()
        return np.where(steps == 0, np.nan, NEUTRAL_KELVIN + steps / STEPS_PER_KELVIN)

    def _frames(self, rows: Tensor) -> Tensor:
        shown = self.shown[rows]
        if self.resident is not None:
            return self.resident[shown].flatten(1, 2)
        frames = self._read(shown.cpu().numpy().ravel())
        frames = frames.reshape(len(rows), -1, *frames.shape[2:])
        frames = frames.pin_memory() if self.device.type == "cuda" else frames
        return frames.to(self.device, non_blocking=self.device.type == "cuda")

    def _read(self, rows: Array) -> Tensor:
        return torch.from_numpy(self.frames.take(rows).from_neutral(self.channels, self.margin))

    def _on_gpu(self) -> Tensor | None:
        """All frames, if they fit in half of the free memory."""
        count, side = len(self.frames), self.frames.grid.pixels - 2 * self.margin
        shape = (count, len(self.channels), side, side)
        if 2 * math.prod(shape) > torch.cuda.mem_get_info(self.device)[0] / 2:
            return None
        resident = torch.empty(shape, dtype=torch.int16, device=self.device)
        for start in range(0, count, 1024):
            resident[start : start + 1024] = self._read(np.arange(start, min(start + 1024, count)))
        return resident
