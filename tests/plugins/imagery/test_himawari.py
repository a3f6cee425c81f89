"""Himawari level 1b, from a real file."""

import bz2
import shutil
import struct

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import eye_offset_km
from scenes import skipped_by
from zoo.testing import check_reader
from zoo_imagery import hsd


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


def test_a_scan_with_no_window_band_is_named(shared, tmp_path):
    file = next(shared.glob("samples/imagery/himawari-hsd/*"))
    shutil.copyfile(file, tmp_path / file.name)
    (tmp_path / file.name.replace("0800_B13", "0810_B07")).touch()
    (sentence,) = skipped_by(tmp_path)
    assert "this is band 7; the infrared window is needed" in sentence


def test_a_renamed_file_is_known_by_its_header(shared, tmp_path):
    file = next(shared.glob("samples/imagery/himawari-hsd/*"))
    content = bytearray(bz2.decompress(file.read_bytes()))
    assert struct.unpack_from("<Hd", content, 601) == pytest.approx((13, 10.4), abs=0.01)
    struct.pack_into("<Hd", content, 601, 7, 3.885)
    (tmp_path / file.stem).write_bytes(content)
    data = zoo.load_data(tmp_path / file.stem, track=shared / "samples/tracks/jma/bst_all.txt")
    assert "the picture is 3.9 µm shortwave infrared" in data.table["reason"][0]


def test_our_reading_of_a_real_file_is_satpy_s(shared):
    satpy = pytest.importorskip("satpy")
    file = next(shared.glob("samples/imagery/himawari-hsd/*"))
    ours = hsd.patch(hsd.opened(file.name, file.read_bytes()))
    (scene := satpy.Scene([str(file)], "ahi_hsd")).load(["B13"])
    np.testing.assert_allclose(ours.kelvin, scene["B13"].to_numpy(), atol=0.001)
    np.testing.assert_allclose(ours.xs, scene["B13"]["x"], atol=5)  # metres
    np.testing.assert_allclose(ours.ys, scene["B13"]["y"], atol=5)


@pytest.mark.parametrize("kept", [0, 700, 100_000])
@pytest.mark.parametrize("suffix", ["", ".bz2"])
def test_a_file_that_is_cut_short_has_a_reason(shared, tmp_path, suffix, kept):
    file = next(shared.glob("samples/imagery/himawari-hsd/*"))
    content = file.read_bytes() if suffix else bz2.decompress(file.read_bytes())
    (cut := tmp_path / (file.stem + suffix)).write_bytes(content[:kept])
    data = zoo.load_data(cut, track=shared / "samples/tracks/atcf/bwp022016.dat")
    assert data.table["reason"][0].startswith("unreadable picture")
