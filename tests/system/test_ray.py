"""A real two-node Ray cluster on loopback. Each node claims two GPUs that it does not have."""

from pathlib import Path

import pandas as pd
import pytest

import zoo
from helpers import MODELS, registry
from zoo.tracking.store import client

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
        context.log(1, dict(loss=2))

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
        node["num_gpus"] = 2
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
        done = zoo.run("s", table_data, registry=registry(text), out=name, ray=ray)
        assert len(done.fitted) == 12
        with client() as opened:
            curve = opened.get_metric_history(done.results["s"].run_id, "fragile/loss_fold4")
        assert [(point.step, point.value) for point in curve] == [(1, 2)]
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


# Has `processes`, as a network does.
ON_GPU = """
import dataclasses, os, zoo

@dataclasses.dataclass
class OnGpu:
    processes: int = 1
    seed: int = 0

    def fit(self, x, y, context):
        with open(LOG, "a") as log:
            print(os.getpid(), os.environ["CUDA_VISIBLE_DEVICES"], file=log)

    def predict(self, x):
        return [60] * len(x)

@zoo.hookimpl
def register_components(register):
    register.estimator("on-gpu", OnGpu)
"""


@pytest.fixture
def on_gpu(cold_cache, tmp_path):
    Path("on_gpu.py").write_text(f"LOG = {str(tmp_path / 'gpus.log')!r}" + ON_GPU)
    return registry("plugins: [on_gpu.py]\nmodels: {net: {use: on-gpu, crossfit: 3}}")


def test_a_gpu_s_worker_serves_one_fit(address, table_data, on_gpu):
    zoo.run("net", table_data, registry=on_gpu, settings={"processes": 2}, ray=address)
    fits = [line.split() for line in Path("gpus.log").read_text().splitlines()]
    assert len({process for process, _ in fits}) == 3
    assert [len(gpus.split(",")) for _, gpus in fits] == [2, 2, 2]


def test_a_trial_gets_a_gpu_for_each_process(address, table_data, on_gpu):
    arguments = {"registry": on_gpu, "settings": {"processes": 2}, "ray": address}
    zoo.tune("net", table_data, trials=1, space=["seed=1:2"], **arguments)
    assert Path("gpus.log").read_text().count(",") == 3


def test_more_gpus_than_any_node_has_are_refused(address, table_data, on_gpu):
    refusal = "needs 3 of one node's GPUs, and no node of this cluster has more than 2"
    with pytest.raises(zoo.ZooError, match=refusal):
        zoo.run("net", table_data, registry=on_gpu, settings={"processes": 3}, ray=address)
    with pytest.raises(zoo.ZooError, match=refusal):
        zoo.tune("net", table_data, registry=on_gpu, space=["processes=1:3"], ray=address)
    assert not Path("gpus.log").exists()


def test_workers_run_nothing_from_the_working_folder(address, table_data, cold_cache):
    import ray

    ray.shutdown()  # a driver passes its folder on when it connects
    for name in ("sklearn.py", "unasked.py"):
        Path(name).write_text(f"open({str(Path('ran').absolute())!r}, 'w')")
    zoo.run("ridge", table_data, registry=registry("plugins: [unasked.py]" + MODELS), ray=address)
    assert not Path("ran").exists()
