"""Makes and saves matplotlib figures in one style, without touching its global settings."""

import io
from collections.abc import Iterator, Mapping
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
# A report's figures fit one column of a journal, and so the screen of a phone too.
COLUMN_INCHES, PRINT_DPI = 3.4, 300
TITLE_LETTERS = 48  # as many as fit that width
PRINT: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 8,
    "figure.titlesize": 8.5,
    "legend.fontsize": 7.5,
    "svg.fonttype": "none",
    "svg.hashsalt": MARK,
    "pdf.fonttype": 42,  # some publishers refuse matplotlib's default, Type 3
}


@contextmanager
def styled(changes: Mapping[Any, Any] | None = None) -> Iterator[None]:
    import matplotlib

    with matplotlib.rc_context({**STYLE, **(changes or {})}):
        yield


def new_axes(
    title: str = "",
    x: str = "",
    y: str = "",
    size: tuple[float, float] = (4.2, 3.3),
    left: float = 0.62,
    bottom: float = 0.52,
) -> Any:
    """Margins are fixed in inches, because a layout engine would double the drawing time."""
    from matplotlib.figure import Figure

    width, height = size
    box = (left / width, bottom / height, 1 - (left + 0.15) / width, 1 - (bottom + 0.33) / height)
    axes = Figure(size).add_axes(box)
    axes.set(title=title, xlabel=x, ylabel=y)
    return axes


def column_axes(
    title: str, x: str, y: str = "", height: float = 2.6, left: float = 0.57, bottom: float = 0.45
) -> Any:
    """One column wide. Its labels stand at fixed places, which spares measuring the ticks."""
    axes = new_axes("", x, y, (COLUMN_INCHES, height), left, bottom)
    inches = axes.figure.dpi_scale_trans
    box = axes.bbox.transformed(inches.inverted())
    axes.xaxis.set_label_coords(box.intervalx.mean(), bottom - 0.26, inches)
    axes.yaxis.set_label_coords(0.17, box.intervaly.mean(), inches)
    set_title(axes.figure, title)
    return axes


def set_title(figure: Any, title: str) -> None:
    height = 1 - 0.12 / figure.get_figheight()
    figure.suptitle(shortened(title, TITLE_LETTERS), y=height)


def shortened(text: str, letters: int) -> str:
    """Both ends stay, since related names often differ only at one of them."""
    if len(text) <= letters:
        return text
    return f"{text[: letters // 2]}…{text[-((letters - 1) // 2) :]}"


def dots(points: int, many: int) -> str:
    """The marker of a line, which shows its points only while they are few."""
    return "." if points < many else ""


def rendered(figure: Any, form: str = "png", dpi: int | None = None) -> bytes:
    buffer = io.BytesIO()
    options: dict[str, Any] = {"metadata": {"Title": MARK}} if form in FORMATS else {}
    if form == "png":
        options["pil_kwargs"] = {"compress_level": 3}
    figure.savefig(buffer, format=form, dpi=dpi, **options)
    return buffer.getvalue()
