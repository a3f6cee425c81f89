import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import storm_at, storms_table, write_picture_data, write_table_data


def compute(name, data, columns=None, **params):
    inputs = zoo.Features(pd.DataFrame(columns, range(len(data))))
    return (
        zoo.Registry()
        .catalogue.get("features", name)
        .build(params)
        .compute(data.unlabelled(), inputs)
    )


def test_rings_of_a_known_storm(tmp_path):
    rings = compute("rings", zoo.load_data(write_picture_data(tmp_path))).iloc[0]
    assert rings["ring110_mean"] == pytest.approx(storm_at(np.array(100)), abs=0.6)
    assert rings["ring110_wave1"] < 0.3
    assert rings["coldest_ring_km"] == 55


def test_history_by_hand(tmp_path):
    data = zoo.load_data(write_table_data(tmp_path, storms_table(1, 3)))
    table = compute(
        "history",
        data,
        {"v": [90, 30, 60]},
        means_hours=np.array([6 / np.log(2)]),
        lags_hours=[6],
        max_hours=[6],
    )
    np.testing.assert_allclose(
        table.T, [[90, 50, (22.5 + 15 + 60) / 1.75], [90, 90, 30], [90, 90, 60]], 1e-6
    )


def test_position_is_alike_in_both_hemispheres_and_absent_without_one(tmp_path):
    rows = storms_table(3, 2).assign(lat=[10, 11, -10, -11, None, None], lon=[179.5, -179.5] * 3)
    table = compute("position", zoo.load_data(write_table_data(tmp_path, rows)))
    motion = table[["abs_lat", "poleward_kmh", "eastward_kmh"]]
    np.testing.assert_allclose(motion.iloc[[1, 3]], [[11, 18.53, 18.19]] * 2, atol=0.01)
    assert table[4:].isna().all(axis=None)


def test_a_column_with_a_stray_word_is_refused_and_not_dropped(tmp_path):
    data = zoo.load_data(write_table_data(tmp_path, storms_table(1, 2).assign(signal=[5, "?"])))
    with pytest.raises(zoo.ZooError, match=r"'signal' must hold numbers, but is '\?' for S00"):
        compute("columns", data, names=["lat", "signal"])


def test_a_channel_that_the_data_lack_is_named(tmp_path):
    with pytest.raises(zoo.ZooError, match="no 'wv' channel"):
        compute("image", zoo.load_data(write_picture_data(tmp_path)), channels=["ir", "wv"])


def test_land_is_remembered_even_if_it_was_crossed_between_two_rows():
    times = pd.Timestamp("2010-08-01") + pd.to_timedelta([0, 12, 20, 0, 8, 0], "h")
    rows = {  # across Luzon and out to sea; deep in Australia; with no position
        "storm_id": ["luzon"] * 3 + ["inland"] * 2 + ["nowhere"],
        "time": times,
        "lat": [17, 17, 17, -23, -23, np.nan],
        "lon": [123.5, 119, 117, 133, 134, np.nan],
    }
    table = compute("land-and-motion", zoo.Dataset(pd.DataFrame(rows)))
    assert table["land_60km"][:5].tolist() == [0, 0, 0, 1, 1]
    past = table["land_past8h"]
    # Luzon is 2 of those 4.5 degrees wide.
    assert past[1] == pytest.approx(2 / 4.5 * (1 - np.exp(-12 / 8)), abs=0.04)
    assert past[2] == pytest.approx(past[1] * np.exp(-1))
    assert past[3:5].tolist() == pytest.approx([0, 1 - np.exp(-1)])
    assert table.iloc[5].isna().all()
