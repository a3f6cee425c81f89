"""Each agency's pressure goes with its winds."""

import numpy as np
import pytest

import zoo
from helpers import MODELS, registry, storms_table, write_table_data
from zoo.dataset.splits import assign_splits

NET = "{use: perceptron, features: {use: columns, names: [signal]}, epochs: 30, batch_size: 32}"
TEXT = MODELS + f"  net: {NET}\nstrategies: {{s: {{smooth: net, with: interval}}}}"
BOTH = {"targets": ["wind", "pressure"]}


@pytest.fixture
def corpora(tmp_path):
    """The same storms. The agency with 10-minute winds reads 20 hPa higher."""
    one = storms_table()
    ten = one.assign(wind_kt=(0.8 * one["wind_kt"]).round(), pressure_hpa=one["pressure_hpa"] + 20)
    return [
        write_table_data(tmp_path / "one", one),
        write_table_data(tmp_path / "ten", ten, minutes=10),
    ]


def bias(table, estimate="mslp_hpa", truth="best_track_hpa"):
    return (table[estimate] - table[truth]).mean()


def test_each_standard_keeps_its_pressure_and_both_are_withheld(corpora):
    data = zoo.load_data(corpora)
    np.testing.assert_allclose(data.column("pressure_10min_hpa") - data.column("pressure_hpa"), 20)
    turned = assign_splits(data).led_by(10)
    assert turned.table["pressure_hpa"].equals(data.table["pressure_10min_hpa"])
    assert turned.table["pressure_1min_hpa"].equals(data.table["pressure_hpa"])
    for each in (data, turned):
        assert each.unlabelled().table.filter(like="pressure").columns.empty
    assert "pressure_10min_hpa" not in zoo.load_data(corpora, convert="wmo").table


def test_a_model_gives_the_pressure_of_the_standard_that_is_shown(corpora):
    done = zoo.run("s", corpora, registry=registry(TEXT), settings=BOTH, out="out")
    assert (done.leaderboard[["pressure_rmse", "pressure_10min_rmse"]] < 8).all(axis=None)
    one, ten = (zoo.estimate("out/s", corpora[1], averaging_minutes=each) for each in (1, 10))
    assert abs(bias(ten)) < 3
    assert ten["mslp_low_hpa"].equals(one["mslp_10min_low_hpa"])
    assert ten["mslp_1min_hpa"].equals(one["mslp_hpa"])
    assert "best_track_hpa" not in one
    assert one["best_track_mslp_10min_hpa"].equals(ten["best_track_hpa"])

    shipped = registry("weights: {kept: {folder: out/s/model}}")
    again = zoo.run("kept", corpora[1], registry=shipped, settings=BOTH).results["kept"]
    assert again.metrics["targets"]["pressure"]["test"]["rmse"] < 8

    first = ten[:1].assign(storm_id="AL012020")
    fields = zoo.write_estimates(first, form="atcf").decode().split(",")
    assert int(fields[11]) == pytest.approx(one["estimate_kt"][0], abs=0.5)
    assert int(fields[13]) == pytest.approx(one["mslp_hpa"][0], abs=0.5)


def test_a_pressure_that_only_one_standard_has_stays_with_it(corpora):
    write_table_data(corpora[0], storms_table().drop(columns="pressure_hpa"))
    zoo.run("ridge", corpora, registry=registry(), settings=BOTH, out="out")
    one, ten = (zoo.estimate("out/ridge", corpora, averaging_minutes=each) for each in (1, 10))
    assert "mslp_hpa" not in one
    assert abs(bias(ten)) < 3
