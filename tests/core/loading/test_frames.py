import logging
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

import zoo
from helpers import cloud, eye_offset_km, storm_at, write_picture_data
from zoo.imagery.quality import screen
from zoo.storms.geography import distance_km

GRID = zoo.Grid()


@pytest.fixture
def folder(tmp_path):
    return write_picture_data(tmp_path / "data")


def edit(path, change):
    grey = np.array(Image.open(path))
    change(grey)
    Image.fromarray(grey).save(path)


def test_pictures_become_kelvin_on_the_grid_with_missing_beyond_their_edge(folder):
    before = sorted(folder.rglob("*"))
    kelvin = zoo.load_data(folder).frames.kelvin()[0]
    np.testing.assert_allclose(
        kelvin[GRID.radius < 390], storm_at(GRID.radius)[GRID.radius < 390], atol=1.5
    )
    assert np.isnan(kelvin[GRID.radius > 570]).all()
    assert sorted(folder.rglob("*")) == before


def test_calibration_follows_the_date_and_until_is_exclusive(folder):
    rows = ["2000-01-01,2001-08-01T06:00,0,320", "2000-01-01,2001-08-01T06:00,255,192.5"]
    rows += [
        "2001-08-01T06:00,2001-08-01T18:00,0,310",
        "2001-08-01T06:00,2001-08-01T18:00,255,182.5",
    ]
    (folder / "calibration.csv").write_text("\n".join(["from,until,grey,kelvin", *rows]))
    data = zoo.load_data(folder)
    assert np.nanmax(data.frames.take(np.arange(2)).kelvin(), axis=(1, 2)).tolist() == [295, 285]
    assert data.table["reason"][3] == "no calibration for this date"


def test_bad_pictures_get_a_reason(folder):
    (folder / "images/0.png").write_bytes((folder / "images/0.png").read_bytes()[:900])
    edit(folder / "images/1.png", lambda grey: grey.fill(90))
    (folder / "images/2.png").unlink()
    edit(folder / "images/3.png", lambda grey: grey[60:100].fill(255))
    reasons = zoo.load_data(folder).table["reason"].str.split(":").str[0]
    assert reasons.tolist() == [
        "unreadable picture",
        "blank picture",
        "unreadable picture",
        "core missing",
    ]


@pytest.mark.parametrize("grey", [0, 128, 255])
def test_a_flat_hole_of_any_grey_is_missing(folder, grey):
    edit(folder / "images/0.png", lambda picture: picture[40:120, 75:130].fill(grey))
    assert zoo.load_data(folder).table["reason"][0] == "core missing"


def test_transparent_and_noisy_pictures_get_a_reason(folder):
    picture = Image.open(folder / "images/0.png").convert("LA")
    picture.putalpha(Image.fromarray(np.uint8(255 * (np.indices((160, 160))[1] < 80))))
    picture.save(folder / "images/0.png")
    noise = np.random.default_rng(0).integers(0, 256, (160, 160), np.uint8)
    Image.fromarray(noise).save(folder / "images/1.png")
    assert zoo.load_data(folder).table["reason"].tolist()[:2] == [
        "core missing",
        "the picture is noise",
    ]


@pytest.mark.parametrize(
    ("pixels", "km", "reason"),
    [
        (110, 10, "the picture is noise"),
        (64, 17, "too coarse"),
        (2, 50, "too coarse"),
        (2, 5, "too little"),
    ],
)
def test_coarse_noise_gets_a_reason(folder, pixels, km, reason):
    noise = np.random.default_rng(0).integers(40, 216, (pixels, pixels), np.uint8)
    Image.fromarray(noise).save(folder / "images/0.png")
    described = folder / "dataset.yaml"
    described.write_text(described.read_text().replace("pixel: 5", f"pixel: {km}"))
    assert reason in zoo.load_data(folder).table["reason"][0]


def test_a_picture_that_calls_itself_another_channel_gets_a_reason(folder):
    for number, title in enumerate(["GOES-16 band 7 (3.9 um)", "GOES-16 band 13 (10.3 um)"]):
        (text := PngImagePlugin.PngInfo()).add_text("Title", title)
        file = folder / f"images/{number}.png"
        Image.open(file).copy().save(file, pnginfo=text)
    wrong, right = zoo.load_data(folder).table["reason"][:2]
    assert (wrong.split(",")[0], right) == (
        "wrong channel: the picture is 3.9 µm shortwave infrared",
        "",
    )


@pytest.mark.parametrize("grey", [0, 255])
def test_a_dead_scan_line_is_bridged_and_never_cloud(folder, grey):
    clean = zoo.load_data(folder).frames.kelvin()[0]
    edit(folder / "images/0.png", lambda picture: picture[60].fill(grey))
    assert np.nanmax(np.abs(zoo.load_data(folder).frames.kelvin()[0] - clean)) < 1


def test_only_changed_files_are_prepared_again(folder, caplog):
    first = zoo.load_data(folder)
    edit(folder / "images/2.png", lambda grey: np.subtract(grey, 4, out=grey))
    with caplog.at_level(logging.INFO, "zoo"):
        second = zoo.load_data(folder)
    assert "prepared 1 new frames; 3 were cached" in caplog.text
    assert (first.frames.digests == second.frames.digests).tolist() == [True, True, False, True]


@pytest.mark.parametrize("name", ["pixels", "index.sqlite"])
def test_a_cut_cache_is_rebuilt(folder, name):
    frames = zoo.load_data(folder).frames
    kelvin, file = frames.kelvin(), frames.stores[0].file.with_name(name)
    file.write_bytes(file.read_bytes()[:999])
    np.testing.assert_array_equal(zoo.load_data(folder).frames.kelvin(), kelvin)


def test_a_garbled_cache_is_never_used_and_is_rebuilt_next_time(folder):
    frames = zoo.load_data(folder).frames
    kelvin = frames.kelvin()
    frames.stores[0].file.write_bytes(frames.stores[0].file.read_bytes()[::-1])
    with pytest.raises(zoo.ZooError, match=f"{frames.stores[0].file.parent.name} was damaged"):
        zoo.load_data(folder).frames.kelvin()
    np.testing.assert_array_equal(zoo.load_data(folder).frames.kelvin(), kelvin)


def test_an_uncalibrated_picture_is_refused_by_name(folder):
    (folder / "dataset.yaml").write_text("table: rows.csv\nkm_per_pixel: 5")
    for data in (folder, folder / "images", folder / "images/0.png"):
        with pytest.raises(zoo.ZooError, match="an 8-bit picture has no temperatures"):
            zoo.load_data(data)


def test_a_huge_picture_is_refused_before_it_is_decoded(folder):
    Image.new("1", (9000, 9000)).save(folder / "images/0.png")
    with pytest.raises(zoo.ZooError, match=r"0\.png: the picture is larger than the limit"):
        zoo.load_data(folder)


def test_a_login_page_is_refused_by_name():
    Path("merg_2020.nc4").write_text("<!DOCTYPE html><html><title>Earthdata Login</title>")
    with pytest.raises(zoo.ZooError, match="login page"):
        zoo.load_data("merg_2020.nc4")


@pytest.mark.parametrize(
    ("values", "name"), [(cloud() - 273.15, "Celsius"), (cloud() / 3, "radiance")]
)
def test_other_units_are_refused_by_name(values, name):
    with pytest.raises(zoo.ZooError, match=name):
        zoo.Target(GRID).from_centred(values, 5)


def test_fill_values_are_missing():
    kelvin = cloud(256, 5.08)
    kelvin[:40], kelvin[-1] = -1, 9999
    assert np.isnan(zoo.Target(GRID).from_centred(kelvin, 5.08)).sum() == 41 * 256


def test_a_picture_of_the_core_alone_is_not_enough():
    with pytest.raises(zoo.Unusable, match="too little"):
        screen(zoo.Target(GRID).from_centred(cloud(70), 5), GRID)


@pytest.mark.parametrize("lats", [np.arange(-30, 0, 0.1), np.arange(0, -30, -0.1)])
@pytest.mark.parametrize(
    "lons",
    [
        np.arange(-180, 180, 0.07),
        np.arange(0, 360, 0.1),
        np.r_[165:180:0.1, -180:-165:0.1],
        np.r_[-180:-165:0.1, 165:180:0.1],
    ],
)
def test_any_layout_of_degrees_gives_the_same_frame_across_the_date_line(lats, lons):
    kelvin = storm_at(distance_km(-15, 179.9, lats[:, None], lons)) + (lats[:, None] + 15)
    frame = zoo.Target(GRID, -15, 179.9).from_lat_lon(kelvin, lats, lons)
    expected = storm_at(GRID.radius) + GRID.offsets[1] / 111.2
    assert np.abs(frame - expected)[(GRID.radius > 60) & (GRID.radius < 600)].max() < 0.5


def test_a_gap_in_a_grid_is_not_interpolated_across():
    lats, lons = np.arange(10, 30, 0.1), np.r_[0:100:0.1, 200:360:0.1]
    with pytest.raises(zoo.Unusable, match="outside"):
        zoo.Target(GRID, 20, 150).from_lat_lon(np.full((len(lats), len(lons)), 250.0), lats, lons)


@pytest.mark.parametrize(("km", "width"), [(1, 160), (2.5, 400)])
def test_a_picture_that_is_too_small_says_how_wide_it_must_be(folder, km, width):
    descriptor = folder / "dataset.yaml"
    descriptor.write_text(
        re.sub(r"km_per_pixel: \S+", f"km_per_pixel: {km}", descriptor.read_text())
    )
    reason = zoo.load_data(folder).table["reason"][0]
    assert reason.endswith(f"it is {width} km wide, and must be at least 470 km wide")


def test_the_width_that_is_asked_for_is_enough():
    assert screen(zoo.Target(GRID).from_centred(cloud(94), 5), GRID)[128, 128] > 270


def test_a_guessed_centre_is_refined_and_a_tracked_one_is_not(folder):
    for number in (0, 1):
        Image.fromarray(np.uint8(2 * (320 - cloud(east=40, north=-30)))).save(
            folder / f"images/{number}.png"
        )
    lines = (folder / "rows.csv").read_text().splitlines()
    origins = ["centre", "track", "forecast", "track", "track"]
    (folder / "rows.csv").write_text(
        "\n".join(f"{a},{b}" for a, b in zip(lines, origins, strict=True))
    )
    data = zoo.load_data(folder)
    np.testing.assert_allclose(
        [eye_offset_km(data, 0), eye_offset_km(data, 1)], [[40, -30], [0, 0]], atol=5.1
    )
    assert data.table["centre"][1] == "forecast, refined"
    assert data.table["lat"][1] == pytest.approx(18.33 - 30 / 111.2, abs=0.04)


def test_frames_move_to_another_centre(folder):
    frames = zoo.load_data(folder).frames.take(np.arange(1))
    moved = frames.centred_on(np.array([10.16]), np.array([5.08])).kelvin()
    np.testing.assert_array_equal(moved[0, 1:, :-2], frames.kelvin()[0, :-1, 2:])
