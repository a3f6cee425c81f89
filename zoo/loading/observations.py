"""Turns one descriptor's tables, files and tracks into a single labelled source."""

import functools
import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from zoo.base.columns import Array, plain_name, text_column
from zoo.base.errors import ZooError, listed, unknown
from zoo.dataset.dataset import ALWAYS_LABELS
from zoo.loading.combining import as_corpus, combine, with_corpora_changed
from zoo.loading.framing import with_origin
from zoo.loading.joining import join
from zoo.loading.plain import plain_picture
from zoo.loading.simulate import simulate
from zoo.loading.sources import read_sources, read_tracks, vetted
from zoo.loading.typed import NOTHING_TYPED, Typed
from zoo.parsing.pictures import calibrations, centred_picture
from zoo.parsing.tables import read_observations, stated_standard
from zoo.registry.catalogue import Catalogue
from zoo.registry.descriptor import FILE_NAME, Descriptor, descriptor_at
from zoo.storms.source import Source
from zoo.storms.tracks import TYPED, Tracks, attach, place_wide
from zoo.storms.wind import WindStandard

log = logging.getLogger(__name__)

MAX_NESTING = 8


def default_name(path: Path) -> str:
    """Of a data set that states none: its YAML file's name, or the folder's for a dataset.yaml."""
    if path.is_dir():
        return path.resolve().name
    return path.parent.resolve().name if path.stem.lower() == Path(FILE_NAME).stem else path.stem


def observe(
    descriptor: Descriptor,
    catalogue: Catalogue,
    dropped: Counter[str],
    depth: int = 0,
    typed: Typed = NOTHING_TYPED,
    given: Sequence[Source] = (),
) -> Source:
    """`given` sources are in memory already."""
    if depth > MAX_NESTING:
        raise ZooError(f"{descriptor.folder}: data sets include each other in a cycle")

    def read(paths: list[Path]) -> list[Source]:
        time = typed.time and typed.time.isoformat()
        return read_sources(paths, catalogue, descriptor.agency, dropped, time)

    stated = WindStandard(**descriptor.wind) if descriptor.wind else None
    sources, plain = vetted(given, descriptor.name, catalogue, dropped), []
    if descriptor.table:
        path = descriptor.path(descriptor.table)
        sources += vetted(
            [_described_table(descriptor, path, stated)], path.name, catalogue, dropped
        )
    if descriptor.simulate is not None:
        sources.append(simulate(**descriptor.simulate))
    for file in descriptor.files:
        path = descriptor.path(file)
        if inner := descriptor.named.get(file) or descriptor_at(path):
            source = observe(inner, catalogue, dropped, depth + 1)
            sources.append(as_corpus(source, inner.name or default_name(path), inner.split))
        else:
            plain.append(path)
    sources += [plain_picture(plain, typed, catalogue)] if typed.is_plain_picture else read(plain)

    observed = [source for source in sources if source.kind == "observations"]
    paths = [source for source in sources if source.kind in ("track", "forecast")]
    named = [descriptor.path(name) for name in descriptor.tracks]
    paths = read_tracks(named, catalogue, descriptor.agency, dropped) + paths
    if not observed:
        observed, paths = [source for source in paths if source.kind == "track"], []
    observed = typed.before_tracks(observed)
    if paths:
        tracks = Tracks(paths, stated, descriptor.convert, catalogue.targets.values())
        observed = [_along(source, tracks, dropped, typed) for source in observed]
    if not any(len(source.table) for source in observed):
        causes = [f"{count} {why}" for why, count in dropped.items()]
        raise ZooError("; ".join(["found no observations", *causes]))
    if any("storm_id" not in source.table for source in observed):
        raise ZooError(
            "these pictures are not centred on a storm: give its position with --at, or a best"
            " track with --track"
        )

    targets = list(catalogue.targets.values())
    source = combine([with_origin(each) for each in observed], stated, descriptor.convert, targets)
    # Fixes that came with the observations, but not our own estimates saved beside them.
    joined = [("", s) for s in sources if s.kind == "fixes" and "estimate_kt" not in s.references]
    storms = source.table["storm_id"].unique()
    for name in descriptor.join:
        found = read([descriptor.path(name)])
        if not any(other.table["storm_id"].isin(storms).any() for other in found):
            raise ZooError(f"join: {name} has none of the data set's storms")
        joined += [(name, other) for other in found]
    for name, other in joined:
        if other.table["storm_id"].isin(storms).any():
            known = descriptor.join_known.get(name)
            source = join(source, other, name, known, descriptor.join_within_hours)
    return _with_declared(source, descriptor)


def _described_table(descriptor: Descriptor, path: Path, wind: WindStandard | None) -> Source:
    references = [plain_name(name) for name in descriptor.references]
    units = {plain_name(name): unit for name, unit in descriptor.units.items()}
    table = read_observations(path, references, units)
    own = stated_standard(path, table)
    wind = own if own.averaging_minutes else wind
    if "image" not in table:
        return Source(table, wind=wind, origin=descriptor.folder.resolve())
    if not (km := descriptor.km_per_pixel):
        raise ZooError(f"{path} names pictures, so its dataset.yaml needs 'km_per_pixel'")
    scales: Sequence[tuple[Array | None, str] | None] = [(None, "")] * len(table)
    if descriptor.calibration:
        scales = calibrations(descriptor.path(descriptor.calibration), table["time"])
    files = _real_paths(descriptor.folder, table["image"].fillna("").str.replace("\\", "/"))
    table["picture"] = [
        centred_picture(file, scale[0], lambda *_: (km, km), f"{scale[1]} {km}")
        if file and scale
        else None
        for file, scale in zip(files, scales, strict=True)
    ]
    table["reason"] = ["" if scale else "no calibration for this date" for scale in scales]
    if descriptor.centres == TYPED:
        table["centre"] = text_column(table, "centre").replace("", TYPED)
    return Source(table, wind=wind, origin=_home_of(files, descriptor.folder.resolve()))


def _real_paths(folder: Path, names: Iterable[str]) -> list[str]:
    """So that a picture is the same one, whichever data set names it and by whatever path."""
    real_folder = functools.cache(lambda relative: (folder / relative).resolve())
    parts = (name.rpartition("/") for name in names)
    return [f"{real_folder(start + slash)}/{name}" if name else "" for start, slash, name in parts]


def _home_of(files: list[str], folder: Path) -> Path:
    """The data set whose own pictures these are, which may be another than the one in `folder`."""
    first = Path(next(filter(None, files), folder))
    if first.is_relative_to(folder):
        return folder
    return next((each for each in first.parents if (each / FILE_NAME).is_file()), folder)


def _along(source: Source, tracks: Tracks, dropped: Counter[str], typed: Typed) -> Source:
    table = source.table.reset_index(drop=True)
    if is_wide := "storm_id" not in table:
        placed = place_wide(table, tracks)
        if lost := len(table) - placed.index.nunique():
            dropped["no storm in the track at that time"] += lost
        table = placed.reset_index(drop=True)
    own_period = (source.wind or tracks.wind).averaging_minutes
    if tracks.has_labels and own_period != tracks.wind.averaging_minutes:
        table = table.drop(columns=tracks.label_names, errors="ignore")
    table, unmatched = attach(table, tracks)
    if is_wide:
        table = typed.among_placed(table, tracks)
    if unmatched:
        log.warning("no best track matches %s", listed(unmatched))
    if not tracks.has_labels:
        return replace(source, table=table)
    return with_corpora_changed(replace(source, table=table, wind=tracks.wind), wind=tracks.wind)


def _with_declared(source: Source, descriptor: Descriptor) -> Source:
    references = dict.fromkeys(map(plain_name, descriptor.references)) | source.references
    for name in references:
        if name not in source.table:
            raise ZooError(f"references: {unknown('column', name, source.table.columns)}")
        if name in ALWAYS_LABELS or source.table[name].dtype.kind not in "if":
            raise ZooError(f"references: '{name}' is not another technique's estimate in knots")
        winds = source.table[name].to_numpy(float)
        source.table[name] = np.where((winds > 0) & (winds < 999), winds, np.nan)
    labels = [plain_name(name) for name in descriptor.labels]
    if needed := {"storm_id", "time", "lat", "lon", "basin"} & set(labels):
        raise ZooError(f"labels: {listed(needed)} cannot be withheld")
    misspelt = [name for name in labels if name not in source.table]
    if misspelt and "wind_kt" in source.table:  # the real one would leak
        raise ZooError(f"labels: {unknown('column', misspelt[0], source.table.columns)}")
    if (column := plain_name(descriptor.split.get("column", ""))) in source.table:
        source.table["split"] = source.table[column]
    known = [plain_name(name) for name in descriptor.known_at_the_time]
    # What is stated for the whole replaces what its corpora state.
    for_all: dict[str, Any] = {"split": descriptor.split} if descriptor.split else {}
    if descriptor.min_wind_kt is not None:
        for_all["min_wind_kt"] = descriptor.min_wind_kt
    return replace(
        with_corpora_changed(source, **for_all),
        labels=(*source.labels, *labels),
        references=references,
        known_at_the_time=(*source.known_at_the_time, *known),
        min_wind_kt=for_all.get("min_wind_kt", source.min_wind_kt),
    )
