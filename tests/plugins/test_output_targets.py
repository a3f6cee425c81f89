"""Every output format, on estimates of more than the wind."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import zoo
from track_files import read, read_all

NAN = np.nan


@pytest.fixture
def table():
    estimates = pd.DataFrame(
        {
            "storm_id": ["WP022016", "WP032016"],
            "time": pd.to_datetime(["2016-07-06 00:00", "2016-07-20 06:00"]).as_unit("s"),
            "lat": 19.5,
            "lon": 128.0,
            "estimate_kt": [110.0, 30.0],
            "low_kt": [100.0, 25.0],
            "best_track_kt": [105.0, NAN],
            "mslp_hpa": [905.4, 1002.0],
            "mslp_low_hpa": [895.0, 998.0],
            "best_track_hpa": [900.0, NAN],
            "rmw_nmi": [12.4, 45.0],
            "r34_nmi": [100.0, 0.0],
            "r34_ne_nmi": [120.0, 0.0],
            "r34_se_nmi": [99.6, 0.0],
            "r34_sw_nmi": [0.0, 0.0],
            "r34_nw_nmi": [80.0, 0.0],
            "best_track_r34_nmi": [95.0, NAN],
            "r50_nmi": [55.0, 0.0],
            "r64_nmi": [NAN, 0.0],
            "wind_1min_kt": [150.0, 32.0],
            "wind_1min_low_kt": [135.0, 26.0],
            "gust_kt": [180.0, 45.0],
            "corpus": ["wpac", "nasa"],
            "learned_from": [True, False],
            "agency": "JMA",
            "averaging_minutes": 10,
            "reason": "",
            "warning": "",
        }
    )
    estimates.attrs["model"] = "mine"
    return estimates


def deck(table, *numbers):
    lines = zoo.write_estimates(table, form="atcf").decode().splitlines()
    return [[line.split(",")[number - 1].strip() for number in numbers] for line in lines]


def test_netcdf_describes_each_target(table):
    zoo.write_estimates(table, "o.nc")
    file = xr.load_dataset("o.nc")
    wind, pressure = (
        "tropical_cyclone_maximum_sustained_wind_speed",
        "air_pressure_at_mean_sea_level",
    )
    rmw = f"radius_of_{wind}"
    expected = {
        "estimate_kt": ("knot", wind, 10, "JMA"),
        "best_track_kt": ("knot", wind, 10, "JMA"),
        "low_kt": ("knot", None, 10, "JMA"),
        "wind_1min_kt": ("knot", wind, 1, None),
        "wind_1min_low_kt": ("knot", None, 1, None),
        "gust_kt": ("knot", None, None, None),
        "mslp_hpa": ("hPa", pressure, None, None),
        "best_track_hpa": ("hPa", pressure, None, None),
        "mslp_low_hpa": ("hPa", None, None, None),
        "rmw_nmi": ("nautical_mile", rmw, None, None),
        "r34_ne_nmi": ("nautical_mile", None, None, None),
    }
    keys = "units", "standard_name", "averaging_minutes", "agency"
    assert {name: tuple(map(file[name].attrs.get, keys)) for name in expected} == expected
    assert [file[name].long_name for name in ("mslp_low_hpa", "best_track_r34_nmi")] == [
        "lower end of the 90% interval of the central pressure",
        "best-track mean radius of 34 kt winds",
    ]
    assert file["learned_from"].dtype == bool
    assert file["learned_from"].to_numpy().tolist() == [True, False]
    assert file["corpus"].to_numpy().tolist() == ["wpac", "nasa"]


def test_netcdf_keeps_a_missing_flag_and_a_standard_that_varies(table):
    zoo.write_estimates(table.assign(learned_from=[True, None], agency=["JMA", "BOM"]), "o.nc")
    file = xr.load_dataset("o.nc")
    np.testing.assert_array_equal(file["learned_from"], [1, NAN])
    assert file["agency"].to_numpy().tolist() == ["JMA", "BOM"]
    assert "agency" not in file.attrs | file["estimate_kt"].attrs


def test_json_names_each_unit(table):
    first, second = json.loads(zoo.write_estimates(table, form="json"))
    assert (first["units"], first["learned_from"], second["learned_from"]) == ("kt", True, False)
    units = [first["column_units"][name] for name in ("estimate_kt", "mslp_hpa", "r34_ne_nmi")]
    assert units == ["kt", "hPa", "nmi"]
    no_wind = table.drop(columns=table.filter(regex="_kt$").columns)
    assert "units" not in json.loads(zoo.write_estimates(no_wind, form="json"))[0]


def test_csv_reads_back(table):
    zoo.write_estimates(table, "o.csv")
    back = read("o.csv").table
    assert back["learned_from"].tolist() == [True, False]
    assert back["r34_sw_nmi"].tolist() == [0, 0]


def test_a_fix_has_a_line_for_each_threshold_and_the_1_minute_wind(table):
    table = table.assign(mslp_1min_hpa=table["mslp_hpa"], mslp_hpa=950)
    assert deck(table, 6, 12, 14, 16, 17, 18, 19, 20, 21, 22, 28, 46) == [
        ["IRP", "150", "905", "", "34", "NEQ", "120", "100", "0", "80", "12", "learned mine"],
        ["IRP", "150", "905", "", "50", "AAA", "55", "", "", "", "12", "learned mine"],
        ["IRP", "32", "1002", "", "", "", "", "", "", "", "45", "mine"],
    ]
    assert deck(table.assign(averaging_minutes=1, ci=[6.0, NAN]), 12, 16) == [
        ["110", "DVRK"], ["110", "DVRK"], ["30", ""],
    ]  # fmt: skip


def test_a_pressure_alone_is_a_fix(table):
    pressures = table[["storm_id", "time", "lat", "lon", "averaging_minutes"]]
    assert deck(pressures.assign(mslp_hpa=[905, NAN]), 6, 12, 13, 14) == [["P", "", "", "905"]]


@pytest.mark.parametrize("more", [{}, {"scene": "EYE"}])
def test_a_deck_reads_back_as_one_fix_a_time_and_says_which_were_learned(table, more):
    zoo.write_estimates(table.assign(**more), "f.dat")
    (source,) = read_all("f.dat")
    assert source.table["zoo_wind_kt"].tolist() == [150, 32]
    assert source.table["learned_from"].dtype == bool
    assert source.table["learned_from"].tolist() == [True, False]
    assert not source.skipped
    assert source.table.filter(regex="_nmi$").empty  # an estimate is no label


def test_a_model_s_name_is_not_the_mark(table):
    table.attrs["model"] = "learned"
    Path("f.dat").write_bytes(zoo.write_estimates(table.assign(learned_from=False), form="atcf"))
    assert "learned_from" not in read("f.dat").table
