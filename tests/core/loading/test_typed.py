"""One picture, with what the user types about it."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from matplotlib import colormaps
from PIL import Image

import zoo
from helpers import cloud, command, eye_offset_km, storm_at

WHEN = "2021-08-29T12:00Z"


def saved(grey, name="storm.png"):
    Image.fromarray(np.uint8(np.round(grey))).save(name)
    return name


def middle_of(data):
    return data.frames.kelvin()[0, 64:192, 64:192]


def wide(times=(WHEN,), lat=15.0, lon=-135.0):
    lats, lons = np.arange(8, 22, 0.04), np.arange(-142, -128, 0.04)
    km = zoo.geography.distance_km(lat, lon, lats[:, None], lons)
    coords = {"time": pd.to_datetime(list(times)).tz_localize(None), "lat": lats, "lon": lons}
    pixels = np.stack([storm_at(km)] * len(times))
    return xr.DataArray(pixels, coords, ("time", "lat", "lon"), "Tb", {"units": "K"})


@pytest.mark.parametrize(
    ("scale", "grey_of"),
    [
        ("310:182.5", lambda kelvin: 2 * (310 - kelvin)),
        ("182.5K : 310K", lambda kelvin: 2 * (kelvin - 182.5)),
        ("McIDAS", lambda kelvin: np.where(kelvin < 242, 418 - kelvin, 660 - 2 * kelvin)),
        ("nasa", lambda kelvin: (299.6 - kelvin) / 0.461),
        ("greys.csv", lambda kelvin: 2 * (320 - kelvin)),
    ],
)
def test_a_grey_scale_gives_back_the_temperatures(scale, grey_of):
    Path("greys.csv").write_text("grey,kelvin\n0,320\n255,192.5\n")
    kelvin = cloud(256, 5.08)
    data = zoo.load_data(saved(grey_of(kelvin)), km_per_pixel=5.08, scale=scale)
    np.testing.assert_allclose(middle_of(data), kelvin[64:192, 64:192], atol=0.51)


def colour_table(name, rows):
    shares = np.linspace(0, 1, rows)
    table = pd.DataFrame(
        colormaps[name](shares, bytes=True)[:, :3], columns=["Red", "Green", "Blue"]
    )
    table.assign(Kelvin=310 - 130 * shares).to_csv("colours.csv", index=False)
    return "colours.csv"


@pytest.mark.parametrize("rows", [17, 256])
def test_a_colour_table_gives_back_the_temperatures_under_a_coastline(rows):
    kelvin = cloud(256, 5.08)
    colours = colormaps["turbo"]((310 - kelvin) / 130, bytes=True)[..., :3]
    colours[100] = 255
    data = zoo.load_data(saved(colours), km_per_pixel=5.08, scale=colour_table("turbo", rows))
    np.testing.assert_allclose(middle_of(data), kelvin[64:192, 64:192], atol=1.5)


def test_colours_that_cannot_be_read_back_are_refused():
    picture = saved(colormaps["magma"]((310 - cloud()) / 130, bytes=True)[..., :3])
    data = zoo.load_data(picture, km_per_pixel=5, scale=colour_table("turbo", 17))
    assert "not those of the colour table" in data.table["reason"][0]
    Path("twice.csv").write_text("red,green,blue,kelvin\n0,0,0,310\n255,255,255,240\n0,0,0,180\n")
    with pytest.raises(zoo.ZooError, match="one colour stands for both"):
        zoo.load_data(picture, km_per_pixel=5, scale="twice.csv")


def test_the_command_refines_a_plain_picture_s_centre():
    picture = saved(2 * (310 - cloud(east=40)))
    done = command(
        "estimate", "adt", picture, "--at", "15S,150E", "--time", WHEN, "--storm", "Ana",
        "--km-per-pixel", "5", "--scale", "310:182.5",
    )  # fmt: skip
    (row,) = pd.read_csv(io.StringIO(done.stdout)).to_dict("records")
    assert (row["storm_id"], row["time"][:16], row["centre"]) == (
        "Ana",
        WHEN[:16],
        "typed, refined",
    )
    assert (row["lat"], row["lon"]) == pytest.approx((-15, 150 + 40 / 107.4), abs=0.07)
    assert row["scene"].startswith("EYE")


@pytest.mark.parametrize("at", ["15,-135", "15.0N 135.0W", "15, 225", "15°n/135°w", (15, -135)])
def test_a_wide_picture_is_cut_at_a_typed_position(at):
    wide().to_netcdf("wide.nc")
    data = zoo.load_data("wide.nc", at=at)
    assert data.table[["storm_id", "lat", "lon"]].values.tolist() == [["storm", 15, -135]]
    assert np.hypot(*eye_offset_km(data)) < 5


def test_a_time_chooses_among_pictures():
    wide([WHEN, "2021-08-29T18:00Z"]).to_netcdf("wide.nc")
    data = zoo.load_data("wide.nc", at="15,-135", time="2021-08-29 20:10+02:00")
    assert data.table["time"].tolist() == [pd.Timestamp("2021-08-29 18:00")]
    with pytest.raises(zoo.ZooError, match="span 6 hours"):
        zoo.load_data("wide.nc", at="15,-135")
    with pytest.raises(zoo.ZooError, match="no picture lies within an hour"):
        zoo.load_data("wide.nc", at="15,-135", time="2021-08-29T15:00Z")


def test_a_time_is_given_to_a_picture_that_has_none():
    timeless = wide().isel(time=0, drop=True)
    assert zoo.load_data(timeless, at=(15, -135), time=WHEN).table["time"][0].hour == 12
    with pytest.raises(zoo.ZooError, match=r"^data: it has no time coordinate"):
        zoo.load_data(timeless, at=(15, -135))


def test_a_storm_is_chosen_from_a_track():
    rows = [
        (name, time, lat, -135) for name, lat in (("A", 15), ("B", 17)) for time in ("06", "18")
    ]
    track = pd.DataFrame(rows, columns=["storm_id", "time", "lat", "lon"])
    track["time"] = "2021-08-29T" + track["time"] + ":00Z"
    assert zoo.load_data(wide(), track=track).table["storm_id"].tolist() == ["A", "B"]
    assert zoo.load_data(wide(), track=track, storm="b").table["lat"].tolist() == [17]
    with pytest.raises(zoo.ZooError, match="the track has A, B, and no C"):
        zoo.load_data(wide(), track=track, storm="C")


def test_a_picture_with_its_own_centre_is_moved_to_the_typed_one(shared):
    (file,) = (shared / "samples/imagery/hursat-b1").glob("*GASTON.2016.08.29.0000*")
    own = zoo.load_data(file)
    lat, lon = own.table[["lat", "lon"]].iloc[0]
    typed = zoo.load_data(file, at=(lat + 0.457, lon))
    assert typed.frames.shifts.tolist() == [[-10, 0]]
    assert typed.table["lat"][0] == pytest.approx(lat + 0.457, abs=0.002)
    with pytest.raises(zoo.ZooError, match="km from --at; south and west are negative"):
        zoo.load_data(file, at=(lat, -lon))


@pytest.mark.parametrize(
    ("told", "message"),
    [
        ({"km_per_pixel": None, "scale": None}, "give --km-per-pixel and --scale"),
        ({"km_per_pixel": None}, "needs its pixel size"),
        ({"scale": None}, "8-bit picture has no temperatures"),
        ({"km_per_pixel": 0.04}, "looks like degrees"),
        ({"scale": "30:-90"}, "give the kelvin"),
        ({"scale": "bd"}, "cannot be read back"),
        ({"scale": "mcidass"}, "did you mean 'mcidas'"),
        ({"at": "-135,15"}, "latitude comes first"),
        ({"at": "-15S,150E"}, "write LAT,LON"),
        ({"at": "15,2,135,5"}, "write LAT,LON"),
        ({"time": "03/04/2021 12:00"}, "ambiguous"),
    ],
)
def test_mistakes_are_named(told, message):
    with pytest.raises(zoo.ZooError, match=message):
        zoo.load_data(saved(2 * (310 - cloud())), **{"km_per_pixel": 5, "scale": "310:180"} | told)
