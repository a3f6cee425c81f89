"""Small pictures, given to a model that learned from whole ones."""

import numpy as np
import pytest

import zoo
from zoo.imagery.filling import filled, gap_shares


def test_a_gap_mirrors_its_edge_and_fades():
    packed = np.tile(20000 + 100 * np.arange(32, dtype=np.uint16), (2, 1, 32, 1))
    packed[..., 16:] = 0
    frames = zoo.Frames.in_memory(packed, ("ir",), zoo.Grid(32, 15))
    assert gap_shares(frames).tolist() == [0.5, 0.5]
    untouched, whole = filled(frames, np.array([1])).kelvin()
    assert np.isnan(untouched[:, 16:]).all()
    np.testing.assert_array_equal(whole[:, :16], untouched[:, :16])
    # Ten pixels, or one fading distance, beyond the edge lies the mirror of column 5.
    assert whole[7, 25] == pytest.approx(280 - (280 - 205) / np.e, abs=0.01)


def test_a_cropped_weak_storm_does_not_grow(shared):
    data = zoo.load_data(shared / "data/wpac-jtwc")
    rows = np.flatnonzero((data.winds == 40) & data.in_split("validation"))[::6]
    place = {"time": ["2013-08-01"] * len(rows), "storm_id": rows, "centres": "best-track"}
    kelvin, model = data.frames.take(rows).kelvin(), zoo.load_model("hurricane")
    whole, cropped = (
        zoo.estimate(model, zoo.from_arrays(each, km_per_pixel=5.08, **place), inspect=False)
        for each in (kelvin, kelvin[:, 58:-58, 58:-58])
    )
    assert abs((cropped["estimate_kt"] - whole["estimate_kt"]).mean()) < 3
    assert cropped["warning"].str.contains("lacks the outer cloud").all()
    assert not whole["warning"].str.contains("outer cloud").any()
