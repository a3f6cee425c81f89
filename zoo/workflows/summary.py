"""Describes a data set, and draws a contact sheet of it."""

import itertools
from pathlib import Path
from typing import Any

import numpy as np

from zoo.base.files import store_folder
from zoo.dataset.dataset import Corpus, Dataset
from zoo.reporting.canvas import styled
from zoo.reporting.frames import picture_format, save_figure, sheet
from zoo.storage.cache import cache_lease
from zoo.storage.output_file import may_replace
from zoo.storms.targets import WIND

SHEET_FRAMES, SHEET_COLUMNS, BIN_KT = 24, 6, 10


@cache_lease()
def describe_data(data: Dataset, contact_sheet: str | Path | None = None) -> dict[str, Any]:
    """Summarises a data set, and draws a sample of its frames if it has any.

    Args:
        data: what `load_data` returned.
        contact_sheet: the picture file to draw in; by default a new one in the working folder.

    Returns:
        Counts of `storms`, `rows` and `frames`, the `period`, the `wind` standard, what was
        `dropped`, and more.

    Raises:
        ZooError: if the picture cannot be written there.

    Example:
        ```python
        summary = zoo.describe_data(zoo.load_data("track.csv"))
        print(summary["storms"])  # 1
        ```
    """
    table, wind = data.table, data.column("wind_kt")
    labelled = wind[~np.isnan(wind)]
    counts = np.bincount((labelled // BIN_KT).astype(int))
    first = int(labelled.min() // BIN_KT) if len(labelled) else 0
    summary: dict[str, Any] = {
        "name": f"{data.name} (simulated)" if data.simulated else data.name,
        "storms": table["storm_id"].nunique(),
        "rows": len(table),
        "frames": len(data.usable_rows()) if data.frames else 0,
        "labelled": len(labelled),
        "period": " to ".join(
            f"{end:%Y-%m-%d %H:%M}Z" for end in table["time"].agg(["min", "max"])
        ),
        "cadence_hours": round(data.cadence_hours, 2)
        if len(table) > data.storm.max() + 1
        else None,
        "wind": str(data.wind) if len(labelled) else "no labels",
        "basins": table["basin"].replace("", "unknown").value_counts().to_dict(),
        "dropped": dict(data.dropped),
        "no_estimate": table["reason"][table["reason"] != ""].value_counts().to_dict(),
        "intensity_kt": {
            f"{BIN_KT * n}-{BIN_KT * (n + 1) - 1}": int(counts[n])
            for n in range(first, len(counts))
        },
    }
    if further := [each for each in data.labelled_targets if each != WIND]:
        counts_of = {each.name: int((~np.isnan(data.labels_of(each))).sum()) for each in further}
        summary["other_labels"] = counts_of
    if data.corpora:
        summary["corpora"] = {each.name: _about(data, each) for each in data.corpora}
    if data.frames and len(data.usable_rows()):
        grid = data.frames.grid
        summary["grid"] = (
            f"{grid.pixels} px of {grid.km_per_pixel:g} km ({', '.join(data.frames.channels)})"
        )
        file = Path(contact_sheet or _free_sheet(Path(data.name).name))
        data.frames.mark_used()
        _draw(data, file)
        summary["contact_sheet"] = str(file)
    return summary


def _free_sheet(name: str) -> Path:
    """A file under ZOO_HOME, numbered if the plain name is taken by one that is not ours."""
    file, numbers = store_folder() / "sheets" / f"{name}.png", itertools.count(2)
    while not may_replace(file):
        file = file.with_name(f"{name}-{next(numbers)}.png")
    return file


def _about(data: Dataset, corpus: Corpus) -> str:
    storms = data.table["storm_id"][data.in_corpus(corpus.name)]
    return f"{len(storms):,} rows of {storms.nunique()} storms, {corpus.wind}"


def _draw(data: Dataset, file: Path) -> None:
    """Frames spread evenly from the weakest to the strongest."""
    form = picture_format(file)
    rows, wind = data.usable_rows(), data.column("wind_kt")
    rows = rows[np.argsort(wind[rows], kind="stable")]
    captions = {}
    for row in rows[np.unique(np.linspace(0, len(rows) - 1, SHEET_FRAMES).round().astype(int))]:
        storm, time = data.table.loc[row, ["storm_id", "time"]]
        label = "" if np.isnan(wind[row]) else f"{wind[row]:.0f} kt"
        captions[row] = f"{storm[:16]}  {label}\n{time:%Y-%m-%d %H:%M}"
    with styled():
        save_figure(sheet(data, captions, min(SHEET_COLUMNS, len(captions))), file, form)
