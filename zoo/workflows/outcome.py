"""Scores a fitted strategy, and writes its folder of results."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError, listed
from zoo.base.files import write_json
from zoo.base.identity import core_code, library_versions
from zoo.compose.composer import Composer
from zoo.compose.domain import observe_domain
from zoo.compose.learned import storms_of
from zoo.compose.manifest import REFERENCE, save_model
from zoo.compose.model import Model
from zoo.compose.outputs import REASON
from zoo.compose.reference import Reference
from zoo.compose.steps import Step
from zoo.dataset.dataset import SPLITS, Dataset
from zoo.evaluation.comparison import Comparison
from zoo.evaluation.diagnostics import classifier_scores, permutation_importance
from zoo.evaluation.metrics import interval_scores
from zoo.loading.centring import passes_inspection
from zoo.parsing.tables import to_csv
from zoo.registry.nodes import Node
from zoo.reporting.frames import draw_worst_frames
from zoo.results.estimates import estimates_table
from zoo.results.folder import (
    FORMAT,
    INFO,
    METRICS,
    MODEL,
    PREDICTIONS,
    WORST,
    Result,
    held_out_rows,
)
from zoo.storage.output_folder import replacing
from zoo.storage.products import made_once
from zoo.storms.targets import ESTIMATE, TRUTH

log = logging.getLogger(__name__)

LEARNED = "learned"  # the split of a test storm that a saved model had learned from


def describe_plan(
    node: Node, root: Step | None, composer: Composer, data: Dataset, request: dict[str, Any]
) -> dict[str, Any]:
    """The part of run.json that is known before any fit. One that cannot be planned has no root."""
    return {
        "format": FORMAT,
        "name": node.name,
        "looks_ahead": root.looks_ahead_on(composer.data, composer.catalogue) if root else False,
        "targets": [asdict(each) for each in root.targets] if root else [],
        "chain": node.chain(),
        "resolved": node.resolved(),
        "request": request,
        "data": _describe(data, composer),
        "versions": library_versions() | {"fitting code": core_code()},
        "components": _components(root, composer) if root else {},
    }


def write_result(
    folder: Path, plan: dict[str, Any], root: Step, composer: Composer, data: Dataset
) -> Result:
    model = _model(plan["name"], root, composer)
    table = estimates_table(model, model.estimates(composer, data), data, composer.catalogue)
    notes = [note for step in root.walk() for note in step.notes]
    notes += _set_learned_aside(table, model, composer)
    stages = [_stage(step, composer) for step in root.walk() if step.learns_here]
    info = plan | {"stages": stages, "notes": notes}
    result = Result(folder, info, {})
    result.held_out = held_out_rows(table)
    result.metrics = _all_scores(result, root, composer) | {
        "simulated": data.simulated,
        "looks_ahead": info["looks_ahead"],
        "wind": str(data.wind),
        "classifiers": classifier_scores(composer, root),
        "importance": permutation_importance(composer, root),
    }
    predictions = to_csv(table)

    def slow_parts() -> dict[str, bytes]:
        known, files = composer.labelled.take(np.flatnonzero(composer.planner.known)), {}
        if reference := Reference.of(model, known, composer.catalogue):
            files[REFERENCE] = reference.to_bytes()
        if data.frames:
            errors = table[ESTIMATE] - result.cases(table, "test")[TRUTH]
            files[WORST] = draw_worst_frames(table, errors, data, composer, root)
        return files

    files = made_once(slow_parts, root.key, composer.fingerprint, plan["data"], predictions)
    with replacing(folder) as draft:
        (draft / PREDICTIONS).write_bytes(predictions)
        write_json(draft / METRICS, result.metrics)
        write_json(draft / INFO, info)
        save_model(model, draft / MODEL, files.get(REFERENCE))
        if WORST in files:
            (draft / WORST).write_bytes(files[WORST])
    return result


def _model(name: str, root: Step, composer: Composer) -> Model:
    data, earlier = composer.labelled, composer.planner.models_in(root)
    trained, chosen_by = np.zeros((2, len(data)), bool)
    for step in root.walk():
        if step.rows and step.rows.pool is not None:
            trained |= step.rows.pool
        if step.rows and step.rows.has_chosen:
            chosen_by |= step.rows.validation
    has_estimate = (composer.table(root)[REASON] == "").to_numpy()
    domain = observe_domain(composer.output, root, data, trained & has_estimate)
    if any(step.starts for step in root.walk()):
        for model in earlier:
            domain = model.domain.widened(domain)
    learned = storms_of(data.take(_whole_storms(data, trained | chosen_by)))
    learned += [storm for model in earlier for storm in model.learned or []]
    heads = [each.averaging_minutes for each in root.targets if each.is_wind]
    standards = {w.averaging_minutes: w for m in earlier for w in m.winds}
    standards |= {each.averaging_minutes: each for each in data.other_winds}
    is_simulated = data.simulated or any(model.simulated for model in earlier)
    known = data.take(np.flatnonzero(composer.planner.known))
    return Model(
        name,
        root,
        data.wind,
        data.frames.grid if data.frames else None,
        domain,
        simulated=is_simulated,
        other_winds=tuple(standards[minutes] for minutes in heads if minutes),
        inspects=not is_simulated and passes_inspection(known, composer.catalogue),
        learned=None if any(model.learned is None for model in earlier) else learned,
    )


def _whole_storms(data: Dataset, rows: Array) -> Array:
    return np.flatnonzero(np.isin(data.storm, data.storm[rows]))


def _set_learned_aside(table: pd.DataFrame, model: Model, composer: Composer) -> list[str]:
    """Test storms that a saved part has learned from leave that split. Returns notes on it."""
    assert model.root.rows
    data, notes = composer.labelled, []
    is_test = data.in_split("test")
    storms = data.table["storm_id"][is_test & ~model.root.rows.held_out].unique()
    if len(storms) == data.table["storm_id"][is_test].nunique():
        raise ZooError(
            f"it has learned from every test storm of {data.name}, so they cannot test it"
        )
    if len(storms):
        table.loc[table["storm_id"].isin(storms), "split"] = LEARNED
        notes.append(f"{model.name} has learned from {listed(storms)}, so they are no test storms.")
    if model.learned is None:
        notes.append(
            f"{model.name} has a part that was saved without a list of its storms, so it may have"
            " learned from these test storms."
        )
    for note in notes:
        log.warning(note)
    return notes


def _all_scores(result: Result, root: Step, composer: Composer) -> dict[str, Any]:
    assert root.rows
    is_honest = root.rows.held_out[composer.labelled.in_split("validation")].all()
    splits = ("test", "validation") if is_honest else ("test",)
    metrics: dict[str, Any] = {s: _scores(result.cases(result.held_out, s)) for s in splits}
    if not metrics["test"]:
        reasons = result.held_out.query("split == 'test' and reason != ''")[REASON]
        commonest = f": {reasons.mode()[0]}" if reasons.notna().any() else ""
        raise ZooError(f"it gave no estimate for any labelled test row{commonest}")
    for aspect in result.aspects:
        scores = {s: _scores(result.cases(result.held_out, s, aspect)) for s in splits}
        metrics.setdefault("corpora" if aspect.corpus else "targets", {})[aspect.name] = scores
    return metrics


def _scores(cases: pd.DataFrame) -> dict[str, Any] | None:
    cases = cases.dropna(subset=[ESTIMATE, TRUTH])
    if cases.empty:
        return None
    comparison = Comparison.shared(cases, {"": cases[ESTIMATE].to_numpy()})
    (found,) = (
        comparison.leaderboard().drop(columns="name").replace(np.nan, None).to_dict("records")
    )
    return {**found, "storms": comparison.storms, **interval_scores(cases, comparison.truth)}


def _components(root: Step, composer: Composer) -> dict[str, dict[str, str]]:
    """Whose code each one is, and the fingerprint of that code which went into the keys."""
    used = [composer.catalogue.get(s.kind, s.use) for s in root.walk() if s.has_component]
    return {
        f"{each.kind} {each.name}": {
            "plugin": Path(each.plugin).name,  # a local one is the same wherever it lies
            "code": composer.planner.code_of(each.load()),
        }
        for each in used
    }


def _stage(step: Step, composer: Composer) -> dict[str, Any]:
    described = {name: getattr(step, name) for name in ("key", "name", "use", "params")}
    return described | {"fits": composer.records(step)}


def _describe(data: Dataset, composer: Composer) -> dict[str, Any]:
    by_split = data.table.groupby("split")["storm_id"]
    return {
        "name": data.name,
        "fingerprint": composer.fingerprint,
        "wind": asdict(data.wind),
        "simulated": data.simulated,
        "min_wind_kt": data.min_wind_kt,
        "corpora": [asdict(corpus) for corpus in data.corpora],
        "cadence_hours": data.cadence_hours,
        "references": list(data.references),
        "rows": {split: int(by_split.size()[split]) for split in SPLITS},
        "storms": {split: int(by_split.nunique()[split]) for split in SPLITS},
        "skipped": data.table[REASON][data.table[REASON] != ""].value_counts().to_dict(),
    }
