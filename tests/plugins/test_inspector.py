"""The learned centre finder and inspector, on real pictures that they never learned from."""

from dataclasses import replace

import numpy as np
import pytest

import zoo
from zoo.loading.centring import inspected, refined

CAUSES = {
    "inverted": "inverted",
    "bd-enhanced": "enhanced",
    "autocontrast": "contrast",
    "crosshair": "lines",
    "clear-sea": "no storm here",
    "front": "no storm here",
}


@pytest.mark.parametrize("model", ["hurricane", "adt"])
def test_spoiled_pictures_get_their_cause_and_a_displaced_one_is_recentred(model, shared):
    table = zoo.estimate(model, shared / "cases/spoiled").set_index("storm_id")
    for name, words in CAUSES.items():
        assert words in table["reason"][name], name
    assert table["estimate_kt"].dropna().index.tolist() == ["off150", "ok"]
    assert table["estimate_kt"]["off150"] == pytest.approx(table["estimate_kt"]["ok"], abs=6)
    assert table["lon"]["off150"] == pytest.approx(-135 - 150 / 106.9, abs=0.15)


@pytest.mark.parametrize("archive", ["hursat-b1", "digital-typhoon/image"])
def test_other_archives_pass(archive, shared):
    data = zoo.load_data(shared / "samples/imagery" / archive)
    checked, _ = inspected(data, zoo.Registry().catalogue)
    assert set(checked.table["reason"]) == {""}


def test_a_typed_track_is_moved_onto_nepartak_s_eye(shared):
    picture, track = shared / "samples/imagery/himawari-hsd", "cases/tracks/nepartak-45-km-off.csv"
    (row,) = zoo.estimate("adt", picture, track=shared / track).to_dict("records")
    assert row["centre"] == "typed, refined"
    assert row["estimate_kt"] == pytest.approx(143, abs=8)


@pytest.mark.parametrize("southern", [False, True])
def test_first_guesses_50_km_off_are_improved_in_either_hemisphere(southern, shared):
    data = zoo.load_data(shared / "data/wpac")
    data = data.take(np.flatnonzero(data.in_split("test"))[::25])
    packed, table = data.frames.packed()[:, None], data.table.assign(centre="typed")
    if southern:
        packed, table = packed[:, :, ::-1].copy(), table.assign(lat=-table["lat"])
    frames = zoo.Frames.in_memory(packed, ("ir",), data.frames.grid)
    turn = np.arange(len(data))
    guessed = frames.centred_on(50 * np.sin(turn), 50 * np.cos(turn))
    found = refined(replace(data, table=table, frames=guessed), ["typed"], zoo.Registry().catalogue)
    km = np.hypot(*found.frames.shifts.T) * frames.grid.km_per_pixel
    assert km.mean() < 30
    assert km[data.winds >= 85].mean() < 16
