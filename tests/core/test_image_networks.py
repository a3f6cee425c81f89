"""What an image network can take besides one frame, and give besides its estimates."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

import zoo
from helpers import compose, registry
from zoo import testing
from zoo.testing import sample_data, sample_features
from zoo.training.embedding import description, fitted_axes, on_axes


class Tiny(zoo.ImageNetwork):
    def network(self, inputs, outputs):
        layers = nn.Conv2d(inputs, 8, 4, 4), nn.ReLU(), nn.AdaptiveAvgPool2d(4), nn.Flatten()
        return nn.Sequential(*layers, nn.Linear(128, outputs))


def build(name, **params):
    return zoo.Registry().catalogue.get("estimator", name).build(params)


def test_a_plain_subclass_learns_from_columns_too():
    """Half of the storms' rows, at random, are 40 kt stronger than they look."""
    is_boosted = np.random.default_rng(0).random(len(sample_data())) < 0.5
    x = replace(sample_features(16), columns=pd.DataFrame({"boost": is_boosted}))
    model = Tiny(epochs=15, batch_size=16, learning_rate=0.01, precision="float32")
    model.fit(x, sample_data().winds + 40 * is_boosted, zoo.Context())
    plain, boosted = (
        model.predict(replace(x, columns=x.columns.assign(boost=each)))["estimate_kt"]
        for each in (False, True)
    )
    assert (boosted - plain).mean() == pytest.approx(40, abs=5)
    assert np.corrcoef(plain, sample_data().winds)[0, 1] > 0.8


@pytest.mark.parametrize(
    ("name", "params"), [("dcnn", {}), ("timm", {"pretrained": False, "depth": 1})]
)
def test_columns_with_gaps_and_an_embedding_keep_the_contract(name, params):
    x = replace(sample_features(16), columns=sample_features().columns)
    testing.check_estimator(name, params | {"epochs": 1, "embedding": 3}, x)


def test_a_view_is_described_ring_by_ring():
    view = torch.full((1, 1, 4, 4), 9.0)  # the corners lie in no ring
    view[..., 1:3, :], view[..., :, 1:3] = 2, 6
    view[..., 1:3, 1:3] = -1
    assert description(view, 4)[0].tolist() == pytest.approx([-1, 0, 4, 2])


def test_the_axes_do_not_depend_on_how_a_fit_orders_and_scales_its_features():
    random = np.random.default_rng(0)
    features, described = random.normal(size=(50, 3)), random.normal(size=(50, 2))
    others = -7 * features[:, ::-1] + 3
    one, other = (on_axes(each, fitted_axes(each, described)) for each in (features, others))
    np.testing.assert_allclose(one, other, atol=1e-5)
    assert one.std() > 0.1


STACKED = """
models:
  seeing: {use: dcnn, features: {use: image, pixels: 32}, width: 4, epochs: 5, batch_size: 32,
           embedding: 6, crossfit: 2, precision: float32, rotations: 1}
  later:
    use: sklearn
    features: {use: history, features: seeing, columns: ["*.embedding_*"], means_hours: [0.1]}
"""


def test_two_folds_give_the_same_frames_the_same_embedding():
    composer, step = compose("seeing", "simulated", STACKED)
    composer.output(step)
    x = composer.inputs(step)[0].take(np.flatnonzero(composer.labelled.in_split("test")))
    one, other = (
        step.fitted(composer.catalogue, fold).predict(x).filter(like="embedding_")
        for fold in (0, 1)
    )
    assert list(one) == [f"embedding_{number}" for number in range(6)]
    assert ((one - other).pow(2).mean() < 0.35 * one.var()).all()


def test_a_stage_fitted_on_each_fold_s_embedding_works_on_their_mean():
    """It sees the embedding alone, and does as well as the network's own estimate."""
    done = zoo.run(["seeing", "later"], "simulated", out="out", registry=registry(STACKED))
    errors = done.leaderboard.set_index("name")["rmse"]
    assert errors["later"] < 1.1 * errors["seeing"]
    rows = zoo.estimate("out/later/model", "simulated")  # loading it checks its reference rows
    assert not [name for name in rows if "embedding" in name]
    assert "embedding_5" in pd.read_csv("out/seeing/predictions.csv")


def test_a_classifier_has_no_embedding():
    with pytest.raises(zoo.ZooError, match="only probabilities"):
        Tiny(embedding=4).fit(sample_features(16), np.zeros(5, int), zoo.Context(classes=2))
