"""What only a real GPU can show."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import zoo
from zoo.testing import sample_data, sample_features
from zoo.training import trainer
from zoo.training.batches import Views

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")


def fitted(name, context=None, **params):
    model = zoo.Registry().catalogue.get("estimator", name).build({"epochs": 3} | params)
    model.fit(on("cuda"), sample_data().winds, context or zoo.Context())
    return model


def on(device):
    return replace(sample_features(64), device=device)


@pytest.mark.parametrize(
    ("name", "params"), [("dcnn", {}), ("dcnn", {"compile": True}), ("vit", {"pretrained": False})]
)
def test_a_model_fitted_on_a_gpu_agrees_on_a_cpu(name, params):
    model = fitted(name, **params)
    np.testing.assert_allclose(model.predict(on("cuda")), model.predict(on("cpu")), atol=0.05)


def test_frames_streamed_to_a_gpu_equal_resident_ones():
    views = Views(sample_features(64).images, zoo.ImageTraining(), torch.device("cuda"))
    rows = torch.arange(9).cuda()
    assert views.sampler.resident is not None
    resident = views.batch(rows, None)
    views.sampler.resident = None
    assert torch.equal(views.batch(rows, None), resident)


STEADY = {"batch_size": 16, "precision": "float32", "learning_rate": 3e-4, "degrade": 0.5}


def test_a_fit_on_a_gpu_resumes(tmp_path, monkeypatch):
    def interrupt(epoch, values):
        if epoch == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        fitted("dcnn", zoo.Context(scratch=tmp_path, log=interrupt), **STEADY)
    resumed = fitted("dcnn", zoo.Context(scratch=tmp_path), **STEADY)
    unbroken = fitted("dcnn", **STEADY)
    np.testing.assert_allclose(resumed.predict(on("cuda")), unbroken.predict(on("cuda")), atol=1.5)
