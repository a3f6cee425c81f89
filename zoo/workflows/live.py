"""Estimates for storms in progress, a few frames at a time."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from zoo.base.memory import Memory
from zoo.compose.model import Model
from zoo.dataset.dataset import Dataset
from zoo.dataset.record import extended
from zoo.loading.load import Data, as_dataset
from zoo.registry import Registry
from zoo.results.applying import Applier
from zoo.storage.cache import cache_lease
from zoo.storms.plausibility import refuse_gaps, refuse_jumps
from zoo.workflows.models import load_model


class Live:
    """Estimates storms in progress. Keeps a model and each storm's past in memory: 131 kB a frame.

    Args:
        model: as for `estimate`.
        averaging_minutes: the averaging period of the winds wanted.
        convert: the conversion to use if the model has no wind of that period.
        settings: parameters to override, for a strategy that needs no fit.
        inspect: whether to refine typed centres, and refuse unsound pictures.
        registry: by default the bundled one, with the working folder's.
        device: auto, cpu, cuda, cuda:N or mps.

    Raises:
        ZooError: if the model cannot be loaded.

    Example:
        ```python
        live = zoo.Live("hurricane")
        rows = live.update("0600.nc", at=(15.2, -135), storm="EP092014")
        rows = live.update("0630.nc", at=(15.3, -135.1), storm="EP092014")
        live.forget("EP092014")
        ```
    """

    def __init__(
        self,
        model: str | Path | Model,
        *,
        averaging_minutes: int | None = None,
        convert: str | None = None,
        settings: dict[str, object] | None = None,
        inspect: bool = True,
        registry: Registry | None = None,
        device: str = "auto",
    ) -> None:
        self.registry = registry or Registry()
        self.model = load_model(model, self.registry, settings)
        choices = averaging_minutes, convert, inspect, device
        self._applier = Applier(self.model, self.registry.catalogue, *choices)
        self._records: dict[str, Dataset] = {}
        self._memories: dict[str, Memory] = {}

    @cache_lease()
    def update(self, data: Data | Dataset, **loading: Any) -> pd.DataFrame:
        """Adds frames to their storms' records, and estimates them.

        A late frame takes its place in time. One that comes again replaces the earlier copy, unless
        it is unusable.

        Args:
            data: the new frames, as for `estimate`.
            **loading: for `load_data`, such as `track` or `at`.

        Returns:
            A row for each of these frames, as `estimate` would give with all that came so far.

        Raises:
            ZooError: for a mistake in the input. Nothing of that input is then remembered.
        """
        own = {"convert": self._applier.convert, "grid": self.model.grid, "registry": self.registry}
        data = as_dataset(data, **own, **loading)
        if data.frames:
            data.frames.mark_used()
        records, tables = {}, []
        for storm, rows in data.table.groupby("storm_id").indices.items():
            new = data.take(rows)
            applier = replace(self._applier, memory=self._memories.setdefault(storm, Memory()))
            records[storm] = _with_new(self._records.get(storm), new, applier)
            table = applier.table_of_filled(records[storm])
            tables.append(table[table["time"].isin(new.table["time"])])
        self._records |= records
        return pd.concat(tables, ignore_index=True)

    def forget(self, storm_id: str) -> None:
        """Frees the memory of a storm that has ended.

        Args:
            storm_id: its identifier. An unknown one is ignored.
        """
        self._records.pop(str(storm_id), None)
        self._memories.pop(str(storm_id), None)


def _with_new(record: Dataset | None, new: Dataset, applier: Applier) -> Dataset:
    record = extended(record, applier.filled(applier.checked(new)))
    refuse_gaps(record.table)
    refuse_jumps(record.table, "the storm's record")
    return record
