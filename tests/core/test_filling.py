"""Small pictures, given to a model that learned from whole ones."""

import numpy as np
import pytest

import zoo
from helpers import cloud, registry
from zoo.compose.builder import Builder
from zoo.compose.engine import Engine
from zoo.imagery.filling import filled, gap_shares
from zoo.registry.selection import select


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


def test_a_fitted_model_inside_a_strategy_fills_gaps_and_orders_its_winds_as_it_does_alone():
    kelvin = (295 + (cloud() - 295) / 3)[10:-10, 10:-10]
    data = zoo.from_arrays(kelvin, time="2021-08-29", km_per_pixel=5, centres="best-track")
    alone = zoo.estimate("hurricane", data, inspect=False)
    known = registry("strategies: {same: {use: hurricane}}")
    step = Builder(known.catalogue).plan(select(known, ["same"], {})[0])
    inside = Engine(data, known.catalogue).table(step)
    assert "lacks the outer cloud" in inside["warning"][0]
    for name in ("estimate_kt", "wind_10min_kt"):
        assert inside[name][0] == pytest.approx(alone[name][0], abs=0.01)
