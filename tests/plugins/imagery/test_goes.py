"""GOES ABI: real excerpts, and files with a storm that are built to their layout."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.ndimage import map_coordinates

import zoo
from helpers import eye_offset_km
from mirror import EQUATOR, HEIGHT, POLE, places
from scenes import NOON, along_track, assert_same_frames, scene, skipped_by
from zoo.loading.discovery import read_files
from zoo.testing import check_reader
from zoo_imagery.geostationary import apparent, zenith

ORIGIN = 140.0
PLANCK = {"planck_fk1": 10803.3, "planck_fk2": 1392.74, "planck_bc1": 0.0755, "planck_bc2": 0.99975}
START = NOON[0] + pd.Timedelta("20s")


def abi(band=13, start=START):
    """Band 9 is 20 K colder than band 13, and others are 5 K colder."""
    x, y = -0.0425 + 5.6e-5 * np.arange(500), 0.0735 - 5.6e-5 * np.arange(500)
    kelvin = scene(*places(x, y[:, None], ORIGIN)) - {13: 0, 9: 20}.get(band, 5)
    projection = {
        "grid_mapping_name": "geostationary",
        "perspective_point_height": HEIGHT,
        "semi_major_axis": EQUATOR,
        "semi_minor_axis": POLE,
        "latitude_of_projection_origin": 0.0,
        "longitude_of_projection_origin": ORIGIN,
        "sweep_angle_axis": "x",
    }
    described = {
        "units": "K",
        "standard_name": "toa_brightness_temperature",
        "grid_mapping": "goes_imager_projection",
    }
    # Finer than NOAA's packing, so that the counts need their sign bit.
    packing = {"dtype": "i2", "_Unsigned": "true", "_FillValue": -1}
    packing |= {"scale_factor": 0.004, "add_offset": 89.62}
    return xr.Dataset(
        {
            "CMI": xr.Variable(("y", "x"), kelvin, described, packing),
            "DQF": (("y", "x"), np.zeros(kelvin.shape, np.int8)),
            "goes_imager_projection": ((), np.int32(0), projection),
        },
        {
            "x": ("x", x, {"units": "rad", "standard_name": "projection_x_coordinate"}),
            "y": ("y", y, {"units": "rad", "standard_name": "projection_y_coordinate"}),
            "t": start + pd.Timedelta("285s"),
            "band_id": ("band", np.int8([band])),
        },
        {
            "time_coverage_start": f"{start.isoformat()}.0Z",
            "time_coverage_end": f"{(start + pd.Timedelta('570s')).isoformat()}.0Z",
        },
    )


def name(product, band):
    return f"OR_ABI-{product}-M6C{band:02}_G16_s20101930300200_e20101930309500_c20101930310000.nc"


def test_one_scan_s_bands_make_one_frame(monkeypatch):
    monkeypatch.setitem(sys.modules, "satpy", None)
    Path("goes").mkdir()
    for band in (7, 9, 13, 14):
        abi(band).to_netcdf(f"goes/{name('L2-CMIPF', band)}")
    check_reader("goes-abi", sorted(Path("goes").iterdir()))
    data = along_track("goes")
    assert data.table[["storm_id", "time"]].to_numpy().tolist() == [["inside", START]]
    np.testing.assert_allclose(eye_offset_km(data), [60, 30], atol=2)
    warmest = [np.nanmax(data.frames.kelvin(channel)) for channel in ("ir", "wv")]
    assert warmest == pytest.approx([295, 275], abs=0.05)


def test_the_file_of_all_bands_has_flags_for_each():
    bands = {f"{v}_C{n:02}": abi(n)[v] for n in (7, 9, 13) for v in ("CMI", "DQF")}
    bands["DQF_C07"][:] = 3
    abi().drop_vars(["CMI", "DQF", "band_id"]).assign(bands).to_netcdf("all.nc")
    frames = along_track("all.nc").frames
    assert np.nanmean(frames.kelvin("ir") - frames.kelvin("wv")) == pytest.approx(20, abs=0.01)


def test_a_renamed_file_is_known_by_its_wavelength():
    data = abi(7).drop_vars("band_id").assign_coords(band_wavelength=("band", [3.89]))
    data.to_netcdf(file := name("L2-CMIPF", 13))
    assert "'CMI' is 3.9 µm shortwave infrared" in along_track(file).table["reason"][0]


@pytest.mark.parametrize("flag", [1, 2, 4])
def test_flagged_pixels_are_missing(flag):
    data = abi()
    data["DQF"][200:300] = flag
    data.to_netcdf("mine.nc")
    assert along_track("mine.nc").table["reason"].tolist() == ["core missing"]


def second_of_two_joined(data):
    earlier = abi(start=START - pd.Timedelta("10min"))
    return xr.concat([earlier, data], "t", data_vars="all").isel(t=[1])


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.isel(x=slice(10, 480), y=slice(30, 490)).squeeze(),
        lambda data: data[["CMI", "goes_imager_projection", "band_id"]].drop_encoding(),
        lambda data: data.sortby("y").transpose(..., "x", "y").rename(CMI="window", t="time"),
        lambda data: data.assign_coords(
            {axis: (axis, data[axis].to_numpy() * HEIGHT, {"units": "m"}) for axis in "xy"}
        ),
        second_of_two_joined,
    ],
    ids=["cropped", "trimmed", "flipped", "metres", "joined"],
)
def test_a_file_saved_again_reads_like_the_original(change):
    abi().to_netcdf("whole.nc")
    change(xr.load_dataset("whole.nc")).to_netcdf("again.nc")
    data = along_track("again.nc")
    assert data.table["time"].tolist() == [START]
    assert_same_frames(data, along_track("whole.nc"), within_km=350)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: abi(7), "this is band 7; the infrared window is needed"),
        (lambda: abi(9), "this is band 9"),
        (lambda: abi().drop_vars("band_id"), "nothing says which band"),
        (lambda: abi().drop_vars("goes_imager_projection"), "lost its place on the Earth"),
    ],
)
def test_what_is_not_the_window_is_refused_in_words(make, words):
    make().to_netcdf("mine.nc")
    with pytest.raises(zoo.ZooError, match=words):
        along_track("mine.nc")


def test_a_damaged_file_costs_only_itself():
    Path("goes").mkdir()
    abi().to_netcdf("goes/mine.nc")
    Path("goes", name("L2-CMIPF", 13)).write_bytes(Path("goes/mine.nc").read_bytes()[:4000])
    assert len(along_track("goes")) == 1
    assert skipped_by("goes") == [f"{name('L2-CMIPF', 13)}: the file is damaged"]


def test_level_1b_radiances_agree_with_satpy():
    satpy = pytest.importorskip("satpy")
    data, (fk1, fk2, offset, slope) = abi(), PLANCK.values()
    radiance = fk1 / np.expm1(fk2 / (offset + slope * data["CMI"].to_numpy()))
    data["Rad"] = ("y", "x"), radiance, {"units": "mW m-2 sr-1 (cm-1)-1"}
    satellite = {f"nominal_satellite_{n}": 0.0 for n in ("subpoint_lat", "subpoint_lon", "height")}
    data = data.drop_vars("CMI").assign(PLANCK | satellite | {"yaw_flip_flag": 0})
    data.to_netcdf(file := name("L1b-RadM1", 13))
    ours = along_track(file, grid=zoo.Grid(256, 3))
    (theirs := satpy.Scene([file], "abi_l1b")).load(["C13"])
    lat, lon = apparent(*zoo.Target(ours.frames.grid, 20, 130).lat_lon(), ORIGIN)
    columns, rows = theirs["C13"].attrs["area"].get_array_coordinates_from_lonlat(lon, lat)
    expected = map_coordinates(theirs["C13"].to_numpy(), [rows, columns], order=1)
    np.testing.assert_allclose(ours.frames.kelvin()[0], expected, atol=0.2)


def test_a_real_excerpt_has_its_temperatures_in_their_places(shared):
    file = shared / "samples/imagery/goes-abi/cmip-band13-excerpt.nc"
    real = xr.load_dataset(file)
    lats, lons = places(real["x"].to_numpy(), real["y"].to_numpy()[:, None], origin=-75)
    (source,) = read_files([file], zoo.Registry().catalogue)
    assert source.table["time"].tolist() == [pd.Timestamp("2023-01-01 18:00:28")]
    for pixel in ((3, 4), (12, 12), (20, 7)):
        target = zoo.Target(zoo.Grid(17, 1), float(lats[pixel]), float(lons[pixel]))
        kelvin = source.table["picture"][0].cut(target)["ir"][8, 8]
        assert kelvin == pytest.approx(real["CMI"][pixel].item(), abs=0.05)


def test_a_real_file_of_another_product_is_refused(shared):
    with pytest.raises(zoo.ZooError, match=r"not imagery \(ABI L2 Land Surface"):
        along_track(next(shared.glob("samples/imagery/goes-abi/*LST*")))


def test_parallax_by_hand():
    """At 45 degrees of arc, tan(zenith) = 0.7071 / (0.7071 - 6371 / 42164) = 1.2718.

    Cloud 12 km up then seems 15.26 km, or 0.1372 degrees, farther from the satellite.
    """
    assert zenith(45, -75, -75) == pytest.approx(51.82, abs=0.01)
    assert apparent(45, -75, -75) == pytest.approx((45.1372, -75), abs=2e-4)
    assert apparent(0, -120, -75) == pytest.approx((0, -120.1372), abs=2e-4)
    assert apparent(0, -75, -75) == pytest.approx((0, -75))


@pytest.mark.parametrize(("origin", "reason"), [(71, ""), (68, "too slant: 73° from the zenith")])
def test_too_slant_a_view_has_a_reason(origin, reason):
    data = abi().assign_coords(x=("x", 0.12 + 5.6e-5 * np.arange(500), {"units": "rad"}))
    data["goes_imager_projection"].attrs["longitude_of_projection_origin"] = origin
    data.to_netcdf("mine.nc")
    found = along_track("mine.nc").table["reason"][0]
    assert reason in found and bool(reason) == bool(found)
