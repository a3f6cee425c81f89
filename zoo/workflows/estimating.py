"""Applies a fitted strategy to new data, and writes the estimates."""

import logging
from pathlib import Path
from typing import Any

import pandas as pd

from zoo.base.errors import ZooError, listed
from zoo.compose.model import Model
from zoo.dataset.dataset import Dataset
from zoo.interfaces import Writer
from zoo.loading.load import Data, as_dataset, is_given
from zoo.registry import Registry
from zoo.reporting.frames import picture_format, plot_storms
from zoo.results.applying import Applier
from zoo.storage.cache import cache_lease
from zoo.storage.output_file import refuse_foreign_file, write_file
from zoo.workflows.models import load_model

log = logging.getLogger(__name__)

FETCHING = {"start", "until", "every", "mirror"}


@cache_lease()
def estimate(
    model: str | Path | Model,
    data: Data | Dataset | None = None,
    *,
    averaging_minutes: int | None = None,
    convert: str | None = None,
    settings: dict[str, object] | None = None,
    plot: str | Path | None = None,
    inspect: bool = True,
    registry: Registry | None = None,
    device: str = "auto",
    **loading: Any,
) -> pd.DataFrame:
    """Applies a model to new data, which needs no labels.

    Args:
        model: a shipped name, a strategy that needs no fit, a folder, a run id or a models:/ URI.
        data: what `load_data` takes, or what it or `from_arrays` returned. With none, `storm` is
            fetched by its name, which is the only case that uses the network.
        averaging_minutes: the averaging period of the winds wanted; by default the model's own.
        convert: the conversion to use if the model has no wind of that period.
        settings: parameters to override, for a strategy that needs no fit.
        plot: a PNG, SVG or PDF file in which to draw each storm.
        inspect: whether to refine typed centres, and refuse pictures that show no sound cyclone.
        registry: by default the bundled one, with the working folder's.
        device: auto, cpu, cuda, cuda:N or mps.
        **loading: for `load_data`: `track`, `agency`, `at`, `time`, `storm`, `km_per_pixel` and
            `scale`. With no data, for `fetch_storm`: `start`, `until`, `every` and `mirror`.

    Returns:
        A row for each observation, with `estimate_kt` and the model's other targets, or else with a
        `reason`.

    Raises:
        ZooError: for a mistake in the input, or a model that cannot be loaded.

    Example:
        ```python
        table = zoo.estimate("hurricane", storm="Ida 2021", plot="ida.png")
        table[["time", "estimate_kt", "low_kt", "high_kt", "reason"]]
        ```
    """
    if plot:
        picture_format(Path(plot))  # a wrong name should cost no waiting
    registry = registry or Registry()
    model = load_model(model, registry, settings)
    loading = {name: value for name, value in loading.items() if is_given(value)}
    if data is None:
        data, loading = _fetched(loading, registry)
    elif FETCHING & loading.keys():
        raise ZooError("--from, --until, --every and --mirror apply only to --storm with no input")
    data = as_dataset(data, convert=convert, grid=model.grid, registry=registry, **loading)
    applier = Applier(model, registry.catalogue, averaging_minutes, convert, inspect, device)
    applied = applier.apply(data)
    table = applied.table
    for column, verb in (("reason", "have no estimate"), ("warning", "are marked")):
        for text, count in table[column][table[column] != ""].value_counts().head(5).items():
            log.warning("%s rows %s: %s", count, verb, text)
    if plot:
        plot_storms(table, applied.data, applied.engine, model.root, applied.wind, Path(plot))
    return table


def _fetched(options: dict[str, Any], registry: Registry) -> tuple[list[Path], dict[str, Any]]:
    """A storm's files, and the options with which to load them."""
    from zoo.loading.fetching import fetch_storm  # with its network clients, which files don't need

    if "storm" not in options:
        raise ZooError("give files or a folder, or a storm to fetch, such as --storm 'Ida 2021'")
    if options.keys() - FETCHING - {"storm", "track", "agency"}:
        raise ZooError(
            "--at, --time, --km-per-pixel and --scale describe a file, and none was given;"
            " choose the times to fetch with --from and --until"
        )
    agency = options.pop("agency", None)
    fetched = fetch_storm(**options, registry=registry)
    return fetched.files, {"track": fetched.tracks, "agency": agency}


def write_estimates(
    table: pd.DataFrame,
    path: str | Path | None = None,
    form: str | None = None,
    registry: Registry | None = None,
) -> bytes:
    """Puts estimates in a file format.

    Args:
        table: what `estimate` returned.
        path: a file to save them in.
        form: a writer's name; by default the one for the path's suffix, or else `csv`.
        registry: by default the bundled one, with the working folder's.

    Returns:
        The file's content.

    Raises:
        ZooError: for an unknown format, or if `path` holds anything but our own unchanged output.

    Example:
        ```python
        zoo.write_estimates(zoo.estimate("hurricane", "hursat/"), "estimates.nc")
        ```
    """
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
