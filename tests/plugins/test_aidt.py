from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch

import zoo
from helpers import write_table_data
from zoo.compose.builder import Builder
from zoo.compose.engine import Engine
from zoo.registry.resolver import Resolver
from zoo_aidt.lead import Lead

RECORDS = pd.DataFrame(
    {
        "storm_id": "AL012020",
        "time": pd.date_range("2020-09-01", periods=4, freq="30min"),
        "lat": 20,
        "lon": -90,
        "scene": ["EYE", "EYEP", "SHEAR", "CRVBND"],
        "rmw_km": [2.8068 + 8.361, -99, None, None],
        "mw_score": [12, -3, None, 0],
        "raw_t": [5.0, 5.0, 2.5, 3.0],
        "adjusted_raw_t": 5.0,
        "final_t": 5.0,
        "ci": 5.0,
        "constraint": "none",
    }
)


def features(definition, folder, records=RECORDS):
    known = zoo.Registry()
    step = Builder(known.catalogue).plan(Resolver(known).node(definition, "", "features", "x"))
    return Engine(zoo.load_data(write_table_data(folder, records)), known.catalogue).table(step)


def network(labels):
    model = zoo.Registry().catalogue.get("estimator", "aidt-network").build({"labels": labels})
    y = np.array([25, 52, 52, 52.0])
    model.prepare(zoo.Features(pd.DataFrame({"a": y})), y)
    return model, model.targets(None, y)


def test_the_paper_s_transforms_and_defaults(tmp_path):
    table = features("aidt-inputs", tmp_path)
    names = [
        "eye_size",
        "mw_score",
        "shear_distance_km",
        "band_points",
        "eye_scene",
        "cloud_scene",
        "sin_lon",
    ]
    expected = [
        [0.2, 0, 0, 0],
        [12, 0, 0, 0],
        [0, 0, 50, 0],
        [0, 0, 0, 19],
        [0, 1, 3, 3],
        [0, 0, 4, 3],
        [-1] * 4,
    ]
    np.testing.assert_allclose(table[names].T, expected)


def test_a_scene_s_model_has_its_own_inputs(tmp_path):
    table = features({"use": "aidt-inputs", "scene": "shear"}, tmp_path)
    assert "shear_distance_km" in table
    assert not {"eye_size", "band_points"} & set(table)


def test_replayed_records_owe_nothing_to_microwave_revisions(tmp_path):
    revised = RECORDS.assign(adjusted_raw_t=7.0, final_t=7.0, ci=7.0, mslp_hpa=920, constraint="MW")
    tables = [
        features("dvorak-replayed", tmp_path / str(n), each)
        for n, each in enumerate((RECORDS, revised))
    ]
    pd.testing.assert_frame_equal(*tables)
    assert tables[0]["adjusted_raw_t"].tolist() == [5.0, 5.0, 4.5, 4.5]


def test_categorical_labels_by_hand():
    np.testing.assert_allclose(
        network("262")[1][:2, :7], [[0.75, 0.25, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0.2, 0.6, 0.2]]
    )
    np.testing.assert_allclose(network("gaussian")[1][1, 3:8], [0.10, 0.23, 0.34, 0.23, 0.10], 1e-6)
    np.testing.assert_allclose(
        network("single-weighted")[1].sum(axis=1), [2, 2 / 3, 2 / 3, 2 / 3], 1e-6
    )


def test_decoding_over_three_bins_and_over_all():
    chances = torch.zeros(1, 32)
    chances[0, [5, 6, 15]] = torch.tensor([0.6, 0.2, 0.2])
    row = network("single")[0].decode(chances.log()).iloc[0]
    assert row["three_bin_kt"] == pytest.approx(0.75 * 52 + 0.25 * 57.5)
    assert row["estimate_kt"] == pytest.approx(0.6 * 52 + 0.2 * 57.5 + 0.2 * 102.5)


def test_features_that_the_input_lacks_are_named(tmp_path):
    with pytest.raises(
        zoo.ZooError, match="lacks features the model needs: centre_temp_c, cloud_temp_c"
    ):
        zoo.estimate("aidt-nhc", write_table_data(tmp_path, RECORDS))


def test_signs_by_hand(tmp_path):
    temperatures = {"centre_temp_c": [10, -20, 15, 0], "cloud_temp_c": [-70, -75, 5, -30]}
    records = RECORDS.assign(scene=["EYE", "EYEP", "LAND", "CRVBND"], **temperatures)
    table = features("adt-signs", tmp_path, records)
    expected = {
        "scene_eye": [1, 1, np.nan, 0],
        "scene_pinhole": [0, 1, np.nan, 0],
        "scene_band": [0, 0, np.nan, 1],
        "raw_t_wind": [90, 90, np.nan, 45],
        "deep_cloud": [20, 25, np.nan, 0],
        "eye_strength": [1, 1, np.nan, 0],
        "eye_contrast": [80, 55, np.nan, 0],
        "atlantic": [1, 1, 1, 1],
    }
    np.testing.assert_allclose(table[list(expected)].T, list(expected.values()))


def test_a_negative_microwave_score_is_zero_and_a_missing_one_stays_missing(tmp_path):
    table = features("microwave-score", tmp_path)
    np.testing.assert_array_equal(table["mw_score"], [12, 0, np.nan, 0])
    assert table["microwave"].tolist() == ["scored", "scored", "none", "scored"]


def test_tendencies_by_hand(tmp_path):
    records = RECORDS.assign(mw_score=[12, 12, 3, 3], fix_method=["SPRL", "FCST", "FCST", "FCST"])
    table = features("adt-tendencies", tmp_path, records)
    expected = {
        "hours_since_eye": [0, 0, 0.5, 1],
        "hours_since_shear": [np.nan, np.nan, 0, 0.5],
        "hours_since_microwave": [0, 0.5, 0, 0.5],
        "hours_of_history": [0, 0.5, 1, 1.5],
        "eyes_raw_t_mean2h": [5, 5, 5, 5],
    }
    np.testing.assert_allclose(table[list(expected)].T, list(expected.values()))
    # Half an hour's age weighs 0.6065 at a scale of 1 hour, 0.7788 at 2 and 0.8465 at 3.
    assert table["centre_found_mean2h"][1] == pytest.approx(0.7788 / 1.7788, abs=1e-4)
    assert table["raw_t_trend3h"][2] == pytest.approx(2.5 / 2.5630 - 2.5 / 1.9744, abs=1e-4)


def test_lead_by_hand():
    earlier = pd.DataFrame({"estimate_kt": [60, 90, 90]})
    times = {"storm": np.array([0, 0, 1]), "hours": np.array([0, 24 * np.log(2), 30])}
    # The second row's mean is (60 / 2 + 90) / 1.5 = 80.
    led = Lead().predict(zoo.Sequences(pd.DataFrame(index=range(3)), earlier=earlier, **times))
    np.testing.assert_allclose(led, [60, 91, 90], atol=1e-3)


def made_up_listing(rows=96, listed_t=None, rmw=18, score="5.0"):
    """Two days in which a storm rises from T2.5 to T7, as a file."""
    random, lines = np.random.RandomState(0), []
    for row, time in enumerate(pd.date_range("2021-09-01", periods=rows, freq="30min")):
        raw_t = 2.5 + 4.5 * row / 95 + random.normal(0, 0.2)
        scene = "CRVBND N/A" if raw_t < 3.5 else "UNIFRM N/A" if raw_t < 5 else f"EYE {rmw} IR"
        cloud = -30 - 6.5 * raw_t + random.normal(0, 2)
        centre = 10 if raw_t >= 5 else cloud + 5
        t, rule = (listed_t, "MW Adjst") if listed_t else (raw_t, "NO LIMIT")
        wind = np.interp(t, zoo.wind.CI_NUMBERS, zoo.wind.DVORAK_KT)
        lines.append(
            f"2021SEP{time:%d %H%M%S} {t:.1f} 980.0 {wind:.1f} {t:.1f} {t:.1f} {raw_t:.1f} {rule}"
            f" OFF OFF {centre:.2f} {cloud:.2f} {scene} {score}"
            f" {15 + row / 40:.2f} {45 + row / 15:.2f} FCST GOES16 35.0"
        )
    Path("07L-list.txt").write_text("\n".join(lines))
    return "07L-list.txt"


def test_aidt_nhc_gives_exactly_what_it_was_shipped_with():
    table = zoo.estimate("aidt-nhc", made_up_listing())
    expected = [
        [33.68, 51.37, 71.69],
        [38.08, 52.28, 68.49],
        [75.97, 92.68, 106.39],
        [101.58, 119.61, 137.15],
        [118.26, 136.58, 159.81],
    ]
    winds = table.loc[[0, 24, 48, 72, 95], ["low_kt", "estimate_kt", "high_kt"]]
    np.testing.assert_allclose(winds, expected, atol=0.02)
    assert set(table["warning"]) == {""}


def test_aidt_nhc_uses_neither_later_rows_nor_revised_fields():
    whole = zoo.estimate("aidt-nhc", made_up_listing())
    early = zoo.estimate("aidt-nhc", made_up_listing(50, listed_t=5.0))
    winds = ["low_kt", "estimate_kt", "high_kt"]
    np.testing.assert_allclose(early[winds], whole[winds][:50], atol=0.011)


def test_aidt_nhc_does_not_take_missing_extras_for_weakness():
    full = zoo.estimate("aidt-nhc", made_up_listing(score="60.0"))
    bare = zoo.estimate("aidt-nhc", made_up_listing(rmw=-99, score="N/A"))
    assert (full["estimate_kt"] - bare["estimate_kt"])[-24:].abs().mean() < 5


def test_aidt_nhc_is_no_worse_than_the_listing_on_otis(shared):
    table = zoo.estimate(
        "aidt-nhc",
        shared / "samples/adt/otis_2023_18E-list.txt",
        track=shared / "samples/tracks/hurdat2/hurdat2-nepac-2005-2024-excerpt.txt",
    )
    errors = table[["estimate_kt", "adt_wind_kt"]].sub(table["best_track_kt"], axis=0)
    ours, listed = errors.pow(2).mean() ** 0.5
    assert ours < listed == pytest.approx(18.0, abs=0.05)
