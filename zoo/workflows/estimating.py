"""Applies a fitted strategy to new data, and writes the estimates."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from zoo.base.errors import ZooError, listed
from zoo.compose.model import Model
from zoo.dataset.dataset import Dataset
from zoo.interfaces import Writer
from zoo.loading.centring import inspected, refined
from zoo.loading.load import Paths, load_data
from zoo.registry import Registry
from zoo.reporting.frames import picture_format, plot_storms
from zoo.results.estimates import estimates_table, with_learned_marked
from zoo.storage.cache import cache_lease, mark_used
from zoo.storage.output_file import refuse_foreign_file, write_file
from zoo.storms.source import EARLIER_WIND
from zoo.storms.tracks import TYPED
from zoo.storms.wind import SAME_INTENSITY_NUMBER, WindStandard, for_comparison
from zoo.workflows.models import load_model

log = logging.getLogger(__name__)


@cache_lease()
def estimate(
    model: str | Path | Model,
    data: Paths | Dataset,
    *,
    track: Paths | None = None,
    agency: str | None = None,
    averaging_minutes: int | None = None,
    convert: str | None = None,
    settings: dict[str, object] | None = None,
    plot: str | Path | None = None,
    inspect: bool = True,
    registry: Registry | None = None,
    device: str = "auto",
) -> pd.DataFrame:
    """Apply a model to new data, which needs no labels.

    Returns a row for each observation, with `estimate_kt` and the model's other targets, or else
    with a `reason`. Raises `ZooError` for a mistake in the input.

    Args:
        model: a shipped name, a strategy that needs no fit, a folder, a run id or a models:/ URI.
        data: a registry name, a dataset.yaml, a folder, files, or what `load_data` returned.
        track: best tracks or forecasts, for positions and for labels to show beside the estimates.
        agency: whose winds to take from a track that has several.
        averaging_minutes: of the winds wanted; by default the model's own.
        convert: the conversion to use if the model has no wind of that period.
        settings: parameters to override, for a strategy that needs no fit.
        plot: a PNG, SVG or PDF file in which to draw each storm.
        inspect: whether to refine typed centres, and refuse pictures that show no sound cyclone.
        registry: by default the bundled one, with the working folder's.
        device: auto, cpu, cuda, cuda:N or mps.
    """
    if plot:
        picture_format(Path(plot))  # a wrong name should cost no waiting
    registry = registry or Registry()
    model = model if isinstance(model, Model) else load_model(model, registry, settings)
    if not isinstance(data, Dataset):
        data = load_data(
            data, track=track, agency=agency, convert=convert, grid=model.grid, registry=registry
        )
    if data.frames:
        data.frames.mark_used()
    if model.folder:
        mark_used(model.folder)
    elif not model.root.learns:  # then it has no standard of its own
        minutes = averaging_minutes or (10 if data.wind.averaging_minutes == 10 else 1)
        model = replace(model, wind=WindStandard("", minutes))
        data = _with_earlier_wind(data, model.wind)
    wanted = _wanted_standard(model, averaging_minutes, convert)
    moves = np.full(len(data), "", object)
    if inspect and model.inspects and data.frames and not data.simulated:
        data = refined(data, [TYPED], registry.catalogue)
        data, moves = inspected(data, registry.catalogue)
    engine = model.engine(data, registry.catalogue, device)
    table = with_learned_marked(estimates_table(model, engine, data, wanted, convert), model, data)
    table["warning"] = (moves + "; " + table["warning"]).str.strip("; ")
    for column, verb in (("reason", "have no estimate"), ("warning", "are marked")):
        for text, count in table[column][table[column] != ""].value_counts().head(5).items():
            log.warning("%s rows %s: %s", count, verb, text)
    if plot:
        plot_storms(table, data, engine, model.root, wanted, Path(plot))
    return table


def _wanted_standard(model: Model, minutes: int | None, conversion: str | None) -> WindStandard:
    """One of the model's own if it can be, and else one to convert to."""
    own = [each for each in model.winds if minutes in (None, each.averaging_minutes)]
    if own:
        return own[0]
    if not model.wind.averaging_minutes:
        raise ZooError("the model's averaging period is unstated, so it cannot be converted")
    for_comparison(np.empty(0), model.wind, WindStandard("", minutes), conversion)
    return WindStandard(model.wind.agency, minutes, conversion)


def _with_earlier_wind(data: Dataset, wanted: WindStandard) -> Dataset:
    """Offers the track's last wind before each row, as a forecaster would have it.

    Nothing that is fitted, or scored by `run`, ever sees it.
    """
    own = WindStandard("", 10 if data.wind.averaging_minutes == 10 else 1)
    if EARLIER_WIND not in data.table or wanted.averaging_minutes not in (1, 10):
        return data
    winds = for_comparison(data.column(EARLIER_WIND), own, wanted, SAME_INTENSITY_NUMBER)
    return replace(data, table=data.table.assign(earlier_wind_kt=winds))


def write_estimates(
    table: pd.DataFrame,
    path: str | Path | None = None,
    form: str | None = None,
    registry: Registry | None = None,
) -> bytes:
    """The estimates in a writer's format, by name or from the suffix; saved if `path` is given."""
    content: bytes = writer_for(path, form, registry or Registry()).write(table)
    if path:
        write_file(Path(path), content)
    return content


def writer_for(path: str | Path | None, form: str | None, registry: Registry) -> Writer:
    """Also refuses a `path` that holds anything but our own, unchanged output."""
    writers = {name: each.build() for name, each in registry.catalogue.of_kind("writer").items()}
    if path:
        refuse_foreign_file(Path(path))
        suffixes = {suffix: name for name, each in writers.items() for suffix in each.suffixes}
        if not form and (suffix := Path(path).suffix.lower()):
            if suffix not in suffixes and registry.catalogue.promised("writer"):
                registry.catalogue.run_waiting_for(f"the suffix {suffix}")
                return writer_for(path, form, registry)
            if suffix not in suffixes:
                raise ZooError(f"{path}: give --format, or end the name in {listed(suffixes, 9)}")
            form = suffixes[suffix]
    writer: Writer = registry.catalogue.get("writer", form or "csv").build()
    return writer
