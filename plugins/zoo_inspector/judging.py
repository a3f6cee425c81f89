"""Turns the networks' outputs into a centre and a verdict."""

import functools
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor, nn

import zoo
from zoo import Array
from zoo_inspector.causes import CAUSES, REASONS
from zoo_inspector.network import (
    CELLS,
    KM_PER_PIXEL,
    PIXELS,
    CentreNetwork,
    SoundnessNetwork,
    log_prior,
    places,
)

VIEW = zoo.Target(zoo.Grid(PIXELS, KM_PER_PIXEL))
CELLS_KM = places(CELLS).view(-1, 2)
# (share, spread in km) of a first guess's error.
GUESS = log_prior([(0.7, 40.0), (0.27, 100.0), (0.03, 250.0)])
# Chosen on validation storms.
# A frame is refused if its chance of being sound is below a bar. That rises with the share of the
# centre's chance in four cells, since an eye is plain to see, and is where a wind can go far wrong.
SHARPNESS, LEAST_SOUND = (0.4, 0.7), (0.12, 0.45)
NEAR_KM, LEAST_NEAR = 35, 0.02  # a given centre stands while the storm may be this near to it
SMALLEST_MOVE_KM = 8
FINE_WEIGHT = 0.3  # of the soundness network's map, against the centre network's
TRUST = 0.85  # in the maps, which are too sure of storms that they have not seen


class Finder:
    """A small network's map of where the centre may be, weighed against the first guess."""

    def find(self, kelvin: Array, grid: zoo.Grid, lat: float) -> tuple[float, float]:
        view = _views(kelvin[None], grid, np.array([lat < 0]))
        chances, causes = _judged(view, turns=4)
        east, north = _centres(chances, np.array([lat < 0]))[0]
        if causes[0] or np.hypot(east, north) < SMALLEST_MOVE_KM:
            return 0.0, 0.0
        return float(east), float(north)


class Inspector:
    """Says whether a frame is a sound infrared picture of a centred cyclone."""

    def inspect(self, frames: zoo.Frames, southern: Array) -> pd.DataFrame:
        parts = []
        for start in range(0, len(frames), 16):
            rows = slice(start, start + 16)
            parts.append(_judged(_views(frames.take(rows).kelvin(), frames.grid, southern[rows])))
        chances, causes = (torch.cat(each) for each in zip(*parts, strict=True))
        is_astray = chances[:, CELLS_KM.norm(dim=1) < NEAR_KM].sum(dim=1) < LEAST_NEAR
        east, north = (_centres(chances, southern) * is_astray.numpy()[:, None]).T
        reasons = [REASONS[CAUSES[index]] for index in causes.tolist()]
        return pd.DataFrame({"east_km": east, "north_km": north, "reason": reasons})


def _views(kelvin: Array, grid: zoo.Grid, southern: Array) -> Tensor:
    views = np.stack([VIEW.from_centred(frame, grid.km_per_pixel) for frame in kelvin])
    views[southern] = views[southern, ::-1]
    return torch.from_numpy(views)[:, None]


@torch.inference_mode()
def _judged(views: Tensor, turns: int = 1) -> tuple[Tensor, Tensor]:
    """Each cell's chance of being the centre, over so many even turns, and the index of a cause."""
    fine, scores = _network(SoundnessNetwork, "soundness")(views)
    small, quarters = F.avg_pool2d(views, 2), range(0, 4, 4 // turns)
    turned = torch.cat([small.rot90(each, (2, 3)) for each in quarters])
    maps = _network(CentreNetwork, "centre")(turned).view(turns, -1, CELLS, CELLS)
    upright = [own.rot90(-each, (1, 2)) for own, each in zip(maps, quarters, strict=True)]
    coarse = torch.stack(upright).mean(dim=0).flatten(1)
    chances = (TRUST * coarse.lerp(fine, FINE_WEIGHT) + GUESS).softmax(dim=1)
    bar = np.interp(chances.topk(4).values.sum(dim=1), SHARPNESS, LEAST_SOUND)
    is_sound = scores.softmax(dim=1)[:, 0] >= torch.from_numpy(bar)
    return chances, torch.where(is_sound, 0, 1 + scores[:, 1:].argmax(dim=1))


def _centres(chances: Tensor, southern: Array) -> Array:
    """Kilometres (east, north) to the point that is nearest to the centre on average."""
    centres = chances @ CELLS_KM
    for _ in range(12):  # Weiszfeld's iteration, softened by half a cell
        weights = chances / (torch.cdist(centres, CELLS_KM).square() + 10**2).sqrt()
        centres = weights @ CELLS_KM / weights.sum(dim=1, keepdim=True)
    right, down = centres.numpy().T
    return np.column_stack([right, np.where(southern, down, -down)])


@functools.cache
def _network(kind: type[nn.Module], name: str) -> nn.Module:
    with torch.random.fork_rng(devices=[]):  # so that a user's seeded code is not disturbed
        network = kind()
    file = Path(__file__).with_name(f"{name}.safetensors")
    network.load_state_dict(safetensors.torch.load_file(file))
    network.to(memory_format=torch.channels_last)
    return network.eval()
