"""Arrays, DataFrames and xarray objects give what their files do."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import zoo
from helpers import cloud, storms_table

TIMES = ["2021-08-29T06:00Z", "2021-08-29T21:00+09:00"]
KELVIN = np.stack([cloud(256, 5.08, north=30), cloud(256, 5.08, east=30)])
PLACE = {"time": TIMES, "km_per_pixel": 5.08, "lat": [15, 15.5], "lon": 225}


def test_arrays_become_frames_without_touching_the_disk(cold_cache):
    kelvin = np.ma.masked_array(KELVIN.copy(), np.zeros_like(KELVIN, bool))
    kelvin[1, 100:150, 100:150] = np.ma.masked
    data = zoo.from_arrays(kelvin, **PLACE)
    kelvin[0] = 0
    np.testing.assert_allclose(data.frames.kelvin()[0], KELVIN[0], atol=0.006)
    assert data.table["time"].dt.hour.tolist() == [6, 12]
    assert data.table[["lon", "reason"]].values.tolist() == [[-135, ""], [-135, "core missing"]]
    assert not (cold_cache / "frames").exists()


def test_the_other_shapes_of_a_storm_s_pixels_agree():
    axis = ("x", (np.arange(256) - 127.5) * 5.08, {"units": "km"})
    coords = {"x": axis, "y": ("y", *axis[1:]), "lat": ("time", PLACE["lat"]), "lon": -135}
    coords["time"] = pd.to_datetime(["2021-08-29 06:00", "2021-08-29 12:00"])
    south_up = xr.DataArray(KELVIN[:, ::-1], coords, ("time", "y", "x"))
    table = pd.DataFrame(PLACE | {"kelvin": KELVIN.tolist()})
    expected = zoo.estimate("adt", zoo.from_arrays(KELVIN, **PLACE))
    assert expected["lat"][0] == pytest.approx(15 + 30 / 111.2, abs=0.07)
    for other in (south_up.transpose("x", "y", "time"), south_up.to_dataset(name="bt"), table):
        pd.testing.assert_frame_equal(zoo.estimate("adt", other), expected, atol=0.02)


def test_a_best_track_s_centres_stand():
    data = zoo.from_arrays(cloud(north=20), time=TIMES[0], km_per_pixel=5, lat=15, lon=160,
                           centres="best-track")  # fmt: skip
    assert zoo.estimate("adt", data)["lat"].tolist() == [15]


def test_an_opened_archive_file_reads_as_the_file_does(shared):
    (file,) = (shared / "samples/imagery/hursat-b1").glob("*GASTON.2016.08.29.0000*")
    with xr.open_dataset(file) as opened:
        found = zoo.estimate("adt", opened)
    expected = zoo.estimate("adt", file)
    compared = expected.columns.drop(["image", "name"])  # which come from the file's name
    pd.testing.assert_frame_equal(found[compared], expected[compared])


def test_a_dataframe_reads_as_its_csv_does():
    table = storms_table(2, 4)
    table.to_csv("rows.csv", index=False)
    indexed = table.rename(columns={"lat": "Latitude"}).set_index(["storm_id", "time"])
    pd.testing.assert_frame_equal(zoo.load_data(indexed).table, zoo.load_data("rows.csv").table)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kelvin": KELVIN - 273.15}, "look like Celsius"),
        ({"kelvin": KELVIN.astype(np.uint8)}, "8-bit grey levels"),
        ({"kelvin": KELVIN[:, None]}, r"must be \(frame, y, x\)"),
        ({"kelvin": [[1, 2], [3]]}, "rows of numbers"),
        ({"time": TIMES[0]}, "2 frames and 1 times"),
        ({"time": [TIMES[0]] * 2}, "two frames of one storm"),
        ({"time": [TIMES[0], None]}, "every frame needs a time"),
        ({"time": [0, 6]}, "not a date and time"),
        ({"lat": [1, 2, 3]}, "3 values of lat"),
        ({"lat": 135}, "lat must lie from -90 to 90"),
        ({"lon": None}, "both lat and lon"),
        ({"km_per_pixel": 4000}, "looks like metres"),
    ],
)
def test_mistakes_are_named(change, message):
    with pytest.raises(zoo.ZooError, match=message):
        zoo.from_arrays(**{"kelvin": KELVIN} | PLACE | change)


def test_what_cannot_apply_is_refused():
    with pytest.raises(zoo.ZooError, match=r"zoo\.from_arrays"):
        zoo.estimate("adt", KELVIN)
    with pytest.raises(zoo.ZooError, match="loaded already: give at"):
        zoo.estimate("adt", zoo.from_arrays(KELVIN, **PLACE), at=(15, 160))
    with pytest.raises(zoo.ZooError, match="a list may hold only paths"):
        zoo.estimate("adt", [zoo.from_arrays(KELVIN, **PLACE)])
    rising = xr.DataArray(KELVIN[0], {"y": range(256), "time": TIMES[0]}, ("y", "x"))
    with pytest.raises(zoo.ZooError, match="north may be at the bottom"):
        zoo.load_data(rising.assign_attrs(km_per_pixel=5))


def test_a_table_of_pictures_keeps_its_index_and_other_spellings():
    columns = {"Storm ID": ["A", "B"], "time": TIMES, "Latitude": -16, "longitude": 150}
    table = pd.DataFrame(columns | {"km_per_pixel": 5, "kelvin": list(KELVIN)})
    data = zoo.load_data(table.set_index("Storm ID"))
    assert data.table[["storm_id", "lat"]].values.tolist() == [["A", -16], ["B", -16]]
    near = table.assign(time=["2021-08-29T06:00Z", "2021-08-29T06:10Z"])
    assert len(zoo.load_data(near, time=TIMES[0])) == 2
    with pytest.raises(zoo.ZooError, match=r"the frame of B at 2021-08-29 12:00:00: .* Celsius"):
        zoo.load_data(table.assign(kelvin=[KELVIN[0], KELVIN[1] - 273.15]))
