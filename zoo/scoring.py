"""Verifies anyone's estimates against a best track, on the cases that they share."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from zoo.data.dataset import Source
from zoo.data.discovery import read_files
from zoo.data.load import Paths, as_list
from zoo.data.observations import read_tracks
from zoo.data.tracks import Tracks, attach
from zoo.data.wind import for_comparison
from zoo.errors import ZooError, listed, unknown
from zoo.evaluation.comparison import Comparison
from zoo.registry import Registry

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

    The cases are the fixes of the technique that has fewest. Each is paired with the nearest fix of
    every other, and verified against the track interpolated to its time. Aircraft fixes select
    cases, and are scored only when named in `techniques`.
    """
    catalogue = (registry or Registry()).catalogue
    tracks = Tracks(
        read_tracks([Path(each) for each in as_list(track)], catalogue, agency), None, convert
    )
    if not tracks.has_labels:
        raise ZooError(f"{listed(as_list(track))} has no winds to verify against")
    fixes: dict[str, pd.DataFrame] = {}
    for path in map(Path, as_list(files)):
        sources = read_files([path], catalogue)
        if not any(source.references for source in sources):
            raise ZooError(
                f"{path} holds no estimates: expected estimate_kt, an ADT listing or an f-deck"
            )
        for source in sources:
            for column in source.references:
                name = _name(column, path)
                table = _fixes(source, column, tracks, convert)
                if name in fixes and not fixes[name]["storm_id"].isin(table["storm_id"]).any():
                    table = pd.concat([fixes[name], table]).sort_values(
                        "time"
                    )  # another storm's file
                elif name in fixes:
                    name = f"{name} ({path})"
                fixes[name] = table
    names = {name.lower(): name for name in fixes}
    for name in techniques:
        if name.lower() not in names:
            raise ZooError(unknown("technique", name, fixes))
    chosen = (
        [names[name.lower()] for name in techniques]
        or [n for n in fixes if n != AIRCRAFT]
        or [AIRCRAFT]
    )
    for name in chosen:
        if fixes[name]["best_track_kt"].isna().all():
            raise ZooError(f"no fix of {name} lies on the best track: check its storms and times")
    cases = min((fixes[name].dropna(subset="best_track_kt") for name in chosen), key=len)
    near = ""
    if aircraft_hours is not None:
        if AIRCRAFT not in fixes:
            raise ZooError("there are no aircraft fixes: add the storm's f-deck")
        cases = cases[_nearest(cases, fixes[AIRCRAFT], 60 * aircraft_hours, "found") == 1]
        near = f", within {aircraft_hours:g} h of an aircraft fix"
    cases = cases.reset_index(drop=True)
    paired = {
        name: _nearest(cases, fixes[name].dropna(subset="wind"), tolerance_minutes, "wind")
        for name in chosen
    }
    comparison = Comparison.shared(cases, paired)
    board = comparison.leaderboard()
    board.attrs["caption"] = (
        f"{len(comparison.cases):,} shared cases from {comparison.storms}"
        f" storm{'s' * (comparison.storms > 1)}, paired within"
        f" {tolerance_minutes:g} minutes{near}; knots ({tracks.wind})"
    )
    return board


def _name(column: str, path: Path) -> str:
    if column != "estimate_kt":
        return column.removesuffix("_wind_kt").upper()
    return path.parent.name or path.stem if path.stem == "predictions" else path.stem


def _fixes(source: Source, column: str, tracks: Tracks, conversion: str | None) -> pd.DataFrame:
    table = source.table
    if (
        "split" in table and (table["split"] == "test").any()
    ):  # a run's own training rows prove nothing
        table = table[table["split"] == "test"]
    wind = for_comparison(
        table[column].to_numpy(float), source.references[column], tracks.wind, conversion
    )
    table = (
        table.drop(columns="wind_kt", errors="ignore")
        .assign(wind=wind, found=1)
        .reset_index(drop=True)
    )
    table = attach(table, tracks)[0].astype({"storm_id": object, "time": "datetime64[s]"})
    truth = table["wind_kt"].where((table["wind_kt"] >= source.min_wind_kt) & table["wind"].notna())
    return table.assign(best_track_kt=truth)[
        ["storm_id", "time", "wind", "found", "best_track_kt"]
    ].sort_values("time")


def _nearest(cases: pd.DataFrame, fixes: pd.DataFrame, minutes: float, column: str) -> np.ndarray:
    within = pd.Timedelta(seconds=round(60 * minutes))
    paired = pd.merge_asof(
        cases[["storm_id", "time"]],
        fixes,
        on="time",
        by="storm_id",
        tolerance=within,
        direction="nearest",
    )
    return np.asarray(paired[column], float)
