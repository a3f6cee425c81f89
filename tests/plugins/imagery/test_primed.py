"""TC PRIMED, built to the header of a real file."""

from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import zoo
from helpers import eye_offset_km
from scenes import NOON, assert_same_frames, write_overpass
from zoo.testing import check_reader

STEM = "TCPRIMED_v01r01-final_WP032010"
NAME = f"{STEM}_TMI_TRMM_072100_20100712034000.nc"


def test_the_image_has_its_own_time_and_centre():
    write_overpass(NAME)
    check_reader("tc-primed", [Path(NAME)])
    data = zoo.load_data(NAME)
    columns = ["storm_id", "time", "lat", "lon", "wind_kt", "pressure_hpa"]
    assert data.table.loc[0, columns].tolist() == ["WP032010", NOON[0], 20, 130, 75, 967]
    np.testing.assert_allclose(eye_offset_km(data), [60, 30], atol=2)


@pytest.mark.parametrize("name", [f"{STEM}_env_s20100711000000_e20100718000000.nc", "mine.nc"])
def test_the_environmental_file_adds_no_storm(tmp_path, name):
    write_overpass(NAME)
    write_overpass(name, passes=3, flag=None)
    assert zoo.load_data(tmp_path).table["storm_id"].tolist() == ["WP032010"]
    with pytest.raises(zoo.ZooError, match="has no imagery"):
        zoo.load_data(name)


def test_an_overpass_with_no_image_or_a_damaged_one_keeps_its_row(tmp_path):
    write_overpass(NAME)
    write_overpass(NAME.replace("TMI", "AMSRE"), flag=0)
    Path(NAME.replace("034000", "090000")).write_bytes(Path(NAME).read_bytes()[:3000])
    reasons = zoo.load_data(tmp_path).table["reason"].tolist()
    assert reasons == ["", "no picture", "unreadable picture: the file is damaged"]


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data,
        lambda data: data.isel(time=0, ny=slice(30, 230), nx=slice(5, 210)).drop_encoding(),
        lambda data: data[["IRWIN", "storm_latitude", "storm_longitude"]].transpose(),
    ],
)
def test_the_infrared_group_saved_alone_reads_like_the_original(change):
    write_overpass("whole.nc")
    change(xr.load_dataset("whole.nc", group="infrared")).to_netcdf(NAME)
    data = zoo.load_data(NAME)
    columns = ["storm_id", "time", "lat", "lon"]
    assert data.table.loc[0, columns].tolist() == ["WP032010", NOON[0], 20, 130]
    assert_same_frames(data, zoo.load_data("whole.nc"))
