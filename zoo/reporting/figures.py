"""The report's charts of scores and errors. Each function returns one matplotlib figure."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.evaluation.metrics import QUANTILES
from zoo.reporting.canvas import COLOURS, PRINT, column_axes, dots, rendered, shortened, styled
from zoo.results.folder import Result
from zoo.storage.products import made_once
from zoo.storms.land import is_land
from zoo.storms.targets import ESTIMATE, TRUTH

MOST_POINTS = 4000
MAP_CELL_DEGREES = 5
SQUARE_INCHES = 3.46  # the height at which the axes are square

Limits = tuple[float, float]


def limits_of(*values: Any) -> Limits:
    """A scale that holds all of these arrays, for the charts that share it."""
    every = np.concatenate([np.ravel(each) for each in values]).astype(float)
    low, high = every[np.isfinite(every)].min(), every[np.isfinite(every)].max()
    margin = 0.04 * (high - low) or 1
    return low - margin, high + margin


def ranking(board: pd.DataFrame) -> Any:
    """Each name stands above its bar, where a long one has room."""
    axes = column_axes("Ranking", "RMSE (kt)", height=0.85 + 0.3 * len(board), left=0.15)
    rows = -np.arange(len(board))
    axes.hlines(rows, board["rmse_low"], board["rmse_high"], COLOURS[5], linewidth=3)
    axes.plot(board["rmse"], rows, "o", color=COLOURS[0], markersize=4.5)
    for row, name in zip(rows, board["name"], strict=True):
        axes.text(0, row + 0.25, shortened(name, 52), transform=axes.get_yaxis_transform())
    axes.set(yticks=[], ylim=(rows[-1] - 0.4, 0.7))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", alpha=0.3)
    return axes.figure


def scatter(
    name: str, estimate: Array, truth: Array, limits: Limits, what: str = "wind", unit: str = "kt"
) -> Any:
    labels = f"best-track {what} ({unit})", f"estimated {what} ({unit})"
    axes = column_axes(name, *labels, SQUARE_INCHES)
    every = -(-len(truth) // MOST_POINTS)
    opacity = float(np.clip(200 / len(truth[::every]), 0.2, 0.8))
    style = {"color": COLOURS[0], "alpha": opacity, "mew": 0, "ms": 5, "rasterized": True}
    axes.plot(truth[::every], estimate[::every], ".", **style)
    axes.plot(limits, limits, color="black", linewidth=0.8)
    axes.set(xlim=limits, ylim=limits)
    rmse = np.sqrt(np.mean((estimate - truth) ** 2))
    axes.text(0.04, 0.94, f"RMSE {rmse:.2f} {unit}", transform=axes.transAxes)
    return axes.figure


def bias_boxes(name: str, errors: Array, category: pd.Series, limits: Limits) -> Any:
    axes = column_axes(name, "best-track category", "estimate minus best track (kt)")
    labels = [label for label in category.cat.categories if (category == label).any()]
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.boxplot(
        [errors[(category == label).to_numpy()] for label in labels],
        tick_labels=labels,
        whis=(5, 95),
        showfliers=False,
        medianprops={"color": COLOURS[1]},
    )
    axes.set_ylim(limits)
    return axes.figure


def learning_curves(name: str, curves: Sequence[pd.DataFrame], limits: Limits) -> Any:
    """A table for each fit, by epoch. Positive `limits` are those of a logarithmic scale."""
    axes = column_axes(name, "epoch", "loss")
    for number, table in enumerate(curves):
        for colour, column in zip(COLOURS, table, strict=False):
            label = None if number else column.removesuffix("_loss")
            axes.plot(
                table.index, table[column], color=colour, label=label, marker=dots(len(table), 4)
            )
    if limits[0] > 0:
        axes.set_yscale("log", subs=[])
        decades = np.log10(limits[1] / limits[0])
        axes.yaxis.get_major_locator().set_params(subs=(1, 2, 5) if decades < 3 else (1,))
        axes.yaxis.set_major_formatter("{x:g}")
    axes.set_ylim(limits)
    axes.xaxis.get_major_locator().set_params(integer=True)
    axes.legend(loc="upper right")
    return axes.figure


def error_map(title: str, key: str, lat: Array, lon: Array, values: Array, statistic: str) -> Any:
    """`statistic` is 'rms' or 'mean' of the values in each cell, or 'distinct' to count them."""
    from matplotlib import colormaps
    from matplotlib.colors import BoundaryNorm, ListedColormap
    from matplotlib.ticker import MaxNLocator

    if np.ptp(lon % 360) < np.ptp(lon):  # centre the map on whichever side the storms are
        lon = lon % 360
    cells = [np.floor(axis / MAP_CELL_DEGREES).astype(int) for axis in (lat, lon)]
    grouped = pd.Series(values**2 if statistic == "rms" else values).groupby(cells)
    found = grouped.nunique() if statistic == "distinct" else grouped.mean()
    found = np.sqrt(found) if statistic == "rms" else found
    rows, columns = (np.arange(each.min() - 1, each.max() + 3) for each in cells)
    grid = found.unstack().reindex(index=rows[:-1], columns=columns[:-1]).to_numpy(float)
    height = float(np.clip(2.7 * len(rows) / len(columns), 1.1, 3)) + 1.33
    axes = column_axes(title, "longitude (°E)", "latitude (°N)", height, bottom=1)
    highest = np.max(grid, initial=1, where=np.isfinite(grid))
    if statistic == "distinct":  # the highest count lies inside the last step, not at its end
        levels = MaxNLocator(8, integer=True).tick_values(1, highest + 1)
    else:
        levels = MaxNLocator(8).tick_values(0, highest)
    y, x = rows * MAP_CELL_DEGREES, columns * MAP_CELL_DEGREES
    shades = ListedColormap(colormaps["YlOrRd"](np.linspace(0.15, 1, 256)))  # none looks blank
    mesh = axes.pcolor(x, y, grid, cmap=shades, norm=BoundaryNorm(levels, 256))
    y, x = np.linspace(y[0], y[-1], 120), np.linspace(x[0], x[-1], 200)
    if (land := is_land(*np.meshgrid(y, x, indexing="ij"))).any():
        axes.contour(x, y, land, [0.5], colors="black", linewidths=0.4)
    box = axes.get_position()
    bar = axes.figure.add_axes((box.x0, 0.42 / height, box.width, 0.1 / height))
    axes.figure.colorbar(mesh, bar, orientation="horizontal", label=key, format="{x:g}")
    return axes.figure


def reliability(name: str, table: pd.DataFrame, truth: Array) -> Any:
    axes = column_axes(name, "stated probability", "observed frequency", SQUARE_INCHES)
    axes.plot([0, 1], [0, 1], color="black", linewidth=0.8)
    levels = {column: level for column, level in QUANTILES.items() if column in table}
    below = [np.mean(truth <= table[column]) for column in levels]
    axes.plot(
        list(levels.values()), below, "o-", color=COLOURS[0], ms=4, label="wind below a quantile"
    )
    if (chances := table.filter(regex="^p_")).size:
        actual = np.equal.outer(
            table["true_category"].str.lower().to_numpy(str), chances.columns.str[2:].to_numpy(str)
        )
        pairs = pd.DataFrame({"stated": chances.to_numpy().ravel(), "seen": actual.ravel()})
        means = pairs.groupby((pairs["stated"] * 9.99).astype(int)).mean()
        axes.plot(
            means["stated"], means["seen"], "s-", color=COLOURS[1], ms=4, label="wind in a category"
        )
    axes.legend(loc="upper left")
    return axes.figure


def importance(name: str, rises: Mapping[str, float], limits: Limits) -> Any:
    axes = column_axes(name, "rise in RMSE (kt)", height=0.85 + 0.16 * len(rises), left=1.55)
    rows = -np.arange(len(rises))
    axes.barh(rows, list(rises.values()), color=COLOURS[0])
    axes.set_yticks(rows, [shortened(feature, 22) for feature in rises])
    axes.set(xlim=limits, ylim=(rows[-1] - 0.6, 0.6))
    return axes.figure


def save_run_figures(result: Result, folder: Path) -> None:
    def draw() -> dict[str, bytes]:
        rows = result.cases(result.held_out, "test").dropna(subset=[ESTIMATE, TRUTH])
        title = f"{result.name} (simulated)" if result.info["data"]["simulated"] else result.name
        points = rows[ESTIMATE].to_numpy(), rows[TRUTH].to_numpy()
        with styled(PRINT):
            figure = scatter(title, *points, limits_of(*points))
            return {"estimate-against-best-track.png": rendered(figure, dpi=150)}

    for name, content in made_once(draw, "run figures", result.checksum()).items():
        (folder / name).write_bytes(content)
