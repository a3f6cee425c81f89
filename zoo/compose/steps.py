"""One step of the graph: a node bound to its targets, and to the rows that it learns from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.compose.state import GRAPH, exported_state, load_state
from zoo.dataset.dataset import Dataset
from zoo.interfaces import ReadsRevised, ReadsSequences
from zoo.registry.catalogue import STAGE_KINDS, Catalogue
from zoo.storms.targets import WIND, Quantity
from zoo.storms.wind import WindStandard
from zoo.training.exported import Exported

WHOLE = -1  # the fold of a fit that leaves no fold out, and of rows that no fit learned from
GATHER = "gather"  # the kind of step that sets one component's fits for each target side by side


@dataclass(frozen=True)
class Rows:
    """Masks over the training data. A saved model has none."""

    held_out: Array  # the step's output here comes from fits that never saw the storm
    pool: Array | None = None  # what it learns from, unless it was fitted before or needs no fit
    folds: tuple[int, ...] = ()  # one for each fit on that pool
    validation: Array | None = None
    fold: Array | None = None  # the fit that left each row out
    has_chosen: bool = False  # the validation rows choose its epoch


@dataclass(eq=False)
class Step:
    key: str
    name: str
    kind: str
    use: str
    params: dict[str, Any]
    features: dict[str, "Step"] = field(default_factory=dict)  # by name
    members: dict[str, "Step"] = field(default_factory=dict)  # by role
    targets: tuple[Quantity, ...] = (WIND,)
    standard: WindStandard | None = None  # of its wind, where that may differ from the data's
    fits: dict[int, Path] = field(default_factory=dict)  # each fold's folder of state
    starts: list[Path] = field(default_factory=list)  # the fits that it is trained further from
    at_kt: list[float] = field(default_factory=list)  # a classifier's boundaries
    looks_ahead: bool = False
    usual_gap: float | None = None  # of the saved model that it is from, whose frames are filled
    notes: list[str] = field(default_factory=list)
    rows: Rows | None = None
    _loaded: dict[tuple[int, type], Any] = field(default_factory=dict, init=False, repr=False)
    _exported: dict[Path, Exported | None] = field(default_factory=dict, init=False, repr=False)

    @property
    def inputs(self) -> list["Step"]:
        return [*self.members.values(), *self.features.values()]

    @property
    def folds(self) -> list[int]:
        """One for each fit; none if it learns nothing."""
        return list(self.fits)

    @property
    def serving_fits(self) -> dict[int, Path]:
        """New storms get their mean: the fit on all storms if there is one, or else the folds'."""
        return {WHOLE: self.fits[WHOLE]} if WHOLE in self.fits else self.fits

    @property
    def has_component(self) -> bool:
        return self.kind in STAGE_KINDS

    @property
    def learns_here(self) -> bool:
        """Whether it is fitted on the present data."""
        return self.rows is not None and self.rows.pool is not None

    @property
    def learns(self) -> bool:
        """Whether this step or any beneath it is fitted, now or before."""
        return any(step.fits for step in self.walk())

    def walk(self, seen: set[str] | None = None) -> Iterator["Step"]:
        """Every step beneath this one and then itself, each once and after its inputs."""
        seen = set() if seen is None else seen
        if self.key not in seen:
            seen.add(self.key)
            for step in self.inputs:
                yield from step.walk(seen)
            yield self

    def build(self, catalogue: Catalogue, state: Path | None = None) -> Any:
        component = catalogue.get(self.kind, self.use).build(self.params)
        try:
            return load_state(component, state) if state else component
        except ZooError as error:
            raise ZooError(f"the {self.kind} '{self.use}' cannot be loaded: {error}") from error

    def fitted(self, catalogue: Catalogue, fold: int) -> Any:
        """Always from the stored files, so that a run estimates exactly as its saved model will."""
        key = fold, catalogue.get(self.kind, self.use).load()
        if key not in self._loaded:
            self._loaded[key] = self.build(catalogue, self.fits.get(fold))
        return self._loaded[key]

    def exported(self, fold: int) -> Exported | None:
        """What estimates in place of that fit on a CPU, if it is a network with a graph."""
        folder = self.fits.get(fold)
        if folder is None or self.learns_here:
            return None
        if folder not in self._exported:
            state = exported_state(folder)
            self._exported[folder] = Exported(folder / GRAPH, state) if state else None
        return self._exported[folder]

    def reads_sequences(self, catalogue: Catalogue) -> bool:
        if self.kind not in ("estimator", "classifier"):
            return self.kind == "smoother"
        component = self.exported(next(iter(self.fits), WHOLE)) or self.build(catalogue)
        return isinstance(component, ReadsSequences) and component.reads_sequences

    def looks_ahead_on(self, data: Dataset, catalogue: Catalogue) -> bool:
        """By its nature, or because some source reads values of these data that were revised."""
        sources = (step.build(catalogue) for step in self.walk() if step.kind == "features")
        return self.looks_ahead or any(
            isinstance(source, ReadsRevised) and source.reads_revised(data) for source in sources
        )
