"""Loads a data set from a registry name, a dataset.yaml, a folder or files."""

import logging
import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from zoo.base.columns import text_column
from zoo.base.errors import ZooError, listed, unknown
from zoo.dataset.corpora import joined, set_apart
from zoo.dataset.dataset import ALWAYS_LABELS, CORPUS, Corpus, Dataset
from zoo.imagery.grid import OUTSIDE, Grid
from zoo.loading.centring import refined
from zoo.loading.framing import with_frames
from zoo.loading.in_memory import is_in_memory, readable, scratch_folder
from zoo.loading.observations import default_name, observe
from zoo.loading.typed import Position, Time, Typed
from zoo.registry import Registry
from zoo.registry.descriptor import Descriptor, descriptor_at
from zoo.storage.cache import cache_lease
from zoo.storms.geography import basin_of, wrap
from zoo.storms.plausibility import refuse_gaps, refuse_jumps
from zoo.storms.source import Source
from zoo.storms.targets import with_parts
from zoo.storms.times import season_of
from zoo.storms.tracks import GUESSED
from zoo.storms.wind import WindStandard, for_comparison

log = logging.getLogger(__name__)

MOST_NAMES = 4  # of data sets, in the name of their combination

Paths = str | Path | Sequence[str | Path]
Data: TypeAlias = Paths | pd.DataFrame | Any  # or an xarray object, which is not always installed


def as_list(paths: Paths | None) -> list[str]:
    items = [paths] if isinstance(paths, str | os.PathLike) else list(paths or ())
    if strange := [each for each in items if not isinstance(each, str | os.PathLike)]:
        raise ZooError(
            f"a list may hold only paths, and this has a {type(strange[0]).__name__}: join"
            " frames in memory into one array or table"
        )
    return [str(each) for each in items]


@cache_lease()
def load_data(
    data: Data,
    *,
    track: Data | None = None,
    agency: str | None = None,
    convert: str | None = None,
    at: Position | None = None,
    time: Time | None = None,
    storm: str | None = None,
    km_per_pixel: float | None = None,
    scale: str | Path | None = None,
    grid: Grid | None = None,
    registry: Registry | None = None,
) -> Dataset:
    """Reads, labels and caches a data set.

    Args:
        data: a registry name, a dataset.yaml, a folder, files, a DataFrame or an xarray object.
        track: best tracks or forecasts, as files or a DataFrame.
        agency: whose winds to take from a track that has several.
        convert: the conversion between averaging periods, if they are to be mixed.
        at: a first guess of the centre, as (lat, lon) or text such as "15.2N,135W".
        time: the time of the one picture; among several, it chooses the nearest.
        storm: names the one storm; among several, it chooses by identifier or name.
        km_per_pixel: the pixel size of a plain picture with the storm at its middle.
        scale: that picture's temperatures. "WARM:COLD" are the kelvin of grey 0 and 255; or give a
            scale's name, or a CSV file.
        grid: the grid to resample frames to; by default the data set's own.
        registry: by default the bundled one, with the working folder's.

    Returns:
        The data set. Rows that can have no estimate get a `reason`.

    Raises:
        ZooError: for a mistake in the input.

    Example:
        ```python
        data = zoo.load_data("track.csv")
        data.table[["storm_id", "time", "wind_kt"]]
        ```
    """
    registry, typed = registry or Registry(), Typed.of(at, time, storm, km_per_pixel, scale)
    dropped: Counter[str] = Counter()
    with scratch_folder() as folder:
        if is_in_memory(track):
            track = readable(track, Path(folder, "track"))
        is_cached, given = not is_in_memory(data), []
        data = data if is_cached else readable(data, Path(folder, "data"))
        if isinstance(data, Source):
            descriptor, given = Descriptor(name="data"), [data]
        else:
            descriptor = _descriptor(as_list(data), registry)
        named = [str(Path(path).absolute()) for path in as_list(track)]
        descriptor.tracks = named + descriptor.tracks
        descriptor.agency = agency or descriptor.agency
        descriptor.convert = convert or descriptor.convert
        source = observe(descriptor, registry.catalogue, dropped, typed=typed, given=given)
        grid = grid or Grid(**descriptor.grid)
        dataset = typed.centred(_dataset(source, descriptor, grid, registry, dropped, is_cached))
    dataset = _with_references(dataset, source, descriptor.convert)
    dataset = refined(dataset, GUESSED, registry.catalogue)
    table = dataset.table
    typed.question_storm(table)
    log.info("%s: %s rows of %s storms", dataset.name, f"{len(table):,}", dataset.storm.max() + 1)
    if dropped:
        log.warning("dropped %s", _counts(dropped))
    if skipped := Counter(table["reason"][table["reason"] != ""]):
        log.warning("skipped %s", _counts(skipped))
    return dataset


def is_given(option: object) -> bool:
    return option is not None and not (isinstance(option, tuple | list) and not option)


def as_dataset(data: Data | Dataset, **loading: Any) -> Dataset:
    """Loads what is not loaded yet. What is can no longer be told where or when it is."""
    if not isinstance(data, Dataset):
        return load_data(data, **loading)
    told = {name for name, value in loading.items() if is_given(value)}
    if late := told - {"convert", "grid", "registry"}:
        raise ZooError(f"these data are loaded already: give {listed(sorted(late))} to load_data")
    return data


def _dataset(
    source: Source,
    descriptor: Descriptor,
    grid: Grid,
    registry: Registry,
    dropped: Counter[str],
    is_cached: bool,
) -> Dataset:
    table, frames, split = source.table, None, descriptor.split
    corpora: list[Corpus] = []
    if CORPUS in table and table[CORPUS].nunique() > 1:
        table, corpora = set_apart(table)
    elif CORPUS in table:
        table, split = table.drop(columns=CORPUS), table[CORPUS].iloc[0].split
    table = _tidy(table)
    refuse_jumps(table, descriptor.name)  # between the files, each of which has been checked
    if "picture" in table:
        table, frames = with_frames(table, grid, is_cached)
    kept = _one_row_a_time(table, dropped)
    if not len(kept):
        raise ZooError(f"no frames are left: {_counts(dropped)}")
    wind, targets = source.wind or WindStandard(), tuple(registry.catalogue.targets.values())
    dataset = Dataset(
        _with_basin_and_season(table.iloc[kept].reset_index(drop=True)),
        None if frames is None else frames.take(kept),
        wind,
        descriptor.name,
        targets=targets,
        known_at_the_time=source.known_at_the_time,
        min_wind_kt=source.min_wind_kt,
        simulated=any("simulated" in each.agency for each in (wind, *source.other_winds)),
        split=split,
        dropped=dict(dropped),
        conversion=descriptor.convert,
        corpora=tuple(_as_labelled(corpus, source) for corpus in corpora),
        other_winds=source.other_winds,
    )
    own_labels = {each.label for each in (*with_parts(targets), *dataset.wind_targets)} & set(table)
    dataset = replace(dataset, labels=ALWAYS_LABELS | own_labels | set(source.labels))
    return joined(dataset) if corpora else dataset


def _as_labelled(corpus: Corpus, source: Source) -> Corpus:
    """With the whole's standard, if its own labels were converted to that."""
    periods = [each.averaging_minutes for each in (source.wind, *source.other_winds) if each]
    if corpus.wind.averaging_minutes in periods or not source.wind:
        return corpus
    return replace(corpus, wind=replace(source.wind, agency=corpus.wind.agency))


def _counts(causes: Counter[str]) -> str:
    return "; ".join(f"{count:,} ({cause})" for cause, count in causes.most_common())


def _descriptor(inputs: list[str], registry: Registry) -> Descriptor:
    if not inputs:
        raise ZooError("no data was given")
    first = Path(inputs[0]).expanduser()
    if len(inputs) == 1 and not first.exists():
        if inputs[0] in registry.datasets:
            return registry.dataset(inputs[0])
        if len(first.parts) == 1 and not first.suffix:
            raise ZooError(f"no such file, and an {unknown('data set', first, registry.datasets)}")
    descriptor = descriptor_at(first) if len(inputs) == 1 else None
    if descriptor:
        return _named(descriptor, default_name(first))
    descriptor = Descriptor(files=[str(Path(path).expanduser().resolve()) for path in inputs])
    for name, file in zip(inputs, descriptor.files, strict=True):
        if name in registry.datasets and not Path(file).exists():
            descriptor.named[file] = registry.dataset(name)
    return _named(descriptor, _joint_name(descriptor))


def _joint_name(descriptor: Descriptor) -> str:
    """A few data sets go by their own names, and other files by the folder that they share."""
    names = []
    for file in descriptor.files[: MOST_NAMES + 1]:
        if inner := descriptor.named.get(file) or descriptor_at(Path(file)):
            names.append(inner.name or default_name(Path(file)))
    if len(names) == len(descriptor.files) <= MOST_NAMES:
        return "+".join(dict.fromkeys(names))
    return Path(os.path.commonpath(descriptor.files)).name


def _named(descriptor: Descriptor, default: str) -> Descriptor:
    descriptor.name = descriptor.name or default or "data"
    return descriptor


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    position = table.reindex(columns=["lat", "lon"]).astype(float)
    table = table.assign(
        storm_id=table["storm_id"].astype(str),
        time=table["time"].astype("datetime64[s]"),
        lat=position["lat"],
        lon=wrap(position["lon"]),
        reason=text_column(table, "reason"),
    )
    table = table.sort_values(["storm_id", "time"], kind="stable", ignore_index=True)
    refuse_gaps(table)
    return table


def _one_row_a_time(table: pd.DataFrame, dropped: Counter[str]) -> np.ndarray:
    """The rows to keep. Of several for one storm and time, the first usable one."""
    outside = table["reason"] == OUTSIDE
    order = table.assign(bad=table["reason"] != "")[~outside].sort_values("bad", kind="stable")
    again = order.duplicated(["storm_id", "time"])
    dropped += Counter({OUTSIDE: int(outside.sum()), "storm and time repeated": int(again.sum())})
    return np.sort(order.index[~again])


def _with_basin_and_season(table: pd.DataFrame) -> pd.DataFrame:
    """A storm's season is that of its first row."""
    first = table.groupby("storm_id")[["time", "lat"]].transform("first")
    derived = {
        "basin": pd.Series(basin_of(table["lat"].to_numpy(), table["lon"].to_numpy())),
        "season": season_of(first["time"].dt.year, first["time"].dt.month, first["lat"] < 0),
    }
    return table.assign(
        **{name: table[name].fillna(v) if name in table else v for name, v in derived.items()}
    )


def _with_references(data: Dataset, source: Source, conversion: str | None) -> Dataset:
    """References in the labels' standard. One that needs a conversion is left unscored without."""
    table, names = data.table, []
    for name, standard in source.references.items():
        try:
            table[name] = for_comparison(data.column(name), standard, data.wind, conversion)
            names.append(name)
        except ZooError as error:
            log.warning("%s is not scored: %s", name, error)
    return replace(data, references=tuple(names))
