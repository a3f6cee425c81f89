"""The shipped models, on real files."""

import io
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import command


@pytest.mark.parametrize("name", zoo.Registry().weights)
def test_a_shipped_model_is_small_and_has_its_card(name):
    assert sum(file.stat().st_size for file in zoo.load_model(name).folder.rglob("*")) < 15e6
    assert {"data", "credit", "scores", "limits", "sha256"} <= zoo.show(name)["card"].keys()


def test_aidt_nhc_on_hurricane_otis(shared):
    done = command("estimate", "aidt-nhc", shared / "samples/adt/otis_2023_18E-list.txt")
    table = pd.read_csv(io.StringIO(done.stdout))
    assert len(table) == 154
    assert table["reason"].count() == table["estimate_kt"].isna().sum() == 27
    assert table["estimate_kt"].max() > 100


def test_hurricane_tells_gaston_from_danielle_offline(shared, tmp_path):
    done = command(
        "estimate", "hurricane", shared / "samples/imagery/hursat-b1", "--plot", "storms.png",
        HF_HUB_OFFLINE="1", ZOO_HOME=str(tmp_path / "new"),
    )  # fmt: skip
    table = pd.read_csv(io.StringIO(done.stdout))
    assert table["estimate_kt"][:6].max() < 55
    assert table["estimate_kt"][6:].min() > 64
    assert (
        (table["low_kt"] < table["estimate_kt"]) & (table["estimate_kt"] < table["high_kt"])
    ).all()
    assert (tmp_path / "storms.png").stat().st_size > 20_000
    assert not (tmp_path / "new/mlflow.db").exists()


def test_hurricane_s_output_on_a_seeded_storm_is_pinned():
    Path("seeded.yaml").write_text("simulate: {storms: 1, seed: 5, step_hours: 24}")
    table = zoo.estimate("hurricane", "seeded.yaml")
    expected = {
        "estimate_kt": [52.61, 79.46, 105.46, 62.03],
        "low_kt": [35.28, 64.58, 89.98, 48.45],
        "high_kt": [76.92, 96.93, 119.23, 79.92],
        "wind_10min_kt": [49.78, 65.25, 77.43, 55.33],
        "mslp_hpa": [985.23, 967.29, 943.24, 979.6],
        "rmw_nmi": [26.08, 21.11, 17.29, 23.62],
        "r34_ne_nmi": [122.31, 104.46, 112.12, 122.21],
        "r64_nmi": [0, 19.09, 25.35, 0],
    }
    np.testing.assert_allclose(table[list(expected)][::2].T, list(expected.values()), atol=0.05)


def test_hurricane_gives_ten_minute_winds_and_an_f_deck_with_no_conversion(shared):
    folder, track = shared / "samples/imagery/hursat-b1", shared / "samples/tracks/hurdat2"
    model, data = zoo.load_model("hurricane"), zoo.load_data(folder, track=track)
    one, ten = (zoo.estimate(model, data, averaging_minutes=minutes) for minutes in (1, 10))
    assert ten["estimate_kt"].tolist() == one["wind_10min_kt"].tolist()
    assert ten["mslp_hpa"].tolist() == one["mslp_10min_hpa"].tolist()
    weak = one["estimate_kt"] < 25
    assert weak.any()
    assert ten["estimate_kt"][weak].tolist() == one["estimate_kt"][weak].tolist()
    np.testing.assert_allclose(ten["q50_kt"], ten["estimate_kt"], atol=0.011)
    np.testing.assert_allclose(ten.filter(regex="^p_").sum(axis=1), 1, atol=0.001)
    assert ten["p_td"][weak].min() > 0.8
    assert "conversion" not in ten
    last = [
        line.split(",") for line in zoo.write_estimates(one, form="atcf").decode().splitlines()
    ][-3:]
    assert [int(line[16]) for line in last] == [34, 50, 64]
    assert int(last[0][13]) == pytest.approx(one["best_track_hpa"].iloc[-1], abs=8)


@pytest.fixture(scope="module")
def typhoon(shared):
    """Soudelor, 2015, up to its peak at sea. The model never saw it."""
    data = zoo.load_data(shared / "data/wpac-jtwc")
    peak = int(np.nanargmax(np.where(data.table["storm_id"] == "WP132015", data.winds, np.nan)))
    return data.take(np.arange(peak - 7, peak + 1))


def test_hurricane_reads_a_storm_alike_in_any_basin_and_marks_a_new_one(typhoon):
    model, table = zoo.load_model("hurricane"), typhoon.table
    flipped = zoo.Frames.in_memory(
        typhoon.frames.packed()[:, None, ::-1].copy(), ("ir",), model.grid
    )
    home, atlantic, southern, nowhere = (
        zoo.estimate(model, replace(typhoon, frames=frames, table=table.assign(**place)))
        for frames, place in (
            (typhoon.frames, {}),
            (typhoon.frames, {"lon": table["lon"] - 190}),
            (flipped, {"lat": -table["lat"], "lon": table["lon"] - 70}),
            (typhoon.frames, {"lat": np.nan, "lon": np.nan}),
        )
    )
    assert home["estimate_kt"].iloc[-1] > 137
    for moved in (atlantic, southern, nowhere):
        np.testing.assert_allclose(moved["estimate_kt"], home["estimate_kt"], atol=7)
    assert set(atlantic["warning"]) == {""}
    assert southern["warning"].str.contains("basin not seen in training").all()
    assert (nowhere["high_kt"] - nowhere["low_kt"]).mean() > (
        home["high_kt"] - home["low_kt"]
    ).mean()


def test_hurricane_lets_a_major_storm_collapse_inland(typhoon, shared):
    """Its pictures are followed by a depression's, on the path that Patricia took in 2015."""
    weak = zoo.load_data(shared / "data/nasa")
    weak = weak.take(np.flatnonzero((weak.winds == 25) & weak.in_split("test"))[:2])
    data = zoo.from_arrays(
        np.concatenate([typhoon.frames.kelvin(), weak.frames.kelvin()]),
        time=pd.date_range("2015-10-22 06:00", periods=10, freq="6h"),
        km_per_pixel=5.08,
        lat=[*np.linspace(14, 19.6, 8), 21.6, 23.2],
        lon=[*np.linspace(-101.7, -104.9, 8), -103.8, -102.3],
        centres="best-track",
    )
    winds = zoo.estimate("hurricane", data, inspect=False)["estimate_kt"]
    assert winds[6] > 120
    assert winds[9] < 45


def test_hurricane_is_causal_and_less_sure_of_a_lone_picture(shared):
    data = zoo.load_data(shared / "data/nasa")
    rows = np.flatnonzero(data.table["storm_id"] == "kqu")[60:100]
    whole, early, lone = (
        zoo.estimate("hurricane", data.take(part)) for part in (rows, rows[:15], rows[-1:])
    )
    np.testing.assert_allclose(early["estimate_kt"], whole["estimate_kt"][:15], atol=0.011)
    widths = [(table["high_kt"] - table["low_kt"]).iloc[-1] for table in (lone, whole)]
    assert widths[0] > widths[1]


def test_hurricane_converts_when_asked_and_doubts_a_position_far_inland(typhoon):
    def estimate(lon, **options):
        place = {"time": "2021-08-29", "km_per_pixel": 5.08, "lat": 28.5, "lon": lon}
        return zoo.estimate(model, zoo.from_arrays(typhoon.frames.kelvin()[-1], **place), **options)

    model = zoo.load_model("hurricane")
    own, converted = estimate(-89.6), estimate(-89.6, averaging_minutes=10, convert="wmo")
    assert converted["estimate_kt"][0] == pytest.approx(0.93 * own["estimate_kt"][0], abs=0.02)
    assert converted["mslp_hpa"][0] == own["mslp_hpa"][0]
    assert "far inland" not in own["warning"][0]
    assert "far inland" in estimate(89.6)["warning"][0]
