"""What `--plot` shows."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure

import zoo
from helpers import cloud
from zoo.reporting.frames import draw_with_key
from zoo.results.wording import storm_title
from zoo.testing import sample_data
from zoo_adt import picture


def test_a_plot_shows_the_peak_and_the_latest_with_a_key_and_a_scale():
    data = sample_data()
    data = data.take(np.flatnonzero(data.storm == 0))
    table = zoo.estimate("adt", data, plot="storm.svg")
    peak, last = table.loc[table["estimate_kt"].idxmax()], table.iloc[-1]
    drawn = Path("storm.svg").read_text()
    assert peak["estimate_kt"] > last["estimate_kt"] + 5
    for role, row in (("Peak", peak), ("Latest", last)):
        assert f"{role}: {row['estimate_kt']:.0f} kt" in drawn
        assert f"{row['time']:%Y-%m-%d %H:%M} UTC" in drawn
    assert drawn.count("<!-- 200 km") == drawn.count("<!-- cloud top (°C)") == 2
    assert "Research guidance" in drawn


def test_a_refused_latest_picture_is_not_captioned_with_an_older_wind():
    data = sample_data().take(np.arange(3))
    data = replace(data, table=data.table.assign(reason=["", "", "no storm here"]))
    zoo.estimate("adt", data, plot="storm.svg")
    assert "Latest: no estimate" in Path("storm.svg").read_text()


@pytest.mark.parametrize(
    ("names", "title"),
    [(["INVEST", "IDA", ""], "Ida (AL092021)"), ([None], "AL092021"), (["al092021"], "AL092021")],
)
def test_a_title_has_the_storm_s_latest_name(names, title):
    assert storm_title(pd.DataFrame({"storm_id": "AL092021", "name": names})) == title


def test_the_key_reads_in_celsius_and_owns_up_to_gaps():
    data, kelvin = sample_data().take(np.arange(2)), np.full((2, 1, 256, 256), 20315, np.uint16)
    kelvin[1, 0, 100] = 0
    data = replace(data, frames=zoo.Frames.in_memory(kelvin, ("ir",), data.frames.grid))
    for row, label in enumerate(["cloud top (°C)", "cloud top (°C); pink is missing"]):
        draw_with_key(axes := Figure().add_subplot(), data, row)
        assert axes.images[0].get_array().mean() == pytest.approx(-70, abs=0.01)
        assert axes.images[0].colorbar.ax.get_xlabel() == label


def test_the_bd_curve_has_its_greys_at_the_key_s_temperatures():
    axes = Figure().add_subplot()
    picture.draw(axes, cloud(), 400, pd.Series({"reason": "none"}), southern=False)
    greys = axes.images[0].to_rgba(np.array([-41.9, -42.1, -63.9, -64.1, -70.1]))[:, 0]
    assert (255 * greys).round().tolist() == [60, 110, 160, 0, 255]
