"""The ONNX graphs with which the shipped models estimate."""

import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import safetensors.torch
import torch

import zoo
import zoo_inspector
from helpers import registry
from zoo.compose.exporting import export_model
from zoo.compose.manifest import stored_reference
from zoo.compose.steps import Step
from zoo_inspector.judging import _graphs

RECIPES = Path(__file__).parents[2] / "recipes"


@pytest.mark.parametrize("name", ["hurricane", "aidt-nhc"])
def test_shipped_graphs_answer_as_the_torch_code_does(name, monkeypatch):
    model = zoo.load_model(name)
    data = stored_reference(model).data
    if data.frames:  # on another grid than it was exported with, and half of it southern
        kelvin, lat = data.frames.kelvin(), [15] * 3 + [-15] * 3
        place = {"lat": lat, "lon": 160, "storm_id": list("NNNSSS"), "grid": zoo.Grid(240, 5.5)}
        data = zoo.from_arrays(kelvin, time=data.table["time"], km_per_pixel=5.08, **place)
    networks = [step for step in model.root.walk() if "epochs" in step.params]
    assert all(step.exported(fold) for step in networks for fold in step.folds)
    by_graphs = zoo.estimate(pickle.loads(pickle.dumps(model)), data, inspect=False)
    monkeypatch.setattr(Step, "exported", lambda *_: None)
    assert by_graphs["estimate_kt"].notna().any()
    pd.testing.assert_frame_equal(by_graphs, zoo.estimate(model, data, inspect=False), atol=0.021)


def test_the_inspector_s_graphs_are_its_networks(monkeypatch):
    monkeypatch.syspath_prepend(RECIPES)
    from inspector_networks import CentreNetwork, SoundnessNetwork

    kinds = {"soundness": (SoundnessNetwork, 160), "centre": (CentreNetwork, 80)}
    for graph, (name, (kind, pixels)) in zip(_graphs(), kinds.items(), strict=True):
        kelvin = zoo.testing.sample_features(pixels=pixels).images.take(np.arange(2)).kelvin()
        kelvin[0, :, 30:34] = np.nan
        network, file = kind().eval(), Path(zoo_inspector.__file__).with_name(f"{name}.safetensors")
        network.load_state_dict(safetensors.torch.load_file(file))
        expected = network(torch.from_numpy(kelvin))
        expected = torch.cat(expected, dim=1) if name == "soundness" else expected
        found = np.hstack(list(graph.run(kelvin=kelvin).values()))
        np.testing.assert_allclose(found, expected.detach(), atol=2e-3)


def test_hurricane_runs_without_torch_or_telemetry(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    program = """
import sys, numpy, zoo
kelvin = 200 + numpy.hypot(*numpy.indices((200, 200)) - 100) * 0.9
zoo.estimate("hurricane", zoo.from_arrays(kelvin, time="2021-08-29", km_per_pixel=5))
print(sorted({"onnxruntime", "torch"} & set(sys.modules)))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.strip() == "['onnxruntime']", done.stderr
    assert not list(tmp_path.rglob(".onnxruntime"))  # where it would keep an identifier


def test_an_exported_model_keeps_its_answers_and_refuses_a_damaged_graph(table_data):
    text = "strategies: {net: {use: perceptron, features: position, epochs: 1}}"
    known = registry(text)
    fitted = zoo.run("net", table_data, registry=known).results["net"].folder / "model"
    export_model(fitted, Path("exported"), known.catalogue)
    (graph,) = Path("exported").rglob("graph.onnx")
    assert b".py" not in graph.read_bytes()  # the exporter notes each source file's path
    before, after = (zoo.estimate(each, table_data) for each in (fitted, "exported"))
    pd.testing.assert_frame_equal(after, before, atol=0.011)
    shutil.copy(__file__, graph)
    with pytest.raises(zoo.ZooError, match=r"graph\.onnx is damaged"):
        zoo.load_model("exported")
