"""An engine for estimates that are repeated as a storm's record grows."""

from zoo.base.columns import Array
from zoo.base.memory import Memory
from zoo.base.table import Table, table_in
from zoo.compose.engine import Engine
from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.interfaces import Features, Sequences
from zoo.registry.catalogue import Catalogue


class RememberingEngine(Engine):
    """Shows a model of images each view once. The other steps are cheap, and see every row."""

    def __init__(self, data: Dataset, catalogue: Catalogue, device: str, memory: Memory) -> None:
        super().__init__(data, catalogue, device)
        self.memory = memory

    def _one_fit(self, step: Step, fold: int, x: Features) -> Table:
        afresh = super()._one_fit
        if x.pictures is None or isinstance(x, Sequences):
            return afresh(step, fold, x)

        def find(rows: Array) -> Table:
            return afresh(step, fold, x.take(rows))

        identities = table_in(x, "columns").updated(Table.of(x.pictures.identities()).columns)
        return self.memory.recall(f"{step.key} {fold}", identities, find)
