"""An engine for estimates that are repeated as a storm's record grows."""

from typing import cast

from zoo.base.columns import Array
from zoo.base.memory import Memory
from zoo.base.table import Table, table_in
from zoo.compose.engine import Engine, Output
from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.imagery.frames import Frames
from zoo.interfaces import Features, FrameByFrame, Sequences
from zoo.registry.catalogue import Catalogue


class RememberingEngine(Engine):
    """Works on each frame's pixels once. The other steps are cheap, and see every row."""

    def __init__(self, data: Dataset, catalogue: Catalogue, device: str, memory: Memory) -> None:
        super().__init__(data, catalogue, device)
        self.memory = memory

    def picture_summary(self, frames: Frames) -> Table:
        afresh = super().picture_summary
        return self.memory.recall(
            "summary", frames.identities(), lambda rows: afresh(frames.take(rows))
        )

    def _source_output(self, step: Step, data: Dataset, x: Features) -> Output:
        afresh, source = super()._source_output, step.build(self.catalogue)
        if not (data.frames and isinstance(source, FrameByFrame) and source.frame_by_frame):
            return afresh(step, data, x)

        def find(rows: Array) -> Table:
            return cast(Table, afresh(step, data.take(rows), x.take(rows)))

        identities = data.frames.identities().updated({"southern": data.southern})
        return self.memory.recall(step.key, _with_columns(identities, x), find)

    def _one_fit(self, step: Step, fold: int, x: Features) -> Table:
        afresh = super()._one_fit
        if x.pictures is None or isinstance(x, Sequences):
            return afresh(step, fold, x)

        def find(rows: Array) -> Table:
            return afresh(step, fold, x.take(rows))

        identities = _with_columns(Table.of(x.pictures.identities()), x)
        return self.memory.recall(f"{step.key} {fold}", identities, find)


def _with_columns(identities: Table, x: Features) -> Table:
    columns = table_in(x, "columns")
    return identities.updated({f"column {name}": columns[name] for name in columns})
