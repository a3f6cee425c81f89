"""An engine for estimates that are repeated as a storm's record grows."""

from typing import Any

import pandas as pd

from zoo.base.columns import Array
from zoo.base.memory import Memory
from zoo.compose.engine import Engine
from zoo.compose.outputs import as_columns
from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.interfaces import Features, Sequences
from zoo.registry.catalogue import Catalogue


class RememberingEngine(Engine):
    """Shows a model of images each view once. The other steps are cheap, and see every row."""

    def __init__(self, data: Dataset, catalogue: Catalogue, device: str, memory: Memory) -> None:
        super().__init__(data, catalogue, device)
        self.memory = memory

    def _one_fit(self, step: Step, fold: int, x: Features) -> Any:
        afresh = super()._one_fit
        if x.pictures is None or isinstance(x, Sequences):
            return afresh(step, fold, x)

        def find(rows: Array) -> pd.DataFrame:
            return as_columns(afresh(step, fold, x.take(rows)), len(rows), len(step.at_kt))

        identities = pd.concat([x.pictures.identities(), x.columns], axis=1, ignore_index=True)
        return self.memory.recall(f"{step.key} {fold}", identities, find)
