"""An image network's input: views in its own units, varied at random while it trains."""

import math
from collections.abc import Callable
from dataclasses import astuple
from functools import partial

import torch
from torch import Tensor

from zoo.imagery.augmentation import Augmentation
from zoo.imagery.degrading import degraded
from zoo.imagery.frames import STEPS_PER_KELVIN
from zoo.imagery.views import Images
from zoo.training.devices import layout
from zoo.training.settings import ImageTraining

KELVIN_PER_UNIT = {"standard": 30, "unit": 75}
Change = Callable[[Tensor], Tensor]


def in_units(views: Tensor, settings: ImageTraining, noise: Change | None = None) -> Tensor:
    """From hundredths of a kelvin to what a network takes. `noise` acts in those units."""
    views = views.div_(STEPS_PER_KELVIN * KELVIN_PER_UNIT[settings.pixel_scale])
    views = noise(views) if noise else views
    return views.clamp_(-1, 1) if settings.pixel_scale == "unit" else views


class Views:
    def __init__(
        self,
        images: Images,
        settings: ImageTraining,
        device: torch.device,
        augmentation: Augmentation | None = None,
    ) -> None:
        self.settings, self.device = settings, device
        self.sampler = images.sampler(device, spare_km=3 * settings.shift_km)
        self.mirrored = torch.from_numpy(images.mirrored.copy()).to(device)
        self.variants: Tensor | None = None
        if augmentation:
            rows = [astuple(variant) for variant in augmentation.variants]
            self.variants = torch.tensor(rows, dtype=torch.float32, device=device)

    def __len__(self) -> int:
        return len(self.mirrored)

    def batch(self, rows: Tensor, random: torch.Generator | None, turn: float = 0) -> Tensor:
        """Views of `rows`, augmented if `random` is given, or else turned by `turn` radians."""
        if random:
            views = self._augmented(rows, random)
        else:
            angle = torch.full((len(rows),), float(turn), device=self.device)
            views = in_units(self.sampler.cut(rows, angle, self.mirrored[rows]), self.settings)
        return views.contiguous(memory_format=layout(self.device))

    def _augmented(self, rows: Tensor, random: torch.Generator) -> Tensor:
        count, settings, device = len(rows), self.settings, self.device
        angle, flipped, shift_km = torch.zeros(count, device=device), self.mirrored[rows], None
        if self.variants is not None:
            choice = torch.randint(len(self.variants), (count,), generator=random, device=device)
            degrees, flip, noise, speckled = self.variants[choice].T
            angle, flipped = torch.deg2rad(degrees), flipped ^ flip.bool()
        elif settings.augment == "rotate":
            angle = torch.rand(count, generator=random, device=device) * 2 * math.pi
        if settings.shift_km:
            # Most centres are good and a few are poor, so the spread itself varies.
            spread = torch.rand(count, 1, 1, generator=random, device=device) * math.sqrt(3)
            shift_km = self._normal((count, 1, 2), random) * spread * settings.shift_km
        change = None
        if settings.degrade:
            km = self.sampler.frames.grid.km_per_pixel
            change = partial(degraded, km_per_pixel=km, share=settings.degrade, random=random)
        views = self.sampler.cut(rows, angle, flipped, shift_km, change)
        if settings.shift_kelvin:
            error = self._normal((count, 1, 1, 1), random) * settings.shift_kelvin
            views += (views != 0) * (error * STEPS_PER_KELVIN)
        if self.variants is None:
            return in_units(views, settings)
        draw = self._normal(views.shape, random)
        is_speck = 2 * torch.special.ndtr(-draw.abs()) < speckled.view(-1, 1, 1, 1)

        def noisy(views: Tensor) -> Tensor:
            return torch.where(is_speck, draw.sign(), views + noise.view(-1, 1, 1, 1) * draw)

        return in_units(views, settings, noisy)

    def _normal(self, shape: tuple[int, ...], random: torch.Generator) -> Tensor:
        return torch.randn(shape, generator=random, device=self.device)
