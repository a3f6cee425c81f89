"""Two small networks: where a frame's storm is, and what is wrong with the frame."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from zoo_inspector.causes import CAUSES
from zoo_inspector.cells import PIXELS, RADIUS_KM, places


def _beyond(pixels: int) -> Tensor:
    """The corners, which no turned view could fill."""
    return torch.from_numpy(places(pixels)).norm(dim=-1) > RADIUS_KM


def _layer(inputs: int, outputs: int, halving: bool = False) -> nn.Module:
    kernel, stride = (4, 2) if halving else (3, 1)
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding=1, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class SoundnessNetwork(nn.Module):
    """Sees every pixel, so it also places an eye more exactly than `CentreNetwork` does."""

    beyond: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("beyond", _beyond(PIXELS), persistent=False)
        self.down = nn.ModuleList(
            [
                _layer(3, 16, halving=True),
                nn.Sequential(_layer(16, 32, halving=True), _layer(32, 32)),
                nn.Sequential(_layer(32, 48, halving=True), _layer(48, 48), _layer(48, 48)),
                nn.Sequential(_layer(48, 96, halving=True), *(_layer(96, 96) for _ in range(3))),
            ]
        )
        self.from_coarse = nn.Conv2d(96, 48, 1)
        self.from_middle = nn.Sequential(_layer(48, 48), nn.Conv2d(48, 32, 1))
        self.centre = nn.Sequential(_layer(32, 16), nn.Conv2d(16, 1, 1))
        summary = 2 * (32 + 48 + 96)
        self.cause = nn.Sequential(
            nn.BatchNorm1d(summary), nn.Linear(summary, 128), nn.GELU(), nn.Linear(128, len(CAUSES))
        )

    def forward(self, kelvin: Tensor) -> tuple[Tensor, Tensor]:
        """From (frame, 1, y, x) with NaN for missing.

        Returns each cell's log likelihood of being the centre, and each cause's score.
        """
        levels = [self._channels(kelvin)]
        for stage in self.down:
            levels.append(stage(levels[-1]))
        fine, middle, coarse = levels[2:]
        merged = middle + _doubled(self.from_coarse(coarse))
        merged = fine + _doubled(self.from_middle(merged))
        pooled = [pool(each, (2, 3)) for each in levels[2:] for pool in (torch.mean, torch.amax)]
        summary = torch.cat(pooled, dim=1).float()
        return self.centre(merged).flatten(1).float(), self.cause(summary).float()

    def _channels(self, kelvin: Tensor) -> Tensor:
        """Temperature, where it is missing, and how steeply it changes."""
        kelvin = kelvin.masked_fill(self.beyond, torch.nan)
        across = F.pad(kelvin.diff(dim=3).abs(), (0, 1))
        down = F.pad(kelvin.diff(dim=2).abs(), (0, 0, 0, 1))
        channels = [(kelvin - 250) / 30, kelvin.isnan().float(), (across + down + 0.5).log() - 1]
        return torch.cat(channels, dim=1).nan_to_num().contiguous(memory_format=torch.channels_last)


class CentreNetwork(nn.Module):
    """Sees pixels twice as large, and so learns quickly from a storm's whole pattern."""

    beyond: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("beyond", _beyond(PIXELS // 2), persistent=False)
        self.fine = nn.Sequential(
            _layer(2, 16, halving=True), _layer(16, 32, halving=True), _layer(32, 32)
        )
        self.coarse = nn.Sequential(
            _layer(32, 64, halving=True), *(_layer(64, 64) for _ in range(3)), nn.Conv2d(64, 32, 1)
        )
        self.centre = nn.Sequential(
            _layer(32, 32), nn.Conv2d(32, 4, 3, padding=1), nn.PixelShuffle(2)
        )

    def forward(self, kelvin: Tensor) -> Tensor:
        """Each cell's log likelihood, from views of half as many pixels a side."""
        kelvin = kelvin.masked_fill(self.beyond, torch.nan)
        channels = torch.cat([((kelvin - 250) / 30).nan_to_num(), kelvin.isnan().float()], dim=1)
        fine = self.fine(channels.contiguous(memory_format=torch.channels_last))
        likelihood: Tensor = self.centre(fine + _doubled(self.coarse(fine)))
        return likelihood.flatten(1).float()


def _doubled(level: Tensor) -> Tensor:
    doubled: Tensor = F.interpolate(level, scale_factor=2, mode="bilinear")
    return doubled
