"""Every bundled component passes the checks for plugin authors, and the checks can fail."""

import numpy as np
import pandas as pd
import pytest

import zoo
from zoo import testing

CATALOGUE = zoo.Registry().catalogue
NETWORK = {"epochs": 1, "batch_size": 32}
IMAGE_MODELS = {
    "dcnn": NETWORK,
    "vit": NETWORK | {"pretrained": False, "depth": 1},
    "timm": NETWORK | {"pretrained": False, "depth": 1},
}
PARAMS = {
    "aidt-network": {"epochs": 2},
    "perceptron": {"epochs": 2},
    "recurrent": {"epochs": 1},
    "attention": {"epochs": 1},
    "lightgbm": {"trees": 10},
    "column": {"name": "a.estimate_kt"},
    "columns": {"names": ["lat"]},
    "history": {"lags_hours": [6], "max_hours": [24]},
    "image": {"pixels": 16, "past_hours": [6, 24]},
}
NEEDS = {
    "dvorak": "dvorak-measurements",
    "aidt-inputs": "dvorak",
    "scene-group": "dvorak",
    "dvorak-signs": "dvorak",
    "adt": "dvorak",
}


def bundled(kind):
    return [
        name
        for name, each in CATALOGUE.of_kind(kind).items()
        if str(each.target).startswith("zoo_")
    ]


def inputs_for(name):
    if name in IMAGE_MODELS:
        return testing.sample_features(64)
    if name == "inland":
        columns = testing.sample_features().columns[["a.estimate_kt"]]
        return zoo.Features(
            columns.assign(land_60km=1, land_past8h=np.linspace(0, 1, len(columns)))
        )
    if name not in NEEDS:
        return testing.sample_features()
    source = CATALOGUE.get("features", NEEDS[name]).build()
    return zoo.Features(source.compute(testing.sample_data().unlabelled(), inputs_for(NEEDS[name])))


@pytest.mark.parametrize("name", bundled("estimator"))
def test_estimator(name):
    testing.check_estimator(name, (IMAGE_MODELS | PARAMS).get(name), inputs_for(name))


@pytest.mark.parametrize("name", bundled("classifier"))
def test_classifier(name):
    testing.check_classifier(name, (IMAGE_MODELS | PARAMS).get(name), inputs_for(name))


@pytest.mark.parametrize("name", bundled("smoother"))
def test_smoother(name):
    testing.check_smoother(name, PARAMS.get(name), inputs_for(name))


@pytest.mark.parametrize("name", bundled("features"))
def test_feature_source(name):
    testing.check_features(name, PARAMS.get(name), inputs_for(name))


@pytest.mark.parametrize(
    "model",
    [
        "RandomForestRegressor",
        "HistGradientBoostingRegressor",
        "KNeighborsRegressor",
        "SVR",
        "MLPRegressor",
    ],
)
@pytest.mark.filterwarnings("ignore:Stochastic Optimizer")
def test_scikit_learn_models_by_name(model):
    testing.check_estimator("sklearn", {"model": model})


class Short:
    def predict(self, x):
        return np.ones(3)


class Brittle:
    def predict(self, x):
        return x.matrix().sum(axis=1)


class Unseeded:
    def fit(self, x, y, context):
        self.value = np.random.default_rng().uniform(30, 130)

    def predict(self, x):
        return np.full(len(x), self.value)


class Forgetful:
    _value = 0

    def fit(self, x, y, context):
        self._value = 50

    def predict(self, x):
        return np.full(len(x), self._value)


class Prescient:
    def predict(self, x):
        return pd.Series(x.wind).groupby(x.storm).transform("max")


@pytest.mark.parametrize(
    ("cls", "fault"),
    [
        (Short, "must return"),
        (Brittle, "missing input"),
        (Unseeded, "one seed"),
        (Forgetful, "saved"),
        (Prescient, "ahead"),
    ],
)
def test_the_checks_catch_a_faulty_component(cls, fault):
    with pytest.raises(AssertionError, match=fault):
        testing.check_smoother(cls)
