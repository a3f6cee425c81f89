"""Makes and saves matplotlib figures in one style, without touching its global settings."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

MARK = "made by cyclone-zoo"  # in the metadata of pages and figures
# Okabe and Ito's colours, which readers with colour blindness can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9"]
FORMATS = ("png", "svg", "pdf")
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 10,
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "text.parse_math": False,  # a storm's name is text, dollar signs and all
    "figure.dpi": 110,
}


@contextmanager
def styled() -> Iterator[None]:
    import matplotlib

    with matplotlib.rc_context(STYLE):
        yield


def new_axes(
    title: str = "",
    x: str = "",
    y: str = "",
    size: tuple[float, float] = (4.2, 3.3),
    left: float = 0.62,
) -> Any:
    """Margins are fixed in inches, because a layout engine would double the drawing time."""
    from matplotlib.figure import Figure

    width, height = size
    box = (left / width, 0.52 / height, 1 - (left + 0.15) / width, 1 - 0.85 / height)
    axes = Figure(size).add_axes(box)
    axes.set(title=title, xlabel=x, ylabel=y)
    return axes


def rendered(figure: Any, form: str = "png", dpi: int | None = None) -> bytes:
    buffer = io.BytesIO()
    options: dict[str, Any] = {"metadata": {"Title": MARK}} if form in FORMATS else {}
    if form == "png":
        options["pil_kwargs"] = {"compress_level": 3}
    figure.savefig(buffer, format=form, dpi=dpi, **options)
    return buffer.getvalue()
