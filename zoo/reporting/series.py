"""Charts of a storm over time."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from zoo.reporting.canvas import COLOURS, column_axes, dots, set_title, shortened

LEGEND_LETTERS, LEGEND_LINE_INCHES = 50, 0.16


def draw_series(
    axes: Any, rows: pd.DataFrame, series: Mapping[str, pd.Series], band: pd.DataFrame
) -> None:
    """One storm over time. `band` holds the first series's interval, if it has one."""
    _draw_lines(axes, rows, series, band)
    low, high = axes.get_ylim()
    axes.set_ylim(low, high + 0.25 * (high - low))
    axes.legend(loc="upper left", ncols=2, borderaxespad=0, columnspacing=1, handlelength=1.2)


class StormCharts:
    """Draws storm after storm on one scale. They take turns on one figure, which is quicker."""

    def __init__(self, series: Mapping[str, pd.Series], band: pd.DataFrame, highest_kt: float):
        self.series, self.band, self.highest_kt = series, band, highest_kt
        self.axes: Any = None

    def draw(self, title: str, rows: pd.DataFrame) -> Any:
        axes = self.axes = self.axes or self._new_axes()
        for artist in [*axes.lines, *axes.collections]:
            artist.remove()
        series = {name: values[rows.index] for name, values in self.series.items()}
        if len(rows) > 1:
            first, last = rows["time"].min(), rows["time"].max()
            axes.set_xlim(first - (last - first) / 40, last + (last - first) / 40)
        _draw_lines(axes, rows, series, self.band.loc[rows.index], most_ticks=6)
        set_title(axes.figure, title)
        if not axes.figure.legends:
            handles, labels = axes.get_legend_handles_labels()
            # The space keeps matplotlib from hiding a name that starts with an underscore.
            labels = [" " + shortened(label.strip(), LEGEND_LETTERS) for label in labels]
            axes.figure.legend(
                handles, labels, loc="lower center", ncols=self._columns, handlelength=1.4
            )
        return axes.figure

    @property
    def _columns(self) -> int:
        return 2 if max(map(len, self.series)) < LEGEND_LETTERS / 2 - 2 else 1

    def _new_axes(self) -> Any:
        entries = len(self.series) + 1 + ("low_kt" in self.band)
        bottom = 0.5 + LEGEND_LINE_INCHES * np.ceil(entries / self._columns)
        axes = column_axes("", "time (UTC)", "wind (kt)", height=1.9 + bottom, bottom=bottom)
        axes.set_ylim(0, 1.05 * self.highest_kt)
        return axes


def _draw_lines(
    axes: Any,
    rows: pd.DataFrame,
    series: Mapping[str, pd.Series],
    band: pd.DataFrame,
    most_ticks: int = 8,
) -> None:
    from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

    time = rows["time"].to_numpy()
    if "low_kt" in band and "high_kt" in band:
        axes.fill_between(
            time,
            band["low_kt"],
            band["high_kt"],
            color=COLOURS[0],
            alpha=0.2,
            lw=0,
            label="90% interval",
        )
        if len(rows) == 1:
            axes.vlines(time, band["low_kt"], band["high_kt"], COLOURS[0], alpha=0.4, linewidth=4)
    if "best_track_kt" in rows:
        axes.plot(
            time,
            rows["best_track_kt"],
            color="black",
            label="best track",
            marker=dots(len(rows), 3),
        )
    for colour, (name, values) in zip(COLOURS, series.items(), strict=False):
        axes.plot(
            time,
            values,
            color=colour,
            linewidth=1.2,
            label=f" {name}",
            marker=dots(len(rows), 40),
        )
    if len(rows) == 1:
        axes.set_xlim(time[0] - np.timedelta64(6, "h"), time[0] + np.timedelta64(6, "h"))
    axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=2, maxticks=most_ticks))
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))
