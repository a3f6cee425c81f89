"""Moves frames onto the centre that their pictures show, and refuses those that show no cyclone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from zoo.base.columns import Array, text_column
from zoo.base.memory import Memory
from zoo.base.progress import progress
from zoo.base.table import Table
from zoo.dataset.dataset import Dataset
from zoo.interfaces import CentreFinder
from zoo.registry.catalogue import Catalogue, Component
from zoo.storms.geography import displace, wrap

REFINED = "refined"
MOVE = ("east_km", "north_km")
DIRECTIONS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
FARTHEST_MOVE_KM = 250  # beyond which a frame would lack much of one side of the storm
SAMPLED_FRAMES, LEAST_PASSING = 48, 0.8


def refined(
    data: Dataset, origins: Sequence[str], catalogue: Catalogue, memory: Memory | None = None
) -> Dataset:
    """Recentres the rows whose `centre` is one of these origins, with the last centre finder."""
    is_guess = text_column(data.table, "centre").isin(origins) & (data.table["reason"] == "")
    if data.frames is None or not is_guess.any():
        return data
    finders = list(catalogue.of_kind("centre_finder").values())
    if not finders:
        return data
    guessed, moves = data.take(np.flatnonzero(is_guess)), np.zeros((len(data), 2))

    def find(rows: Array) -> Table:
        return _found(finders[-1].build(), guessed.take(rows))

    moves[is_guess] = (
        (memory or Memory()).recall("centres", _identities(guessed), find).matrix(MOVE)
    )
    return moved(data, moves)


def inspected(
    data: Dataset, catalogue: Catalogue, memory: Memory | None = None
) -> tuple[Dataset, Array]:
    """With a `reason` for each frame that an inspector refuses, and a warning for each it moves."""
    warnings, memory = np.full(len(data), "", object), memory or Memory()
    for component in catalogue.of_kind("inspector").values():
        moves, reasons = _verdicts(component, data, data.usable_rows(), memory)
        is_far = np.hypot(*moves.T) > FARTHEST_MOVE_KM
        reasons[is_far] = [
            f"the storm seems to lie {_way(*km)} of this position" for km in moves[is_far]
        ]
        moves[reasons != ""] = 0
        data, rows = moved(data, moves), np.flatnonzero(moves.any(axis=1))
        reasons[rows] = _verdicts(component, data, rows, memory)[1][rows]  # now in full view
        warnings[rows] = [f"centre moved {_way(*km)} to fit the picture" for km in moves[rows]]
        reasons = data.table["reason"].where(reasons == "", reasons)
        data = replace(data, table=data.table.assign(reason=reasons))
    return data, np.where(data.table["reason"] == "", warnings, "")


def passes_inspection(data: Dataset, catalogue: Catalogue) -> bool:
    """Whether these are pictures of the kind that the inspectors know, going by a sample."""
    if data.frames is None:
        return False
    rows = data.usable_rows()
    sample = data.take(rows[:: 1 + len(rows) // SAMPLED_FRAMES])
    return bool((inspected(sample, catalogue)[0].table["reason"] == "").mean() >= LEAST_PASSING)


def _found(finder: CentreFinder, data: Dataset) -> Table:
    frames, moves = data.pictures(), []
    with progress(len(data), "centring", "frame") as bar:
        for frame, lat in zip(frames.batches(1), data.column("lat"), strict=True):
            moves.append(finder.find(frame.kelvin()[0], frames.grid, lat))
            bar.update()
    return Table(dict(zip(MOVE, np.array(moves, float).T, strict=True)), len(moves))


def _verdicts(
    inspector: Component, data: Dataset, rows: Array, memory: Memory
) -> tuple[Array, Array]:
    """For every row, though only these are looked at: (east, north) to the storm, and a reason."""
    moves, reasons = np.zeros((len(data), 2)), np.full(len(data), "", object)
    shown = data.take(rows)

    def find(new: Array) -> Table:
        return Table.of(inspector.build().inspect(shown.pictures().take(new), shown.southern[new]))

    if len(rows):
        found = memory.recall(f"inspector {inspector.name}", _identities(shown), find)
        moves[rows], reasons[rows] = found.matrix(MOVE), found["reason"]
    return moves, reasons


def _identities(data: Dataset) -> Table:
    place = {"lat": data.column("lat"), "southern": data.southern}
    return data.pictures().identities().updated(place)


def moved(data: Dataset, moves: Array) -> Dataset:
    """By whole pixels, so that `lat` and `lon` are exactly the centre that models will use."""
    frames, table = data.pictures(), data.table
    moves = np.rint(moves / frames.grid.km_per_pixel) * frames.grid.km_per_pixel
    is_moved = pd.Series(moves.any(axis=1))
    if not is_moved.any():
        return data
    lat, lon = displace(data.column("lat"), data.column("lon"), *moves.T)
    origin = text_column(table, "centre").replace("", "given").str.removesuffix(f", {REFINED}")
    table = table.assign(
        lat=table["lat"].mask(is_moved, lat.round(3)),
        lon=table["lon"].mask(is_moved, wrap(lon).round(3)),
        centre=text_column(table, "centre").mask(is_moved, origin + f", {REFINED}"),
    )
    return replace(data, table=table, frames=frames.centred_on(*moves.T))


def _way(east_km: float, north_km: float) -> str:
    direction = DIRECTIONS[round(np.arctan2(east_km, north_km) / (np.pi / 4)) % 8]
    return f"{10 * round(np.hypot(east_km, north_km) / 10)} km {direction}"
