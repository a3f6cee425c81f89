"""The rules of honest evaluation, as docs/architecture.md numbers them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import MODELS, compose, registry, storms_table, write_table_data
from zoo.compose.causality import cut_records
from zoo.dataset.splits import assign_splits
from zoo.evaluation.comparison import Comparison


class Memoriser:
    """Exact on the rows that it was fitted on, and 50 kt on any other."""

    def fit(self, x, y, context):
        self.seen = dict(zip(x.columns["signal"].tolist(), y.tolist(), strict=True))

    def predict(self, x):
        return x.columns["signal"].map(self.seen).fillna(50.0).to_numpy()


def spy(lessons):
    class Spy:
        def fit(self, x, y, context):
            lessons.append((x, y))

        def predict(self, x):
            return np.full(len(x), 60.0)

    return Spy


def unique_signals(folder):
    table = storms_table()
    return write_table_data(folder, table.assign(signal=np.arange(len(table)))), table


def test_rule_1_a_storm_in_two_splits_is_refused(tmp_path):
    table = storms_table()
    table.loc[3, "split"] = "test"
    with pytest.raises(zoo.ZooError, match="S00 lies in train and test"):
        assign_splits(zoo.load_data(write_table_data(tmp_path, table)))


def test_rule_1_a_storm_under_two_identifiers_is_refused(tmp_path):
    table = storms_table()
    copy = table[table["storm_id"] == "S00"].assign(storm_id="renamed", split="test")
    with pytest.raises(zoo.ZooError, match=r"S00 \(train\) and renamed \(test\) have the same"):
        assign_splits(zoo.load_data(write_table_data(tmp_path, pd.concat([table, copy]))))


def test_rule_1_a_storm_under_many_identifiers_is_refused(tmp_path):
    table = storms_table()
    tested = table[table["storm_id"] == "S03"]
    copies = [tested.assign(storm_id=f"copy{number}", split="train") for number in range(5)]
    with pytest.raises(zoo.ZooError, match=r"S03 \(test\) and copy0 \(train\) have the same"):
        assign_splits(zoo.load_data(write_table_data(tmp_path, pd.concat([table, *copies]))))


def test_rule_1_a_storm_that_spans_new_year_has_one_season(tmp_path):
    table = storms_table().drop(columns="split")
    table["time"] += pd.Timedelta(days=151)
    split = "split: {validation: [2020, 2021], test: [2022, 2023]}"
    data = assign_splits(zoo.load_data(write_table_data(tmp_path, table, split)))
    assert data.table["time"].dt.year.groupby(data.storm).nunique().min() == 2
    assert set(data.table["storm_id"][data.in_split("test")]) == {"S21", "S22"}


def test_rule_2_sources_see_no_labels_and_models_only_what_is_named(tmp_path, cold_cache):
    offered, lessons = [], []

    class Nosy:
        def compute(self, data, inputs):
            offered.extend(data.table.columns)
            return data.table[["lat"]]

    zoo.register.features("nosy", Nosy)
    zoo.register.estimator("spy", spy(lessons))
    table = storms_table().assign(gust=1, status="HU", category="H1")
    data = write_table_data(tmp_path, table, "labels: [gust]")
    composer, step = compose("m", data, "models: {m: {use: spy, features: nosy}}")
    composer.output(step)
    assert set(offered) == {"storm_id", "time", "lat", "lon", "signal", "basin", "season"}
    assert list(lessons[0][0].columns) == ["lat"]


@pytest.mark.parametrize(
    "definition",
    [
        "{use: sklearn, features: {use: columns, names: [pressure_hpa]}}",
        "{route: {column: wind_kt}, experts: climatology}",
    ],
)
def test_rule_2_naming_a_label_is_refused(table_data, definition):
    with pytest.raises(zoo.ZooError, match="is a label"):
        zoo.run("m", table_data, registry=registry(f"strategies: {{m: {definition}}}"))


COPIES = {
    "itself": lambda wind, by_storm: wind,
    "rounded": lambda wind, by_storm: (wind / 5).round() * 5,
    "in whole m/s": lambda wind, by_storm: (wind * 0.514).round(),
    "as a T-number": lambda wind, by_storm: np.sqrt(wind) / 2,
    "mostly": lambda wind, by_storm: wind + 10 * (wind.index % 4 == 0),
    "held between reports": lambda wind, by_storm: wind.where(wind.index % 4 == 0).ffill(),
    "tomorrow's": lambda wind, by_storm: by_storm.shift(-4),
    "the next, in m/s": lambda wind, by_storm: (by_storm.shift(-1) * 0.514).round(1),
    "rescaled, with 0 for none": lambda wind, by_storm: (wind / 0.7).where(wind.index % 30 > 0, 0),
    "rescaled, with 9999": lambda wind, by_storm: (wind / 0.7).where(wind.index % 30 > 0, 9999),
}
FROM_VMAX = "models: {m: {use: sklearn, features: {use: columns, names: [vmax]}}}"


@pytest.mark.parametrize("copy", COPIES.values(), ids=list(COPIES))
def test_rule_2_a_copy_of_the_label_is_refused(tmp_path, copy):
    table = storms_table()
    table["vmax"] = copy(table["wind_kt"], table.groupby("storm_id")["wind_kt"])
    with pytest.raises(zoo.ZooError, match="'vmax' is a copy of the label wind_kt"):
        zoo.run("m", write_table_data(tmp_path, table), registry=registry(FROM_VMAX))


def test_rule_2_declaring_one_copy_excuses_its_history_and_no_namesake(tmp_path):
    table = storms_table().assign(vmax=lambda t: t["wind_kt"], vmax_final=lambda t: t["wind_kt"])
    data = write_table_data(tmp_path, table, "known_at_the_time: [vmax]")
    text = """
    features: {past: {use: history, features: {use: columns, names: [%s]}}}
    models: {m: {use: sklearn, features: past}}
    """
    composer, step = compose("m", data, text % "vmax")
    assert composer.table(step)["estimate_kt"].notna().all()
    with pytest.raises(zoo.ZooError, match="'vmax_final' is a copy"):
        zoo.run("m", data, registry=registry(text % "vmax_final"))


def test_rule_2_a_route_may_not_go_by_a_copy_of_the_category(tmp_path):
    table = storms_table()
    table["kind"] = zoo.WindStandard("", 1).categorise(table["wind_kt"].to_numpy())
    text = MODELS + "strategies: {m: {route: {column: kind}, experts: ridge}}"
    with pytest.raises(zoo.ZooError, match="'kind' is a copy of the label"):
        zoo.run("m", write_table_data(tmp_path, table), registry=registry(text))


@pytest.mark.parametrize(("noise", "declared"), [(0, "known_at_the_time: [Vmax]"), (2, "")])
def test_rule_2_a_declared_copy_or_a_good_estimate_is_no_leak(tmp_path, noise, declared):
    table = storms_table()
    table["vmax"] = table["wind_kt"] + np.random.default_rng(0).normal(0, noise, len(table))
    composer, step = compose("m", write_table_data(tmp_path, table, declared), FROM_VMAX)
    errors = composer.table(step)["estimate_kt"] - table["wind_kt"]
    assert errors.std() == pytest.approx(noise, abs=0.3)


@pytest.mark.parametrize(("crossfit", "rows"), [("", 120), (", crossfit: 3", 360)])
def test_rule_3_a_later_stage_learns_from_unseen_storms_only(tmp_path, cold_cache, crossfit, rows):
    lessons = []
    zoo.register.estimator("memoriser", Memoriser)
    zoo.register.estimator("spy", spy(lessons))
    data, table = unique_signals(tmp_path)
    text = f"""
    features: {{signal: {{use: columns, names: [signal]}}}}
    models:
      first: {{use: memoriser, features: signal}}
      second: {{use: spy, features: [first, signal]{crossfit}}}
    """
    composer, step = compose("second", data, text)
    composer.output(step)
    taught = pd.concat([x.columns for x, _ in lessons])
    assert (taught["first.estimate_kt"] == 50).all()
    assert taught["signal"].nunique() == rows
    assert "test" not in set(table["split"][taught["signal"]])


def test_rule_3_a_stage_that_learns_from_validation_storms_is_held_out_there(tmp_path):
    zoo.register.estimator("memoriser", Memoriser)
    text = MODELS + "  m: {use: memoriser, features: [ridge, {use: columns, names: [signal]}]}"
    composer, step = compose("m", unique_signals(tmp_path)[0], text)
    assert (composer.table(step)["estimate_kt"] == 50).all()


def test_rule_3_test_labels_change_no_estimate(tmp_path, monkeypatch):
    text = (
        MODELS + "strategies:\n  r: {route: {by: ridge, at_kt: [64]}, experts: ridge}\n"
        "  s: {smooth: r, with: linear}"
    )
    table, keys, outputs = storms_table(), [], []
    changed = table.assign(wind_kt=table["wind_kt"].mask(table["split"] == "test", 99))
    for name, labelled in (("a", table), ("b", changed)):
        monkeypatch.setenv("ZOO_CACHE", str(tmp_path / f"cache-{name}"))  # so that both are fitted
        composer, step = compose("s", write_table_data(tmp_path / name, labelled), text)
        keys.append(step.key)
        outputs.append(composer.table(step))
        assert composer.new_fits
    assert keys[0] == keys[1]
    pd.testing.assert_frame_equal(*outputs)


@pytest.mark.parametrize(
    ("use", "alone", "beneath"), [("choose", 120, 0), ("watch", 120, 120), (None, 0, 0)]
)
def test_rule_3_storms_that_teach_a_later_stage_choose_no_epoch(
    table_data, cold_cache, use, alone, beneath
):
    offered = []

    class Stopper(Memoriser):
        uses_validation = use

        def fit(self, x, y, context):
            offered.append(len(context.validation[1]) if context.validation else 0)
            super().fit(x, y, context)

    zoo.register.estimator("stopper", Stopper)
    text = """
    models: {first: {use: stopper, features: {use: columns, names: [signal]}}}
    strategies: {later: {smooth: {fuse: [first, climatology], with: mean}, with: kalman}}
    """
    for name, rows in (("first", alone), ("later", beneath)):
        composer, step = compose(name, table_data, text)
        composer.output(step)
        assert offered[-1] == rows
    assert len(offered) == (1 if alone == beneath else 2)


class Centred:
    def predict(self, x):
        return pd.Series(x.wind).groupby(x.storm).transform(lambda v: v.rolling(3, 1, True).mean())


class Tomorrow:
    def compute(self, data, inputs):
        return data.table.groupby("storm_id")[["signal"]].shift(-1)


class TomorrowsGroup:
    def compute(self, data, inputs):
        signal = Tomorrow().compute(data, inputs)["signal"]
        return pd.DataFrame({"group": np.where(signal > 40, "strong", "weak")})


class BatchMean:
    def predict(self, x):
        return np.full(len(x), x.columns["signal"].mean())


@pytest.mark.parametrize(
    "definition",
    [
        "{smooth: ridge, with: centred}",
        "{use: sklearn, features: tomorrow}",
        "{route: {column: group}, features: tomorrows-group, experts: ridge}",
        "{use: batch-mean, features: {use: columns, names: [signal]}}",
    ],
)
def test_rule_4_looking_ahead_is_refused(table_data, definition):
    zoo.register.smoother("centred", Centred)
    zoo.register.features("tomorrow", Tomorrow)
    zoo.register.estimator("batch-mean", BatchMean)
    zoo.register.features("tomorrows-group", TomorrowsGroup)
    with pytest.raises(zoo.ZooError, match="looks ahead"):
        composer, step = compose("s", table_data, MODELS + f"strategies: {{s: {definition}}}")
        composer.output(step)


class TomorrowsPicture:
    def compute(self, data, inputs):
        rows = pd.Series(range(len(data))).groupby(data.storm)
        later = rows.shift(-4).fillna(rows.transform("max")).to_numpy(int)
        return zoo.Images(data.pictures().take(later), data.southern, 32, 800)


def test_rule_4_a_picture_from_later_is_refused_before_any_fit():
    zoo.register.features("tomorrows-picture", TomorrowsPicture)
    text = """
    models: {m: {use: dcnn, features: tomorrows-picture}}
    datasets: {few: {simulate: {storms: 5}}}
    """
    with pytest.raises(zoo.ZooError, match="looks ahead: the picture changed"):
        zoo.run("m", "few", registry=registry(text))


def test_rule_4_reanalysis_is_marked_wherever_it_appears(table_data):
    text = (
        MODELS
        + "strategies: {r: {smooth: ridge, with: reanalysis}, f: {fuse: [r, ridge], with: mean}}"
    )
    done = zoo.run(["ridge", "r", "f"], table_data, registry=registry(text), out="out")
    assert set(done.leaderboard["name"]) == {"ridge", "r (looks ahead)", "f (looks ahead)"}
    assert "r (looks ahead)" in done.report.read_text()
    assert set(zoo.estimate("out/f", table_data)["warning"]) == {"looks ahead"}


@dataclass
class Age:
    def compute(self, data, inputs):
        return pd.DataFrame({"age": zoo.Timeline(data.storm, data.hours).hours})


def test_rule_5_a_record_that_starts_at_its_peak_is_not_called_weak(tmp_path):
    """Every training record opens at 35 kt, and the model is even offered the record's age."""
    zoo.register.features("age", Age)
    table = storms_table(60)
    text = "models: {m: {use: lightgbm, features: [age, {use: columns, names: [signal]}]}}"
    zoo.run("m", write_table_data(tmp_path / "all", table), registry=registry(text), out="out")
    peaks = table.loc[table.groupby("storm_id")["wind_kt"].idxmax()].query("split == 'test'")
    estimates = zoo.estimate("out/m", write_table_data(tmp_path / "peaks", peaks))
    assert abs((estimates["estimate_kt"] - estimates["best_track_kt"]).mean()) < 8


def test_rule_5_every_row_is_as_likely_to_open_a_cut(tmp_path):
    data = zoo.load_data(write_table_data(tmp_path, storms_table(200)))
    cuts = cut_records(data, seed=0)
    openers = cuts.rows[np.diff(cuts.storm, prepend=-1) > 0]
    assert np.mean(openers % 20 == 0) == pytest.approx(1 / 20, abs=0.01)


def test_rule_6_a_lag_is_in_hours_and_is_saved(tmp_path):
    text = MODELS + "strategies: {s: {smooth: ridge, with: linear}}"
    zoo.run("s", write_table_data(tmp_path / "six"), registry=registry(text), out="out")
    hourly = storms_table(1, 37, step_hours=1)
    fine = zoo.estimate("out/s", write_table_data(tmp_path / "fine", hourly))
    assert not np.allclose(fine["estimate_kt"], hourly["signal"], atol=3)
    # A six-hour lag never reaches the rows in between, once the first hours are past.
    hourly.loc[hourly.index % 6 == 1, "signal"] += 40
    changed = zoo.estimate("out/s", write_table_data(tmp_path / "changed", hourly))
    np.testing.assert_allclose(changed["estimate_kt"][::6], fine["estimate_kt"][::6], atol=0.01)
    assert (changed["estimate_kt"][1::6] > fine["estimate_kt"][1::6] + 5).all()


def test_rule_7_averaging_periods_mix_only_by_a_named_conversion(tmp_path):
    table = storms_table(2).assign(wind_kt=100)
    write_table_data(tmp_path / "ten", table[:20], minutes=10)
    write_table_data(tmp_path / "one", table[20:], minutes=1)
    apart = zoo.load_data([tmp_path / "ten", tmp_path / "one"])
    np.testing.assert_array_equal(apart.winds[[0, -1]], [100, np.nan])
    np.testing.assert_array_equal(apart.column("wind_1min_kt")[[0, -1]], [np.nan, 100])
    (tmp_path / "dataset.yaml").write_text("files: [one]\nwind: {averaging_minutes: 10}")
    with pytest.raises(zoo.ZooError, match="without a named conversion"):
        zoo.load_data(tmp_path)
    data = zoo.load_data([tmp_path / "ten", tmp_path / "one"], convert="wmo")
    assert data.winds[[0, -1]].tolist() == [100, 93]
    assert (data.wind.averaging_minutes, data.wind.conversion) == (10, "wmo")


def test_rule_7_estimates_are_not_set_beside_another_period(tmp_path):
    zoo.run("ridge", write_table_data(tmp_path / "one"), registry=registry(), out="out")
    ten = write_table_data(tmp_path / "ten", minutes=10)
    assert "best_track_kt" not in zoo.estimate("out/ridge", ten)
    converted = zoo.estimate("out/ridge", ten, convert="traditional")
    assert converted["best_track_kt"][0] == pytest.approx(35 / 0.88, abs=0.01)


def test_rule_8_only_shared_cases_count():
    cases = pd.DataFrame({"storm_id": list("aabb"), "best_track_kt": 50.0})
    techniques = {"full": np.array([53, 53, 53, 150.0]), "partial": np.array([54, 54, 54, np.nan])}
    board = Comparison.shared(cases, techniques).leaderboard()
    assert board[["name", "rmse", "n"]].to_numpy().tolist() == [["full", 3, 3], ["partial", 4, 3]]


def test_rule_8_more_frames_of_the_same_storms_do_not_narrow_an_interval():
    def interval(frames):
        cases = pd.DataFrame({"storm_id": np.repeat(list("abcdef"), frames), "best_track_kt": 50.0})
        board = Comparison.shared(
            cases, {"m": np.repeat([51.0, 52, 54, 58, 66, 70], frames)}
        ).leaderboard()
        return board.loc[0, ["rmse_low", "rmse_high"]].tolist()

    assert interval(500) == pytest.approx(interval(1))
    assert np.ptp(interval(500)) > 8
