"""The published relations, against values worked by hand."""

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import registry, storms_table, write_table_data
from zoo_adt import relations

# `given` estimates whatever the table's columns `guess` and `gales` say.
GIVEN = """
import pandas as pd
import zoo

class Given:
    def predict(self, x):
        return pd.DataFrame({"estimate_kt": x.columns["guess"], "r34_nmi": x.columns["gales"]})

@zoo.hookimpl
def register_components(register):
    register.estimator("given", Given)
"""
STRATEGIES = """
plugins: [given.py]
strategies:
  given: {use: given, features: {use: columns, names: [guess, gales]}}
  plain: {use: column, name: guess, features: {use: columns, names: [guess]}}
  pressure: {use: courtney-knaff, features: [given, surroundings]}
  pressure-of-wind: {use: courtney-knaff, features: [plain, surroundings]}
  placeless: {use: courtney-knaff, features: given}
  size: {use: chavas-knaff, features: [given, surroundings]}
  size-of-wind: {use: chavas-knaff, features: [plain, surroundings]}
  usual-size: {use: willoughby, features: [plain, surroundings]}
  decayed: {smooth: plain, with: kaplan-demaria, features: surroundings}
"""


@pytest.fixture
def known(tmp_path):
    (tmp_path / "given.py").write_text(GIVEN)
    return registry(STRATEGIES)


@pytest.fixture
def estimate(known, tmp_path):
    def on_rows(name, minutes=1, **columns):
        table = pd.DataFrame({"storm_id": "A", "gales": 120, "lon": -50, **columns})
        if "time" not in table:
            table["time"] = pd.date_range("2020-09-01", periods=len(table), freq="6h")
        data = write_table_data(tmp_path / "data", table, minutes=minutes)
        return zoo.estimate(name, data, registry=known)

    return on_rows


def test_courtney_knaff_by_hand():
    wind, lat = np.array([100, 100, 140, 15]), np.array([20, 12, 12, 12])
    pressure = relations.courtney_knaff(wind, lat, np.array([120, 120, 120, 0]), 1010)
    # The last would be above its surroundings.
    np.testing.assert_allclose(pressure, [957.95, 961.37, 922.36, 1008], atol=0.01)


def test_pressure_takes_the_basin_s_environment_in_either_hemisphere(estimate):
    places = {"storm_id": list("ABCD"), "lat": [20, 12, 20, -20], "lon": [-50, -120, 140, 70]}
    table = estimate("pressure-of-wind", guess=100, gales=np.nan, **places)
    np.testing.assert_allclose(table["mslp_hpa"], [961.95, 964.37, 950.95, 950.95], atol=0.011)


def test_a_wider_storm_is_deeper(estimate):
    table = estimate("pressure", guess=100, gales=[120, 240, np.nan], lat=20)
    # The size, 0.4682 at 120 nmi, grows by (240/9 - 3) / (120/9 - 3), and costs 12.587 hPa a unit.
    np.testing.assert_allclose(table["mslp_hpa"], [961.95, 954.34, 961.95], atol=0.011)


def test_radii_of_maximum_wind_by_hand(estimate):
    rows = {"guess": [100, 30], "gales": 145, "lat": -20}
    # Chavas and Knaff's own example gives 38.1 km. Willoughby's are 29.31 and 51.22 km.
    np.testing.assert_allclose(
        estimate("size", **rows)["rmw_nmi"] * 1.852, [38.1, 51.22], atol=0.05
    )
    np.testing.assert_allclose(
        estimate("usual-size", **rows)["rmw_nmi"], [15.83, 27.66], atol=0.011
    )


def test_chavas_knaff_holds_on_the_equator():
    # 0.699 x 0.85 x 100 x 0.34 x exp(-0.00618 x 33.953)
    assert relations.chavas_knaff(100, 0, 100) == pytest.approx(16.38, abs=0.01)


def test_kaplan_demaria_by_hand():
    winds = relations.kaplan_demaria(np.array([100, 100, 100, 20]), np.array([6, 12, 24, 24]))
    np.testing.assert_allclose(winds, [62.5, 46.9, 33.2, 18], atol=0.05)


def test_decay_counts_from_the_coast_and_ends_at_sea(estimate):
    # Along 21 S, Australia's west coast lies at 116.1 E: halfway from the first row to the second.
    table = estimate("decayed", guess=[100, 95, 90, 70], lat=-21, lon=[115.6, 116.6, 117.5, 115])
    hours = -np.log((table["estimate_kt"][1:3] - 26.7) / 63.3) / 0.095
    np.testing.assert_allclose(hours, [3, 9], atol=0.6)
    assert table["estimate_kt"][[0, 3]].tolist() == [100, 70]
    assert set(table["warning"]) == {""}


@pytest.mark.parametrize(
    "rows",
    [
        {"lat": -21, "lon": [117, 118]},
        {"lat": -21, "lon": [115, 117], "storm_id": ["A", "B"]},
        {"lat": -21, "lon": [112, 117], "time": ["2020-02-01", "2020-02-03"]},
        {"lat": np.nan, "lon": np.nan},
    ],
)
def test_with_no_wind_at_landfall_the_estimate_stands_and_says_so(estimate, rows):
    last = estimate("decayed", guess=[100, 80], **rows).iloc[-1]
    assert last["estimate_kt"] == 80
    assert last["warning"].startswith("no inland decay")


@pytest.mark.parametrize(
    ("name", "minutes", "fault"),
    [
        ("pressure", 10, "holds for 1-minute winds"),
        ("decayed", 10, "holds for 1-minute winds"),
        ("placeless", 1, "list 'surroundings'"),
        ("size-of-wind", 1, "a strategy that gives r34_nmi"),
    ],
)
def test_what_a_relation_lacks_is_named(estimate, name, minutes, fault):
    with pytest.raises(zoo.ZooError, match=fault):
        estimate(name, minutes, guess=[100], lat=20)


def test_a_run_scores_a_relation_and_shows_it_no_label(known, tmp_path):
    table = storms_table(8, 6).assign(lat=20, guess=100, gales=np.nan, r34_nmi=300)
    table = table.assign(lon=table["lon"] - table.index // 6 * 2, pressure_hpa=960)
    done = zoo.run("pressure", write_table_data(tmp_path / "data", table), registry=known)
    scored = pd.read_csv(done.results["pressure"].folder / "predictions.csv")
    np.testing.assert_allclose(scored["mslp_hpa"] - scored["best_track_hpa"], -9.05, atol=0.011)


@pytest.mark.parametrize(
    ("place", "minutes", "pressure"),
    [
        ({"lat": 20, "lon": -50}, 1, 960.3),
        ({"lat": 20, "lon": 140}, 1, 949.3),
        ({"basin": "AL"}, 1, 957.51),
        ({"lat": 20, "lon": 140}, 10, 947),
    ],
)
def test_adt_s_pressure(estimate, place, minutes, pressure):
    record = {"scene": ["EYE"], "raw_t": 5.5, "final_t": 5.5, "ci": 5.5, "lon": np.nan, **place}
    assert estimate("adt", minutes, **record)["mslp_hpa"][0] == pytest.approx(pressure, abs=0.02)
