import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import zoo
from helpers import command
from zoo.testing import sample_data


@pytest.fixture
def table():
    data = sample_data().take(np.arange(8, 11))
    data.table.loc[1, "reason"] = "core missing"
    return zoo.estimate("adt", data).assign(storm_id="SH072021", lat=-9.057, lon=-179.994)


def test_json_and_netcdf_carry_units_standard_and_reasons(table):
    records = json.loads(zoo.write_estimates(table, form="json"))
    assert [each["estimate_kt"] is None for each in records] == [False, True, False]
    assert {key: records[1][key] for key in ("units", "averaging_minutes", "reason")} == {
        "units": "kt", "averaging_minutes": 1, "reason": "core missing",
    }  # fmt: skip
    zoo.write_estimates(table, "out.nc")
    with xr.open_dataset("out.nc") as file:
        np.testing.assert_array_equal(file["estimate_kt"], table["estimate_kt"])
        np.testing.assert_array_equal(file["time"], table["time"])
        assert (file["estimate_kt"].units, file["estimate_kt"].averaging_minutes) == ("knot", 1)
        assert file["category"].to_numpy().tolist() == table["category"].tolist()


@pytest.mark.parametrize("name", ["o.csv", "o.json", "o.nc", "o.dat"])
def test_output_replaces_earlier_estimates_and_nothing_else(table, name):
    for _ in range(2):
        zoo.write_estimates(table, name)
    Path(name).write_text("storm_id,time")
    with pytest.raises(zoo.ZooError, match="zoo did not write it"):
        zoo.write_estimates(table, name)
    assert Path(name).read_text() == "storm_id,time"


@pytest.mark.parametrize("name", ["o.png", "o.svg", "o.pdf"])
def test_a_plot_replaces_an_earlier_plot_and_nothing_else(name):
    data = sample_data().take(np.arange(3))
    for _ in range(2):
        zoo.estimate("adt", data, plot=name)
    Path(name).write_text("mine")
    with pytest.raises(zoo.ZooError, match="zoo did not write it"):
        zoo.estimate("adt", data, plot=name)


def test_fixes_read_back(table):
    lines = zoo.write_estimates(table, "fsh072021.dat").decode().splitlines()
    assert len(lines) == 2
    assert ",  906S, 17999W," in lines[0]
    back, written = zoo.load_data("fsh072021.dat").table, table.dropna(subset="estimate_kt")
    names = ["storm_id", "time", "ci", "final_t", "raw_t", "scene"]
    assert back[names].to_numpy().tolist() == written[names].to_numpy().tolist()
    assert back["zoo_wind_kt"].tolist() == written["estimate_kt"].round().tolist()


@pytest.mark.parametrize(
    ("change", "message"),
    [({"averaging_minutes": 10}, "--averaging 1"), ({"storm_id": "x"}, "--track")],
)
def test_a_fix_that_would_mislead_is_refused(table, change, message):
    with pytest.raises(zoo.ZooError, match=message):
        zoo.write_estimates(table.assign(**change), "f.dat")
    assert not Path("f.dat").exists()


def test_our_lines_match_real_records_column_for_column(shared):
    deck = shared / "samples/adt/fal132023.dat"
    real = [line.split(",") for line in deck.read_text().splitlines() if "DVTO" in line]
    ours = [
        line.split(",")
        for line in command("estimate", "adt", deck, "--format", "atcf").stdout.splitlines()
    ]
    assert len(ours) == len(real) == 81
    same = np.array([1, 2, 3, 4, 5, 8, 9, 16, 32, 33, 34, 36, 37, 38, 39, 40, 41, 42]) - 1
    for one, other in zip(ours, real, strict=True):
        assert [len(field) for field in one[:45]] == [len(field) for field in other[:45]]
        assert pd.Series(one)[same].tolist() == pd.Series(other)[same].tolist()
