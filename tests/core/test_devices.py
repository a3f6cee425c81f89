"""The path of a GPU, on the meta device: tensors have shapes and a device, but no values."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
import torch
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import zoo
from zoo.testing import sample_data, sample_features
from zoo.training import devices, networks, trainer

aten = torch.ops.aten


class AsStrictAsCuda(TorchDispatchMode):
    """Refuses to mix devices, which meta often allows. What leaves the device reads as ones."""

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        kwargs = kwargs or {}
        tensors = [each for each in tree_leaves((args, kwargs)) if isinstance(each, torch.Tensor)]
        if operation is aten._local_scalar_dense.default and args[0].is_meta:
            return 1.0
        if operation.overloadpacket in (aten._to_copy, aten.to) and args[0].is_meta:
            if torch.device("cpu") in (*args[1:], kwargs.get("device")):
                return torch.ones(args[0].shape, dtype=args[0].dtype)
        elif operation.overloadpacket not in (aten.copy_, aten._has_compatible_shallow_copy_type):
            kinds = {each.device.type for each in tensors if each.ndim}
            assert len(kinds) <= 1, f"{operation} mixes {kinds}"
        return operation(*args, **kwargs)


@pytest.fixture
def on_meta(monkeypatch):
    """Meta has no generator and no fused optimiser, so these tests use the CPU's and RMSprop."""

    class OnCpu(torch.Generator):
        def __new__(cls, device=None):
            return super().__new__(cls)

    def switch():
        monkeypatch.setattr(networks, "choose_device", lambda name: torch.device("meta"))
        monkeypatch.setattr(torch, "Generator", OnCpu)
        return AsStrictAsCuda()

    return switch


def build(name, **params):
    params = {"optimiser": "rmsprop", "precision": "float32", "epochs": 1} | params
    return zoo.Registry().catalogue.get("estimator", name).build(params)


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("dcnn", {"augment": "paper", "balance_below_kt": 64, "pixel_scale": "unit"}),
        ("dcnn", {"shift_km": 5, "shift_kelvin": 1, "loss": "gaussian"}),
        ("vit", {"pretrained": False, "depth": 1}),
        ("perceptron", {"favour_strong": 2}),
        ("attention", {"favour_strong": 2, "loss": "gaussian"}),
        ("aidt-network", {"labels": "262"}),
    ],
)
def test_fitting_and_estimating_never_mix_devices(name, params, on_meta):
    x = sample_features(64) if name in ("dcnn", "vit") else sample_features()
    if name == "attention":
        data = sample_data()
        x = zoo.Sequences(**vars(x), earlier=x.columns[[]], storm=data.storm, hours=data.hours)
    y, model = sample_data().winds, build(name, **params)
    augmentations = zoo.Registry().catalogue.declared(zoo.Augmentation)
    with on_meta():
        model.fit(x, y, zoo.Context(validation=(x, y), augmentations=augmentations))
        assert len(model.predict(x)) == len(x)
    assert next(model._loaded[1].parameters()).is_meta


def test_nor_do_columns_beside_images_or_an_embedding(on_meta):
    x = replace(sample_features(32), columns=sample_features().columns)
    y, model = sample_data().winds, build("dcnn", embedding=4)
    with on_meta():
        model.fit(x, y, zoo.Context(validation=(x, y)))
        assert model.predict(x).shape == (len(x), 5)


@pytest.mark.filterwarnings("ignore:.*copying from a non-meta")
def test_a_fit_resumes_on_a_device_and_keeps_its_best_epoch(on_meta, tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "CHECKPOINT_SECONDS", -1)
    x, y = sample_features(), sample_data().winds
    context = zoo.Context(validation=(x, y), scratch=tmp_path)
    first, resumed = (build("perceptron", epochs=count, keep="best") for count in (5, 6))
    first.fit(x, y, context)
    with on_meta():  # whose validation loss of 1 is no improvement
        resumed.fit(x, y, context)
    np.testing.assert_equal(resumed.weights, first.weights)


@dataclass
class Watched(zoo.ImageNetwork):
    def network(self, inputs, outputs):
        self._seen = []
        layers = nn.Sequential(nn.Conv2d(inputs, outputs, 2), nn.AdaptiveAvgPool2d(1), nn.Flatten())
        layers.register_forward_pre_hook(lambda _, given: self._seen.append(given[0]))
        return layers


def test_validation_views_are_exact_in_mixed_precision():
    x, y = sample_features(48), sample_data().winds
    model = Watched(epochs=1, precision="bfloat16")
    model.fit(x, y, zoo.Context(validation=(x.take(np.arange(8)), y[:8])))
    exact = model.inputs(x, torch.device("cpu")).batch(torch.arange(8), None)
    assert torch.equal(model._seen[-1], exact)


def test_only_mps_goes_without_channels_last():
    assert devices.layout(torch.device("mps")) == torch.contiguous_format
    assert devices.layout(torch.device("cuda")) == torch.channels_last
