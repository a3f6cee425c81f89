"""Lets `mlflow.pyfunc.load_model` load a strategy, and so `mlflow models serve` serve it.

Stored models name this module, and MLflow calls its `_load_pyfunc`, so neither may move.
"""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from mlflow.exceptions import MlflowException
from mlflow.protos.databricks_pb2 import INVALID_PARAMETER_VALUE

from zoo.base.errors import ZooError
from zoo.compose.manifest import load_model_folder
from zoo.compose.model import Model
from zoo.loading.load import as_dataset
from zoo.registry import Registry
from zoo.results.applying import Applier
from zoo.storage.cache import cache_lease

SET_BY_THE_SERVER = "__pyfunc_model_path__"


class Refusal(MlflowException, ZooError):  # type: ignore[misc]
    """The server hides other errors' words, and puts all the pixels before MLflow's own."""

    def __init__(self, error: ZooError) -> None:
        super().__init__(str(error), INVALID_PARAMETER_VALUE)

    def serialize_as_json(self) -> str:
        return json.dumps({"error_code": self.error_code, "message": str(self)})


@dataclass
class Estimates:
    model: Model
    registry: Registry

    def predict(self, data: Any, params: dict[str, Any] | None = None) -> pd.DataFrame:
        """Takes what `zoo.estimate` does, JSON's rows or columns, or a table of `path`s."""
        try:
            with cache_lease():
                data = as_dataset(_as_data(data), grid=self.model.grid, registry=self.registry)
                table = Applier(self.model, self.registry.catalogue).apply(data).table
        except ZooError as error:
            raise Refusal(error) from error
        is_served = SET_BY_THE_SERVER in os.environ  # and JSON has no NaN
        return table.astype(object).where(table.notna(), None) if is_served else table


def _as_data(data: Any) -> Any:
    if isinstance(data, dict):
        data = [data] if np.ndim(data.get("time", "")) == 0 else _table(data)
    if isinstance(data, list) and all(isinstance(row, dict) for row in data):
        data = _table(data)
    if isinstance(data, pd.DataFrame) and "path" in data:
        data = data["path"].tolist()
    if SET_BY_THE_SERVER in os.environ and not isinstance(data, pd.DataFrame):
        raise ZooError("a served model reads no files: send rows like those of its input example")
    return data


def _table(content: Any) -> pd.DataFrame:
    try:
        return pd.DataFrame(content)
    except ValueError as error:
        raise ZooError(f"these are not the columns of a table: {error}") from error


def _load_pyfunc(path: str) -> Estimates:
    registry = Registry()
    return Estimates(load_model_folder(Path(path), registry.catalogue), registry)
