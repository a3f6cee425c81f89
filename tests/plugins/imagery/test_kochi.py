"""Kochi University's pictures, built as public scripts read them."""

import gzip
import io
from pathlib import Path

import numpy as np
from PIL import Image

from helpers import eye_offset_km
from scenes import along_track, scene, skipped_by
from zoo.testing import check_reader


def test_kochi_uses_each_hour_s_table_and_tong_s_crop_is_an_option():
    degrees = (np.arange(1800) + 0.5) * 0.05
    counts = np.uint8(np.round(2 * (scene(70 - degrees[:, None], 70 + degrees) - 180)))
    Image.fromarray(counts).save(picture := io.BytesIO(), "PPM")
    Path("kochi").mkdir()
    for hour, zero in (("03", 180), ("04", 170), ("05", None)):
        Path(f"kochi/MT1R100712{hour}IR1.pgm.gz").write_bytes(gzip.compress(picture.getvalue(), 1))
        if zero:
            lines = [
                f"IR{n} Temperature of {c:3} pixval: {zero + 9 * (n - 1) + c / 2:.2f}"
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


def test_a_bad_table_or_name_costs_only_its_hour():
    counts = np.uint8(np.round(2 * (scene(*np.ogrid[69.95:-20:-0.1, 70.05:160:0.1]) - 180)))
    lines = [f"IR1 Temperature of {count:3} pixval: {180 + count / 2:.2f}" for count in range(256)]
    tables = {"03": [*lines[:255], "IR1 Temperature of 255 pixval: -1.00"], "04": lines[:200]}
    Path("kochi").mkdir()
    for hour in ("03", "04", "77"):
        Image.fromarray(counts).save(f"kochi/HMW8100712{hour}IR1.pgm")
        Path(f"kochi/HMW8100712{hour}CAL.dat").write_text("\r\n".join(tables.get(hour, lines)))
    good, cut_short = along_track("kochi").table.query("storm_id == 'inside'")["reason"]
    assert good == ""
    assert "HMW810071204CAL.dat holds no IR1 calibration" in cut_short
    assert skipped_by("kochi") == [
        "HMW810071277IR1.pgm: 10071277, in its name, is not a valid time"
    ]
