"""A fitted strategy, ready to estimate."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from zoo.base.memory import Memory
from zoo.base.table import Table, texts
from zoo.compose.domain import Domain
from zoo.compose.engine import Engine
from zoo.compose.learned import Storm
from zoo.compose.outputs import REASON, WARNING, first_reason, unmirrored
from zoo.compose.remembering import RememberingEngine
from zoo.compose.steps import Step
from zoo.dataset.dataset import ALWAYS_LABELS, Dataset
from zoo.imagery.grid import Grid
from zoo.registry.catalogue import Catalogue
from zoo.storms.targets import STANDARD_TARGETS, WIND, Quantity, with_parts
from zoo.storms.wind import WindStandard

FORMAT = 2
# Format 1 did not withhold these, so one of its models may take them as features.
LABELS_SINCE_FORMAT_2 = {each.label for each in with_parts(STANDARD_TARGETS)} - ALWAYS_LABELS


@dataclass(frozen=True)
class Model:
    """A fitted strategy, as `load_model` returns it. Pass it to `estimate` or `Live`.

    Attributes:
        name: the strategy's name.
        wind: the standard of its `estimate_kt`.
        grid: the grid of the frames that it learned from, if any.
        simulated: whether it learned from simulated storms.
        other_winds: further standards for which it has outputs of their own.
        folder: where it was loaded from.
    """

    name: str
    root: Step
    wind: WindStandard = field(default_factory=WindStandard)
    grid: Grid | None = None
    domain: Domain = field(default_factory=Domain)
    simulated: bool = False
    other_winds: tuple[WindStandard, ...] = ()
    learned: list[Storm] | None = None  # None if it cannot say
    folder: Path | None = None
    checksum: str = ""
    format: int = FORMAT
    inspects: bool = True  # unless its own training pictures would fail that inspection

    @property
    def winds(self) -> list[WindStandard]:
        return [self.wind, *self.other_winds]

    def leading_for(self, wanted: WindStandard) -> WindStandard:
        """Its own standard that is shown as the `wanted` one, or converted to it."""
        if wanted.conversion and wanted not in self.winds:
            return self.wind
        own = {each.averaging_minutes: each for each in self.winds}
        return own.get(wanted.averaging_minutes, self.wind)

    def targets_in(self, wanted: WindStandard) -> tuple[Quantity, ...]:
        """Its targets when the `wanted` standard leads. The wind is the first."""
        leading, former = self.leading_for(wanted).averaging_minutes, self.wind.averaging_minutes
        targets = [each.led_by(leading, former) for each in self.root.targets]
        return tuple(sorted(targets, key=lambda each: each != WIND))

    def engine(
        self,
        data: Dataset,
        catalogue: Catalogue,
        device: str = "auto",
        memory: Memory | None = None,
    ) -> Engine:
        """An engine over the usable rows of new data."""
        labels = data.labels - LABELS_SINCE_FORMAT_2 if self.format == 1 else data.labels
        usable = replace(data.take(data.usable_rows()), wind=self.wind, labels=labels)
        return RememberingEngine(usable, catalogue, device, memory or Memory())

    def estimates(self, engine: Engine, data: Dataset) -> Table:
        """A row for each of `data`'s, from an engine over its usable ones."""
        rows = data.usable_rows()
        if len(rows):
            output = engine.reviewed(self.root, self.domain, self.wind)
            output = unmirrored(output, self.root.targets, engine.data.southern)
        else:
            output = Table({target.estimate: np.empty(0) for target in self.root.targets}, 0)
            output = output.updated({REASON: texts(0), WARNING: texts(0)})
        table = output.spread(rows, len(data))
        reasons = first_reason(data.table[REASON].to_numpy(object), table[REASON])
        return table.updated(
            {REASON: reasons, WARNING: np.where(reasons == "", table[WARNING], "")}
        )
