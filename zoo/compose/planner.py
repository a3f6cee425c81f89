"""Decides, before any training, which rows each step learns from.

A step learns only from rows on which all its inputs are held out, and never from test storms.
One that learns from validation storms is cross-fitted, so its own estimates there are held out too.
"""

import logging
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.base.files import cache_folder, digest
from zoo.compose.builder import Builder, Scope
from zoo.compose.copies import refuse_copies
from zoo.compose.engine import Engine
from zoo.compose.further import plan_further
from zoo.compose.learned import among
from zoo.compose.model import Model
from zoo.compose.steps import WHOLE, Rows, Step
from zoo.dataset.dataset import BOOKKEEPING, Dataset, content_of
from zoo.dataset.splits import DEFAULT_FOLDS, assign_folds
from zoo.imagery.augmentation import Augmentation
from zoo.imagery.views import Images
from zoo.interfaces import ReadsTable, Refits, UsesValidation
from zoo.registry.nodes import BY, EVERY, FALLBACK, Node, class_names
from zoo.storms.targets import WIND, Quantity, with_parts

log = logging.getLogger(__name__)

FEWEST_EXPERT_ROWS = 20  # with fewer labels of a further target, an expert takes all the rows


class Planner(Builder):
    def __init__(self, data: Dataset, engine: Engine, seed: int) -> None:
        """`engine` is over the same rows, and gives the features that need no fit."""
        super().__init__(engine.catalogue, engine.device, data.wind, data.conversion)
        self.data, self.engine, self.seed = data, engine, seed
        self.train, self.validation = data.in_split("train"), data.in_split("validation")
        self.known = self.train | self.validation
        self._folds: dict[int, Array] = {}
        self._contents: dict[str, str] = {}
        self._unseen: dict[str, Array] = {}  # by each saved model, by its checksum

    def quantities(self, node: Node, scope: Scope) -> list[Quantity]:
        """With the data's other wind standards and each target's parts, where those have labels."""
        wind, *named = super().quantities(node, scope)
        versions = {each: [each, *self.data.versions_of([each])] for each in named}
        if lacking := [each for each in named if not self._labelled(versions[each]).any()]:
            raise ZooError(
                f"{node.name}: the training storms of {self.data.name} have no {lacking[0].name}:"
                f" give a best track that has it, or a column {lacking[0].label}"
            )
        chosen = [wind]
        for target in (*self.data.wind_targets, *with_parts(named), *self.data.versions_of(named)):
            rows = self.known if target in named else self.train
            if (self._labelled([target]) & rows).any():
                chosen.append(target)
        return chosen

    def keyed(self, step: Step, identity: list[object]) -> Step:
        rows = step.rows = step.rows or Rows(self._held_out(step))
        step = super().keyed(step, identity)
        if rows.folds:
            step.fits = {f: cache_folder() / "fits" / f"{step.key}-{f + 1}" for f in rows.folds}
        return step

    def bind(self, step: Step, component: Any, scope: Scope) -> list[object]:
        rows = self._rows_to_learn(step, scope)
        # A later stage takes the validation storms for unseen, so they may not choose an epoch.
        use = component.uses_validation if isinstance(component, UsesValidation) else None
        if not use or (use == "choose" and scope.is_taught_from):
            rows = replace(rows, validation=None)
        if use == "choose" and rows.validation is not None:
            rows = replace(rows, has_chosen=True)
        if isinstance(component, Refits) and component.refit and rows.fold is not None:
            rows = replace(rows, folds=(*rows.folds, WHOLE))
        step.rows = rows
        masks = [
            None if mask is None else digest(mask[self.known].tobytes())
            for mask in (rows.pool, rows.validation, rows.fold)
        ]
        augmentation = self.catalogue.declared(Augmentation).get(str(step.params.get("augment")))
        return [self.seed, masks, augmentation, *self._lessons(step)]

    def _lessons(self, step: Step) -> list[object]:
        """All that it is shown of the training storms, and nothing else of the data."""
        rows = np.flatnonzero(self.known)
        labels = [digest(self.data.labels_of(each)[rows].tobytes()) for each in step.targets]
        when = digest(
            pd.factorize(self.data.storm[rows])[0].tobytes(), self.data.hours[rows].tobytes()
        )
        beneath = [self._content(each, rows) for each in step.walk() if each is not step]
        return [self.data.wind.averaging_minutes, labels, when, beneath]

    def _content(self, step: Step, rows: Array) -> str:
        """Of what a step takes from the data's table and frames, on these rows."""
        if step.key not in self._contents:
            content: object = None
            if step.kind == "features" and not step.learns:
                output = self.engine.output(step)
                table = output.identities() if isinstance(output, Images) else output.frame()
                content = [list(table.columns), digest(content_of(table.iloc[rows]))]
            elif step.kind == "features":  # it cannot be computed yet, so assume the worst
                source = step.build(self.catalogue)
                if not isinstance(source, ReadsTable) or source.reads_table:
                    content = self.engine.data.take(rows).fingerprint()
            elif step.kind == "route" and step.params["column"]:
                content = digest(content_of(self.engine.switch(step).iloc[rows].to_frame()))
            self._contents[step.key] = digest(content)
        return self._contents[step.key]

    def _labelled(self, targets: Sequence[Quantity]) -> Array:
        has_label = [~np.isnan(self.data.labels_of(target)) for target in targets]
        return np.asarray(self.known & np.any(has_label, axis=0))

    def _rows_to_learn(self, step: Step, scope: Scope) -> Rows:
        wanted, held_out = self._labelled(step.targets), self._held_out(step)
        if scope.rows is not None:
            has_enough = (wanted & scope.rows & self.train).sum() >= FEWEST_EXPERT_ROWS
            if step.targets[0] == WIND or has_enough:
                wanted &= scope.rows
        if step.rows:  # it goes on from a saved fit, which has seen some storms
            held_out = step.rows.held_out
        if wanted.any() and not (wanted & held_out).any():
            raise ZooError(
                f"{step.name} learns from an earlier stage's estimates on storms that stage never"
                " saw, and there are none: add other storms, or set 'crossfit: 5'"
            )
        pool = wanted & held_out
        earlier = [each for below in step.inputs for each in below.walk() if each.learns_here]
        if not earlier and not scope.crossfit:
            self._require_rows(step, pool & self.train)
            return Rows(held_out & ~self.train, pool & self.train, (WHOLE,), pool & self.validation)
        self._require_rows(step, pool)
        count = scope.crossfit or max(max(each.folds) + 1 for each in earlier) or DEFAULT_FOLDS
        if count not in self._folds:
            self._folds[count] = assign_folds(self.data, count)
        in_pool = np.isin(self.data.storm, self.data.storm[pool])
        folds = np.unique(self._folds[count][pool]).tolist()
        if len(folds) == 1:
            return Rows(held_out & ~in_pool, pool, (WHOLE,))
        for fold in folds:
            self._require_rows(step, pool & (self._folds[count] != fold))
        return Rows(held_out, pool, tuple(folds), fold=np.where(in_pool, self._folds[count], WHOLE))

    def _require_rows(self, step: Step, rows: Array) -> None:
        if not rows.any():
            raise ZooError(f"{step.name} has no training rows")
        if step.at_kt:
            present = np.digitize(self.data.winds[rows], step.at_kt)
            for index, name in enumerate(class_names(step.at_kt)):
                if index not in present:
                    raise ZooError(f"{step.name}: the class '{name}' has no training rows")

    def _held_out(self, step: Step) -> Array:
        masks = [each.rows.held_out for each in step.inputs if each.rows]
        return np.asarray(np.all([np.ones(len(self.data), bool), *masks], axis=0))

    def graft(self, node: Node, model: Model, scope: Scope) -> Step:
        if model.grid and self.data.frames and model.grid != self.data.frames.grid:
            raise ZooError(
                f"{model.name} needs frames of {model.grid.pixels} pixels of"
                f" {model.grid.km_per_pixel:g} km: set that as the data set's 'grid'"
            )
        self._unseen[model.checksum] = ~among(self.data, model.learned or [])
        if not node.params["train"]:
            return self.frozen(model.root, model)
        return plan_further(self, node, model, self.data, scope)

    def adopted(
        self, old: Step, model: Model, features: dict[str, Step], members: dict[str, Step]
    ) -> Step:
        step = super().adopted(old, model, features, members)
        if old.fits:
            step.rows = Rows(self._unseen[model.checksum] & self._held_out(step))
        return step

    def route(self, node: Node, step: Step, scope: Scope) -> list[object]:
        if node.params["column"]:
            self._by_column(node, step, scope)
        else:
            self._by_class(node, step, scope)
        return []

    def _by_class(self, node: Node, step: Step, scope: Scope) -> None:
        at_kt, overlap = node.params["at_kt"], node.params["overlap_kt"]
        label = " classifier" if node.members[BY].kind == "classifier" else ""
        choosing = replace(scope, targets=(), at_kt=at_kt, label=label + scope.label)
        step.members[BY] = self.plan(node.members[BY], choosing)
        lows, highs = [-np.inf, *at_kt], [*at_kt, np.inf]
        for name, low, high in zip(class_names(at_kt), lows, highs, strict=True):
            rows = (self.data.winds >= low - overlap) & (self.data.winds < high + overlap)
            step.members[name] = self.plan(node.members[name], _narrowed(scope, rows, name))

    def _by_column(self, node: Node, step: Step, scope: Scope) -> None:
        column, least = node.params["column"], node.params["min_rows"]
        if column in self.data.labels | BOOKKEEPING:
            raise ZooError(f"{step.name}: '{column}' is a label, so no route may go by it")
        if any(source.learns for source in step.features.values()):
            raise ZooError(f"{step.name}: a route's column cannot come from a fitted model")
        values = self.engine.switch(step).to_numpy()
        refuse_copies(pd.DataFrame({column: values}), self.data, step.name)
        learnable = self._labelled([WIND]) & (self.known if scope.crossfit else self.train)
        learnable = learnable if scope.rows is None else learnable & scope.rows
        for value in sorted({*values[self.known], *node.members} - {"", EVERY, FALLBACK}):
            expert = node.members.get(value, node.members.get(EVERY))
            count = int((learnable & (values == value)).sum())
            if expert and count >= least:
                step.members[value] = self.plan(expert, _narrowed(scope, values == value, value))
            elif expert:
                step.notes.append(
                    f"{step.name}: {column} {value} has {count} training rows, fewer than {least},"
                    " so it falls back to the all-data model"
                )
                log.warning(step.notes[-1])
        step.members[FALLBACK] = self.plan(node.members.get(FALLBACK) or node.members[EVERY], scope)


def _narrowed(scope: Scope, rows: Array, name: str) -> Scope:
    rows = rows if scope.rows is None else rows & scope.rows
    return replace(scope, rows=rows, label=f"{scope.label} [{name}]", at_kt=())
