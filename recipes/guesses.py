"""Views around wrong first guesses of the centre, and the loss of a map of where it may be."""

import math

import numpy as np
import torch
import torch.nn.functional as F
from fields import normal, uniform

from zoo_inspector.cells import CELLS, KM_PER_PIXEL, PIXELS, log_prior, places

# (share, spread in km) of the first guess's error.
CENTRE_ERRORS = [(0.25, 15.0), (0.4, 45.0), (0.35, 120.0)]
FARTHEST_STORM_KM = 330
LABEL_SPREAD_KM = 11


class Guesses:
    """Batches for the centre network."""

    pixels, flipped_share = PIXELS // 2, 0.03  # the hemisphere may be unknown

    def __init__(self, frames, repeats, device):
        """`frames` are kelvin, of northern storms. Each is drawn `repeats` times an epoch."""
        self.frames = self.prepared(frames).to(device)
        self.order = torch.from_numpy(np.repeat(np.arange(len(frames)), repeats)).to(device)
        self.places = torch.from_numpy(places(self.pixels)).to(device)
        self.shares, self.spreads = torch.tensor(CENTRE_ERRORS, device=device).T

    def __len__(self):
        return len(self.order)

    def prepared(self, frames):
        """With a border of missing pixels, which then stands for all that lies beyond."""
        pooled = F.avg_pool2d(torch.from_numpy(frames)[:, None], PIXELS // self.pixels)
        return F.pad(pooled, [1] * 4, value=torch.nan)

    def batch(self, rows, generator):
        """Views, and kilometres (right, down) to their centres."""
        centres = self.errors(len(rows))
        centres *= (FARTHEST_STORM_KM / centres.norm(dim=1, keepdim=True)).clamp(max=1)
        views = self.cut(self.frames[self.order[rows]], centres, exact_share=0)
        views = 250 + (views - 250) * (1 + normal(views, 0.05)) + normal(views, 2.5)
        self._crop(views[: len(views) // 3])
        return views, centres

    def errors(self, count):
        spread = self.spreads[torch.multinomial(self.shares, count, replacement=True)]
        return torch.randn(count, 2, device=spread.device) * spread[:, None]

    def cut(self, frames, centres, exact_share, scale=1):
        """Turned and zoomed, but for a share that keeps its pixels, as without regridding."""
        exact, angle, zoom, flip = torch.rand(4, len(frames), device=frames.device)
        angle = torch.where(exact < exact_share, (4 * angle).floor() / 4, angle) * 2 * math.pi
        zoom = torch.where(exact < exact_share, 1, (0.3 * zoom - 0.15).exp())
        side = torch.where(flip < self.flipped_share, -1, 1)
        cos, sin = zoom * angle.cos(), zoom * angle.sin()
        turn = torch.stack([cos, side * sin, -sin, side * cos], 1).view(-1, 2, 2)
        half_width_km = frames.shape[-1] * KM_PER_PIXEL * PIXELS / self.pixels / 2
        grid = (self.places.view(1, -1, 2) - centres[:, None]) * scale @ turn / half_width_km
        grid = grid.view(-1, self.pixels, self.pixels, 2)
        return F.grid_sample(frames, grid, padding_mode="border", align_corners=False)

    def _crop(self, views):
        """So that where a picture ends tells nothing of its centre."""
        angle = uniform(views, 0, 7)
        right, down = (axis - normal(views, 50) for axis in self.places.unbind(-1))
        along = right * angle.cos() + down * angle.sin()
        across = down * angle.cos() - right * angle.sin()
        reach = torch.maximum(along.abs(), across.abs())
        views.masked_fill_(reach > uniform(views, 260, 560), torch.nan)


class CentreLoss(torch.nn.Module):
    """The errors' prior is added here, so that a network need not learn it, and any can be used."""

    def __init__(self):
        super().__init__()
        self.register_buffer("prior", torch.from_numpy(log_prior(CENTRE_ERRORS)))
        self.register_buffer("cells", torch.from_numpy(places(CELLS)).view(-1, 2))

    def forward(self, likelihood, centres):
        """Of each view; 0 where the centre is NaN."""
        squared = (self.cells - centres.nan_to_num()[:, None]).square().sum(dim=-1)
        wanted = (-squared / (2 * LABEL_SPREAD_KM**2)).softmax(dim=1)
        losses = F.cross_entropy(likelihood + self.prior, wanted, reduction="none")
        return losses * centres[:, 0].isfinite()
