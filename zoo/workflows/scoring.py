"""Verifies anyone's estimates against a best track, on the cases that they share."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from zoo.base.columns import Array, text_column
from zoo.base.errors import ZooError, listed, unknown
from zoo.evaluation.comparison import LEAST_COVERAGE, Comparison
from zoo.evaluation.verdicts import LOOKS_AHEAD, verdicts
from zoo.loading.load import Paths, as_list
from zoo.loading.sources import read_sources, read_tracks
from zoo.registry import Registry
from zoo.registry.catalogue import Catalogue
from zoo.storms.plausibility import SAY_THE_UNIT, unit_by_ratio
from zoo.storms.source import LEARNED_FROM, LOOKS_AHEAD_MARK, Source
from zoo.storms.targets import ESTIMATE, Quantity
from zoo.storms.tracks import Tracks, attach
from zoo.storms.units import OTHER_SPEEDS
from zoo.storms.wind import for_comparison

log = logging.getLogger(__name__)

AIRCRAFT = "AIRCRAFT"


@dataclass
class Fixes:
    """Each technique's fixes in time order, with the track's wind and their error."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    own_files: list[str] = field(default_factory=list)  # techniques given as a table of estimates


def score(
    files: Paths,
    track: Paths,
    *,
    tolerance_minutes: float = 90,
    aircraft_hours: float | None = None,
    techniques: Sequence[str] = (),
    agency: str | None = None,
    convert: str | None = None,
    registry: Registry | None = None,
) -> pd.DataFrame:
    """Scores techniques against a best track, at the times that they all cover.

    The technique with the fewest fixes sets those times. Each of its fixes is paired with the
    nearest fix of every other technique. A fix is verified against the track at its own time, so
    that no technique gains from setting the times.

    Args:
        files: our CSV, ADT listings or f-decks.
        track: the best tracks.
        tolerance_minutes: how far apart paired fixes may be.
        aircraft_hours: keep only the cases within so many hours of an aircraft fix.
        techniques: those to compare; by default all that overlap enough. Aircraft fixes are scored
            only when named here.
        agency: whose winds to take from a track that has several.
        convert: the conversion to use if averaging periods differ.
        registry: by default the bundled one, with the working folder's.

    Returns:
        A row of scores for each technique. Its `attrs` has a `caption`, and `notes` with the
        verdict.

    Raises:
        ZooError: for a mistake in the input, or if there is nothing to score.

    Example:
        ```python
        board = zoo.score(["ours.csv", "fal092021.dat"], "bal092021.dat", aircraft_hours=3)
        ```
    """
    catalogue = (registry or Registry()).catalogue
    paths = [Path(each) for each in as_list(track)]
    tracks = Tracks(
        read_tracks(paths, catalogue, agency), None, convert, catalogue.targets.values()
    )
    if not tracks.has_labels:
        raise ZooError(f"{listed(paths)} has no winds to verify against")
    fixes = _read_fixes(as_list(files), catalogue, tracks, convert)
    verified = {name: table.dropna(subset="error") for name, table in fixes.tables.items()}
    asked = _by_name(techniques, list(verified)) or fixes.own_files
    others = [] if techniques else [name for name in verified if name not in (*asked, AIRCRAFT)]
    chosen = _comparable(verified, asked, others, tolerance_minutes)
    for name in chosen:
        if verified[name].empty:
            raise ZooError(f"no fix of {name} lies on the best track: check its storms and times")
        _question_units(name, verified[name])
    cases, paired = _pair({name: verified[name] for name in chosen}, tolerance_minutes)
    near = ""
    if aircraft_hours is not None:
        if AIRCRAFT not in verified:
            raise ZooError("there are no aircraft fixes: add a file that has the storm's")
        flights = fixes.tables[AIRCRAFT].assign(error=0)
        is_near = _nearest(cases, flights, 60 * aircraft_hours) == 0
        cases, paired = cases[is_near], paired[is_near]
        near = f", within {aircraft_hours:g} h of an aircraft fix"
    comparison = Comparison.shared(cases, paired)
    board = comparison.leaderboard()
    for target in _further_targets(catalogue):
        own = {name: verified[name] for name in comparison.names if target.name in verified[name]}
        errors = {
            n: _nearest(comparison.cases, f, tolerance_minutes, target.name) for n, f in own.items()
        }
        rmse = pd.DataFrame(errors).dropna(axis=1, how="all").dropna().pow(2).mean() ** 0.5
        if rmse.notna().any():
            board[f"{target.name}_rmse"] = board["name"].map(rmse)
    board["really_worse_than"] = board["name"].map(comparison.by_storm.really_worse_than())
    storms = "1 storm" if comparison.storms == 1 else f"{comparison.storms} storms"
    board.attrs["caption"] = (
        f"{len(comparison.cases):,} shared cases from {storms}, paired within"
        f" {tolerance_minutes:g} minutes{near}; knots ({tracks.wind})"
    )
    board.attrs["notes"] = verdicts(comparison.by_storm)
    if left_out := [f"{name} ({len(verified[name]):,})" for name in others if name not in chosen]:
        log.warning(
            "not scored, because too few of their fixes coincide with the others': %s."
            " --technique names those to compare", listed(left_out, 30),
        )  # fmt: skip
    return board


def _by_name(wanted: Sequence[str], present: list[str]) -> list[str]:
    names = {name.removesuffix(LOOKS_AHEAD).lower(): name for name in present}
    names |= {name.lower(): name for name in present}
    for name in wanted:
        if name.lower() not in names:
            raise ZooError(unknown("technique", name, present))
    return [names[name.lower()] for name in wanted]


def _comparable(
    fixes: Mapping[str, pd.DataFrame], asked: list[str], others: list[str], minutes: float
) -> list[str]:
    """Those asked for, and each of the others that leaves shared cases in enough 6-hour periods."""

    def periods(names: list[str]) -> int:
        cases, paired = _pair({name: fixes[name] for name in names}, minutes)
        shared = cases[paired.notna().all(axis=1)]
        return int(shared.groupby(["storm_id", shared["time"].dt.round("6h")]).ngroups)

    others = sorted(others, key=lambda name: -periods([name]))
    chosen = list(asked or others[:1] or [AIRCRAFT])
    enough = max(LEAST_COVERAGE * periods(chosen), 1)
    for name in others:
        if name not in chosen and periods([*chosen, name]) >= enough:
            chosen.append(name)
    return chosen


def _pair(fixes: Mapping[str, pd.DataFrame], minutes: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The cases, and each technique's wind on them: the track's there, plus its own error."""
    cases = min(fixes.values(), key=len).reset_index(drop=True)
    truth = cases["best_track_kt"]
    return cases, pd.DataFrame({n: truth + _nearest(cases, f, minutes) for n, f in fixes.items()})


def _question_units(name: str, fixes: pd.DataFrame) -> None:
    """Refuse winds that follow the track in another unit, and warn of those that may."""
    truth = fixes["best_track_kt"].to_numpy()
    wind = truth + fixes["error"].to_numpy()
    if len(truth) >= 5 and abs(np.median(wind / truth) * OTHER_SPEEDS["mph"] - 1) < 0.025:
        log.warning(
            "the winds of %s are about 1.15 of the track's, as if they were in mph; if so, %s",
            name, SAY_THE_UNIT,
        )  # fmt: skip
    if not (unit := unit_by_ratio(wind, truth)):
        return
    doubt = (
        f"the winds of {name} are {np.median(wind / truth):.2f} of the track's, as if they were in"
        f" {unit} or the track's in {'km/h' if unit == 'm/s' else 'm/s'}; {SAY_THE_UNIT}"
    )
    # A poor technique can be that far off, but it would not follow the track once rescaled.
    misfit = np.abs(wind * OTHER_SPEEDS[unit] - truth).mean()
    if len(truth) >= 5 and misfit < 0.75 * np.abs(truth - truth.mean()).mean():
        raise ZooError(doubt)
    log.warning(doubt)


def _read_fixes(
    files: list[str], catalogue: Catalogue, tracks: Tracks, conversion: str | None
) -> Fixes:
    fixes = Fixes()
    found = [(Path(file), *each) for file in files for each in _estimates_in(Path(file), catalogue)]
    for path, source, column in found:
        name = _name(column, path)
        if source.model and any(c == column and s.model != source.model for _, s, c in found):
            name += f"_{source.model.upper()}"
        warnings = text_column(source.table, "warning") if column == ESTIMATE else []
        if source.looks_ahead or any(LOOKS_AHEAD_MARK in each for each in warnings):
            name += LOOKS_AHEAD
        table = _errors(source, column, tracks, conversion, _further_targets(catalogue))
        earlier = fixes.tables.get(name)
        if earlier is not None and earlier["storm_id"].isin(table["storm_id"]).any():
            name = f"{name} ({path})"  # not another storm's file, but a rival for the same one
        fixes.tables[name] = pd.concat([fixes.tables.get(name), table]).sort_values("time")
        if column == ESTIMATE and name not in fixes.own_files:
            fixes.own_files.append(name)
    return fixes


def _estimates_in(path: Path, catalogue: Catalogue) -> list[tuple[Source, str]]:
    sources = read_sources([path], catalogue)
    if found := [(source, column) for source in sources for column in source.references]:
        return found
    raise ZooError(f"{path} holds no estimates: expected our CSV, or another technique's fixes")


def _name(column: str, path: Path) -> str:
    if column != ESTIMATE:
        return column.removesuffix("_wind_kt").upper()
    return path.resolve().parent.name if path.stem == "predictions" else path.stem


def _further_targets(catalogue: Catalogue) -> list[Quantity]:
    return [target for target in catalogue.targets.values() if not target.is_wind]


def _errors(
    source: Source, column: str, tracks: Tracks, conversion: str | None, further: list[Quantity]
) -> pd.DataFrame:
    """The wind's in `error`, and each further target's under its name."""
    table, standard = _fair_rows(source.table), source.references[column]
    wind = for_comparison(table[column].to_numpy(float), standard, tracks.wind, conversion)
    further = [
        each for each in further if each.estimate in table and each.label in tracks.label_names
    ]
    estimates = {each: table[each.estimate].to_numpy(float) for each in further}
    unlabelled = table.drop(columns=tracks.label_names, errors="ignore").reset_index(drop=True)
    table, unmatched = attach(unlabelled, tracks)
    if unmatched:
        log.warning("no best track matches %s", listed(unmatched))
    truth = table["wind_kt"].where(table["wind_kt"] >= source.min_wind_kt)
    rows = table[["storm_id", "time"]].astype({"storm_id": object, "time": "datetime64[s]"})
    others = {each.name: values - table[each.label] for each, values in estimates.items()}
    return rows.assign(best_track_kt=truth, error=wind - truth, **others)


def _fair_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Storms that a model learned from prove nothing."""
    split = text_column(table, "split")
    if (split == "test").any():
        table = table[split == "test"]
    elif (split == "train").any():
        raise ZooError(
            "these estimates have training rows and no test rows; if the model did not learn from"
            " them, delete the column 'split'"
        )
    is_learned = text_column(table, LEARNED_FROM).str.lower().isin(["true", "1", "1.0"])
    storms = listed(table["storm_id"][is_learned].unique())
    if is_learned.all():
        raise ZooError(
            f"the model learned from all these storms ({storms}), so they cannot test it"
        )
    if is_learned.any():
        log.warning("not scored, because the model learned from them: %s", storms)
    return table[~is_learned]


def _nearest(
    cases: pd.DataFrame, fixes: pd.DataFrame, minutes: float, error: str = "error"
) -> Array:
    """The error of the fix nearest to each case; NaN if none is within so many minutes."""
    within, times = pd.Timedelta(seconds=round(60 * minutes)), cases[["storm_id", "time"]]
    paired = pd.merge_asof(
        times, fixes, "time", by="storm_id", tolerance=within, direction="nearest"
    )
    return np.asarray(paired[error], float)
