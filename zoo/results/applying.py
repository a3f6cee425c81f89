"""The one way from a model and new data to the table that users get."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from zoo.base.columns import Array, text_column
from zoo.base.errors import ZooError
from zoo.base.memory import Memory
from zoo.compose.engine import Engine
from zoo.compose.model import Model
from zoo.compose.outputs import REASON, WARNING, joined_warnings
from zoo.dataset.dataset import Dataset
from zoo.loading.centring import inspected, refined
from zoo.registry.catalogue import Catalogue
from zoo.results.estimates import estimates_table, with_learned_marked
from zoo.storage.cache import mark_used
from zoo.storms.land import land_share
from zoo.storms.source import EARLIER_WIND
from zoo.storms.targets import ESTIMATE
from zoo.storms.tracks import TYPED
from zoo.storms.wind import SAME_INTENSITY_NUMBER, WindStandard, for_comparison

GALE_KT = 34
FAR_INLAND = "this position is far inland, which may lower the estimate: check its signs"


@dataclass(frozen=True)
class Applied:
    table: pd.DataFrame
    data: Dataset  # with the centres that were used, and a row for each of the table's
    engine: Engine  # over its usable rows
    wind: WindStandard  # of the table


@dataclass
class Applier:
    """A model with the user's choices. A second call works only on frames that are new to it."""

    model: Model
    catalogue: Catalogue
    averaging_minutes: int | None = None
    convert: str | None = None
    inspect: bool = True
    device: str = "auto"
    memory: Memory = field(default_factory=Memory)

    def apply(self, data: Dataset) -> Applied:
        model = self.model
        if data.frames:
            data.frames.mark_used()
        if model.folder:
            mark_used(model.folder)
        elif not model.root.learns:  # then it has no standard of its own
            minutes = self.averaging_minutes or (10 if data.wind.averaging_minutes == 10 else 1)
            model = replace(model, wind=WindStandard("", minutes))
            data = _with_earlier_wind(data, model.wind)
        wanted = _wanted_standard(model, self.averaging_minutes, self.convert)
        data, moves = self.checked(data)
        whole, gaps = model.domain.with_gaps_filled(data)
        engine = model.engine(whole, self.catalogue, self.device, self.memory)
        table = estimates_table(model, engine, data, wanted, self.convert)
        table = with_learned_marked(table, model, data)
        own = joined_warnings([moves, _doubts_of_place(table, data), gaps])
        own = np.where(table[REASON] == "", own, "")
        table[WARNING] = joined_warnings([own, table[WARNING].to_numpy(object)])
        return Applied(table, data, engine, wanted)

    def checked(self, data: Dataset) -> tuple[Dataset, Array]:
        """Centred and inspected, with a warning for each centre that a picture contradicts."""
        if not (self.inspect and self.model.inspects and data.frames) or data.simulated:
            return data, np.full(len(data), "", object)
        data = refined(data, [TYPED], self.catalogue, self.memory)
        return inspected(data, self.catalogue, self.memory)


def _doubts_of_place(table: pd.DataFrame, data: Dataset) -> Array:
    """A typed position may have lost a minus sign."""
    is_typed = text_column(data.table, "centre").str.startswith(TYPED)
    rows = np.flatnonzero(is_typed & (table[ESTIMATE] >= GALE_KT))
    warnings = np.full(len(data), "", object)
    if len(rows):
        land = land_share(data.column("lat")[rows], data.column("lon")[rows], 250)
        warnings[rows[land > 0.9]] = FAR_INLAND
    return warnings


def _wanted_standard(model: Model, minutes: int | None, conversion: str | None) -> WindStandard:
    """One of the model's own, unless it has none of that period or a conversion is named."""
    winds = [model.wind] if conversion else model.winds
    own = [each for each in winds if minutes in (None, each.averaging_minutes)]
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
