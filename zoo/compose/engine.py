"""Applies steps to rows. A run and a saved model both estimate through this one path."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from zoo.base.columns import Array, text_column
from zoo.base.errors import ZooError, unknown
from zoo.compose import fusing
from zoo.compose.domain import Domain
from zoo.compose.fusing import LATEST
from zoo.compose.outputs import (
    REASON,
    WARNING,
    as_columns,
    as_target,
    as_wind,
    in_standard,
    mean_of_fits,
    none_given,
    with_reasons,
    within_range,
)
from zoo.compose.state import advice_about
from zoo.compose.steps import GATHER, WHOLE, Step
from zoo.dataset.dataset import Dataset
from zoo.imagery.views import Images
from zoo.interfaces import Features, ReadsSequences, Sequences
from zoo.registry.catalogue import Catalogue
from zoo.registry.nodes import BY, FALLBACK, SAVED
from zoo.storms.targets import ESTIMATE, INTERVAL, WIND
from zoo.storms.timeline import Timeline
from zoo.storms.wind import WindStandard

Output: TypeAlias = pd.DataFrame | Images


class Engine:
    def __init__(
        self, data: Dataset, catalogue: Catalogue, device: str = "auto", origin: Array | None = None
    ) -> None:
        """`origin` maps these rows to the training data's, where they come from it."""
        self.data = data.unlabelled()
        self.catalogue, self.device, self.origin = catalogue, device, origin
        self.outputs: dict[str, Output] = {}

    def output(self, step: Step) -> Output:
        if step.key not in self.outputs:
            self.outputs[step.key] = self.compute(step)
        return self.outputs[step.key]

    def table(self, step: Step) -> pd.DataFrame:
        output = self.output(step)
        return pd.DataFrame({REASON: output.reasons}) if isinstance(output, Images) else output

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

    def reviewed(self, root: Step, domain: Domain) -> pd.DataFrame:
        """A whole model's output, with its refusals and warnings."""
        engine = self._without_blind_members(root, domain)
        output = engine.table(root)
        refusal, unfamiliar = domain.review(self.data, engine.output, root, self.catalogue)
        reason = np.where(output[REASON] == "", refusal, output[REASON])
        tables = (engine.table(step) for step in root.walk() if step.kind != "features")
        own = [text_column(table, WARNING).to_numpy() for table in tables if WARNING in table]
        output = output.mask(pd.Series(reason != ""), axis=0).copy()  # pandas warns of fragments
        return output.assign(reason=reason, warning=_joined([*own, unfamiliar]))

    def _without_blind_members(self, root: Step, domain: Domain) -> "Engine":
        """One in which a fuse's member drops out where it lacks a feature that it always had."""

        def is_above_a_fuse(step: Step) -> bool:
            return any(each.kind == LATEST for each in step.walk())

        engine = self
        optional = (step.inputs[0] for step in root.walk() if step.kind == LATEST)
        for member in dict.fromkeys(optional):  # once, however many targets it gives
            table = engine.table(member)
            lacking = domain.lacking(self.data, engine.output, member, self.catalogue)
            is_blind = pd.Series(lacking != "") & (table[REASON] == "")
            if is_blind.any():
                if engine is self:
                    engine = Excerpt(self, np.arange(len(self.data)), is_above_a_fuse)
                reason = table[REASON].mask(is_blind, lacking)
                engine.outputs[member.key] = table.mask(is_blind, axis=0).assign(reason=reason)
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
            for column, values in output.drop(columns=REASON).items():
                if not columns.setdefault(prefix + column, values).equals(values):
                    raise ZooError(f"{step.name}: two of its features are both called '{column}'")
        table, target = pd.DataFrame(columns, pd.RangeIndex(len(self.data))), step.targets[0]
        standard = step.standard or self.data.wind
        if target.averaging_minutes:
            standard = WindStandard("", target.averaging_minutes)
        x = Features(table, pictures, standard, self.device, target)
        earlier = table[[]]
        if step.kind == "smoother":
            (member,) = step.members.values()
            earlier = self.table(member).drop(columns=REASON)
            earlier = earlier if target == WIND else as_wind(earlier, target)
        if self.reads_sequences(step):
            x = Sequences(**vars(x), earlier=earlier, storm=self.data.storm, hours=self.data.hours)
        return x, self._reasons(step)

    def reads_sequences(self, step: Step) -> bool:
        if step.kind not in ("estimator", "classifier"):
            return step.kind == "smoother"
        component = step.build(self.catalogue)
        return isinstance(component, ReadsSequences) and component.reads_sequences

    def _member_columns(self, step: Step) -> dict[str, pd.Series]:
        if step.kind != "estimator":
            return {}
        return fusing.member_columns(step, {r: self.table(m) for r, m in step.members.items()})

    def _reasons(self, step: Step) -> Array:
        reasons, target = np.full(len(self.data), "", object), step.targets[0]
        if not step.has_component:
            return reasons
        if optional := [self.table(each) for each in step.inputs if each.kind == LATEST]:
            reasons = fusing.reason_if_all_lack(optional)
        for source in (each for each in step.inputs if each.kind != LATEST):
            reasons = np.where(reasons == "", self.table(source)[REASON].to_numpy(object), reasons)
        for member in (each for each in step.members.values() if each.kind != LATEST):
            is_missing = self.table(member)[target.estimate].isna().to_numpy()
            reasons[is_missing & (reasons == "")] = none_given(target)
        return reasons

    def switch(self, step: Step) -> pd.Series:
        """The column that a route goes by, as text; '' where it is missing."""
        name, sourced = step.params["column"], self.inputs(step)[0].columns
        table = sourced if name in sourced else self.data.table
        if name not in table:
            raise ZooError(f"{step.name}: {unknown('column', name, [*table, *sourced])}")
        return table[name].astype(str).str.removesuffix(".0").where(table[name].notna(), "")

    def _features(self, step: Step, x: Features, reasons: Array) -> Output:
        data = replace(self.data, table=self.data.table.copy(deep=False))
        output = step.build(self.catalogue).compute(data, x)
        if not isinstance(output, Images | pd.DataFrame) or len(output) != len(x):
            raise ZooError(f"compute() must return a DataFrame or Images of {len(x)} rows")
        if isinstance(output, Images):
            return output
        return with_reasons(output.reset_index(drop=True).rename(columns=str), reasons)

    def _predict(self, step: Step, x: Features, reasons: Array) -> pd.DataFrame:
        fold = np.full(len(x), WHOLE)
        if self.origin is not None and step.rows and step.rows.fold is not None:
            fold = step.rows.fold[self.origin]
        parts = []
        for each in step.folds or [WHOLE]:
            serves = (fold == WHOLE) & (each in step.serving_fits)
            rows = np.flatnonzero((reasons == "") & ((fold == each) | serves))
            if len(rows):
                result = self._one_fit(step, each, x if len(rows) == len(x) else x.take(rows))
                parts.append(as_columns(result, len(rows), len(step.at_kt)).set_index(rows))
        table = with_reasons(mean_of_fits(parts, len(step.at_kt)).reindex(range(len(x))), reasons)
        return _plausible(table, step)

    def _one_fit(self, step: Step, fold: int, x: Features) -> Any:
        try:
            result = step.fitted(self.catalogue, fold).predict(x)
        except Exception as error:
            if fold in step.fits and (advice := advice_about(step.fits[fold])):
                raise ZooError(f"it fails here ({error}): {advice}") from error
            raise
        if x.target.is_wind:
            return result
        for target in (x.target, x.target.base):  # `x.standard` has told it which is wanted
            if isinstance(result, pd.DataFrame) and target.estimate in result:
                return as_wind(result, target)
        if not step.fits and not step.members:  # then nothing has told it which target is wanted
            raise ZooError(f"'{step.use}' learns nothing, and gives no {x.target.name}")
        return result

    def _gather(self, step: Step) -> pd.DataFrame:
        """The wind decides which rows have a reason."""
        table, *others = (self.table(member) for member in step.members.values())
        has_reason = table[REASON] != ""
        for other in others:
            own = other.drop(columns=REASON).mask(has_reason, axis=0)
            table = pd.concat([table.drop(columns=own.columns, errors="ignore"), own], axis=1)
        return table

    def _latest(self, step: Step) -> pd.DataFrame:
        (member,) = step.members.values()
        return fusing.latest(step, self.table(member), Timeline(self.data.storm, self.data.hours))

    def _saved(self, step: Step) -> pd.DataFrame:
        """A fitted model within a larger one answers as it would alone."""
        (root,) = step.members.values()
        table = self.reviewed(root, Domain(**step.params["domain"]))
        own = [WindStandard(**each) for each in step.params["winds"]]
        return in_standard(
            table, root.targets, own, step.standard or own[0], step.params["conversion"]
        )

    def _route(self, step: Step) -> pd.DataFrame:
        experts = {role: each for role, each in step.members.items() if role != BY}
        reasons = np.full(len(self.data), "", object)
        if step.params["column"]:
            values = self.switch(step)
            values = values.where(values.isin(list(experts)), FALLBACK)
            weights = np.stack([values == role for role in experts], axis=1).astype(float)
        else:
            by = self.table(step.members[BY])
            reasons = by[REASON].to_numpy(object)
            if step.members[BY].kind == "classifier":
                weights = by.drop(columns=REASON).fillna(0).to_numpy()
                choice = weights.argmax(axis=1)  # a tie goes to the weaker class
            else:
                choice = np.digitize(by[ESTIMATE], step.params["at_kt"])
            weights = weights if step.params["soft"] else np.eye(len(experts))[choice]
        tables = [self.table(expert) for expert in experts.values()]
        shared = [c for c in tables[0].select_dtypes("number") if all(c in t for t in tables)]
        mixed = np.zeros((len(self.data), len(shared)))
        for weight, table in zip(weights.T, tables, strict=True):
            mixed += np.where(weight[:, None] > 0, weight[:, None] * table[shared].to_numpy(), 0)
            is_first_reason = (reasons == "") & (weight > 0)
            reasons = np.where(is_first_reason, table[REASON].to_numpy(object), reasons)
        mixed[reasons != ""] = np.nan
        return with_reasons(pd.DataFrame(mixed, columns=shared), reasons)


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
        output = self.whole.output(step)
        if isinstance(output, Images):
            return output.take(self.rows)
        return output.iloc[self.rows].reset_index(drop=True)


def _plausible(table: pd.DataFrame, step: Step) -> pd.DataFrame:
    """A component's table under its targets' own names, and with no impossible value."""
    first, *further = step.targets
    main = table.columns[0] if step.at_kt else ESTIMATE
    if not first.is_wind:
        table[main] = within_range(table[main], first)
    found, has_reason = table[main].to_numpy(float), table[REASON].to_numpy(object) != ""
    is_unexplained = ~has_reason & ~((found >= first.low) & (found <= first.high))
    if is_unexplained.any():
        table.loc[is_unexplained, REASON] = f"no plausible value was found for the {first.words}"
    for target in further:
        values = table.get(target.estimate, pd.Series(np.nan, table.index))
        table[target.estimate] = within_range(values, target)
    if (is_withheld := has_reason | is_unexplained).any():
        estimates = [main, *INTERVAL, *(target.estimate for target in further)]
        table.loc[is_withheld, [name for name in estimates if name in table]] = np.nan
    return table if first == WIND else as_target(table, first).assign(reason=table[REASON])


def _joined(columns: list[Array]) -> Array:
    """Each row's warnings in one text, none of them twice."""
    if len(columns) == 1:
        return columns[0]
    rows = ("; ".join(row).split("; ") for row in zip(*columns, strict=True))
    return np.array(["; ".join(filter(None, dict.fromkeys(row))) for row in rows], object)
