"""A real two-node Ray cluster on loopback."""

from pathlib import Path

import pandas as pd
import pytest

import zoo
from helpers import MODELS, registry

pytestmark = pytest.mark.xdist_group("ray")

# The first worker to fit this dies, as it would if its machine were lost.
FRAGILE = """
import os, zoo

class Fragile:
    def fit(self, x, y, context):
        with open({log!r}, "a") as log:
            log.write(os.environ.get("RAY_RAYLET_PID", "local") + "\\n")
        if "RAY_RAYLET_PID" in os.environ and not os.path.exists({mark!r}):
            open({mark!r}, "w").close()
            os.kill(os.getpid(), 9)
        self.mean = y.mean()

    def predict(self, x):
        return [self.mean] * len(x)

@zoo.hookimpl
def register_components(register):
    register.estimator("fragile", Fragile)
"""


@pytest.fixture(scope="module")
def address():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # which keeps every node on loopback
        ray = pytest.importorskip("ray")
        from ray.cluster_utils import Cluster

        node = {"num_cpus": 1, "object_store_memory": 10**8, "node_ip_address": "127.0.0.1"}
        cluster = Cluster(initialize_head=True, head_node_args=node | {"include_dashboard": False})
        cluster.add_node(**node)
        yield cluster.address
        ray.shutdown()
        cluster.shutdown()


def test_results_equal_local_ones_and_a_killed_task_is_redone(
    address, table_data, tmp_path, monkeypatch
):
    log, mark = tmp_path / "fits.log", tmp_path / "killed"
    Path("fragile.py").write_text(FRAGILE.format(log=str(log), mark=str(mark)))
    text = "plugins: [fragile.py]" + MODELS
    text += (
        "strategies: {s: {smooth: {fuse: [ridge, fragile], with: mean}, with: linear, crossfit: 4}}"
    )
    for name, ray in (("spread", address), ("local", None)):
        monkeypatch.setenv("ZOO_CACHE", str(tmp_path / f"{name}-cache"))
        assert (
            len(zoo.run("s", table_data, registry=registry(text), out=name, ray=ray).fitted) == 12
        )
    workers = log.read_text().split()
    assert mark.exists()
    assert workers.count("local") == 4
    assert len(workers) > 8
    pd.testing.assert_frame_equal(
        *(pd.read_csv(f"{name}/s/predictions.csv") for name in ("spread", "local"))
    )


def test_trials_run_on_the_cluster(address, table_data):
    space = ["ridge.options.alpha=1,100000"]
    winner = zoo.tune("ridge", table_data, trials=6, space=space, registry=registry(), ray=address)
    assert winner.endswith("ridge.options.alpha: 1\n")
