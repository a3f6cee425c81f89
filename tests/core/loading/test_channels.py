"""A plugin's own channel, from its reader to a fitted model."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import cloud, registry, storms_table

H89 = zoo.Channel("h89", 60, 320, coarsest_km=20)
AXIS = (np.arange(60) - 29.5) * 14
GRID = zoo.Grid(96, 8)


def microwave(wind):
    """Its eyewall is 280 K less 1.4 K a knot, on 14 km pixels. One corner is fill."""
    radius = np.hypot(AXIS, AXIS[:, None])
    kelvin = np.where((radius > 20) & (radius < 120), 280 - 1.4 * wind, 280)
    kelvin[:8, :8] = 0
    return kelvin


class Overpasses:
    def recognises(self, path, head):
        return path.suffix == ".passes"

    def read(self, paths):
        table = pd.read_csv(paths[0], parse_dates=["time"])

        def picture(row):
            def cut(target):
                return {
                    "ir": target.from_centred(cloud(), 5),
                    "h89": target.of(H89).from_centred(microwave(row.signal), row.km),
                }

            return zoo.Picture(paths[0], cut, str(row.Index), channels=("ir", "h89"))

        table["picture"] = [picture(row) for row in table.itertuples()]
        return zoo.Source(table, wind=zoo.WindStandard("", 1))


def test_a_cold_eyewall_at_89_ghz_reaches_a_model():
    zoo.register.reader("overpasses", Overpasses)
    table = storms_table(24, 4).assign(km=14)
    table["wind_kt"] = 40 + (table.index * 37) % 100
    table["signal"] = table["wind_kt"] + np.random.default_rng(0).normal(0, 3, len(table))
    table.loc[1, "km"] = 30
    table.to_csv(file := Path("all.passes"), index=False)
    data = zoo.load_data(file, grid=GRID)
    kelvin = data.frames.kelvin("h89")
    assert np.nanmin(kelvin) == pytest.approx(280 - 1.4 * table["signal"].max(), abs=0.01)
    assert np.nanmin(kelvin) < 100
    assert (data.table["reason"] == "").all()

    rings = "{use: rings, channel: h89, edges_km: [0, 50, 90, 200, 300]}"
    known = registry(f"models: {{m: {{use: sklearn, features: {rings}}}}}")
    assert zoo.run("m", data, registry=known, out="out").leaderboard["rmse"][0] < 6
    assert np.isnan(kelvin[1]).all()  # too coarse, which costs the row only that channel


def test_a_range_that_frames_cannot_hold_is_refused():
    with pytest.raises(zoo.ZooError, match="within 1 to 570 kelvin"):
        zoo.Channel("celsius", -90, 40)
