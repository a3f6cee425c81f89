"""Applies steps to rows. A run and a saved model both estimate through this one path."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError, unknown
from zoo.base.table import Table, or_empty, same_values, texts
from zoo.compose import fusing
from zoo.compose.domain import Domain, picture_summary, with_gaps_filled
from zoo.compose.fusing import LATEST
from zoo.compose.outputs import (
    REASON,
    WARNING,
    as_columns,
    first_reason,
    in_standard,
    joined_warnings,
    mean_of_fits,
    none_given,
    plausible,
    with_reasons,
)
from zoo.compose.periods import with_periods_in_order
from zoo.compose.state import advice_about
from zoo.compose.steps import GATHER, WHOLE, Step
from zoo.dataset.dataset import Dataset
from zoo.imagery.frames import Frames
from zoo.imagery.views import Images
from zoo.interfaces import Features, Sequences
from zoo.registry.catalogue import Catalogue
from zoo.registry.nodes import BY, FALLBACK, SAVED
from zoo.storms.targets import ESTIMATE, WIND
from zoo.storms.timeline import Timeline
from zoo.storms.wind import WindStandard

Output: TypeAlias = Table | Images


class Engine:
    def __init__(
        self, data: Dataset, catalogue: Catalogue, device: str = "auto", origin: Array | None = None
    ) -> None:
        """`origin` maps these rows to the training data's, where they come from it."""
        self.data = data.unlabelled()
        self.catalogue, self.device, self.origin = catalogue, device, origin
        self.outputs: dict[str, Output] = {}
        self._filled: dict[float | None, tuple[Frames | None, Array]] = {}

    def output(self, step: Step) -> Output:
        if step.key not in self.outputs:
            self.outputs[step.key] = self.compute(step)
        return self.outputs[step.key]

    def columns(self, step: Step) -> Table:
        output = self.output(step)
        return (
            Table({REASON: output.reasons}, len(output)) if isinstance(output, Images) else output
        )

    def table(self, step: Step) -> pd.DataFrame:
        return self.columns(step).frame()

    @cached_property
    def timeline(self) -> Timeline:
        return Timeline(self.data.storm, self.data.hours)

    def compute(self, step: Step) -> Output:
        joins = {
            "route": self._route,
            GATHER: self._gather,
            SAVED: self._saved,
            LATEST: self._latest,
        }
        if step.kind in joins:
            return joins[step.kind](step)
        x, reasons = self.inputs(step)
        try:
            if step.kind == "features":
                return self._features(step, x, reasons)
            return self._predict(step, x, reasons)
        except ZooError as error:
            raise ZooError(f"{step.name}: {error}") from error

    def reviewed(self, root: Step, domain: Domain, wind: WindStandard) -> Table:
        """A whole model's output in its own standard, with its refusals and warnings."""
        engine = self._without_blind_members(root, domain)
        output = engine.columns(root)
        refusal, unfamiliar = domain.review(
            self.data, engine.output, root, self.catalogue, self.picture_summary
        )
        reason = first_reason(output[REASON], refusal)
        tables = (engine.columns(step) for step in root.walk() if step.kind != "features")
        own = [or_empty(table[WARNING]) for table in tables if WARNING in table]
        output = with_periods_in_order(output.blanked(reason != ""), root.targets, wind)
        return output.updated({REASON: reason, WARNING: joined_warnings([*own, unfamiliar])})

    def _without_blind_members(self, root: Step, domain: Domain) -> "Engine":
        """One in which a fuse's member drops out where it lacks a feature that it always had."""

        def is_above_a_fuse(step: Step) -> bool:
            return any(each.kind == LATEST for each in step.walk())

        engine = self
        optional = (step.inputs[0] for step in root.walk() if step.kind == LATEST)
        for member in dict.fromkeys(optional):  # once, however many targets it gives
            table = engine.columns(member)
            lacking = domain.lacking(self.data, engine.output, member, self.catalogue)
            is_blind = (lacking != "") & (table[REASON] == "")
            if is_blind.any():
                if engine is self:
                    engine = Excerpt(self, np.arange(len(self.data)), is_above_a_fuse)
                reason = first_reason(table[REASON], lacking)
                engine.outputs[member.key] = table.blanked(is_blind).updated({REASON: reason})
        return engine

    def inputs(self, step: Step) -> tuple[Features, Array]:
        """A step's input, and for each row the reason why it has none, or ''."""
        columns, pictures = self._member_columns(step), None
        for name, source in step.features.items():
            if isinstance(output := self.output(source), Images):
                if pictures is not None:
                    raise ZooError(f"{step.name} lists two image sources, and a model takes one")
                pictures = output
                continue
            prefix = "" if source.kind == "features" else f"{name}."
            for column, values in output.without(REASON).columns.items():
                if not same_values(columns.setdefault(prefix + column, values), values):
                    raise ZooError(f"{step.name}: two of its features are both called '{column}'")
        table, target = Table(columns, len(self.data)), step.targets[0]
        standard = step.standard or self.data.wind
        if target.averaging_minutes:
            standard = WindStandard("", target.averaging_minutes)
        x = Features(table, pictures, standard, self.device, target)
        if step.reads_sequences(self.catalogue):
            earlier = self._earlier(step)
            x = Sequences(**vars(x), earlier=earlier, storm=self.data.storm, hours=self.data.hours)
        return x, self._reasons(step)

    def _earlier(self, step: Step) -> Table:
        """What a smoother smooths, under the wind's names."""
        if step.kind != "smoother":
            return Table({}, len(self.data))
        (member,), target = step.members.values(), step.targets[0]
        earlier = self.columns(member).without(REASON)
        return earlier if target == WIND else earlier.only(target.wind_names(earlier))

    def _member_columns(self, step: Step) -> dict[str, Array]:
        if step.kind != "estimator":
            return {}
        return fusing.member_columns(step, {r: self.columns(m) for r, m in step.members.items()})

    def _reasons(self, step: Step) -> Array:
        reasons, target = texts(len(self.data)), step.targets[0]
        if not step.has_component:
            return reasons
        if optional := [self.columns(each) for each in step.inputs if each.kind == LATEST]:
            reasons = fusing.reason_if_all_lack(optional)
        for source in (each for each in step.inputs if each.kind != LATEST):
            reasons = first_reason(reasons, self.columns(source)[REASON])
        for member in (each for each in step.members.values() if each.kind != LATEST):
            is_missing = np.isnan(self.columns(member).numbers(target.estimate))
            reasons[is_missing & (reasons == "")] = none_given(target)
        return reasons

    def switch(self, step: Step) -> pd.Series:
        """The column that a route goes by, as text; '' where it is missing."""
        name, sourced = step.params["column"], self.inputs(step)[0].columns
        table = sourced if name in sourced else self.data.table
        if name not in table:
            raise ZooError(f"{step.name}: {unknown('column', name, [*table, *sourced])}")
        return table[name].astype(str).str.removesuffix(".0").where(table[name].notna(), "")

    def filled(self, usual_gap: float | None) -> tuple[Frames | None, Array]:
        """The frames as a saved model with that gap must see them, and their warnings."""
        if usual_gap not in self._filled:
            whole, warnings = with_gaps_filled(self.data, usual_gap)
            self._filled[usual_gap] = whole.frames, warnings
        return self._filled[usual_gap]

    def picture_summary(self, frames: Frames) -> Table:
        return picture_summary(frames)

    def _features(self, step: Step, x: Features, reasons: Array) -> Output:
        data = replace(self.data, frames=self.filled(step.usual_gap)[0])
        output = self._source_output(step, data, x)
        return output if isinstance(output, Images) else with_reasons(output, reasons)

    def _source_output(self, step: Step, data: Dataset, x: Features) -> Output:
        data = replace(data, table=data.table.copy(deep=False))
        output = step.build(self.catalogue).compute(data, x)
        if not isinstance(output, Images | pd.DataFrame) or len(output) != len(x):
            raise ZooError(f"compute() must return a DataFrame or Images of {len(x)} rows")
        if isinstance(output, Images):
            return output
        output = output.rename(columns=str)
        if (again := output.columns.duplicated()).any():
            raise ZooError(f"compute() gives two columns called '{output.columns[again][0]}'")
        return Table.of(output)

    def _predict(self, step: Step, x: Features, reasons: Array) -> Table:
        fold = np.full(len(x), WHOLE)
        if self.origin is not None and step.rows and step.rows.fold is not None:
            fold = step.rows.fold[self.origin]
        parts = []
        for each in step.folds or [WHOLE]:
            serves = (fold == WHOLE) & (each in step.serving_fits)
            rows = np.flatnonzero((reasons == "") & ((fold == each) | serves))
            if len(rows):
                own = x if len(rows) == len(x) else x.take(rows)
                parts.append((rows, self._one_fit(step, each, own)))
        table = with_reasons(mean_of_fits(parts, len(x), len(step.at_kt)), reasons)
        return plausible(table, step.targets, bool(step.at_kt))

    def _one_fit(self, step: Step, fold: int, x: Features) -> Table:
        try:
            exported = step.exported(fold) if self.device in ("auto", "cpu") else None
            result = (exported or step.fitted(self.catalogue, fold)).predict(x)
        except Exception as error:
            if fold in step.fits and (advice := advice_about(step.fits[fold])):
                raise ZooError(f"it fails here ({error}): {advice}") from error
            raise
        if not x.target.is_wind:
            result = Table.of(result) if isinstance(result, pd.DataFrame) else result
            # `x.standard` has told it which standard's is wanted.
            names = result if isinstance(result, Table) else ()
            if given := [each for each in (x.target, x.target.base) if each.estimate in names]:
                result = result.only(given[0].wind_names(result))
            elif not step.fits and not step.members:  # nothing has told it which target is wanted
                raise ZooError(f"'{step.use}' learns nothing, and gives no {x.target.name}")
        return as_columns(result, len(x), len(step.at_kt))

    def _gather(self, step: Step) -> Table:
        """The wind decides which rows have a reason."""
        table, *others = (self.columns(member) for member in step.members.values())
        has_reason = table[REASON] != ""
        for other in others:
            own = other.without(REASON).blanked(has_reason)
            table = table.without(*own).updated(own.columns)
        return table

    def _latest(self, step: Step) -> Table:
        (member,) = step.members.values()
        return fusing.latest(step, self.columns(member), self.timeline)

    def _saved(self, step: Step) -> Table:
        """A fitted model within a larger one answers as it would alone."""
        (root,), domain = step.members.values(), Domain(**step.params["domain"])
        own = [WindStandard(**each) for each in step.params["winds"]]
        table, too_small = self.reviewed(root, domain, own[0]), self.filled(domain.usual_gap)[1]
        table = table.updated({WARNING: joined_warnings([too_small, table[WARNING]])})
        return in_standard(
            table, root.targets, own, step.standard or own[0], step.params["conversion"]
        )

    def _route(self, step: Step) -> Table:
        experts = {role: each for role, each in step.members.items() if role != BY}
        reasons = texts(len(self.data))
        if step.params["column"]:
            values = self.switch(step)
            values = values.where(values.isin(list(experts)), FALLBACK)
            weights = np.stack([values == role for role in experts], axis=1).astype(float)
        else:
            by = self.columns(step.members[BY])
            reasons = by[REASON]
            if step.members[BY].kind == "classifier":
                weights = np.nan_to_num(by.matrix(by.without(REASON)))
                choice = weights.argmax(axis=1)  # a tie goes to the weaker class
            else:
                choice = np.digitize(by[ESTIMATE], step.params["at_kt"])
            weights = weights if step.params["soft"] else np.eye(len(experts))[choice]
        tables = [self.columns(expert) for expert in experts.values()]
        shared = [name for name in tables[0].names_of("iuf") if all(name in t for t in tables)]
        mixed = np.zeros((len(self.data), len(shared)))
        for weight, table in zip(weights.T, tables, strict=True):
            mixed += np.where(weight[:, None] > 0, weight[:, None] * table.matrix(shared), 0)
            reasons = np.where(weight > 0, first_reason(reasons, table[REASON]), reasons)
        mixed[reasons != ""] = np.nan
        return Table({**dict(zip(shared, mixed.T, strict=True)), REASON: reasons}, len(mixed))


class Excerpt(Engine):
    """Some of another engine's rows. Steps are looked up there unless `afresh` says otherwise."""

    def __init__(
        self, whole: Engine, rows: Array, afresh: Callable[[Step], bool], storm: Array | None = None
    ) -> None:
        data = whole.data.take(rows)
        if storm is not None:
            data = replace(data, table=data.table.assign(storm_id=storm.astype(str)))
        origin = None if whole.origin is None else whole.origin[rows]
        super().__init__(data, whole.catalogue, whole.device, origin)
        self.whole, self.rows, self.afresh = whole, rows, afresh

    def compute(self, step: Step) -> Output:
        if self.afresh(step):
            return super().compute(step)
        return self.whole.output(step).take(self.rows)

    def filled(self, usual_gap: float | None) -> tuple[Frames | None, Array]:
        frames, warnings = self.whole.filled(usual_gap)
        return frames and frames.take(self.rows), warnings[self.rows]
