"""Looks inside a fitted strategy: its classifiers' skill, and which features matter."""

from typing import Any

import numpy as np
import pandas as pd

from zoo.compose.composer import Composer
from zoo.compose.engine import Excerpt
from zoo.compose.outputs import REASON
from zoo.compose.steps import Step
from zoo.evaluation.metrics import class_scores
from zoo.registry.nodes import class_names
from zoo.storms.targets import ESTIMATE, WIND

MOST_FEATURES = 32


def classifier_scores(composer: Composer, root: Step) -> list[dict[str, Any]]:
    """On test storms, with each classifier's confusion matrix by true category."""
    data, found = composer.labelled, []
    for step in root.walk():
        if step.kind != "classifier" or not step.learns_here:
            continue
        table = composer.table(step)
        rows = data.in_split("test") & ~np.isnan(data.winds) & (table[REASON] == "").to_numpy()
        chosen = table.drop(columns=REASON).to_numpy()[rows].argmax(axis=1)
        names, category = class_names(step.at_kt), data.wind.categorise(data.winds[rows])
        confusion = {
            label: np.bincount(chosen[category == label], minlength=len(names)).tolist()
            for label in data.wind.categories
            if label in category
        }
        skill = class_scores(chosen, np.digitize(data.winds[rows], step.at_kt), names)
        found.append({"name": step.name, "key": step.key, **skill, "confusion": confusion})
    return found


def permutation_importance(composer: Composer, root: Step) -> dict[str, float]:
    """The rise in validation RMSE when one feature is shuffled.

    Given for strategies that fit a single model on a few named columns.
    """
    learners = [step for step in root.walk() if step.folds and step.targets[0] == WIND]
    if (
        len(learners) != 1
        or not learners[0].learns_here
        or learners[0].kind != "estimator"
        or learners[0].members
    ):
        return {}
    x, data = composer.inputs(learners[0])[0], composer.labelled
    if x.pictures is not None or not 2 <= len(x.names) <= MOST_FEATURES:
        return {}
    rows = np.flatnonzero(data.in_split("validation"))
    above = {step.key for step in root.walk() if learners[0] in step.walk()}
    order = np.random.default_rng(0).permutation(len(rows))

    def rmse(shuffled: str | None) -> float:
        engine = Excerpt(composer, rows, lambda step: step.key in above)
        for source in learners[0].features.values():
            if shuffled and shuffled in (table := engine.columns(source)):
                engine.outputs[source.key] = table.updated({shuffled: table[shuffled][order]})
        return float(
            pd.Series(engine.table(root)[ESTIMATE] - data.winds[rows]).pow(2).mean() ** 0.5
        )

    base = rmse(None)
    rises = {name: rmse(name) - base for name in x.names if x.columns[name].nunique() > 1}
    return dict(sorted(rises.items(), key=lambda pair: -pair[1]))
