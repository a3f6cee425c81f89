"""Real samples where we have them; otherwise files built to the producer's description."""

import gzip
import io
import pickle
import shutil
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from PIL import Image

import zoo
from helpers import cloud, eye_offset_km, storm_at
from zoo.data.geography import displace, distance_km
from zoo.testing import check_reader

TRACK = "storm_id,time,lat,lon,wind_kt\n" + "".join(
    f"{storm},2010-07-12 {hour},{place},80\n"
    for storm, place in (("inside", "20,130"), ("outside", "20,-60"))
    for hour in ("00:00", "06:00")
)
NOON = pd.to_datetime(["2010-07-12 03:00", "2010-07-12 03:30"])


def scene(lats, lons):
    """The eye is 60 km east and 30 km north of the track, which shows any flip."""
    return storm_at(distance_km(*displace(20, 130, 60, 30), lats, lons))


def along_track(path, **options):
    Path("track.csv").write_text(TRACK)
    return zoo.load_data(path, track="track.csv", **options)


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


def test_kochi_uses_each_hour_s_table_and_tong_s_crop_is_an_option():
    degrees = (np.arange(1800) + 0.5) * 0.05
    counts = np.uint8(np.round(2 * (scene(70 - degrees[:, None], 70 + degrees) - 180)))
    Image.fromarray(counts).save(picture := io.BytesIO(), "PPM")
    Path("kochi").mkdir()
    for hour, zero in (("03", 180), ("04", 170), ("05", None)):
        Path(f"kochi/MT1R100712{hour}IR1.pgm.gz").write_bytes(gzip.compress(picture.getvalue(), 1))
        if zero:
            lines = [
                f"IR{n} Temperature of {c}: {zero + 9 * (n - 1) + c / 2:.2f}"
                for n in (2, 1)
                for c in range(256)
            ]
            Path(f"kochi/MT1R100712{hour}CAL.dat.gz").write_bytes(
                gzip.compress("\n".join(lines).encode())
            )
    check_reader("kochi", sorted(Path("kochi").iterdir()))
    Path("tong.yaml").write_text("files: kochi\ngrid: {pixels: 400, km_per_pixel: 5.56}")
    data = along_track("tong.yaml")
    kelvin = data.frames.take(np.arange(2)).kelvin()
    assert kelvin.shape == (2, 400, 400)
    assert kelvin.max(axis=(1, 2)).tolist() == [295, 285]
    assert data.table["reason"].tolist()[2] == "no calibration file"
    np.testing.assert_allclose(eye_offset_km(data), [60, 30], atol=2)


def write_tcir(objects):
    lats, lons = 20 + np.arange(-100, 101)[:, None] * 0.07, 130 + np.arange(-100, 101) * 0.07
    matrix = np.repeat(scene(lats, lons)[None, :, :, None], 4, 3).repeat(3, 0)
    matrix[..., 1] -= 20
    matrix[1, 80:120, 80:120, 0] = 9.9e36
    with h5py.File("TCIR.h5", "w") as file:
        file["matrix"] = matrix
        file["info/block0_items"] = np.array([b"lon", b"lat", b"Vmax", b"MSLP"])
        file["info/block0_values"] = np.tile([130, 20, 65.0, 0], (3, 1))
        file["info/block1_items"] = np.array([b"data_set", b"ID", b"time"])
        block = file.create_dataset("info/block1_values", (1,), h5py.vlen_dtype(np.uint8))
        block[0] = np.frombuffer(objects, np.uint8)


@pytest.mark.parametrize("protocol", [2, 4, 5])
@pytest.mark.parametrize("order", ["C", "F"])
def test_tcir(protocol, order):
    rows = [
        ["ATLN", "201616L", "2016112400"],
        ["ATLN", "201616L", "2016112403"],
        ["EPAC", "201622E", "2016112500"],
    ]
    write_tcir(pickle.dumps(np.array(rows, object, order=order), protocol))
    check_reader("tcir", [Path("TCIR.h5")])
    data = zoo.load_data("TCIR.h5")
    assert data.table["storm_id"].tolist() == ["AL162016"] * 3  # Otto is one storm
    assert data.table["reason"].tolist() == ["", "core missing", ""]
    np.testing.assert_allclose(eye_offset_km(data), [60, 30], atol=2)
    frames = data.frames.take(np.arange(1))
    assert np.nanmean(frames.kelvin("ir") - frames.kelvin("wv")) == pytest.approx(20, abs=0.01)


def test_tcir_is_never_unpickled():
    class Marker:
        def __reduce__(self):
            return Path.touch, (Path("unpickled"),)

    write_tcir(pickle.dumps([Marker()]))
    with pytest.raises(zoo.ZooError, match="not laid out as TCIR's"):
        zoo.load_data("TCIR.h5")
    assert not Path("unpickled").exists()


def test_tc_primed():
    lats, lons = np.meshgrid(np.arange(26, 14, -0.04), np.arange(124, 136, 0.04), indexing="ij")
    image = {"IRWIN": scene(lats, lons), "latitude": lats, "longitude": lons}
    groups = {
        "overpass_metadata": {
            "time": [1278903600],
            "basin": ["WP"],
            "season": [2010],
            "cyclone_number": [3],
        },
        "overpass_storm_metadata": {
            "storm_latitude": [20.0],
            "storm_longitude": [130.0],
            "intensity": [75],
        },
        "infrared": {"infrared_availability_flag": [1]} | image,
    }
    for number, (group, variables) in enumerate(groups.items()):
        content = {
            name: (("y", "x") if name in image else "one", values)
            for name, values in variables.items()
        }
        xr.Dataset(content).to_netcdf("primed.nc", "a" if number else "w", group=group)
    check_reader("tc-primed", [Path("primed.nc")])
    data = zoo.load_data("primed.nc")
    assert data.table.loc[0, ["storm_id", "time", "wind_kt"]].tolist() == ["WP032010", NOON[0], 75]
    np.testing.assert_allclose(eye_offset_km(data), [60, 30], atol=2)


def test_the_nasa_layout_needs_none_of_our_extra_files(tmp_path):
    for split, stem, storms in (
        ("train", "training_set", ["aaa"]),
        ("test", "test_set", ["aaa", "bbb"]),
    ):
        (tmp_path / split).mkdir()
        seconds = 1800 * (split == "test")
        rows = [f"{storm}_{seconds},{storm},{seconds},2" for storm in storms]
        (tmp_path / f"{stem}_features.csv").write_text(
            "\n".join(["image_id,storm_id,relative_time,ocean", *rows])
        )
        for storm in storms:
            picture = Image.fromarray(
                np.uint8(np.round((299.6 - cloud(366, 3.04, north=30)) / 0.461))
            )
            picture = picture.resize((732, 732)).convert("RGB") if storm == "bbb" else picture
            picture.save(tmp_path / split / f"{storm}_{seconds}.jpg", quality=98)
    (tmp_path / "training_set_labels.csv").write_text("image_id,wind_speed\naaa_0,45")
    check_reader("nasa-competition", [tmp_path])
    data = zoo.load_data(tmp_path)
    assert data.table["split"].tolist() == ["train", "train", "test"]  # aaa goes on in the test set
    assert data.table["time"][1] == pd.Timestamp("1970-01-01 00:30")
    assert data.table.loc[0, ["wind_kt", "basin"]].tolist() == [45, "AL"]
    np.testing.assert_allclose(eye_offset_km(data, 2), [0, 30], atol=2)
    assert np.nanmin(data.frames.kelvin()) == pytest.approx(cloud().min(), abs=1.5)


def test_hursat_against_xarray(shared):
    folder = shared / "samples/imagery/hursat-b1"
    check_reader("hursat-b1", files := sorted(folder.iterdir()))
    assert "wind_kt" not in zoo.load_data(folder).table
    data = zoo.load_data(
        folder, track=shared / "samples/tracks/hurdat2/hurdat2-atl-2005-2024-excerpt.txt"
    )
    assert data.table["storm_id"].tolist() == ["AL042016"] * 6 + ["AL072016"] * 3
    assert data.table["wind_kt"].tolist()[6:] == [80, 105, 100]
    assert set(data.table["reason"]) == {""}
    for row, file in enumerate(files):
        lat, lon = zoo.Target(data.frames.grid, *data.table.loc[row, ["lat", "lon"]]).lat_lon()
        points = {"lat": xr.DataArray(lat[60:200:9, 90]), "lon": xr.DataArray(lon[60:200:9, 90])}
        with xr.open_dataset(file) as original:
            assert data.table["time"][row] == pd.Timestamp(original["htime"].item()).round("min")
            for channel, name in (("ir", "IRWIN"), ("wv", "IRWVP")):
                ours = data.frames.take(np.array([row])).kelvin(channel)[0, 60:200:9, 90]
                assert np.nanmax(np.abs(ours - original[name][0].interp(points).to_numpy())) < 0.7


def test_a_damaged_hursat_file_gets_a_reason_and_another_satellite_stands_in(shared, tmp_path):
    first, second, _ = (
        Path(shutil.copyfile(f, tmp_path / f.name))
        for f in sorted(shared.glob("samples/imagery/hursat-b1/*GASTON*"))
    )
    shutil.copyfile(first, tmp_path / first.name.replace("GOE-13", "MSG-3"))
    for file in (first, second):
        file.write_bytes(file.read_bytes()[:5000])
    assert zoo.load_data(tmp_path).table["reason"].str[:10].tolist() == ["", "unreadable", ""]


def test_digital_typhoon(shared):
    folder = shared / "samples/imagery/digital-typhoon"
    check_reader("digital-typhoon", files := sorted(folder.rglob("*.h5")))
    check_reader("digital-typhoon-track", [folder / "jma/200717.tsv"])
    data = zoo.load_data(folder)
    assert data.table["wind_kt"][[0, 11]].round().tolist() == [50, 55]
    assert data.wind == zoo.WindStandard("JMA", 10)
    for row, key in ((0, "infrared"), (12, "Infrared")):
        with h5py.File(files[row]) as file:
            np.testing.assert_allclose(
                data.frames.kelvin()[row], file[key][128:384, 128:384], atol=0.006
            )
    assert zoo.load_data(folder / "jma/200717.tsv").table["wind_kt"].min() == 35


def test_digital_typhoon_metadata_drops_winds_interpolated_towards_zero():
    rows = [
        f"2022,11,11,{hour},3,20,150,990,{wind}"
        for hour, wind in ((0, 0), (5, 37.5), (6, 45), (9, 47.5), (12, 50))
    ]
    Path("202224.csv").write_text(
        "\n".join(["year,month,day,hour,grade,lat,lng,pressure,wind", *rows])
    )
    np.testing.assert_array_equal(zoo.load_data("202224.csv").winds, [np.nan, np.nan, 45, 47.5, 50])


def test_nepartak_s_eye_is_at_the_centre_of_its_himawari_crop(shared):
    check_reader("level-1b", [file := next(shared.glob("samples/imagery/himawari-hsd/*"))])
    data = zoo.load_data(file, track=shared / "samples/tracks/jma/bst_all.txt")
    assert data.table.loc[0, ["storm_id", "wind_kt", "time"]].tolist() == [
        "201601",
        110,
        pd.Timestamp("2016-07-06 08:02:30"),
    ]
    assert np.hypot(*eye_offset_km(data)) < 15
    # On the file's own 2 km pixels, the eye has the warmest pixel that satpy reports.
    fine = zoo.load_data(
        file, track=shared / "samples/tracks/jma/bst_all.txt", grid=zoo.Grid(400, 1.5)
    )
    assert np.nanmax(fine.frames.kelvin(margin=170)) == pytest.approx(286.8, abs=1.5)
