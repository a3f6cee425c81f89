from pathlib import Path

import pytest
import safetensors.torch
import timm
import torch

import zoo
from helpers import command, compose
from zoo.registry.selection import select
from zoo.testing import sample_features


def test_weights_that_cannot_be_fetched_are_an_error(tmp_path):
    done = command(
        "run",
        "vit",
        "--data",
        "simulated",
        status=2,
        HF_HUB_OFFLINE="1",
        HF_HUB_CACHE=str(tmp_path),
    )
    assert "cannot be fetched" in done.stderr
    assert "weights_file=FILE" in done.stderr


def test_a_pretrained_vit_loads_with_no_network_once_fitted(tmp_path):
    try:
        zoo.run("vit", "simulated", settings={"epochs": 1, "pixels": 64, "vit.depth": 1}, out="out")
    except zoo.ZooError as error:
        if "cannot be fetched" in str(error):
            pytest.skip("huggingface.co cannot be reached")
        raise
    done = command(
        "estimate", "out/vit/model", "simulated", HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path)
    )
    assert done.stdout.count("simulated training data") > 900


@pytest.mark.parametrize("name", ["swin", "deit"])
def test_the_backbones_that_tong_suggests_build(name):
    known = zoo.Registry()
    (node,) = select(known, [name], {"pretrained": False})
    model = known.catalogue.get("estimator", "timm").build(node.params)
    model.pixels = 224
    assert model.network(1, 2)(torch.zeros(1, 1, 224, 224)).shape == (1, 2)


def save_backbone(file, name="resnet10t", seed=123):
    torch.manual_seed(seed)
    weights = timm.create_model(name).state_dict()
    safetensors.torch.save_file(weights, file)
    return weights


def from_file(file, backbone="resnet10t"):
    params = {"backbone": backbone, "weights_file": file}
    return zoo.Registry().catalogue.get("estimator", "timm").build(params)


def test_a_backbone_starts_from_a_local_file():
    weights = save_backbone("local.safetensors")
    network = from_file("local.safetensors").network(1, 1)
    assert torch.equal(network.layer2[0].conv1.weight, weights["layer2.0.conv1.weight"])


def test_a_file_s_content_is_its_fingerprint():
    for file in ("a.safetensors", "b.safetensors"):
        save_backbone(file)
    first = from_file("a.safetensors").fingerprint("cpu")
    assert from_file("b.safetensors").fingerprint("cpu") == first
    save_backbone("a.safetensors", seed=124)
    assert from_file("a.safetensors").fingerprint("cpu") != first


def test_a_file_of_something_else_is_refused():
    save_backbone("small.safetensors", "resnet18")
    with pytest.raises(zoo.ZooError, match=r"lacks layer1\.2\.conv1\.weight"):
        from_file("small.safetensors", "resnet34").network(1, 1)
    Path("page.safetensors").write_text("<html>")
    with pytest.raises(zoo.ZooError, match="holds no weights of resnet10t"):
        from_file("page.safetensors").network(1, 1)


def test_estimating_never_opens_the_file():
    save_backbone("local.safetensors")
    model, x = from_file("local.safetensors"), sample_features(32)
    model.classes, model.input_count, model.zero, model.unit = None, 1, 60, 20
    with pytest.raises(zoo.ZooError, match="no fitted weights"):
        model.predict(x)
    model.weights = {k: v.numpy() for k, v in model.network(1, 1).state_dict().items()}
    Path("local.safetensors").unlink()
    assert set(model.predict(x)["estimate_kt"]) == {60}


def test_moving_the_file_changes_no_fit():
    keys = set()
    for file in ("a.safetensors", "b.safetensors"):
        save_backbone(file)
        entry = f"{{use: timm, backbone: resnet10t, weights_file: {file}, features: ir-128}}"
        keys.add(compose("m", "simulated", f"models: {{m: {entry}}}")[1].key)
    assert len(keys) == 1


def test_with_past_frames_a_backbone_starts_as_it_would_on_the_present_one():
    save_backbone("local.safetensors")
    model, views = from_file("local.safetensors"), torch.randn(2, 3, 32, 32)
    alone = model.network(1, 1).eval().forward_features(views[:, :1])
    model.moments = 3
    assert torch.allclose(model.network(3, 1).eval().forward_features(views), alone, atol=1e-5)
