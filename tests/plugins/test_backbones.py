import pytest

import zoo
from helpers import command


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
    import torch

    from zoo.registry.selection import select

    known = zoo.Registry()
    (node,) = select(known, [name], {"pretrained": False})
    model = known.catalogue.get("estimator", "timm").build(node.params)
    model.pixels = 224
    assert model.network(1, 2)(torch.zeros(1, 1, 224, 224)).shape == (1, 2)
