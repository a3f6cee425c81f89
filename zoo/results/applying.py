"""The one way from a model and new data to the table that users get."""

import functools
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from zoo.base.columns import Array, text_column
from zoo.base.errors import ZooError
from zoo.base.memory import Memory
from zoo.base.table import Table, texts
from zoo.compose.domain import with_gaps_filled
from zoo.compose.engine import Engine
from zoo.compose.model import Model
from zoo.compose.outputs import REASON, WARNING, joined_warnings
from zoo.dataset.dataset import MOVED, SMALL, Dataset
from zoo.imagery.frames import Frames
from zoo.loading.centring import inspected, refined
from zoo.registry.catalogue import Catalogue
from zoo.results.estimates import estimates_table, with_learned_marked
from zoo.storage.cache import mark_used
from zoo.storms.land import land_share
from zoo.storms.source import EARLIER_WIND
from zoo.storms.targets import ESTIMATE
from zoo.storms.tracks import TYPED
from zoo.storms.wind import SAME_INTENSITY_NUMBER, WindStandard, for_comparison

FRAMES_AT_ONCE = 400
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
        """A few storms at a time, so that memory does not grow with an archive's pictures."""
        model, wanted = self._standards(data)
        parts, checked, outputs = [data], [], []
        if data.frames:
            data.frames.mark_used()
            parts = list(data.storms_in_parts(FRAMES_AT_ONCE))
        for part in parts:
            applier = self if len(parts) == 1 else replace(self, memory=Memory())
            checked.append(applier.checked(part))
            engine, output = applier._estimated(model, applier.filled(checked[-1]))
            outputs.append(output)
            if data.frames:
                data.frames.release()
        data = _rejoined(checked)
        if len(parts) > 1:  # it computes only what a plot asks for
            engine = model.engine(data, self.catalogue, self.device)
        return Applied(
            self._table(model, Table.stacked(outputs), data, wanted), data, engine, wanted
        )

    def table_of_filled(self, data: Dataset) -> pd.DataFrame:
        """As `apply`, for data that have been through `checked` and `filled`."""
        model, wanted = self._standards(data)
        return self._table(model, self._estimated(model, data)[1], data, wanted)

    def checked(self, data: Dataset) -> Dataset:
        """Centred and inspected, with a warning for each centre that a picture contradicts."""
        if not (self.inspect and self.model.inspects and data.frames) or data.simulated:
            return data
        data = refined(data, [TYPED], self.catalogue, self.memory)
        data, warnings = inspected(data, self.catalogue, self.memory)
        return replace(data, table=data.table.assign(**{MOVED: warnings}))

    def filled(self, data: Dataset) -> Dataset:
        """With small pictures made whole, and a warning for each that lacked much."""
        whole, warnings = with_gaps_filled(data, self.model.domain.usual_gap)
        return replace(whole, table=data.table.assign(**{SMALL: warnings}))

    def _standards(self, data: Dataset) -> tuple[Model, WindStandard]:
        """The model in its own wind standard, and the standard that is wanted of it."""
        model = self.model
        if model.folder:
            mark_used(model.folder)
        elif not model.root.learns:  # then it has no standard of its own
            minutes = self.averaging_minutes or (10 if data.wind.averaging_minutes == 10 else 1)
            model = replace(model, wind=WindStandard("", minutes))
        return model, _wanted_standard(model, self.averaging_minutes, self.convert)

    def _estimated(self, model: Model, data: Dataset) -> tuple[Engine, Table]:
        if not model.folder and not model.root.learns:
            data = _with_earlier_wind(data, model.wind)
        engine = model.engine(data, self.catalogue, self.device, self.memory)
        output = model.estimates(engine, data)
        moved, small = (text_column(data.table, each).to_numpy(object) for each in (MOVED, SMALL))
        warnings = joined_warnings([moved, _doubts_of_place(output, data), small, output[WARNING]])
        return engine, output.updated({WARNING: np.where(output[REASON] == "", warnings, "")})

    def _table(
        self, model: Model, output: Table, data: Dataset, wanted: WindStandard
    ) -> pd.DataFrame:
        table = estimates_table(model, output, data, self.catalogue, wanted, self.convert)
        return with_learned_marked(table, model, data)


def _rejoined(parts: list[Dataset]) -> Dataset:
    """Parts of one data set, whose centres may have moved."""
    if len(parts) == 1:
        return parts[0]
    table = pd.concat([part.table for part in parts], ignore_index=True)
    if "centre" in table:
        table["centre"] = text_column(table, "centre")
    frames = functools.reduce(Frames.followed_by, (part.pictures() for part in parts))
    return replace(parts[0], table=table, frames=frames)


def _doubts_of_place(table: Table, data: Dataset) -> Array:
    """A typed position may have lost a minus sign."""
    is_typed = text_column(data.table, "centre").str.startswith(TYPED)
    rows = np.flatnonzero(is_typed & (table[ESTIMATE] >= GALE_KT))
    warnings = texts(len(data))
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
