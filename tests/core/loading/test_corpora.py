"""Several corpora as one data set."""

import json
import logging

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import MODELS, command, registry, storms_table, write_picture_data, write_table_data
from zoo.dataset.splits import assign_splits


@pytest.fixture
def corpora(tmp_path):
    """Two agencies' labels of sixteen storms, under other names; and eight storms more."""
    table = storms_table()
    shared, others = table[:320], table[320:]
    ten = shared.assign(wind_kt=(0.8 * shared["wind_kt"]).round())
    renamed = shared.assign(storm_id="US" + shared["storm_id"]).drop(columns="signal")
    return [
        write_table_data(tmp_path / "ten", ten, minutes=10),
        write_table_data(tmp_path / "one", renamed),
        write_table_data(tmp_path / "far", others, "min_wind_kt: 50"),
    ]


def test_a_storm_in_two_corpora_is_one_storm_with_both_labels(corpora):
    data = zoo.load_data(corpora)
    assert (len(data), data.storm.max() + 1) == (480, 24)
    assert [data.in_corpus(name).sum() for name in ("ten", "one", "far")] == [320, 320, 160]
    first = data.table.iloc[0]
    assert first[["storm_id", "alias"]].tolist() == ["S00", "USS00"]
    assert first[["wind_kt", "wind_1min_kt"]].tolist() == [28, 35]
    assert not data.unlabelled().table.filter(like="wind").columns.size


def test_each_corpus_is_scored_by_its_own_labels_and_floor(corpora):
    done = zoo.run("ridge", corpora, registry=registry(), out="out")
    table, scores = done.results["ridge"].held_out.query("split == 'test'"), {}
    is_far = table["corpus"] == "far"
    errors = table["wind_1min_kt"] - table["best_track_wind_1min_kt"]
    scores["ten"] = (table["estimate_kt"] - table["best_track_kt"])[~is_far]
    scores["one"] = errors[~is_far]
    scores["far"] = errors[is_far & (table["best_track_wind_1min_kt"] >= 50)]
    for name, own in scores.items():
        found = done.results["ridge"].metrics["corpora"][name]["test"]
        assert (found["n"], found["rmse"]) == pytest.approx((len(own), own.pow(2).mean() ** 0.5))
        assert abs(own.mean()) < 3
        assert f"Wind of {name}: {len(own)} cases" in done.report.read_text()


def test_a_model_gives_either_standard_with_no_conversion(corpora):
    text = MODELS + "strategies: {s: {smooth: ridge, with: interval}}"
    zoo.run("s", corpora, registry=registry(text), out="out")
    ten, one = (zoo.estimate("out/s", corpora[2], averaging_minutes=each) for each in (None, 1))
    assert one["estimate_kt"].equals(ten["wind_1min_kt"])
    assert one["wind_10min_high_kt"].equals(ten["high_kt"])
    assert (ten["estimate_kt"] / one["estimate_kt"]).mean() == pytest.approx(0.8, abs=0.03)
    assert {"p_h1", "best_track_kt"} <= set(one) - set(ten)
    assert "conversion" not in one


def test_each_corpus_is_tested_in_turn_with_its_storms_left_out(corpora):
    data = assign_splits(zoo.load_data(corpora), {"corpus": "one"})
    assert (data.in_split("test") == data.in_corpus("ten")).all()
    assert data.wind.averaging_minutes == 1
    registry()
    options = [word for corpus in corpora for word in ("--data", corpus)]
    done = command("run", "ridge", *options, "--each-corpus", "--json", status=1)
    strong = (storms_table()["wind_kt"][320:] >= 50).sum()
    rows = {row["corpus"]: row for row in json.loads(done.stdout)}
    assert {name: row["n"] for name, row in rows.items()} == {"one": 320, "far": strong}
    assert "no 10-minute wind is left to learn from" in done.stderr
    converted = zoo.run_across_corpora("ridge", corpora, convert="wmo", registry=zoo.Registry())
    assert converted["corpus"].tolist() == ["ten", "one", "far"]


def test_corpora_of_the_same_storms_cannot_test_each_other(corpora):
    with pytest.raises(zoo.ZooError, match="no other corpus has a storm that ten lacks"):
        assign_splits(zoo.load_data(corpora[:2]), {"corpus": "ten"})


def test_a_registry_s_data_sets_combine_by_name(corpora):
    known = registry(f"datasets: {{named: {corpora[2]}}}")
    data = zoo.load_data([corpora[0], "named"], registry=known)
    assert [data.in_corpus(name).sum() for name in ("ten", "named")] == [320, 160]


def test_a_corpus_that_lacks_a_feature_is_refused_with_the_reason(corpora):
    table = pd.read_csv(corpora[2] / "rows.csv")
    write_table_data(corpora[2], table.assign(signal=np.nan))
    with pytest.raises(zoo.ZooError, match="the model needs the data's 'signal', which is missing"):
        zoo.run_across_corpora("ridge", corpora[::2], convert="wmo", registry=registry())


def test_corpora_that_dispute_a_storm_s_split_are_refused_unless_given_another(corpora):
    table = pd.read_csv(corpora[1] / "rows.csv")
    table.loc[table["storm_id"] == "USS00", "split"] = "test"
    write_table_data(corpora[1], table)
    data = zoo.load_data(corpora)
    with pytest.raises(zoo.ZooError, match=r"one/USS00 \(test\) and ten/S00 \(train\) are one"):
        assign_splits(data)
    assert assign_splits(data, {"folds": 3, "fold": 0}).in_split("test").any()


def test_two_corpora_may_use_one_identifier_for_two_storms(tmp_path):
    table = storms_table(1)
    later = table.assign(time=table["time"] + pd.Timedelta(days=400))
    parts = [write_table_data(tmp_path / name, rows) for name, rows in (("a", table), ("b", later))]
    assert zoo.load_data(parts).table["storm_id"].unique().tolist() == ["S00", "b/S00"]
    halves = [
        write_table_data(tmp_path / "a", table[:9]),
        write_table_data(tmp_path / "b", table[9:]),
    ]
    assert zoo.load_data(halves).table["storm_id"].unique().tolist() == ["S00"]


def test_a_picture_is_prepared_once_whichever_data_sets_name_it(tmp_path, cold_cache, caplog):
    first, other = write_picture_data(tmp_path / "first"), write_picture_data(tmp_path / "other", 3)
    for folder, year in ((first, "2001"), (other, "2005")):
        rows = folder / "rows.csv"
        rows.write_text(rows.read_text().replace("2001", year))
    table = pd.read_csv(first / "rows.csv")
    more = "km_per_pixel: 5\ncalibration: ../first/calibration.csv"
    second = write_table_data(
        tmp_path / "second", table.assign(image="../first/" + table["image"]), more
    )
    alone = [zoo.load_data(folder).frames.kelvin() for folder in (first, other)]
    with caplog.at_level(logging.INFO, "zoo"):
        zoo.load_data(second)
        together = zoo.load_data([first, second, other])
    assert caplog.text.count("prepared 0 new frames") == 2
    assert len([path for path in (cold_cache / "frames").iterdir() if path.is_dir()]) == 2
    np.testing.assert_array_equal(together.frames.kelvin(), np.concatenate(alone))
