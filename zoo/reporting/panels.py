"""The charts and texts of one storm in `zoo estimate --plot`."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from zoo.compose.outputs import REASON, WARNING, as_wind
from zoo.reporting.series import draw_series
from zoo.storms.targets import ESTIMATE, Quantity

MOST_NOTES = 6
# Each kind of note: its heading, its sign in text and on the time axis, and its colour.
MARKS = {
    REASON: ("No estimate", "✕", "x", "#b2182b"),
    WARNING: ("Warning", "▲", "^", "#9a6700"),
}
LINE_INCHES, LINE_LETTERS = 0.18, 165


def charts_of(targets: Sequence[Quantity]) -> list[list[Quantity]]:
    """The wind radii share one."""
    radii = [each for each in targets if each.zero_below_kt and each.parts]
    charts = [[each] for each in targets if each not in radii]
    return [*charts, radii] if radii else charts


def draw_wind(axes: Any, rows: pd.DataFrame, references: Sequence[str], name: str) -> None:
    series = {name: rows[ESTIMATE]} | {each: rows[each] for each in references if each in rows}
    draw_series(axes, rows, series, rows)
    for column, (_, _, marker, colour) in MARKS.items():
        times = rows["time"][rows[column] != ""].to_numpy()
        style = {"marker": marker, "color": colour}
        axes.plot(
            times, [0.02] * len(times), ls="", ms=4, transform=axes.get_xaxis_transform(), **style
        )
    if rows[ESTIMATE].isna().all():
        axes.text(0.5, 0.5, "no estimate", ha="center", size=14, transform=axes.transAxes)
        if not any(np.isfinite(line.get_ydata()).any() for line in axes.lines[: -len(MARKS)]):
            axes.set_yticks([])


def draw_targets(
    axes: Any, rows: pd.DataFrame, targets: Sequence[Quantity], span: tuple[float, float]
) -> None:
    """The interval and the best track are the first one's."""
    first = as_wind(rows, targets[0]).assign(time=rows["time"])
    draw_series(axes, first, {each.name: rows[each.estimate] for each in targets}, first)
    name = targets[0].name if len(targets) == 1 else "wind radii"
    whose = "" if len(targets) == 1 else f"\nband and track: {targets[0].name}"
    axes.set(ylabel=f"{name} ({targets[0].unit}){whose}", xlim=span)


def notes_of(rows: pd.DataFrame, letters: int = LINE_LETTERS) -> list[tuple[str, str]]:
    """Lines with their colours. The latest note comes first, since it matters most."""
    lines = []
    for column, (heading, symbol, _, colour) in MARKS.items():
        said = rows[column].str.split("; ").explode()
        said = said[said != ""]
        texts = said[::-1].unique()
        for text in texts[:MOST_NOTES]:
            times = rows["time"][said.index[said == text]]
            when = f"{times.iloc[-1]:%d %b %H:%M}"
            if len(times) > 1:
                when = f"{len(times)} of {len(rows)} times, last at {when}"
            wrapped = textwrap.wrap(f"{symbol} {heading} ({when}): {text}", letters)
            lines += [(line, colour) for line in wrapped]
        if len(texts) > MOST_NOTES:
            lines.append((f"{symbol} and {len(texts) - MOST_NOTES} more: see the table", colour))
    return lines


def write(axes: Any, lines: Sequence[tuple[str, str]]) -> None:
    axes.set_axis_off()
    for index, (line, colour) in enumerate(lines):
        drop = (0, -72 * LINE_INCHES * index)
        place = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "top"}
        axes.annotate(line, (0, 1), drop, color=colour, size=8.5, in_layout=False, **place)
