"""Draws a frame in the Dvorak BD enhancement, with the rings, spiral and scene of its analysis."""

from typing import Any

import numpy as np
import pandas as pd

from zoo import Array
from zoo_adt.enhancement import BD, ZERO_CELSIUS
from zoo_adt.measure import CLOUD_KM, EYE_KM, SPIRAL_ANGLES, SPIRAL_STARTS, spiral_points

HALF_WIDTH_KM = 300
BLUE, YELLOW, ORANGE = "#56b4e9", "#f0e442", "#d55e00"
LINES = {BLUE: f"{EYE_KM} and {CLOUD_KM} km", YELLOW: "coldest closed ring", ORANGE: "curved band"}
KEY_STEP = 0.25  # degrees, so that every edge of the curve lies between two shades
# Each step's grey at its warm and cold end: two ramps, then dark grey, medium grey, light grey,
# black, white, cold medium grey and cold dark grey.
GREYS = (
    (0, 255),
    (109, 202),
    (60, 60),
    (110, 110),
    (160, 160),
    (0, 0),
    (255, 255),
    (135, 135),
    (85, 85),
    (85, 85),
)


def enhanced(kelvin: Array) -> Array:
    warmth = [edge for k in range(len(GREYS)) for edge in (BD[k] - 1e-3, BD[k + 1])]
    return np.asarray(np.interp(kelvin - ZERO_CELSIUS, warmth[::-1], np.ravel(GREYS)[::-1]))


def draw(axes: Any, kelvin: Array, half_km: float, analysis: pd.Series, southern: bool) -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.lines import Line2D

    celsius = np.arange(BD[-1], BD[0], KEY_STEP) + KEY_STEP / 2
    axes.imshow(
        kelvin - ZERO_CELSIUS,
        cmap=ListedColormap(np.outer(enhanced(celsius + ZERO_CELSIUS) / 255, [1, 1, 1])),
        vmin=BD[-1],
        vmax=BD[0],
        extent=(-half_km, half_km, -half_km, half_km),
        interpolation="nearest",
        label="cloud top (°C), BD curve",
    )
    axes.set(xlim=(-HALF_WIDTH_KM, HALF_WIDTH_KM), ylim=(-HALF_WIDTH_KM, HALF_WIDTH_KM))
    turn = np.linspace(0, 2 * np.pi, 90)
    rings = (
        (EYE_KM, BLUE),
        (CLOUD_KM, BLUE),
        (analysis.get("cw_radius_km", np.nan), YELLOW),
    )
    for km, colour in rings:
        axes.plot(km * np.cos(turn), km * np.sin(turn), color=colour, linewidth=0.9)
    label = analysis["reason"]
    if not label:
        label = f"{analysis['scene']}  raw T {analysis['raw_t']:.1f}  CI {analysis['ci']:.1f}"
        limit = BD[int(analysis.get("band_step", 0)) or 2] + ZERO_CELSIUS
        axes.plot(*_coldest_spiral(kelvin <= limit, half_km, southern), color=ORANGE, linewidth=1.4)
    box = {"facecolor": "black", "alpha": 0.7, "pad": 2, "linewidth": 0}
    axes.text(0.02, 0.03, label, transform=axes.transAxes, color="white", fontsize=8, bbox=box)
    keys = [Line2D([], [], color=colour, label=words) for colour, words in LINES.items()]
    look = {"facecolor": "black", "labelcolor": "white", "edgecolor": "none", "framealpha": 0.7}
    axes.legend(handles=keys, loc="upper left", fontsize=6.5, handlelength=1, frameon=True, **look)


def _coldest_spiral(cold: Array, half_km: float, southern: bool) -> tuple[Array, Array]:
    """The spiral with the most cloud under it, where it lies over cloud."""
    east, north = spiral_points(SPIRAL_STARTS[:, None], np.arange(0, SPIRAL_ANGLES[-1] + 1, 5))
    north = -north if southern else north
    rows, columns = ((half_km + km) * len(cold) / (2 * half_km) for km in (-north, east))
    covered = cold[rows.astype(int), columns.astype(int)]
    best = covered.sum(axis=1).argmax()
    return np.where(covered[best], east[best], np.nan), north[best]
