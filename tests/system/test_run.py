"""One demo run, then everything that a user does with its results."""

import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import MODELS, command, registry, storms_table, write_table_data
from zoo.tracking.store import client

pytestmark = pytest.mark.xdist_group("demo")


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    out = tmp_path_factory.mktemp("demo")
    return out, command("demo", "--out", out, HF_HUB_OFFLINE="1").stdout


def test_the_demo_learns_and_says_that_it_is_simulated(demo):
    out, printed = demo
    scores = {file.parent.name: json.loads(file.read_text()) for file in out.glob("*/metrics.json")}
    assert scores.keys() == {"climatology", "dcnn", "D_D", "D_D_D", "D_D_D_linear"}
    assert scores["D_D_D_linear"]["test"]["rmse"] < scores["climatology"]["test"]["rmse"] / 2
    assert all(each["simulated"] for each in scores.values())
    assert "SIMULATED" in printed
    assert "These storms are simulated" in (out / "report.html").read_text()


def test_a_new_process_gives_the_run_s_own_estimates(demo):
    own = pd.read_csv(demo[0] / "D_D_D/predictions.csv")
    again = pd.read_csv(
        io.StringIO(command("estimate", demo[0] / "D_D_D/model", "simulated").stdout)
    )
    np.testing.assert_allclose(again["estimate_kt"], own["estimate_kt"], atol=0.1)


def test_mlflow_holds_the_run_its_stages_and_their_curves(demo):
    run_id = json.loads(command("runs", "--name", "D_D_D_linear", "--json").stdout)[0]["run_id"]
    with client() as opened:
        run = opened.get_run(run_id)
        files = {each.path for each in opened.list_artifacts(run_id)}
        stages = {
            opened.get_run(each).info.run_name: each for each in run.data.tags["zoo.stages"].split()
        }
        curve = opened.get_metric_history(stages["dcnn"], "validation_loss")
    assert (
        run.data.metrics["test_rmse"]
        == json.loads((demo[0] / "D_D_D_linear/metrics.json").read_text())["test"]["rmse"]
    )
    assert (
        run.data.params.items()
        >= {"dcnn.epochs": "12", "data": "simulated", "device": "cpu"}.items()
    )
    assert run.inputs.dataset_inputs[0].dataset.name == "simulated"
    assert files >= {"model", "predictions.csv", "strategy.yaml", "estimate-against-best-track.png"}
    assert (len(stages), len(curve)) == (5, 12)


def test_a_report_from_folders_saves_figures_and_tables(demo):
    page = zoo.report([demo[0]], "again.html", figures="svg")
    assert "dcnn classifier" in page.read_text()
    assert len(pd.read_csv("again-files/leaderboard.csv")) == 5
    assert "<svg" in Path("again-files/map-rmse.svg").read_text()


def test_history_is_filtered_compared_repeated_and_promoted(tmp_path, monkeypatch):
    import mlflow

    data = write_table_data(tmp_path / "history")
    first, second = (
        zoo.run(
            "ridge", data, registry=registry(), settings={"ridge.options.alpha": alpha}
        ).results["ridge"]
        for alpha in (500, 1)
    )
    assert zoo.runs(data="history", sort="test_rmse")["run_id"].tolist() == [
        second.run_id,
        first.run_id,
    ]
    differing = zoo.compare_runs(first.run_id[:8], second.run_id)
    assert differing.query("kind != 'score'").to_numpy().tolist() == [
        ["parameter", "ridge.options.alpha", "500", "1"]
    ]
    assert "test_rmse" in differing["what"].tolist()
    assert "ridge #" in zoo.report([first.run_id, second.run_id]).read_text()

    Path("registry.yaml").unlink()
    assert zoo.repeat(first.run_id).results["ridge"].metrics == first.metrics

    uri = zoo.promote(first.run_id, "mine")
    expected = zoo.estimate(first.run_id, data)["estimate_kt"]
    assert not np.allclose(expected, zoo.estimate(second.run_id, data)["estimate_kt"], atol=1)
    np.testing.assert_array_equal(zoo.estimate(uri, data)["estimate_kt"], expected)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", zoo.tracking_uri())
    unlabelled = storms_table().drop(columns="wind_kt")
    np.testing.assert_array_equal(
        mlflow.pyfunc.load_model(uri).predict(unlabelled)["estimate_kt"], expected
    )


def test_seeds_and_folds_give_mean_and_spread(table_data):
    summary = zoo.run_repeatedly("ridge", table_data, folds=2, registry=registry(), out="out").iloc[
        0
    ]
    each = [
        json.loads(file.read_text())["test"]["rmse"]
        for file in Path("out").glob("*/ridge/metrics.json")
    ]
    assert [summary["rmse_mean"], summary["rmse_std"]] == pytest.approx(
        [np.mean(each), np.std(each, ddof=1)]
    )


def test_tuning_prunes_resumes_and_prints_yaml_that_runs(table_data, tmp_path, monkeypatch):
    monkeypatch.setenv("ZOO_HOME", str(tmp_path / "home"))  # with no other test's trials
    text = """
    models:
      net: {use: perceptron, epochs: 6, batch_size: 32, features: {use: columns, names: [signal]}}
    """
    options = {"registry": registry(text), "space": ["net.learning_rate=1e-6:1e-1"]}
    zoo.tune("net", table_data, trials=4, **options)
    winner = zoo.tune("net", table_data, trials=10, **options)
    with client() as opened:
        trials = opened.search_runs(
            [opened.get_experiment_by_name("cyclone-zoo tuning").experiment_id]
        )
    scores = [
        trial.data.metrics.get("validation_rmse")
        for trial in trials
        if trial.info.run_name.startswith("net ")
    ]
    assert len(scores) == 10
    assert None in scores
    assert all("net/validation_loss" in trial.data.metrics for trial in trials)
    Path("tuned.yaml").write_text(winner)
    done = zoo.run("net-tuned", table_data, registry=zoo.Registry("tuned.yaml"))
    assert done.leaderboard["validation_rmse"][0] == pytest.approx(
        min(filter(None, scores)), abs=0.01
    )


def test_data_info_describes_and_draws():
    summary = json.loads(
        command("data", "info", "simulated", "--json", "--sheet", "sheet.png").stdout
    )
    assert (summary["storms"], summary["cadence_hours"]) == (40, 6)
    assert sum(summary["intensity_kt"].values()) == summary["frames"]
    assert Path("sheet.png").stat().st_size > 100_000


def test_the_cache_is_listed_and_pruned_by_age(table_data, cold_cache):
    zoo.run(["ridge", "climatology"], table_data, registry=registry(MODELS))
    fits = {
        each["what"]: Path(each["path"]) for each in zoo.cache_entries() if each["kind"] == "fits"
    }
    for path in (fits["ridge"], *fits["ridge"].iterdir()):
        os.utime(path, (0, 0))
    assert [each["what"] for each in zoo.prune_cache(30)] == ["ridge"]
    assert zoo.run(["ridge", "climatology"], table_data).fitted == ["ridge"]


def test_the_adt_corpus_gives_adt_s_known_error(shared):
    board = zoo.run("adt", shared / "data/adt").leaderboard
    assert board["rmse"].tolist() == pytest.approx([11.18, 11.18], abs=0.01)


def test_estimates_need_no_labels(shared, tmp_path):
    source = shared / "data/wpac"
    table = pd.read_csv(source / "index.csv", dtype=str).query(
        "storm_id >= '201320' and storm_id <= '201406' or storm_id < '200008'"
    )
    table["image"] = f"{source}/" + table["image"]
    more = f"km_per_pixel: 5.08\ncalibration: {source}/calibration.csv"
    zoo.run("quick", write_table_data(tmp_path / "labelled", table, more, 10), out="out")
    bare = write_table_data(
        tmp_path / "bare", table.drop(columns=["wind_kt", "pressure_hpa", "split"]), more, 10
    )
    shutil.move("out/quick/model", "moved")
    own = pd.read_csv("out/quick/predictions.csv")["estimate_kt"]
    np.testing.assert_allclose(
        zoo.estimate("moved", bare, inspect=False)["estimate_kt"], own, atol=0.1
    )
