"""Reads files into sources, and reports what had to be left out of them."""

import fnmatch
import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from zoo.base.errors import ZooError, listed
from zoo.loading.discovery import read_files
from zoo.registry.catalogue import Catalogue
from zoo.registry.declarations import Column
from zoo.storms.labels import checked_labels
from zoo.storms.plausibility import without_jumps
from zoo.storms.source import Source

log = logging.getLogger(__name__)

MOST_NOTES = 10
BAD_ROW = "bad row or file"


def read_sources(
    paths: Sequence[Path],
    catalogue: Catalogue,
    agency: str | None = None,
    dropped: Counter[str] | None = None,
    time: str | None = None,
) -> list[Source]:
    """`agency` and `time` go to the readers that have such a parameter."""
    sources = read_files(paths, catalogue, {"agency": agency, "time": time}, dropped)
    return vetted(sources, listed((path.name for path in paths), 2), catalogue, dropped)


def vetted(
    sources: Sequence[Source], origin: str, catalogue: Catalogue, dropped: Counter[str] | None
) -> list[Source]:
    """Without impossible values. What is left out, here or by the reader, is told and counted."""
    sound, notes = [], []
    fills, targets = catalogue.declared(Column).values(), list(catalogue.targets.values())
    for source in sources:
        notes += source.skipped
        table = _without_fills(source.table, fills)
        if source.kind != "fixes":  # whose radii are estimates, under the labels' names
            table = checked_labels(table, targets, origin)
        if source.kind != "forecast":  # forecasts issued at different times may lie far apart
            table, strays = without_jumps(table, origin)
            notes += strays
        sound.append(replace(source, table=table))
    notes = list(dict.fromkeys(notes))
    for note in notes[:MOST_NOTES]:
        log.warning("left out: %s", note)
    if len(notes) > MOST_NOTES:
        log.warning("left out: %d more bad rows or files of %s", len(notes) - MOST_NOTES, origin)
    if notes and dropped is not None:
        dropped[BAD_ROW] += len(notes)
    return sound


def _without_fills(table: pd.DataFrame, columns: Iterable[Column]) -> pd.DataFrame:
    for column in columns:
        if not column.missing:
            continue
        for name in fnmatch.filter(table.columns, column.name):
            table = table.assign(**{name: table[name].mask(table[name].isin(column.missing))})
    return table


def read_tracks(
    paths: Sequence[Path],
    catalogue: Catalogue,
    agency: str | None,
    dropped: Counter[str] | None = None,
) -> list[Source]:
    sources = read_sources(paths, catalogue, agency, dropped)
    for source in sources:
        columns = set(source.table)
        if source.kind == "fixes" or "picture" in columns or not {"lat", "wind_kt"} & columns:
            raise ZooError(f"{listed(paths)}: this is not a best track")
    agencies = {source.wind.agency for source in sources if source.wind and source.wind.agency}
    if agency and agencies:
        log.info("the track's winds are those of %s", listed(sorted(agencies)))
    return sources
