"""A storm that arrives frame by frame."""

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import cloud

TIMES = pd.date_range("2021-08-29", periods=5, freq="3h")
KELVIN = np.stack([295 + (cloud(east=10 * n) - 295) * (0.7 + 0.07 * n) for n in range(5)])


def frames(rows, kelvin=KELVIN, storm="A", lat=15):
    return zoo.from_arrays(
        kelvin[rows], time=TIMES[rows], km_per_pixel=5, lat=lat, lon=160, storm_id=storm
    )


def assert_same(found, expected):
    assert found["estimate_kt"].notna().all()
    pd.testing.assert_frame_equal(found, expected.reset_index(drop=True), atol=0.021)


@pytest.mark.parametrize("name", ["hurricane", "adt"])
def test_its_rows_equal_a_batch_run_s(name):
    live = zoo.Live(name)
    rows = []
    for row in range(5):
        rows.append(live.update(frames([row])))
        live.update(frames([row], KELVIN[::-1], "B"))
    assert_same(pd.concat(rows, ignore_index=True), zoo.estimate(live.model, frames(slice(None))))


def test_late_repeated_and_bad_frames():
    live = zoo.Live("hurricane")
    live.update(frames([0, 3]))
    live.update(frames([1], KELVIN[::-1]))
    assert live.update(frames([1, 2]))["time"].tolist() == TIMES[1:3].tolist()
    assert live.update(frames([2], KELVIN * np.nan))["reason"].tolist() == [""]
    with pytest.raises(zoo.ZooError, match="km"):
        live.update(frames([4], lat=-40))
    assert_same(live.update(frames([4])), zoo.estimate(live.model, frames(slice(None)))[4:])
    live.forget("A")
    assert_same(live.update(frames([4])), zoo.estimate(live.model, frames([4])))


def test_each_frame_is_measured_once(monkeypatch):
    live, read, packed = zoo.Live("hurricane"), set(), zoo.Frames.packed
    live.update(frames([0, 1, 2]))
    monkeypatch.setattr(zoo.Frames, "packed", lambda *a: read.add(len(a[0])) or packed(*a))
    live.update(frames([3]))
    assert read == {1}


def test_an_archive_in_parts_gives_the_rows_of_one_in_a_single_part(monkeypatch):
    kelvin = np.concatenate([KELVIN[:1] * np.nan, KELVIN[:2], KELVIN[2:]])
    place = {"lat": [15, 15, 15, -15, -15, -15], "lon": 160, "storm_id": list("ABBCCC")}
    data = zoo.from_arrays(kelvin, time=TIMES[[0, 0, 1, 2, 3, 4]], km_per_pixel=5, **place)
    model = zoo.load_model("hurricane")
    whole = zoo.estimate(model, data)
    monkeypatch.setattr("zoo.results.applying.FRAMES_AT_ONCE", 1)
    assert whole["estimate_kt"].isna().tolist() == [True] + [False] * 5
    pd.testing.assert_frame_equal(zoo.estimate(model, data, plot="parts.png"), whole, atol=0.011)


def test_a_spoiled_copy_or_a_wrong_year_leaves_the_record_alone():
    live = zoo.Live("adt")
    first = live.update(frames([0], storm=7))
    lined = np.where(np.arange(160) % 20 == 0, 300, KELVIN)
    assert_same(live.update(frames([0], lined, storm=7)), first)
    later = zoo.from_arrays(KELVIN[1], time="2022-08-29", km_per_pixel=5, storm_id=7)
    with pytest.raises(zoo.ZooError, match="no rows for 365 days"):
        live.update(later)
    live.forget(7)
    assert len(live.update(later)) == 1
