"""What makes a frame readable: colours for temperature, their key, a scale and the centre."""

from typing import Any

import numpy as np

from zoo.base.columns import Array

ZERO_CELSIUS = 273.15
MISSING = "#cc79a7"
# By degrees Celsius: greys for the sea and low cloud, and colours for deep cloud.
ENHANCEMENT = {
    -95: "#ffffff",
    -87: "#7b3fe0",
    -80: "#240a14",
    -72: "#d7191c",
    -63: "#ffe433",
    -54: "#1a9850",
    -43: "#1d3fa8",
    -31: "#7fdbf0",
    -30: "#e6e6e6",
    35: "#0d0d0d",
}
SCALE_KM = 200


def show_enhanced(axes: Any, kelvin: Array, extent: tuple[float, ...]) -> None:
    from matplotlib.colors import LinearSegmentedColormap

    coldest, warmest = min(ENHANCEMENT), max(ENHANCEMENT)
    stops = [((at - coldest) / (warmest - coldest), colour) for at, colour in ENHANCEMENT.items()]
    axes.imshow(
        kelvin - ZERO_CELSIUS,
        cmap=LinearSegmentedColormap.from_list("enhanced", stops),
        vmin=coldest,
        vmax=warmest,
        extent=extent,
        interpolation="nearest",
        label="cloud top (°C)",
    )


def add_key(axes: Any) -> None:
    """Beneath the picture, if whatever drew it has said in a label what its values are."""
    for image in axes.images[:1]:
        if not (label := image.get_label()).startswith("_"):
            if _shows_gaps(axes, image):
                label += "; pink is missing"
            bar = axes.inset_axes((0.04, -0.06, 0.92, 0.04))
            axes.figure.colorbar(image, bar, orientation="horizontal", label=label)


def _shows_gaps(axes: Any, image: Any) -> bool:
    is_missing, (left, right) = np.ma.getmaskarray(image.get_array()), image.get_extent()[:2]
    is_in_view = np.abs(np.linspace(left, right, len(is_missing))) < axes.get_xlim()[1]
    return bool(is_missing[np.ix_(is_in_view, is_in_view)].any())


def add_centre_and_scale(axes: Any) -> None:
    """On axes in kilometres from the centre. The cross is open, so that it hides no eye."""
    from matplotlib.patheffects import withStroke

    half = axes.get_xlim()[1]
    outline = [withStroke(linewidth=2.6, foreground="black")]
    style = {"color": "white", "lw": 1.2, "path_effects": outline, "scalex": False, "scaley": False}
    arms = half * np.array([-0.22, -0.1, np.nan, 0.1, 0.22])
    axes.plot(arms, 0 * arms, 0 * arms, arms, **style)
    right, height = 0.92 * half, 0.8 * half
    axes.plot([right - SCALE_KM, right], [height] * 2, marker="|", **style)
    box = {"facecolor": "black", "alpha": 0.7, "pad": 1.5, "linewidth": 0}
    place = right - SCALE_KM / 2, 1.09 * height
    axes.text(*place, f"{SCALE_KM} km", color="white", ha="center", size=8, bbox=box)
