"""Makes training frames look as if they came from other archives and satellites."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor

from zoo.imagery.frames import STEPS_PER_KELVIN

COARSEST_KM = 9
GAIN_ERROR, NOISE_KELVIN = 0.04, 1.2
SHARE_WITH_BAD_LINES, BAD_LINES, BAD_LINE_KELVIN = 0.2, 0.015, 30


def degraded(frames: Tensor, km_per_pixel: float, share: float, random: torch.Generator) -> Tensor:
    """Gives the first `share` of frames other optics and faults. They are as `Sampler` has them."""
    count, (height, width) = math.ceil(share * len(frames)), frames.shape[2:]
    frames, untouched = frames[:count], frames[count:]

    def uniform(*shape: int) -> Tensor:
        return torch.rand(count, 1, *shape, generator=random, device=frames.device)

    def normal(*shape: int) -> Tensor:
        return torch.randn(count, 1, *shape, generator=random, device=frames.device)

    fewer = max(round(height * min(km_per_pixel / COARSEST_KM, 1)), 2)
    coarse = F.interpolate(frames, fewer, mode="bilinear")
    coarse = F.interpolate(coarse, (height, width), mode="bilinear")
    changed = frames.lerp(coarse, 1.5 * uniform(1, 1) - 0.4)  # below 0, it is sharper
    changed *= 1 + GAIN_ERROR * normal(1, 1)
    is_bad = (uniform(1, 1) < SHARE_WITH_BAD_LINES) & (uniform(height, 1) < BAD_LINES)
    kelvin = BAD_LINE_KELVIN * is_bad * normal(height, 1)
    kelvin = kelvin + NOISE_KELVIN * uniform(1, 1) * normal(height, width)
    changed += STEPS_PER_KELVIN * kelvin
    return torch.cat([changed * (frames != 0), untouched])
