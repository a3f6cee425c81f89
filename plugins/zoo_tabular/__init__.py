"""Models over columns: LightGBM, scikit-learn, small networks, baselines and the mean fuser."""

from dataclasses import dataclass
from typing import Any

import zoo
from zoo import Count, Positive, param

FAVOUR_STRONG = "more weight for the strongest winds, which a plain fit underestimates"


@dataclass
class LightGbmParams:
    """Gradient-boosted trees."""

    takes, searched = "columns", ("leaves",)

    trees: Count = param(300, "boosting rounds")
    learning_rate: Positive = param(0.05, "shrinks each tree")
    leaves: Count = param(15, "in each tree")
    favour_strong: zoo.NonNegative = param(0.0, FAVOUR_STRONG)
    options: dict[str, Any] = param({}, "any other LightGBM parameter")


@dataclass
class SklearnParams:
    """Any scikit-learn regressor or classifier by name, on standardised columns."""

    takes = "columns"

    model: str = param("", "a class name; by default Ridge, or LogisticRegression for classes")
    options: dict[str, Any] = param({}, "the class's own parameters")


@dataclass
class PerceptronParams(zoo.Training):
    """A multi-layer perceptron over columns."""

    takes = "columns"

    batch_size: Count = 256
    hidden: list[Count] = param([64, 64], "units in each hidden layer")
    dropout: zoo.Share = param(0.1, "after each hidden layer")
    favour_strong: zoo.NonNegative = param(0.0, FAVOUR_STRONG)


@dataclass
class RecurrentParams(zoo.SequenceTraining):
    """A gated recurrent network over a storm's past rows."""

    width: Count = param(48, "units that describe each row")
    layers: Count = param(1, "one over another")
    dropout: zoo.Share = param(0.3, "of each row's description")


@dataclass
class AttentionParams(RecurrentParams):
    """A small transformer in which each row attends to the storm's past rows."""

    heads: Count = param(4, "of attention; they share the width")


@dataclass
class ClimatologyParams:
    """The training storms' mean wind, or their share of each class."""


@dataclass
class MeanParams:
    """The mean of its inputs' estimates."""


@dataclass
class ColumnParams:
    """One column of its features, as the estimate."""

    name: str


@zoo.hookimpl
def register_components(register: zoo.Register) -> None:
    for add in (register.estimator, register.classifier):
        add("lightgbm", "zoo_tabular.trees:LightGbm", LightGbmParams)
        add("sklearn", "zoo_tabular.scikit:Sklearn", SklearnParams)
        add("perceptron", "zoo_tabular.perceptron:Perceptron", PerceptronParams)
        add("climatology", "zoo_tabular.simple:Climatology", ClimatologyParams)
    for add in (register.estimator, register.classifier, register.smoother):
        add("recurrent", "zoo_tabular.sequences:Recurrent", RecurrentParams)
        add("attention", "zoo_tabular.sequences:Attention", AttentionParams)
    register.estimator("mean", "zoo_tabular.simple:Mean", MeanParams)
    register.estimator("column", "zoo_tabular.simple:Column", ColumnParams)
