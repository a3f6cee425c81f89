"""What goes wrong in a week of training, with real processes."""

import json
import os
import resource
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import MODELS, ZOO, command, free_port, kill_tree, registry, serving, wait_for

# Slow enough to be checkpointed after every epoch, and to be caught in the middle.
SLOW = """
import time
from dataclasses import dataclass
from torch import nn
import zoo

@dataclass
class Slow(zoo.TableNetwork):
    def network(self, inputs, outputs):
        return nn.Sequential(nn.Linear(inputs, 9), nn.Dropout(), nn.Linear(9, outputs))

    def criterion(self, outputs, targets):
        time.sleep(0.15)
        return super().criterion(outputs, targets)

@zoo.hookimpl
def register_components(register):
    register.estimator("slow", Slow)
"""


@pytest.fixture
def slow():
    Path("slow.py").write_text(SLOW)
    return registry(
        "plugins: [slow.py]\n"
        "models: {net: {use: slow, epochs: 4, features: {use: columns, names: [signal]}}}"
    )


def estimates(folder):
    return pd.read_csv(f"{folder}/predictions.csv")["estimate_kt"]


def start(*arguments, **options):
    return subprocess.Popen(
        [*ZOO, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def test_a_killed_run_resumes_and_ends_as_an_unbroken_one(
    table_data, slow, cold_cache, monkeypatch
):
    for kill, status in ((signal.SIGKILL, -9), (signal.SIGINT, 130)):
        seen = [file.stat().st_mtime for file in cold_cache.glob("unfinished/*/checkpoint.pt")]
        process = start(
            "run",
            "net",
            "--data",
            table_data,
            "--out",
            "out",
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        wait_for(
            lambda seen=seen: (
                [f.stat().st_mtime for f in cold_cache.glob("unfinished/*/checkpoint.pt")] != seen
            )
        )
        process.send_signal(kill)
        assert "Traceback" not in process.communicate()[1]
        assert process.returncode == status
        assert not Path("out/net").exists()
    assert (
        "resuming net after epoch 2"
        in command("run", "net", "--data", table_data, "--out", "out").stderr
    )
    monkeypatch.setenv("ZOO_CACHE", str(cold_cache.with_name("other")))
    zoo.run("net", table_data, out="unbroken")
    np.testing.assert_array_equal(estimates("out/net"), estimates("unbroken/net"))


def test_a_full_disk_is_a_message_and_leaves_nothing_half_written(cold_cache):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (80_000_000, 80_000_000))

    process = start("data", "prepare", "simulated", preexec_fn=limit)
    assert process.communicate()[1].strip().endswith("error: File too large")
    assert process.returncode == 2
    again = command("data", "prepare", "simulated")
    assert " 0 were cached" not in again.stderr
    assert np.isfinite(zoo.load_data("simulated").frames.kelvin(margin=120)).all()


def test_two_runs_at_once_share_a_new_home(table_data, slow, tmp_path):
    home = os.environ | {"ZOO_HOME": str(tmp_path / "home")}
    processes = [start("run", "net", "--data", table_data, "--out", out, env=home) for out in "ab"]
    logs = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0, 0]
    assert "".join(logs).count("fitted net") == 1
    np.testing.assert_array_equal(estimates("a/net"), estimates("b/net"))
    assert [run["status"] for run in json.loads(command("runs", "--json", **home).stdout)] == [
        "finished"
    ] * 2


def test_no_run_stays_running():
    script = """
import os, time
from zoo.tracking import store, writing
with store.client() as opened:
    writing.create_run(opened, store.STRATEGIES, "abandoned", {}, time.time())
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    assert zoo.runs("abandoned")["status"].tolist() == ["killed"]


def test_a_real_server_works_and_its_loss_costs_no_model(table_data, tmp_path, cold_cache):
    registry()
    port = free_port()
    uri = {"MLFLOW_TRACKING_URI": f"http://someone:hunter2@127.0.0.1:{port}"}
    server = [sys.executable, "-m", "mlflow", "server", "--host", "127.0.0.1", "--port", str(port),
              "--workers", "1", "--backend-store-uri", "sqlite:///served.db"]  # fmt: skip
    quiet = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with serving(server, port, env=os.environ | quiet) as process:
        first = command("run", "ridge", "--data", table_data, "--out", "out", "--json", **uri)
        model = command(
            "promote", json.loads(first.stdout)[0]["run_id"], "served", **uri
        ).stdout.strip()
        command("estimate", model, table_data, "-o", "served.csv", **uri)
        np.testing.assert_array_equal(
            pd.read_csv("served.csv")["estimate_kt"], estimates("out/ridge")
        )
        load = f"import mlflow; model = mlflow.pyfunc.load_model('{model}')"
        load += f"; print(len(model.predict('{table_data}')))"
        assert (
            subprocess.check_output(
                [sys.executable, "-c", load], env=os.environ | uri | quiet
            ).strip()
            == b"480"
        )
        kill_tree(process)
    lost = command("run", "climatology", "--data", table_data, "--out", "out", **uri)
    assert "not recorded" in lost.stderr
    assert zoo.estimate("out/climatology/model", table_data)["estimate_kt"].notna().all()
    said = first.stderr + lost.stderr + command("runs", status=2, **uri).stderr
    assert "hunter2" not in said
    assert not any(
        b"hunter2" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()
    )


def test_one_failing_strategy_does_not_lose_the_rest(table_data):
    class Faulty:
        def fit(self, x, y, context):
            raise RuntimeError("it broke")

        def predict(self, x):
            return x.matrix()

    zoo.register.estimator("faulty", Faulty)
    done = zoo.run(["faulty", "ridge"], table_data, registry=registry(MODELS), out="out")
    assert list(done.results) == ["ridge"]
    assert "faulty failed: RuntimeError: it broke" in done.report.read_text()
    assert zoo.runs("faulty")["status"].tolist() == ["failed"]


UNSUITED = """
  unplanned: {route: {column: wind_kt}, experts: ridge}
  unfed: {use: sklearn, features: {use: columns, names: [absent]}}
"""


@pytest.mark.parametrize("how", [[], ["--seeds", "2"], ["--dry-run"]])
def test_strategies_that_do_not_suit_the_data_fail_alone_and_early(table_data, cold_cache, how):
    registry(MODELS + UNSUITED)
    names = ["ridge", "unplanned", "unfed"]
    done = command("run", *names, "--data", table_data, "--out", "out", "--json", *how, status=1)
    assert [row.get("name", row.get("stage")) for row in json.loads(done.stdout)] == ["ridge"]
    before_any_fit = done.stderr.partition("fitted ridge")[0]
    assert "unplanned failed: unplanned: 'wind_kt' is a label" in before_any_fit
    assert "unfed failed" in before_any_fit


def test_a_strategy_s_missing_file_is_its_own_failure(table_data):
    class Unreadable:
        def compute(self, data, inputs):
            return pd.read_csv("absent.csv")

    zoo.register.features("unreadable", Unreadable)
    known = registry(MODELS + "  other: {use: sklearn, features: {use: unreadable}}")
    done = zoo.run(["other", "ridge"], table_data, registry=known, out="out")
    assert (list(done.results), list(done.failures)) == (["ridge"], ["other"])


@pytest.mark.parametrize(
    "name",
    [
        "report.html",
        "report-files/leaderboard.csv",
        "ridge/metrics.json",
        "ridge/model/model.json",
        "ridge",
    ],
)
def test_out_never_overwrites_what_it_did_not_write(table_data, cold_cache, name):
    (mine := Path("out", name)).parent.mkdir(parents=True)
    mine.write_text("mine")
    with pytest.raises(zoo.ZooError, match="zoo did not write it"):
        zoo.run("ridge", table_data, registry=registry(), out="out")
    assert mine.read_text() == "mine"
    assert not (cold_cache / "fits").exists()


def test_a_second_run_replaces_its_own_files_and_keeps_the_user_s(table_data):
    zoo.run("ridge", table_data, registry=registry(), out="out")
    before = estimates("out/ridge")
    Path("out/ridge/notes.txt").write_text("mine")
    zoo.run("ridge", table_data, settings={"ridge.options.alpha": 500}, out="out")
    assert Path("out/ridge/notes.txt").read_text() == "mine"
    assert not estimates("out/ridge").equals(before)
    assert len(list(Path("out/ridge/model/fits").iterdir())) == 1


def test_telemetry_is_off():
    script = """
from zoo.tracking.store import client
with client():
    from mlflow.telemetry.utils import is_telemetry_disabled
    print(is_telemetry_disabled())
"""
    bare = {
        name: os.environ[name] for name in ("PATH", "ZOO_HOME")
    }  # MLflow is silent under CI anyway
    assert subprocess.check_output([sys.executable, "-c", script], env=bare).strip() == b"True"
