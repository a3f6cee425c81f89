import numpy as np
import pytest
import torch
from torch import nn

import zoo
from zoo.testing import sample_data, sample_features
from zoo.training.optimisers import optimiser_for


def test_muon_steps_alike_in_strong_and_weak_directions_and_leaves_the_ends_to_adamw():
    first, inner, last = layers = nn.Conv2d(1, 16, 3), nn.Conv2d(16, 25, 1), nn.Linear(25, 1)
    settings = zoo.Training(optimiser="muon", learning_rate=1, weight_decay=0)
    optimiser = optimiser_for(nn.Sequential(*layers), settings, is_mixed=False)
    for layer in layers:
        nn.init.zeros_(layer.weight).grad = torch.full_like(layer.weight, 3)
    inner.weight.grad = (torch.eye(25, 16) * torch.linspace(1, 10, 16))[..., None, None]
    optimiser.step()
    # 0.2 times the root of the longer side is 1.
    steps = -inner.weight.detach()[:16, :, 0, 0]
    np.testing.assert_allclose(steps.diag(), 1, atol=0.33)
    assert (steps - steps.diag().diag()).abs().max() == 0
    for end in (first, last):  # AdamW's first step is the learning rate
        np.testing.assert_allclose(end.weight.detach(), -1, atol=1e-6)


def test_a_fit_with_muon_resumes_to_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr("zoo.training.trainer.CHECKPOINT_SECONDS", -1)
    x, y = sample_features(), sample_data().winds

    def fitted(context):
        perceptron = zoo.Registry().catalogue.get("estimator", "perceptron")
        model = perceptron.build({"optimiser": "muon", "epochs": 3, "batch_size": 16})
        model.fit(x, y, context)
        return model.predict(x)["estimate_kt"]

    def interrupt(epoch, values):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fitted(zoo.Context(scratch=tmp_path, log=interrupt))
    assert (tmp_path / "checkpoint.pt").exists()
    np.testing.assert_array_equal(fitted(zoo.Context(scratch=tmp_path)), fitted(zoo.Context()))
