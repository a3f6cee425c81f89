"""Verifies anyone's estimates against a best track, on the cases that they share."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from zoo.data.dataset import Source
from zoo.data.discovery import read_files
from zoo.data.grid import Array
from zoo.data.load import Paths, as_list
from zoo.data.observations import read_tracks
from zoo.data.tracks import Tracks, attach
from zoo.data.wind import for_comparison
from zoo.errors import ZooError, listed, unknown
from zoo.evaluation.comparison import Comparison
from zoo.plugins import Catalogue
from zoo.registry import Registry

log = logging.getLogger(__name__)

AIRCRAFT = "AIRCRAFT"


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
    """A row of scores for each technique.

    The cases are the fixes of the technique that has fewest, each paired with the nearest fix of
    every other. A fix is verified against the track at its own time, so that no technique gains
    from setting the cases. Aircraft fixes select cases, and are scored only when named.
    """
    catalogue = (registry or Registry()).catalogue
    tracks = Tracks(
        read_tracks([Path(each) for each in as_list(track)], catalogue, agency), None, convert
    )
    if not tracks.has_labels:
        raise ZooError(f"{listed(as_list(track))} has no winds to verify against")
    fixes = _read_fixes(as_list(files), catalogue, tracks, convert)
    names = {name.lower(): name for name in fixes}
    for name in techniques:
        if name.lower() not in names:
            raise ZooError(unknown("technique", name, fixes))
    chosen = (
        [names[name.lower()] for name in techniques]
        or [n for n in fixes if n != AIRCRAFT]
        or [AIRCRAFT]
    )
    verified = {name: fixes[name].dropna(subset="error") for name in chosen}
    for name in (name for name, table in verified.items() if table.empty):
        raise ZooError(f"no fix of {name} lies on the best track: check its storms and times")
    cases, near = min(verified.values(), key=len), ""
    if aircraft_hours is not None:
        if AIRCRAFT not in fixes:
            raise ZooError("there are no aircraft fixes: add the storm's f-deck")
        cases = cases[_nearest(cases, fixes[AIRCRAFT].assign(error=0), 60 * aircraft_hours) == 0]
        near = f", within {aircraft_hours:g} h of an aircraft fix"
    truth = cases["best_track_kt"].to_numpy()
    paired = {
        name: truth + _nearest(cases, each, tolerance_minutes) for name, each in verified.items()
    }
    comparison = Comparison.shared(cases.reset_index(drop=True), paired)
    board = comparison.leaderboard()
    board.attrs["caption"] = (
        f"{len(comparison.cases):,} shared cases from {comparison.storms}"
        f" storm{'s' * (comparison.storms > 1)}, paired within"
        f" {tolerance_minutes:g} minutes{near}; knots ({tracks.wind})"
    )
    return board


def _read_fixes(
    files: list[str], catalogue: Catalogue, tracks: Tracks, conversion: str | None
) -> dict[str, pd.DataFrame]:
    fixes: dict[str, pd.DataFrame] = {}
    for path in map(Path, files):
        found = [
            (each, column) for each in read_files([path], catalogue) for column in each.references
        ]
        if not found:
            raise ZooError(
                f"{path} holds no estimates: expected our CSV, an ADT listing or an f-deck"
            )
        for source, column in found:
            name, table = _name(column, path), _errors(source, column, tracks, conversion)
            if name in fixes and fixes[name]["storm_id"].isin(table["storm_id"]).any():
                name = f"{name} ({path})"  # not another storm's file, but a rival for the same one
            fixes[name] = pd.concat([fixes.get(name), table]).sort_values("time")
    return fixes


def _name(column: str, path: Path) -> str:
    if column != "estimate_kt":
        return column.removesuffix("_wind_kt").upper()
    return path.resolve().parent.name if path.stem == "predictions" else path.stem


def _errors(source: Source, column: str, tracks: Tracks, conversion: str | None) -> pd.DataFrame:
    table, standard = source.table, source.references[column]
    if "split" in table and (table["split"] == "test").any():  # training rows prove nothing
        table = table[table["split"] == "test"]
    wind = for_comparison(table[column].to_numpy(float), standard, tracks.wind, conversion)
    table, unmatched = attach(table.assign(wind_kt=np.nan).reset_index(drop=True), tracks)
    if unmatched:
        log.warning("no best track matches %s", listed(unmatched))
    truth = table["wind_kt"].where(table["wind_kt"] >= source.min_wind_kt)
    rows = table[["storm_id", "time"]].astype({"storm_id": object, "time": "datetime64[s]"})
    return rows.assign(best_track_kt=truth, error=wind - truth)


def _nearest(cases: pd.DataFrame, fixes: pd.DataFrame, minutes: float) -> Array:
    """The error of the fix nearest to each case; NaN if none is within so many minutes."""
    within, times = pd.Timedelta(seconds=round(60 * minutes)), cases[["storm_id", "time"]]
    paired = pd.merge_asof(
        times, fixes, "time", by="storm_id", tolerance=within, direction="nearest"
    )
    return np.asarray(paired["error"], float)
