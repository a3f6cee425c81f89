"""A promoted model, behind MLflow's own server."""

import json
import os
import signal
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
import requests
import yaml

import zoo
from helpers import cloud, command, free_port, registry, wait_for

ROW = {"storm_id": "A", "time": "2021-08-29T12:00Z", "lat": 15, "lon": 160, "km_per_pixel": 5}


@pytest.fixture
def files_of(monkeypatch):
    def download(address):
        import mlflow

        monkeypatch.setenv("MLFLOW_TRACKING_URI", zoo.tracking_uri())
        return Path(mlflow.artifacts.download_artifacts(address, dst_path="promoted"))

    return download


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_HOME", str(tmp_path / "home"))
    address, port = command("promote", "hurricane", "ours").stdout.strip(), free_port()
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    arguments = ["-m", address, "--env-manager", "local", "--port", str(port)]
    process = subprocess.Popen(
        [sys.executable, "-m", "mlflow", "models", "serve", *arguments],
        env=os.environ | {"MLFLOW_TRACKING_URI": zoo.tracking_uri(), "PATH": path},
        start_new_session=True,
    )

    def is_up():
        assert process.poll() is None
        try:
            return requests.get(f"http://127.0.0.1:{port}/ping").ok
        except requests.ConnectionError:
            return False

    try:
        wait_for(is_up)
        yield lambda body: requests.post(f"http://127.0.0.1:{port}/invocations", json=body)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def test_a_shipped_model_is_promoted_and_takes_pixels_over_http(server, files_of):
    expected = zoo.estimate("models:/ours@champion", zoo.from_arrays(cloud(), **ROW))
    for inputs in (ROW | {"kelvin": cloud().tolist()}, [ROW | {"kelvin": cloud().tolist()}]):
        answer = server({"inputs": inputs})
        (row,) = answer.json()["predictions"]
        assert row["estimate_kt"] == pytest.approx(expected["estimate_kt"][0], abs=0.02)
        assert "NaN" not in answer.text

    folder = files_of("models:/ours@champion")
    example = json.loads((folder / "serving_input_example.json").read_text())
    assert server(example).json()["predictions"][0]["estimate_kt"] > 50
    signature = yaml.safe_load((folder / "MLmodel").read_text())["signature"]
    assert '"kelvin"' in signature["inputs"]
    assert '"estimate_kt"' in signature["outputs"]
    assert (
        f"torch=={version('torch').partition('+')[0]}\n"
        in (folder / "requirements.txt").read_text()
    )

    lined = np.where(np.arange(160) % 20 == 0, 300, cloud())
    (row,) = server({"inputs": [ROW | {"kelvin": lined.tolist()}]}).json()["predictions"]
    assert row["estimate_kt"] is None
    assert row["reason"].startswith("the picture")
    for inputs, message in (
        ([ROW | {"kelvin": (cloud() - 273.15).tolist()}], "look like Celsius"),
        ([ROW | {"kelvin": [[1, 2], [3]]}], "rows of numbers"),
        ([{"kelvin": [[1]]}], "also needs time, km_per_pixel"),
        ([{"path": str(folder)}], "reads no files"),
        (str(folder), "reads no files"),
    ):
        answer = server({"inputs": inputs})
        assert answer.status_code == 400
        assert message in answer.json()["message"]
        assert len(answer.text) < 300


def test_a_promoted_run_names_its_plugin_and_has_an_example_that_works(table_data, files_of):
    import mlflow

    class Steady:
        def fit(self, x, y, context):
            self.mean = float(y.mean())

        def predict(self, x):
            return self.mean + 0 * x.matrix(["signal"])[:, 0]

    zoo.register.estimator("steady", Steady)
    own = registry("models: {m: {use: steady, features: {use: columns, names: [signal]}}}")
    run = zoo.run("m", table_data, registry=own).results["m"]
    folder = files_of(zoo.promote(run.run_id, "steady"))
    assert "The plugin notebook is in no package" in (folder / "requirements.txt").read_text()
    model = mlflow.pyfunc.load_model(str(folder))
    assert model.metadata.metadata["plugins"] == ["features", "notebook"]
    assert model.predict(model.input_example)["estimate_kt"].notna().all()
    with pytest.raises(zoo.ZooError, match="no such file"):
        model.predict("absent.csv")


def test_what_needs_no_fit_cannot_be_promoted():
    with pytest.raises(zoo.ZooError, match="has no saved model"):
        zoo.promote("adt", "rules")
