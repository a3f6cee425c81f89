"""Pressure, radii and a plugin's own target, through every kind of node."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from torch import nn

import zoo
from helpers import MODELS, command, compose, registry, storms_table, write_table_data
from zoo.storms.targets import STANDARD_TARGETS, with_parts

NET = "{use: perceptron, features: {use: columns, names: [signal]}, epochs: 30, batch_size: 32}"
QUADRANTS = ["r34_ne_nmi", "r34_se_nmi", "r34_sw_nmi", "r34_nw_nmi"]


def sized_table():
    """Pressure is 1020 - 0.7 of the wind. A third of the sizes are missing."""
    table = storms_table()
    wind = table["wind_kt"].where(table.index % 3 > 0)
    radii = dict(zip(QUADRANTS, (3 * wind, 2 * wind, wind, 0 * wind), strict=True))
    return table.assign(rmw_nmi=60 - 0.3 * wind, r64_nmi=(wind - 40).where(wind >= 64), **radii)


@pytest.fixture
def data(tmp_path):
    return write_table_data(tmp_path / "data", sized_table())


def errors_of(done, name, estimate, truth):
    table = done.results[name].held_out.query("split == 'test'")
    return (table[estimate] - table[truth]).dropna()


@pytest.mark.parametrize(
    "definition",
    [
        "{use: ridge}",
        NET,
        "{fuse: [ridge, net], with: mean}",
        "{fuse: [ridge, net], with: sklearn}",
        "{route: {by: ridge, at_kt: [64], soft: true}, experts: ridge}",
        "{smooth: ridge, with: linear}",
        "{smooth: ridge, with: gb}",
        "{smooth: net, with: kalman}",
    ],
)
def test_every_kind_of_node_learns_each_target(data, definition):
    text = MODELS + f"  net: {NET}\nstrategies: {{s: {definition}}}"
    targets = {"targets": ["wind", "pressure", "rmw"]}
    done = zoo.run("s", data, registry=registry(text), settings=targets, out="out")
    # The signal is off by 8 kt, which is 5.6 hPa and 2.4 nmi.
    assert errors_of(done, "s", "mslp_hpa", "best_track_hpa").pow(2).mean() < 6**2
    assert errors_of(done, "s", "rmw_nmi", "best_track_rmw_nmi").pow(2).mean() < 2.9**2
    again, first = zoo.estimate("out/s", data), pd.read_csv("out/s/predictions.csv")
    is_test = first["split"] == "test"
    np.testing.assert_allclose(again["mslp_hpa"][is_test], first["mslp_hpa"][is_test], atol=0.011)


def test_a_network_learns_them_in_one_fit_and_other_components_one_at_a_time(data, cold_cache):
    shapes = []

    class Plain:
        def fit(self, x, y, context):
            shapes.append((x.target.name, y.shape, y.mean()))

        def predict(self, x):
            return np.full(len(x), 1000.0 if x.target.name == "pressure" else 50.0)

    zoo.register.estimator("plain", Plain)
    text = f"models: {{net: {NET}, p: {{use: plain}}}}"
    settings = {"targets": ["pressure", "rmw"]}
    done = zoo.run(["net", "p"], data, registry=registry(text), settings=settings)
    assert done.fitted == ["net", "p", "p pressure", "p rmw"]
    names, sizes, (wind, pressure, rmw) = zip(*shapes, strict=True)
    assert (names, sizes) == (("wind", "pressure", "rmw"), ((240,), (240,), (160,)))
    assert pressure == pytest.approx(1020 - 0.7 * wind, abs=0.1)
    assert rmw == pytest.approx(60 - 0.3 * wind, abs=1)


def test_adding_a_target_keeps_the_wind_s_fits(data, cold_cache):
    text = MODELS + "strategies: {s: {smooth: ridge, with: kalman}}"
    zoo.run("s", data, registry=registry(text))
    done = zoo.run("s", data, registry=registry(text), settings={"s.targets": ["pressure"]})
    assert all("pressure" in name for name in done.fitted)
    assert done.fitted


def test_intervals_scores_the_report_and_mlflow_follow(data):
    text = MODELS + "strategies: {s: {smooth: ridge, with: interval, targets: [pressure, r34]}}"
    done = zoo.run("s", data, registry=registry(text), out="out")
    table = done.results["s"].held_out.query("split == 'test'")
    inside = table["best_track_hpa"].between(table["mslp_low_hpa"], table["mslp_high_hpa"])
    scores = json.loads(Path("out/s/metrics.json").read_text())["targets"]["pressure"]["test"]
    rmse = errors_of(done, "s", "mslp_hpa", "best_track_hpa").pow(2).mean() ** 0.5
    assert 0.8 < inside.mean() == pytest.approx(scores["coverage"])
    assert scores["rmse"] == pytest.approx(rmse) == done.leaderboard["pressure_rmse"][0]
    assert "Central pressure: 120 cases from 6 storms, in hPa" in done.report.read_text()
    assert len(zoo.runs("s", where=f"metrics.test_pressure_rmse > {rmse - 0.001}"))
    assert {"r34_low_nmi", "r34_high_nmi", *QUADRANTS} <= set(table)


def test_a_radius_is_the_mean_of_the_quadrants_that_have_one(data):
    loaded = zoo.load_data(data)
    known = ~np.isnan(loaded.column("r34_ne_nmi"))
    np.testing.assert_allclose(loaded.column("r34_nmi")[known], 2 * loaded.winds[known])
    done = zoo.run("ridge", data, registry=registry(), settings={"targets": "r34"})
    table = done.results["ridge"].held_out.query("r34_nmi > 0")
    assert (table["r34_nw_nmi"] == 0).all()
    np.testing.assert_allclose(table[QUADRANTS[:3]].mean(axis=1), table["r34_nmi"], atol=0.02)
    np.testing.assert_allclose(table["r34_ne_nmi"], 3 * table["r34_sw_nmi"], rtol=0.01)


def test_a_southern_storm_s_quadrants_mirror_a_northern_one_s(tmp_path):
    table = sized_table()
    is_southern = table["storm_id"].str[-1].isin(list("13579"))
    table.loc[is_southern, "lat"] *= -1
    mirrored = ["r34_se_nmi", "r34_ne_nmi", "r34_nw_nmi", "r34_sw_nmi"]
    table.loc[is_southern, QUADRANTS] = table.loc[is_southern, mirrored].to_numpy()
    data = write_table_data(tmp_path / "data", table)
    zoo.run("ridge", data, registry=registry(), settings={"targets": "r34"}, out="out")
    nested = registry("weights: {kept: {folder: out/ridge/model}}")
    inside = zoo.run("kept", data, registry=nested).results["kept"].held_out
    for estimates in (zoo.estimate("out/ridge", data), inside):
        sized = estimates.query("r34_nmi > 0")
        north, south = sized.query("lat > 0"), sized.query("lat < 0")
        np.testing.assert_allclose(north["r34_ne_nmi"] / north["r34_se_nmi"], 1.5, rtol=0.01)
        np.testing.assert_allclose(south["r34_se_nmi"] / south["r34_ne_nmi"], 1.5, rtol=0.01)
        assert south["r34_sw_nmi"].max() == south["best_track_r34_sw_nmi"].max() == 0


def test_every_target_s_labels_are_withheld(data):
    labels = {each.label for each in with_parts(STANDARD_TARGETS)}
    loaded = zoo.load_data(data)
    assert len(labels & set(loaded.table)) == 9
    assert not labels & set(loaded.unlabelled().table)


def test_a_plugin_declares_a_target_that_a_track_supplies(tmp_path):
    zoo.register.target(zoo.Quantity("gust", "kt", 0, 300, "peak gust"))
    table = storms_table()
    track = table.drop(columns=["signal", "split"]).assign(gust_kt=1.25 * table["wind_kt"])
    track.to_csv("track.csv", index=False)
    data = write_table_data(tmp_path / "data", table.drop(columns="wind_kt"))
    assert "gust_kt" not in zoo.load_data(data, track="track.csv").unlabelled().table
    settings = {"targets": ["gust"]}
    zoo.run("ridge", data, track="track.csv", registry=registry(), settings=settings, out="out")
    zoo.register.declarations.clear()  # the model remembers what it needs
    estimates = zoo.estimate("out/ridge", data)
    converted = zoo.estimate("out/ridge", data, averaging_minutes=10, convert="wmo")
    assert converted["gust_kt"].equals(estimates["gust_kt"])
    np.testing.assert_allclose(estimates["gust_kt"], 1.25 * estimates["estimate_kt"], atol=0.02)


SURGE = """
import zoo

@zoo.hookimpl
def register_components(register):
    register.target(zoo.Quantity("surge", "m", 0, 15))
"""


def test_a_local_plugin_s_target_is_withheld_and_keeps_its_unit(tmp_path):
    table = storms_table()
    data = write_table_data(tmp_path / "data", table.assign(surge_m=table["wind_kt"] / 20))
    Path("surge.py").write_text(SURGE)
    leak = "  leak: {use: sklearn, features: {use: columns, names: [surge_m]}}\n"
    text = f"plugins: [surge.py]\n{MODELS}{leak}"
    with pytest.raises(zoo.ZooError, match="'surge_m' is a label"):
        zoo.run("leak", data, registry=registry(text))
    zoo.run("ridge", data, registry=registry(text), settings={"targets": ["surge"]}, out="out")
    estimates = zoo.estimate("out/ridge", data)
    assert estimates["best_track_surge_m"][0] == 35 / 20
    first = json.loads(zoo.write_estimates(estimates, "estimates.json"))[0]
    assert first["column_units"]["surge_m"] == "m"
    zoo.write_estimates(estimates, "estimates.nc")
    with xr.open_dataset("estimates.nc") as file:
        assert file["surge_m"].units == "m"


class OwnLoss(zoo.TableNetwork):
    def network(self, inputs, outputs):
        return nn.Linear(inputs, outputs)

    def criterion(self, outputs, targets):
        return (outputs[:, 0] - targets).square()


def test_a_network_with_its_own_loss_sees_one_target_at_a_time(data):
    zoo.register.estimator("own", OwnLoss)
    text = """models:
      m: {use: own, features: {use: columns, names: [signal]}, targets: [pressure],
          learning_rate: 0.1}
    """
    done = zoo.run("m", data, registry=registry(text))
    assert errors_of(done, "m", "mslp_hpa", "best_track_hpa").std() < 6


@pytest.mark.parametrize(
    ("definition", "message"),
    [
        ("{use: ridge, targets: [presure]}", "did you mean 'pressure'"),
        ("{use: ridge, targets: [r50]}", "have no r50: give a best track that has it"),
        (
            "{smooth: {use: ridge, targets: [wind]}, with: average, targets: [rmw]}",
            "has no 'rmw' among its targets",
        ),
        (
            "{use: column, name: signal, features: {use: columns, names: [signal]}, targets: rmw}",
            "learns nothing, and gives no rmw",
        ),
    ],
)
def test_a_target_that_cannot_be_estimated_is_refused(data, definition, message):
    with pytest.raises(zoo.ZooError, match=message):
        composer, step = compose("s", data, MODELS + f"strategies: {{s: {definition}}}")
        composer.output(step)


def test_the_commands_print_draw_and_score_each_target(data):
    registry()
    done = command("run", "ridge", "--data", data, "--set", "targets=[wind,pressure]", "--out", "o")
    assert "Central pressure: 120 cases" in done.stdout
    table = zoo.estimate("o/ridge", zoo.load_data(data).take(np.arange(60, 80)), plot="storm.svg")
    assert "pressure (hPa)" in Path("storm.svg").read_text()
    zoo.write_estimates(table, "mine.csv")
    expected = (table["mslp_hpa"] - table["best_track_hpa"]).pow(2).mean() ** 0.5
    assert zoo.score("mine.csv", data / "rows.csv")["pressure_rmse"][0] == pytest.approx(expected)
