"""Lets `mlflow.pyfunc.load_model` load a strategy.

Stored models name this module, and MLflow calls its `_load_pyfunc`, so neither may move.
"""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from zoo.compose.manifest import load_model_folder
from zoo.compose.model import Model
from zoo.dataset.dataset import Dataset
from zoo.loading.load import Paths, load_data
from zoo.parsing.tables import to_csv
from zoo.registry import Registry
from zoo.results.applying import Applier
from zoo.storage.cache import cache_lease


@dataclass
class Estimates:
    model: Model
    registry: Registry

    def predict(self, data: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """Takes what `zoo.estimate` does, a table of observations, or a table of `path`s."""
        if not isinstance(data, pd.DataFrame):
            return self._estimate(data)
        if "path" in data:
            return self._estimate(data["path"].tolist())
        with tempfile.TemporaryDirectory() as folder:
            (table := Path(folder) / "observations.csv").write_bytes(to_csv(data))
            return self._estimate(table)

    @cache_lease()
    def _estimate(self, data: Paths | Dataset) -> pd.DataFrame:
        if not isinstance(data, Dataset):
            data = load_data(data, grid=self.model.grid, registry=self.registry)
        return Applier(self.model, self.registry.catalogue).apply(data).table


def _load_pyfunc(path: str) -> Estimates:
    registry = Registry()
    return Estimates(load_model_folder(Path(path), registry.catalogue), registry)
