"""GridSat-B1, MERGIR and other CF netCDF, as published and as saved again."""

import re
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import zoo
from helpers import eye_offset_km
from scenes import NOON, along_track, assert_same_frames, scene, skipped_by
from zoo.testing import check_reader


def gridded(name="Tb", units="K", lats=np.arange(10, 30, 0.05), lons=np.arange(120, 140, 0.05)):  # noqa: B008
    values = np.stack([scene(lats[:, None], lons)] * 2)
    variable = (
        ("time", "lat", "lon"),
        values,
        {"units": units, "long_name": "brightness temperature"},
    )
    return xr.Dataset({name: variable}, {"time": NOON, "lat": lats, "lon": lons})


@pytest.mark.parametrize(
    "save",
    [
        lambda: gridded("irwin_cdr").to_netcdf(
            "wide.nc",
            encoding={
                "irwin_cdr": {
                    "dtype": "i2",
                    "scale_factor": 0.01,
                    "add_offset": 200,
                    "_FillValue": -31999,
                }
            },
        ),
        lambda: gridded("Tb").to_netcdf(
            "wide.nc", encoding={"time": {"units": "days since 1970-01-01", "dtype": "f8"}}
        ),
        lambda: (
            gridded("ch13")
            .isel(lat=slice(None, None, -1))
            .transpose("lon", "time", "lat")
            .rename(lat="latitude", lon="longitude")
            .to_netcdf("wide.nc", format="NETCDF3_CLASSIC")
        ),
    ],
    ids=["gridsat", "mergir", "any-cf"],
)
def test_wide_netcdf_is_cut_along_the_track(save):
    save()
    check_reader("cf-netcdf", [Path("wide.nc")])
    data = along_track("wide.nc")
    assert data.table[["storm_id", "time", "wind_kt"]].to_numpy().tolist() == [
        ["inside", t, 80] for t in NOON
    ]
    assert data.dropped == {"centre outside the image": 2}
    np.testing.assert_allclose(eye_offset_km(data, 1), [60, 30], atol=2)


def test_a_grid_with_two_dimensional_coordinates():
    rows, columns = np.mgrid[-200:200, -200:200] * 0.04
    lats, lons = 20 + 0.9 * rows + 0.3 * columns, 130 + columns - 0.3 * rows
    coordinates = {"lat": (("y", "x"), lats), "lon": (("y", "x"), lons), "time": NOON[0]}
    xr.Dataset({"Tb": (("y", "x"), scene(lats, lons))}, coordinates).to_netcdf("wide.nc")
    np.testing.assert_allclose(eye_offset_km(along_track("wide.nc")), [60, 30], atol=2)


@pytest.mark.parametrize(
    ("units", "name"), [("degC", "Celsius"), ("mW m-2 sr-1 (cm-1)-1", "radiance")]
)
def test_other_units_are_refused_by_name(units, name):
    gridded(units=units).to_netcdf("wide.nc")
    with pytest.raises(zoo.ZooError, match=f"wide.nc: 'Tb' is in {name}"):
        along_track("wide.nc")


def test_wide_imagery_needs_a_track():
    gridded().to_netcdf("wide.nc")
    with pytest.raises(zoo.ZooError, match="--track"):
        zoo.load_data("wide.nc")


def write_gridsat(path="gridsat.nc", **attributes):
    """NCEI's layout: packed counts, other images beside the window, and the satellites' places."""
    lats, lons = np.arange(10, 30, 0.07, np.float32), np.arange(120, 140, 0.07, np.float32)
    kelvin = scene(lats[:, None], lons)
    images = {
        "irwin_2": (kelvin - 9, "Brightness Temperature near 11 microns (second best view)"),
        "irwin_cdr": (kelvin, "NOAA FCDR of Brightness Temperature near 11 microns"),
        "irwvp": (kelvin - 20, "Brightness Temperature near 6.7 microns"),
    }
    with netCDF4.Dataset(path, "w") as file:
        file.time_coverage_start = "2010-07-12T03:00:00Z"
        for name, size in {"time": 1, "Ngeo": 5, "lat": len(lats), "lon": len(lons)}.items():
            file.createDimension(name, size)
        for name, dimensions, units, values in (
            ("satlat", ("time", "Ngeo"), "degrees_north", 0),
            ("satlon", ("time", "Ngeo"), "degrees_east", [-135, -75, 0, 57, 140]),
            ("lat", ("lat",), "degrees_north", lats),
            ("lon", ("lon",), "degrees_east", lons),
            ("time", ("time",), "days since 1970-01-01 00:00:00", 14802.125),
        ):
            file.createVariable(name, "f8", dimensions)[:] = values
            file[name].units = units
        for name, (values, title) in images.items():
            image = file.createVariable(name, "i2", ("time", "lat", "lon"), fill_value=-31999)
            image[:] = np.round(100 * (values - 200))
            packing = {"scale_factor": np.float32(0.01), "add_offset": np.float32(200)}
            image.setncatts(packing | {"units": "Kelvin", "long_name": title} | attributes)


IN_KELVIN = {"valid_range": np.float32([140, 375])}


@pytest.mark.parametrize(
    "attributes",
    [
        IN_KELVIN,
        {"valid_range": np.int16([140, 375])},
        {"valid_range": np.int16([-6000, 17500])},
        {"valid_min": np.float32(140), "valid_max": np.float32(375)},
        {"valid_max": np.int16(375)},
    ],
)
def test_a_valid_range_in_either_units_hides_no_real_temperature(attributes):
    write_gridsat("plain.nc")
    write_gridsat(**attributes)
    data = along_track("gridsat.nc")
    assert data.table["reason"].tolist() == [""]
    np.testing.assert_array_equal(data.frames.kelvin(), along_track("plain.nc").frames.kelvin())


def with_renamed_axes(data):
    data = data.rename(lat="row", lon="column", time="when", irwin_cdr="window")
    return data.drop_vars("irwin_2")


def in_nanoseconds(data):
    data["time"].encoding = {"units": "nanoseconds since 2001-02-03 04:05:06.000000789"}
    return data


def joined_with_another_crop(data):
    other = data.assign_coords(time=data["time"] + np.timedelta64(9, "D"), lat=data["lat"] + 0.03)
    return xr.concat([other, data], "time", data_vars="minimal", join="outer")


SAVED_AGAIN = {
    "cropped": lambda data: data.sel(lat=slice(14, 27), lon=slice(122, 136)),
    "trimmed": lambda data: data["irwin_cdr"],
    "unpacked": lambda data: data.drop_encoding(),
    "scalar time": lambda data: data.isel(time=0),
    "no time": lambda data: data.squeeze(drop=True),
    "flipped": lambda data: data.sortby(["lat", "lon"], ascending=False).transpose(),
    "renamed": with_renamed_axes,
    "nanoseconds": in_nanoseconds,
    "joined": joined_with_another_crop,
}


@pytest.mark.parametrize("change", SAVED_AGAIN)
def test_gridsat_saved_again_reads_like_the_original(change):
    write_gridsat(**IN_KELVIN)
    write_gridsat("plain.nc")
    SAVED_AGAIN[change](xr.load_dataset("gridsat.nc")).to_netcdf("again.nc")
    data = along_track("again.nc")
    assert data.table["time"].tolist() == [NOON[0]]
    assert_same_frames(data, along_track("plain.nc"))
    np.testing.assert_allclose(eye_offset_km(data), [60, 30], atol=2)


@pytest.mark.parametrize(
    "keep",
    [
        lambda data: data[["irwvp"]],
        lambda data: data[["irwvp"]].rename(irwvp="Tb"),
        lambda data: data[["irwin_2"]].rename(irwin_2="irwin_vza_adj"),
        lambda data: data["irwvp"].rename("x").assign_attrs(long_name="brightness at 89 GHz"),
    ],
)
def test_another_channel_left_alone_is_not_taken_for_the_window(keep):
    write_gridsat()
    keep(xr.load_dataset("gridsat.nc")).to_netcdf("again.nc")
    with pytest.raises(zoo.ZooError, match="11-micron"):
        along_track("again.nc")


@pytest.mark.parametrize(
    ("own", "of_file", "band"),
    [
        ({"long_name": "brightness temperature at 3.9 µm"}, {}, "3.9 µm shortwave infrared"),
        ({"central_wavelength": 3.9}, {}, "3.9 µm shortwave infrared"),
        ({"wavelength": 640, "wavelength_units": "nm"}, {}, "0.64 µm visible light"),
        ({"long_name": "water vapor infrared channel"}, {}, "water vapour"),
        ({}, {"title": "Shortwave window imagery"}, "shortwave infrared"),
        ({}, {"band_wavelength": "6.9"}, "6.9 µm water vapour"),
        ({"wavelength": [10.2, 10.8, 11.3]}, {"title": "3.9 um and others"}, None),
        ({}, {"title": "Visible Infrared Imaging Radiometer Suite"}, None),
    ],
)
def test_a_channel_is_what_its_file_says_it_is(own, of_file, band):
    data = gridded().assign_attrs(of_file)
    data["Tb"].attrs |= own
    data.to_netcdf("wide.nc")
    if band is None:
        assert (along_track("wide.nc").table["reason"] == "").all()
        return
    with pytest.raises(zoo.ZooError, match=f"wrong channel: 'Tb' is {band}, and"):
        along_track("wide.nc")


@pytest.mark.parametrize(
    ("north", "east", "km"), [(0.1, 0.1, None), (0.25, 0.05, 27.8), (0.05, 0.25, 26.1)]
)
def test_pixels_may_be_at_most_12_km_either_way(north, east, km):
    gridded(lats=np.arange(10, 30, north), lons=np.arange(120, 140, east)).to_netcdf("wide.nc")
    reason = along_track("wide.nc").table["reason"][0]
    assert f"its pixels are {km} km wide, and at most 12 km" in reason if km else reason == ""


def test_one_bad_file_costs_only_itself():
    Path("wide").mkdir()
    gridded().to_netcdf("wide/good.nc")
    gridded(units="degC").to_netcdf("wide/celsius.nc")
    gridded().assign_coords(time=[NOON[1] + pd.Timedelta("1h"), pd.NaT]).to_netcdf("wide/half.nc")
    assert len(along_track("wide")) == 3
    celsius, half = skipped_by("wide")
    assert celsius.startswith("celsius.nc: 'Tb' is in Celsius")
    assert half == "half.nc: 1 of its frames have no valid time"


def test_a_small_crop_says_how_wide_it_must_be():
    gridded().sel(lat=slice(19, 21), lon=slice(129, 131)).to_netcdf("wide.nc")
    reason = along_track("wide.nc").table["reason"][0]
    assert re.search(r"it is 20\d km wide, and must be at least 470 km wide", reason)  # 2 degrees


def test_a_real_storm_in_gridsat_s_layout(shared):
    folder = shared / "cases/gridsat"
    data = zoo.load_data(folder / "gridsat.nc", track=folder / "track.csv")
    hursat = zoo.load_data(next(shared.glob("samples/imagery/hursat-b1/*08.29.0000*")))
    difference = data.frames.kelvin() - hursat.frames.kelvin()
    assert np.nanmean(np.abs(difference)) < 0.5
