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
from zoo.reporting.enhancing import MISSING, add_centre_and_scale, add_key, show_enhanced
from zoo.results.wording import GUIDANCE, amount, latest_fix, storm_title
from zoo.storage.output_file import refuse_foreign_file, write_file
from zoo.storms.targets import ESTIMATE, WIND
from zoo.storms.wind import WindStandard

WORST_FRAMES, WORST_COLUMNS, MOST_STORMS = 6, 3, 12
HALF_WIDTH_KM = 450
WHITE_KELVIN, BLACK_KELVIN = 185, 305


def draw_frame(
    axes: Any,
    data: Dataset,
    row: int,
    engine: Engine | None = None,
    root: Step | None = None,
    in_colour: bool = False,
) -> None:
    frames = data.pictures().take(np.array([row]))
    kelvin, half = frames.kelvin()[0], frames.grid.pixels * frames.grid.km_per_pixel / 2
    axes.set_axis_off()
    if np.isnan(kelvin).any():  # this shows through the gaps
        axes.fill_between([-half, half], -half, half, color=MISSING, zorder=-1)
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
    extent = (-half, half, -half, half)
    if in_colour:
        show_enhanced(axes, kelvin, extent)
    else:
        axes.imshow(
            kelvin,
            cmap="gray_r",
            vmin=WHITE_KELVIN,
            vmax=BLACK_KELVIN,
            extent=extent,
            interpolation="nearest",
        )
    axes.set(xlim=(-HALF_WIDTH_KM, HALF_WIDTH_KM), ylim=(-HALF_WIDTH_KM, HALF_WIDTH_KM))


def draw_with_key(
    axes: Any, data: Dataset, row: int, engine: Engine | None = None, root: Step | None = None
) -> None:
    """Enhanced, with its centre marked and a scale. A refused frame has no analysis to show."""
    is_analysed = data.table[REASON][row] == ""
    draw_frame(axes, data, row, engine if is_analysed else None, root, in_colour=True)
    add_centre_and_scale(axes)
    add_key(axes)


def last_pictured(rows: pd.DataFrame, data: Dataset) -> int | None:
    """The last of these rows whose picture could be prepared, even if it was then refused."""
    pictured = rows.index[data.frames.slots[rows.index] >= 0] if data.frames else []
    return int(pictured[-1]) if len(pictured) else None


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
        axes = figure.add_axes(place_on_sheet(index, columns, rows))
        draw_frame(axes, data, row, engine, root)
        axes.set_title(caption, fontsize=8, pad=3)
    return figure


def place_on_sheet(index: int, columns: int, rows: int) -> tuple[float, float, float, float]:
    """Left, bottom, width and height, as fractions. Reports cut stored sheets apart by it."""
    left, top = index % columns / columns, 1 - index // columns / rows
    return left + 0.02 / columns, top - 0.99 / rows, 0.96 / columns, 0.85 / rows


def worst_rows(table: pd.DataFrame, errors: pd.Series) -> pd.DataFrame:
    """The largest error of each of the storms with the largest errors."""
    order = errors.abs().dropna().sort_values(ascending=False, kind="stable").index
    return table.loc[order].drop_duplicates("storm_id").head(WORST_FRAMES)


def draw_worst_frames(
    table: pd.DataFrame, errors: pd.Series, data: Dataset, engine: Engine, root: Step
) -> bytes:
    captions = {
        row.Index: f"{row.storm_id[:16]}  {row.time:%Y-%m-%d %H:%M}\n"
        f"estimate {row.estimate_kt:.0f} kt, best track {row.best_track_kt:.0f} kt"
        for row in worst_rows(table, errors).itertuples()
    }
    with styled():
        return rendered(sheet(data, captions, WORST_COLUMNS, engine, root), "jpg")


def plot_storms(
    table: pd.DataFrame, data: Dataset, engine: Engine, root: Step, wind: WindStandard, file: Path
) -> None:
    """Each storm's series beside its peak and latest pictures, above its reasons and warnings."""
    from matplotlib.figure import Figure
    from matplotlib.layout_engine import ConstrainedLayoutEngine

    form = picture_format(file)
    storms = [rows for _, rows in table.groupby("storm_id", sort=False)]
    if len(storms) > MOST_STORMS:
        raise ZooError(f"--plot draws up to {MOST_STORMS} storms, and the input has {len(storms)}")
    bases = dict.fromkeys(each.base for each in root.targets if not each.part_of)
    targets = [each for each in bases if each.estimate in table]
    charts = panels.charts_of(targets[1:])
    notes = [panels.notes_of(rows) for rows in storms]
    heights = [[3.7, *[1.8] * len(charts), panels.LINE_INCHES * len(each) + 0.1] for each in notes]
    with styled():
        totals = [sum(each) for each in heights]
        figure = Figure((12, sum(totals) + 0.25), layout=ConstrainedLayoutEngine(h_pad=0.08))
        figure.supxlabel(GUIDANCE, x=0.995, ha="right", size=8, color="dimgrey")
        areas = figure.add_gridspec(len(storms), height_ratios=totals)
        for index, rows in enumerate(storms):
            grid = areas[index].subgridspec(
                len(charts) + 2, 3, width_ratios=[2.1, 1, 1], height_ratios=heights[index]
            )
            captions = _peak_and_latest(rows, data)
            split = 1 if len(captions) == 2 else 2  # the first column that is no chart's
            top = figure.add_subplot(grid[0, :split])
            panels.draw_wind(top, rows, data.references, table.attrs["model"])
            top.set_title(storm_title(rows), loc="left", size=13, weight="bold")
            top.set(ylabel=f"kt ({wind})")
            for row, chart in enumerate(charts, 1):
                axes = figure.add_subplot(grid[row, :split])
                panels.draw_targets(axes, rows, chart, top.get_xlim())
            for column, (row, caption) in enumerate(captions.items(), split):
                draw_with_key(axes := figure.add_subplot(grid[0, column]), data, row, engine, root)
                axes.set_title(caption, size=9)
            fix = [(line, "black") for line in latest_fix(rows, targets)]
            fix[:1] = [(f"Last estimate, at {line}", colour) for line, colour in fix[:1]]
            if not data.frames:
                panels.write(figure.add_subplot(grid[:-1, split:]), fix)
            elif charts:
                panels.write(figure.add_subplot(grid[1:-1, split:]), fix)
            panels.write(figure.add_subplot(grid[-1, :]), notes[index])
        save_figure(figure, file, form)


def _peak_and_latest(rows: pd.DataFrame, data: Dataset) -> dict[int, str]:
    """Captions, by row."""
    if (latest := last_pictured(rows, data)) is None:
        return {}
    # A later row may have no picture at all.
    roles = {latest: "Latest" if latest == rows.index[-1] else "Last usable picture"}
    if rows[ESTIMATE].notna().any():
        peak = int(rows[ESTIMATE].idxmax())
        roles = {peak: "Peak", **roles} if peak != latest else {peak: f"{roles[peak]}, and peak"}
    return {
        row: f"{role}: {amount(rows.loc[row], WIND) or 'no estimate'}\n"
        f"{rows['time'][row]:%Y-%m-%d %H:%M} UTC"
        for row, role in roles.items()
    }


def picture_format(file: Path) -> str:
    """Also refuses a file that is in the way."""
    if (form := file.suffix.lower()[1:]) not in FORMATS:
        raise ZooError(f"{file}: a figure's name ends in .png, .svg or .pdf")
    refuse_foreign_file(file)
    return form


def save_figure(figure: Any, file: Path, form: str) -> None:
    write_file(file, rendered(figure, form))
