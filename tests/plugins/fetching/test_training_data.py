"""Archives fetched by season, as data sets that need nothing more."""

import io
import tarfile
import zipfile
from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import cloud, command
from mirror import add
from scenes import assert_same_frames, write_overpass

HURSAT = "/data/hurricane-satellite-hursat-b1/archive/v06/2016/"
TYPHOON = "/digital-typhoon/dataset/archive/standard/V3-2025.R2/V3-2025.R2-WP-1.zip"
PRIMED = "noaa-nesdis-tcprimed-pds"


def typhoons(*numbers):
    """Each has two noisy frames, and blows at 100 kt."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as packed:
        for seed, number in enumerate(numbers):
            track = "year,month,day,hour,grade,lat,lng,pressure,wind\n"
            for hour in (0, 6):
                track += f"{number[:4]},9,{number[4:]},{hour},5,20,130,940,100\n"
                with h5py.File(frame := io.BytesIO(), "w") as file:
                    file["Data"] = cloud(512) + np.float32(seed + hour / 6)
                name = f"{number[:4]}09{number[4:]}{hour:02}-{number}-HMW8-1.h5"
                packed.writestr(f"V3-2025.R2/1/WP/image/{number}/{name}", frame.getvalue())
            packed.writestr(f"V3-2025.R2/1/WP/metadata/{number}.csv", track)
        packed.writestr("V3-2025.R2/1/WP/image/201801/../../../../evil.h5", "")
    return buffer.getvalue()


def storms_in(folder):
    table = zoo.load_data(folder).table
    assert table["wind_kt"].notna().all() and set(table["reason"]) == {""}
    return table["storm_id"].unique().tolist()


def test_one_season_is_read_out_of_digital_typhoon_s_zip(mirror):
    mirror.pages[TYPHOON] = typhoons("201701", "201801", "201802", "201901")
    mirror.faults = [(TYPHOON, fault) for fault in ("busy", "cut", "cut")]
    command(
        "data", "download", "digital-typhoon", "--season=2018", "--to=dt", "--mirror", mirror.url
    )
    assert 0.5 < mirror.sent / len(mirror.pages[TYPHOON]) < 0.6
    assert storms_in("dt") == ["201801", "201802"]
    assert not list(Path().rglob("evil*"))
    mirror.sent = 0
    zoo.download("digital-typhoon", "dt", seasons=[2018, 2019], mirror=mirror.url)
    assert mirror.sent / len(mirror.pages[TYPHOON]) < 0.3
    assert storms_in("dt") == ["201801", "201802", "201901"]
    with pytest.raises(zoo.ZooError, match="unknown storm '201803'"):
        zoo.download("digital-typhoon", "dt", storms=["201803"], mirror=mirror.url)


def test_a_damaged_member_is_not_kept_and_a_server_without_ranges_will_do(mirror):
    whole, mirror.takes_ranges = typhoons("201801"), False
    mirror.pages["/V3-2025.R2-WP-1.zip"] = whole[:9000] + b"????" + whole[9004:]
    with pytest.raises(zoo.ZooError, match=r"1 of 3 files failed: .*2018090100.* is damaged"):
        zoo.download("digital-typhoon", "dt", seasons=[2018], mirror=mirror.url)
    assert [path.name[:10] for path in Path("dt").rglob("*.h5")] == ["2018090106"]


def test_a_dataset_yaml_of_the_user_s_is_left_alone(mirror, caplog):
    mirror.pages[TYPHOON] = typhoons("201801")
    zoo.download("digital-typhoon", "dt", seasons=[2018], mirror=mirror.url)
    Path("dt/dataset.yaml").write_text(mine := "files: [WP]\nmin_wind_kt: 64\n")
    zoo.download("digital-typhoon", "dt", seasons=[2018], mirror=mirror.url)
    assert Path("dt/dataset.yaml").read_text() == mine
    assert "NOT updated" in caplog.text


def test_only_tc_primed_s_infrared_group_is_fetched(mirror):
    name = "TCPRIMED_v01r01-{}_WP032010_TMI_TRMM_072100_20100712034000.nc"
    write_overpass("whole.nc")
    with netCDF4.Dataset("whole.nc", "a") as file:
        noise = np.random.default_rng(0).random((1000, 1000))
        add(file.createGroup("passive_microwave"), "TB_85", ["scan", "pixel"], noise)
    content = Path("whole.nc").read_bytes()
    for edition in ("final", "preliminary"):
        mirror.put(PRIMED, f"v01r01/{edition}/2010/WP/03/{name.format(edition)}", content)
    mirror.put(PRIMED, "v01r01/final/2010/WP/03/TCPRIMED_v01r01-final_WP032010_env_s1_e2.nc", b"x")
    mirror.keys_a_page, mirror.faults = 1, [("TRMM", "busy"), ("TRMM", "cut")]
    zoo.download("tc-primed", "primed", seasons=[2010], mirror=mirror.url)
    assert mirror.sent < 0.25 * len(content)
    assert [path.name for path in Path("primed").rglob("*.nc")] == [name.format("final")]
    ours, whole = zoo.load_data("primed"), zoo.load_data("whole.nc")
    pd.testing.assert_frame_equal(*(data.table.drop(columns="image") for data in (ours, whole)))
    assert_same_frames(ours, whole)
    with pytest.raises(zoo.ZooError, match="nothing in tc-primed matches"):
        zoo.download("tc-primed", "primed", storms=["wp042010"], mirror=mirror.url)


def test_hursat_comes_with_its_labels_from_a_mirror_of_all_hosts(mirror, shared):
    mirror.pages[HURSAT] = ""
    for storm in ("2016171N19268_DANIELLE", "2016235N11341_GASTON"):
        with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz", compresslevel=0) as tar:
            file = min(shared.glob(f"samples/imagery/hursat-b1/{storm[:13]}*.0600.*"))
            tar.add(file, file.name)
        name = f"HURSAT_b1_v06_{storm}_c20170721.tar.gz"
        mirror.pages[HURSAT] += f'<a href="{name}">'
        mirror.pages[HURSAT + name] = buffer.getvalue()
    name, tracks = "hurdat2-1851-2024-040425.txt", shared / "samples/tracks/hurdat2"
    mirror.pages["/data/hurdat/"] = f'<a href="{name}">'
    mirror.pages[f"/data/hurdat/{name}"] = next(tracks.glob("*atl*")).read_bytes()
    for storm in ("gaston", "danielle"):
        zoo.download("hursat-b1", "hursat", seasons=[2016], storms=[storm], mirror=mirror.url)
    rows = zoo.load_data("hursat").table[["storm_id", "name", "wind_kt"]].to_numpy().tolist()
    assert rows == [["AL042016", "Danielle", 25], ["AL072016", "Gaston", 80]]


@pytest.mark.parametrize("name", ["digital-typhoon", "digital-typhoon-au", "tc-primed"])
def test_with_no_season_nothing_is_fetched(mirror, name):
    assert "--season" in zoo.download(name, mirror=mirror.url)
    assert mirror.requests == []
