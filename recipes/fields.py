"""Random numbers, shapes and filters for batches of views, as (view, 1, y, x) in kelvin."""

import random

import torch
import torch.nn.functional as F

from zoo_inspector.cells import KM_PER_PIXEL, PIXELS, RADIUS_KM


def uniform(views, low, high):
    """One number for each view."""
    return torch.empty_like(views[:, :, :1, :1]).uniform_(low, high)


def normal(views, spread):
    return spread * torch.randn_like(views[:, :, :1, :1])


def chance(views, share):
    return uniform(views, 0, 1) < share


def signed(views, low, high):
    return uniform(views, low, high) * normal(views, 1).sign()


def axes(views, turned=False):
    """Kilometres right and down from the middle; if `turned`, along random axes."""
    axis = (torch.arange(PIXELS, device=views.device) - (PIXELS - 1) / 2) * KM_PER_PIXEL
    right, down = axis.expand_as(views), axis[:, None].expand_as(views)
    if not turned:
        return right, down
    angle = uniform(views, 0, 7) * chance(views, 0.6)
    return right * angle.cos() + down * angle.sin(), down * angle.cos() - right * angle.sin()


def distance(views, scatter_km=0):
    """From a point near the middle."""
    right, down = axes(views)
    return torch.hypot(right - normal(views, scatter_km), down - normal(views, scatter_km))


def field(views, cells, mode="bicubic"):
    """Noise that is smooth over one of so many cells a side."""
    noise = torch.randn(len(views), 1, cells, cells, device=views.device)
    return F.interpolate(noise, PIXELS, mode=mode)


def rough_field(views):
    slope = random.uniform(0.5, 1.4)
    return sum(field(views, cells) * (3 / cells) ** slope for cells in (3, 6, 12, 24, 48))


def filtered(views, kernel):
    margin = len(kernel) // 2
    return F.conv2d(F.pad(views, [margin] * 4, "reflect"), kernel[None, None])


def blurred(views, pixels):
    index = torch.arange(PIXELS, device=views.device)
    bells = (-((index[:, None] - index) ** 2) / (2 * pixels**2)).softmax(dim=1)
    bells *= bells > 1e-5  # or a CPU would crawl through denormal numbers
    return bells @ views @ bells.T


def resampled(views, right_km, down_km):
    grid = torch.stack([right_km[:, 0], down_km[:, 0]], dim=-1) / RADIUS_KM
    return F.grid_sample(views, grid, padding_mode="reflection", align_corners=False)
