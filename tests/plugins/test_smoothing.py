from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zoo
from helpers import storms_table
from zoo.storms.targets import PRESSURE, WIND
from zoo.storms.times import hours_of


def smoother(name, **state):
    built = zoo.Registry().catalogue.get("smoother", name).build()
    vars(built).update(state)
    return built


def sequences(wind, hours, storm=0):
    storm, earlier = np.broadcast_to(storm, len(wind)), pd.DataFrame({"estimate_kt": wind})
    return zoo.Sequences(earlier[[]], earlier=earlier, storm=storm, hours=np.array(hours, float))


def noisy(storms, seed, rows=20, step_hours=6):
    table = storms_table(storms, rows, step_hours, seed)
    x = sequences(table["signal"], hours_of(table["time"]), pd.factorize(table["storm_id"])[0])
    return x, table["wind_kt"].to_numpy()


def test_each_smoothed_value_replaces_its_estimate_before_the_next_step():
    linear = smoother("linear", step=6, weights=np.array([0.25, 0.25, 0.5, 0]))
    found = linear.predict(
        sequences([40, 60, 80, 100, 30, 90], [0, 6, 12, 24, 60, 0], [0, 0, 0, 0, 0, 1])
    )
    # The start; one lag; both lags; a missed step; a long gap; another storm.
    assert found.tolist() == [40, 50, 62.5, 62.5 / 4 + 81.25 / 4 + 50, 30, 90]


def test_aidt_s_average_weighs_by_three_less_the_age():
    found = smoother("average").predict(sequences([30, 60, 90, 50], [0, 0.5, 3, 9]))
    np.testing.assert_allclose(
        found, [30, (2.5 * 30 + 3 * 60) / 5.5, (0.5 * 60 + 3 * 90) / 3.5, 50]
    )


@pytest.mark.parametrize("name", ["linear", "gb", "rf", "mlp", "kalman", "reanalysis"])
@pytest.mark.parametrize(("rows", "step_hours"), [(20, 6), (120, 1)])
def test_smoothing_removes_noise_from_unseen_storms_at_any_cadence(name, rows, step_hours):
    model, (x, y) = smoother(name), noisy(10, 1, rows, step_hours)
    model.fit(*noisy(20, 0, rows, step_hours), zoo.Context(cadence_hours=step_hours))
    errors = model.predict(x) - y
    assert np.sqrt(np.mean(errors**2)) < 0.9 * (x.wind - y).std()
    assert abs(errors.mean()) < 1.5


@pytest.mark.parametrize(("biases", "kept"), [((10, 10, 10), -10), ((20, -5), 0), ((10,), 0)])
def test_kalman_corrects_only_a_bias_that_the_storms_agree_on(biases, kept):
    winds = np.tile(np.linspace(40, 100, 30), len(biases))
    storm, hours = np.repeat(range(len(biases)), 30), np.tile(6 * np.arange(30), len(biases))
    model = smoother("kalman")
    model.fit(sequences(winds + np.repeat(biases, 30), hours, storm), winds, zoo.Context())
    assert model.predict(sequences([70], [0]))[0] == pytest.approx(70 + kept, abs=1)


def test_intervals_cover_nine_in_ten_and_categories_sum_to_one():
    model, (x, y) = smoother("interval"), noisy(150, 1)
    model.fit(*noisy(150, 0), zoo.Context())
    table = model.predict(x)
    assert np.mean((table["low_kt"] <= y) & (y <= table["high_kt"])) == pytest.approx(
        0.9, abs=0.025
    )
    np.testing.assert_allclose(table.filter(regex="^p_").sum(axis=1), 1)
    assert table["p_ts"][(x.wind > 45) & (x.wind < 50)].min() > 0.85


def test_the_estimate_is_the_median_even_where_it_is_biased():
    model, (x, y) = smoother("interval"), noisy(150, 1)
    model.fit(x, y - 6, zoo.Context())
    table = model.predict(x)
    np.testing.assert_allclose(table["q50_kt"], x.wind)
    assert (np.diff(table[["low_kt", *table.filter(regex="^q"), "high_kt"]]) >= 0).all()
    chances = table.filter(regex="^p_")
    likely = chances.max(axis=1) > 0.5
    categories = np.char.lower(x.standard.categorise(x.wind))
    assert chances.idxmax(axis=1).str[2:][likely].tolist() == categories[likely].tolist()
    assert np.mean((table["low_kt"] <= y - 6) & (y - 6 <= table["high_kt"])) > 0.87


@settings(max_examples=30, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.integers(1, 200), st.integers(25, 160)), min_size=2, max_size=25),
    st.data(),
)
def test_removing_later_rows_changes_no_earlier_estimate(rows, data):
    steps, wind = np.array(rows, float).T
    x, keep = sequences(wind, steps.cumsum() / 6), data.draw(st.integers(1, len(rows) - 1))
    linear = smoother("linear", step=6, weights=np.array([0.1, 0.4, 0.5, 1]))
    for model in (linear, smoother("average"), smoother("kalman", noise=(0.1, 1e-3), line=[1, 0])):
        np.testing.assert_allclose(model.predict(x.take(np.arange(keep))), model.predict(x)[:keep])


def test_an_interval_opens_towards_strength_near_the_end_of_what_it_has_seen():
    x, y = noisy(150, 0)
    wind, pressure = smoother("interval"), smoother("interval")
    wind.fit(x, y, zoo.Context())
    middling, top = wind.predict(sequences([70, y.max()], [0, 0], [0, 1])).to_dict("records")
    assert middling["high_kt"] - 70 == pytest.approx(70 - middling["low_kt"], rel=0.2)
    assert top["high_kt"] - y.max() == pytest.approx(2 * (y.max() - top["low_kt"]))
    pressure.fit(
        replace(sequences(1020 - x.wind, x.hours, x.storm), target=PRESSURE),
        1020 - y,
        zoo.Context(),
    )
    deepest = 1020 - y.max()
    (ends,) = pressure.predict(replace(sequences([deepest], [0]), target=PRESSURE)).to_dict(
        "records"
    )
    assert deepest - ends["low_kt"] == pytest.approx(2 * (ends["high_kt"] - deepest))


def test_features_set_an_interval_s_width_and_it_is_wider_without_them():
    x, _ = noisy(150, 0)
    land = np.arange(len(x)) % 2.0
    y = x.wind + np.random.default_rng(0).normal(0, 3 + 6 * land)
    model = smoother("interval")
    model.fit(replace(x, columns=pd.DataFrame({"land": land})), y, zoo.Context())
    new = sequences([60] * 4, [0] * 4, range(4))
    table = model.predict(replace(new, columns=pd.DataFrame({"land": [0, 1, 0.5, np.nan]})))
    sea, inland, usual, unknown = table["high_kt"] - table["low_kt"]
    assert (sea, inland) == pytest.approx((2 * 1.645 * 3, 2 * 1.645 * 9), rel=0.2)
    assert unknown > 1.1 * usual


@pytest.mark.parametrize(("target", "sign"), [(WIND, 1), (PRESSURE, -1)])
def test_well_inland_the_estimate_stays_as_near_the_picture_as_best_tracks_did(target, sign):
    def rows(estimates, exposures):
        columns = {f"frame.{target.estimate}": 500, "land_60km": 1, "land_past8h": exposures}
        x = sequences(500 + sign * np.array(estimates, float), [0] * len(estimates))
        return replace(x, columns=pd.DataFrame(columns), target=target)

    inland, exposures = smoother("inland"), np.repeat([0, 0.55, 0.65], 10)
    inland.fit(rows([0] * 30, exposures), 500 + sign * np.repeat([60, 30, 10], 10), zoo.Context())
    found = inland.predict(rows([70, 70, 70, 70, 70, 5], [0, np.nan, 0.4, 0.55, 1, 1]))
    assert sign * (found - 500) == pytest.approx([70, 70, 30, 20, 10, 5], abs=0.01)
