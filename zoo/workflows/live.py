"""Estimates for storms in progress, a few frames at a time."""

from pathlib import Path
from typing import Any

import pandas as pd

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
    """Keeps a model and each storm's past in memory: 131 kB for each frame.

    The arguments are those of `estimate`.

    Example:
        >>> live = zoo.Live("hurricane")
        >>> live.update(zoo.from_arrays(kelvin, time=now, km_per_pixel=4, lat=15.2, lon=-135))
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

    @cache_lease()
    def update(self, data: Data | Dataset, **loading: Any) -> pd.DataFrame:
        """Returns a row for each of these frames, as `estimate` would with all that came so far.

        `data` and `loading` (such as `track` or `at`) are as for `load_data`. A late frame takes
        its place in time, and one that comes again replaces the earlier, unless it is unusable.
        Raises `ZooError` for a mistake in the input, and then remembers nothing of it.
        """
        own = {"convert": self._applier.convert, "grid": self.model.grid, "registry": self.registry}
        data = as_dataset(data, **own, **loading)
        records, tables = {}, []
        for storm, rows in data.table.groupby("storm_id").indices.items():
            new = data.take(rows)
            records[storm] = self._with_new(self._records.get(storm), new)
            table = self._applier.apply(records[storm]).table
            tables.append(table[table["time"].isin(new.table["time"])])
        self._records |= records
        return pd.concat(tables, ignore_index=True)

    def forget(self, storm_id: str) -> None:
        """Frees the memory of a storm that has ended."""
        self._records.pop(str(storm_id), None)

    def _with_new(self, record: Dataset | None, new: Dataset) -> Dataset:
        is_refused = self._applier.checked(new)[0].table["reason"] != ""
        record = extended(record, new, is_refused.to_numpy())
        refuse_gaps(record.table)
        refuse_jumps(record.table, "the storm's record")
        return record
