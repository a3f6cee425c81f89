"""Turns the networks' outputs into a centre and a verdict."""

import functools
from pathlib import Path

import numpy as np
import pandas as pd
import safetensors.numpy

import zoo
from zoo import Array
from zoo_inspector.causes import CAUSES, REASONS
from zoo_inspector.cells import CELLS, KM_PER_PIXEL, PIXELS, log_prior, places

VIEW = zoo.Target(zoo.Grid(PIXELS, KM_PER_PIXEL))
CELLS_KM = places(CELLS).reshape(-1, 2)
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
FRAMES_AT_ONCE = 4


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
        def verdicts(start: int) -> tuple[Array, Array]:
            rows = slice(start, start + FRAMES_AT_ONCE)
            chances, causes = _judged(
                _views(frames.take(rows).kelvin(), frames.grid, southern[rows])
            )
            is_astray = chances[:, np.hypot(*CELLS_KM.T) < NEAR_KM].sum(axis=1) < LEAST_NEAR
            moves = np.zeros((len(chances), 2))
            if is_astray.any():
                moves[is_astray] = _centres(chances[is_astray], southern[rows][is_astray])
            return moves, causes

        _graphs()  # once, and not in each thread
        parts = zoo.in_threads(verdicts, range(0, len(frames), FRAMES_AT_ONCE))
        moves, causes = (np.concatenate(each) for each in zip(*parts, strict=True))
        reasons = [REASONS[CAUSES[index]] for index in causes]
        return pd.DataFrame({"east_km": moves[:, 0], "north_km": moves[:, 1], "reason": reasons})


def _views(kelvin: Array, grid: zoo.Grid, southern: Array) -> Array:
    views = np.stack([VIEW.from_centred(frame, grid.km_per_pixel) for frame in kelvin])
    views[southern] = views[southern, ::-1]
    return views[:, None]


def _judged(views: Array, turns: int = 1) -> tuple[Array, Array]:
    """Each cell's chance of being the centre, over so many even turns, and the index of a cause."""
    soundness, centre = _graphs()
    fine, scores = soundness.run(kelvin=views).values()
    small = sum(views[..., row::2, column::2] for row in (0, 1) for column in (0, 1)) / 4
    quarters = range(0, 4, 4 // turns)
    turned = np.concatenate([np.rot90(small, each, (2, 3)) for each in quarters])
    maps = centre.run(kelvin=turned)["likelihood"].reshape(turns, -1, CELLS, CELLS)
    upright = [np.rot90(own, -each, (1, 2)) for own, each in zip(maps, quarters, strict=True)]
    coarse = np.mean(upright, axis=0).reshape(fine.shape)
    chances = _softmax(TRUST * (coarse + FINE_WEIGHT * (fine - coarse)) + GUESS)
    bar = np.interp(np.partition(chances, -4)[:, -4:].sum(axis=1), SHARPNESS, LEAST_SOUND)
    return chances, np.where(_softmax(scores)[:, 0] >= bar, 0, 1 + scores[:, 1:].argmax(axis=1))


def _softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def _centres(chances: Array, southern: Array) -> Array:
    """Kilometres (east, north) to the point that is nearest to the centre on average."""
    centres = chances @ CELLS_KM
    for _ in range(12):  # Weiszfeld's iteration, softened by half a cell
        across, along = (centres[:, [axis]] - CELLS_KM[:, axis] for axis in (0, 1))
        weights = chances / np.sqrt(across**2 + along**2 + 10**2)
        centres = weights @ CELLS_KM / weights.sum(axis=1, keepdims=True)
    right, down = centres.T
    return np.column_stack([right, np.where(southern, down, -down)])


@functools.cache
def _graphs() -> list[zoo.Graph]:
    """Exported from the networks in recipes/inspector_networks.py."""
    files = (Path(__file__).with_name(f"{name}.onnx") for name in ("soundness", "centre"))
    return [
        zoo.Graph(file, safetensors.numpy.load_file(file.with_suffix(".safetensors")))
        for file in files
    ]
