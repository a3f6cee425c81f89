"""Figures that show satellite frames. A feature source with a `draw` method draws its analysis."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.errors import ZooError
from zoo.compose.engine import Engine
from zoo.compose.outputs import REASON
from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.interfaces import Draws
from zoo.reporting import panels
from zoo.reporting.canvas import FORMATS, rendered, styled
from zoo.results.wording import latest_fix
from zoo.storage.output_file import refuse_foreign_file, write_file
from zoo.storms.wind import WindStandard

WORST_FRAMES, MOST_STORMS = 6, 12
HALF_WIDTH_KM = 450
MISSING = "#cc79a7"


def draw_frame(
    axes: Any, data: Dataset, row: int, engine: Engine | None = None, root: Step | None = None
) -> None:
    frames = data.pictures().take(np.array([row]))
    kelvin, half = frames.kelvin()[0], frames.grid.pixels * frames.grid.km_per_pixel / 2
    axes.set_axis_off()
    axes.fill_between([-half, half], -half, half, color=MISSING, zorder=-1)  # shows through gaps
    if engine and root:
        for step in (step for step in root.walk() if step.kind == "features"):
            source = step.build(engine.catalogue)
            if isinstance(source, Draws):
                position = np.searchsorted(data.usable_rows(), [row])
                # The analysis may have been made around a better centre.
                for each in step.walk():
                    frames = engine.inputs(each)[0].take(position).centred(frames)
                analysis = engine.table(step).iloc[position[0]]
                source.draw(axes, frames.kelvin()[0], half, analysis, bool(data.southern[row]))
                return
    axes.imshow(
        kelvin,
        cmap="gray_r",
        vmin=185,
        vmax=305,
        extent=(-half, half, -half, half),
        interpolation="nearest",
    )
    axes.set(xlim=(-HALF_WIDTH_KM, HALF_WIDTH_KM), ylim=(-HALF_WIDTH_KM, HALF_WIDTH_KM))


def sheet(
    data: Dataset,
    captions: dict[int, str],
    columns: int,
    engine: Engine | None = None,
    root: Step | None = None,
) -> Any:
    """Frames side by side, by row of the data."""
    from matplotlib.figure import Figure

    rows = -(-len(captions) // columns)
    figure = Figure((2.5 * columns, 2.85 * rows), dpi=100)
    for index, (row, caption) in enumerate(captions.items()):
        left, top = index % columns / columns, 1 - index // columns / rows
        axes = figure.add_axes(
            (left + 0.02 / columns, top - 0.99 / rows, 0.96 / columns, 0.85 / rows)
        )
        draw_frame(axes, data, row, engine, root)
        axes.set_title(caption, fontsize=8, pad=3)
    return figure


def draw_worst_frames(
    table: pd.DataFrame, errors: pd.Series, data: Dataset, engine: Engine, root: Step, file: Path
) -> None:
    """The largest error of each of the storms with the largest errors."""
    order = errors.abs().dropna().sort_values(ascending=False, kind="stable").index
    worst = table.loc[order].drop_duplicates("storm_id").head(WORST_FRAMES)
    captions = {
        row.Index: f"{row.storm_id[:16]}  {row.time:%Y-%m-%d %H:%M}\n"
        f"estimate {row.estimate_kt:.0f} kt, best track {row.best_track_kt:.0f} kt"
        for row in worst.itertuples()
    }
    with styled():
        file.write_bytes(rendered(sheet(data, captions, 3, engine, root), "jpg"))


def plot_storms(
    table: pd.DataFrame, data: Dataset, engine: Engine, root: Step, wind: WindStandard, file: Path
) -> None:
    """Each storm's series beside its latest picture and fix, above its reasons and warnings."""
    from matplotlib.figure import Figure

    form = picture_format(file)
    storms = [rows for _, rows in table.groupby("storm_id", sort=False)]
    if len(storms) > MOST_STORMS:
        raise ZooError(f"--plot draws up to {MOST_STORMS} storms, and the input has {len(storms)}")
    bases = dict.fromkeys(each.base for each in root.targets if not each.part_of)
    targets = [each for each in bases if each.estimate in table]
    charts = panels.charts_of(targets[1:])
    notes = [panels.notes_of(rows) for rows in storms]
    heights = [[3.4, *[1.8] * len(charts), panels.LINE_INCHES * len(each) + 0.1] for each in notes]
    with styled():
        totals = [sum(each) for each in heights]
        figure = Figure((10, sum(totals)), layout="constrained")
        areas = figure.add_gridspec(len(storms), height_ratios=totals)
        for index, rows in enumerate(storms):
            grid = areas[index].subgridspec(
                len(charts) + 2, 2, width_ratios=[2, 1], height_ratios=heights[index]
            )
            top = figure.add_subplot(grid[0, 0])
            panels.draw_wind(top, rows, data.references, table.attrs["model"])
            top.set(title=rows["storm_id"].iloc[0], ylabel=f"kt ({wind})")
            for row, chart in enumerate(charts, 1):
                panels.draw_targets(figure.add_subplot(grid[row, 0]), rows, chart, top.get_xlim())
            if data.frames:
                _draw_latest(figure.add_subplot(grid[0, 1]), rows, data, engine, root)
            fix = [(line, "black") for line in latest_fix(rows, targets)]
            if not data.frames:
                panels.write(figure.add_subplot(grid[:-1, 1]), fix)
            elif charts:
                panels.write(figure.add_subplot(grid[1:-1, 1]), fix)
            panels.write(figure.add_subplot(grid[-1, :]), notes[index])
        save_figure(figure, file, form)


def _draw_latest(axes: Any, rows: pd.DataFrame, data: Dataset, engine: Engine, root: Step) -> None:
    """The last picture that could be prepared, even if it was then refused."""
    axes.set_axis_off()
    pictured = rows.index[data.pictures().slots[rows.index] >= 0]
    if len(pictured):
        row = pictured[-1]
        is_analysed = data.table[REASON][row] == ""
        draw_frame(axes, data, row, engine if is_analysed else None, root)
        axes.set_title(f"{rows['time'][row]:%Y-%m-%d %H:%M} UTC")


def picture_format(file: Path) -> str:
    """Also refuses a file that is in the way."""
    if (form := file.suffix.lower()[1:]) not in FORMATS:
        raise ZooError(f"{file}: a figure's name ends in .png, .svg or .pdf")
    refuse_foreign_file(file)
    return form


def save_figure(figure: Any, file: Path, form: str) -> None:
    write_file(file, rendered(figure, form))
