"""Which centres are refined, and what becomes of an inspector's verdicts."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import zoo
from helpers import cloud, storms_table, write_picture_data
from zoo.loading.centring import inspected

PICTURES = "table: rows.csv\nkm_per_pixel: 5\ncalibration: calibration.csv\n"


def write(folder, frames, more=""):
    write_picture_data(folder, len(frames))
    for number, kelvin in enumerate(frames):
        grey = np.uint8(np.clip(2 * (320 - kelvin), 0, 255))
        Image.fromarray(grey).save(folder / f"images/{number}.png")
    (folder / "dataset.yaml").write_text(PICTURES + more)
    return folder


@pytest.mark.parametrize(
    ("more", "is_refined"),
    [
        ("", True),
        ("wind: {agency: NHC}", False),
        ("centres: best-track", False),
        ("wind: {agency: NHC}\ncentres: typed", True),
    ],
)
def test_a_typed_centre_is_refined_and_a_best_track_s_stands(more, is_refined):
    (row,) = zoo.estimate("adt", write(Path("d"), [cloud(north=20)], more)).to_dict("records")
    assert row["lat"] == pytest.approx(15 + is_refined * 20 / 111.2, abs=0.05)
    assert (row.get("centre") == "typed, refined") == is_refined


def test_a_best_track_s_centre_moves_if_the_picture_contradicts_it():
    folder = write(Path("d"), [cloud(east=-120)], "centres: best-track")
    (row,) = zoo.estimate("adt", folder).to_dict("records")
    assert row["lon"] == pytest.approx(160 - 120 / 107.4, abs=0.08)
    assert row["warning"].startswith("centre moved 120 km W to fit the picture")
    assert row["scene"].startswith("EYE")
    assert zoo.estimate("adt", folder, inspect=False)["lon"][0] == 160


def test_a_plugin_s_inspector_refuses_moves_and_looks_again():
    class Scripted:
        def inspect(self, frames, southern):
            if frames.shifts is not None:  # the second look, at rows 1 and 2
                return pd.DataFrame({"east_km": 0, "north_km": 0, "reason": ["", "still bad"]})
            verdicts = [(0, 0, "bad"), (0, 50.8, ""), (50.8, 0, ""), (-220, -220, ""), (0, 0, "")]
            return pd.DataFrame(verdicts, columns=["east_km", "north_km", "reason"])

    zoo.register.inspector("scripted", Scripted)
    data = zoo.load_data(write(Path("d"), [cloud()] * 5))
    checked, warnings = inspected(data, zoo.Registry().catalogue)
    far = "the storm seems to lie 310 km SW of this position"
    assert checked.table["reason"].tolist() == ["bad", "", "still bad", far, ""]
    assert warnings.tolist() == ["", "centre moved 50 km N to fit the picture", "", "", ""]
    assert checked.frames.shifts[1].tolist() == [-10, 0]
    assert checked.table["lat"][1] == pytest.approx(17.5 + 50.8 / 111.2, abs=0.002)


@pytest.mark.parametrize("is_sound", [True, False])
def test_a_user_s_model_is_guarded_unless_it_learned_from_other_pictures(is_sound):
    def lined(kelvin):
        return np.where(np.arange(len(kelvin)) % 20 == 0, 300, kelvin)

    frames = [cloud() + number for number in range(-4, 4)]
    folder = write(Path("d"), frames if is_sound else list(map(lined, frames)))
    table = storms_table(4, 2).assign(image=[f"images/{n}.png" for n in range(8)])
    table.assign(lat=table["lat"] / 5 + 12, lon=160).to_csv(folder / "rows.csv", index=False)
    model = zoo.run("quick", folder, settings={"trees": 2}).results["quick"].folder
    (reason,) = zoo.estimate(model, write(Path("new"), [lined(cloud())]))["reason"]
    assert bool(reason) == is_sound


def test_a_model_loaded_through_mlflow_is_guarded_too():
    from zoo.tracking.pyfunc import _load_pyfunc

    folder = write(Path("d"), [np.where(np.arange(160) % 20 == 0, 300, cloud())])
    (row,) = _load_pyfunc(zoo.load_model("hurricane").folder).predict(folder).to_dict("records")
    assert np.isnan(row["estimate_kt"])
    assert row["reason"].startswith("the picture")
