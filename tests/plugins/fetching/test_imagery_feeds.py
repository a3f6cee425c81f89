"""A storm's imagery, from a real S3 server on loopback."""

import functools
import gzip
import io
import logging
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.interpolate import RegularGridInterpolator

import zoo
from helpers import command, eye_offset_km
from mirror import deck, goes, goes_key, gridsat, gridsat_key, segment, serving, storm_near, tile

GULF, PACIFIC = (25, -97), (20, 128)
TIMES = pd.date_range("2021-08-29", periods=3, freq="3h")
DECK = "/atcf/archive/2021/bal092021.dat.gz"


@functools.cache
def gulf_disk(origin=-75.0):
    return goes(storm_near(*GULF), *GULF, origin)


def publish_ida(mirror, times=TIMES):
    mirror.pages[DECK] = gzip.compress(
        deck("AL09", ["2021-08-29 00:00", "2021-08-29 06:00"], *GULF).encode()
    )
    for time in times:
        mirror.put(*goes_key(time), gulf_disk())


def fetch(mirror, storm="AL092021", **options):
    return zoo.fetch_storm(storm, mirror=mirror.url, **options)


def loaded(fetched):
    return zoo.load_data(fetched.files, track=fetched.tracks)


def fetch_at(mirror, time, lat, lon):
    """One picture of a storm on a track of the user's own."""
    time = pd.Timestamp(time)
    rows = [f"mine,{time + pd.Timedelta(hours=hours)},{lat},{lon}\n" for hours in (-1, 1)]
    Path("track.csv").write_text("storm_id,time,lat,lon\n" + "".join(rows))
    return fetch(mirror, "mine", start=time, until=time, track="track.csv")


def assert_eye_in_place(fetched):
    data = loaded(fetched)
    assert data.table["reason"].tolist() == [""]
    np.testing.assert_allclose(eye_offset_km(data), [60, 30], atol=2)
    assert not np.isnan(data.frames.kelvin()).any()
    return data.table["image"][0]


def test_a_storm_comes_by_its_identifier_and_only_once(mirror, caplog):
    caplog.set_level(logging.INFO)
    publish_ida(mirror)
    fetched = fetch(mirror, "al092021")
    assert (fetched.storm_id, fetched.name, fetched.notes) == ("AL092021", "Ida", [])
    assert "fetching 3 pictures of AL092021, about" in caplog.text
    data = loaded(fetched)
    assert data.table["time"].tolist() == list(TIMES + pd.Timedelta("20s"))
    assert set(data.table["storm_id"] + " " + data.table["name"]) == {"AL092021 Ida"}
    # The cloud stands 12 km up, where the satellite sees it 9 km from its place.
    np.testing.assert_allclose(eye_offset_km(data), [60, 30], atol=2)
    mirror.requests.clear()
    assert (fetch(mirror), mirror.requests) == (fetched, [])
    assert {"pieces", "tracks"} <= {entry["kind"] for entry in zoo.cache_entries()}
    zoo.prune_cache(0)
    assert not any(path.exists() for path in fetched.files + fetched.tracks)


def test_only_the_rows_round_the_storm_are_read(mirror):
    content = goes(storm_near(0, -75), 0, -75, rows=3000, noise=1)
    mirror.put(*goes_key(TIMES[0]), content)
    fetch_at(mirror, TIMES[0], 0, -75)
    assert 0.25 < mirror.sent / len(content) < 0.45  # 1,600 km are 800 of the 3,000 rows


def test_paged_listings_throttling_and_cut_transfers_lose_nothing(mirror):
    publish_ida(mirror)
    for band in range(1, 6):
        mirror.put(*goes_key(TIMES[0], band=band), b"another band")
    mirror.keys_a_page = 2
    mirror.faults = [(text, "busy") for text in ("list-type", "C13", DECK) * 2]
    mirror.faults += [(text, "cut") for text in ("list-type", "C13", "C13", DECK)]
    fetched = fetch(mirror)
    assert (len(fetched.files), fetched.notes, mirror.faults) == (3, [], [])
    assert len(mirror.asked("continuation-token")) >= 2
    assert set(loaded(fetched).table["reason"]) == {""}


def test_a_transfer_that_keeps_breaking_leaves_no_piece_and_is_made_good_later(mirror):
    publish_ida(mirror)
    mirror.faults = [("s20212410300", "cut")] * 200
    fetched = fetch(mirror)
    assert sorted(fetched.files[0].parent.glob("*.piece")) == fetched.files
    assert (len(fetched.files), fetched.notes[0][:36]) == (
        2,
        "1 of 3 pictures could not be fetched",
    )
    mirror.faults, mirror.requests = [], []
    assert len(fetch(mirror).files) == 3
    assert mirror.asked("C13") == mirror.asked("s20212410300")


def test_a_damaged_file_or_piece_costs_only_itself(mirror):
    publish_ida(mirror)
    mirror.put(*goes_key(TIMES[1]), gulf_disk()[:50_000])
    fetched = fetch(mirror)
    assert "s20212410300206_e20212410300526_c20212410300599.nc is damaged" in fetched.notes[0]
    fetched.files[0].write_bytes(b"")
    assert loaded(fetch(mirror)).table["reason"].tolist() == ["", ""]


def test_a_missing_scan_has_a_stand_in_until_it_arrives(mirror):
    def images():
        return [name[22:37] for name in loaded(fetch(mirror)).table["image"]]

    publish_ida(mirror, [TIMES[0] + pd.Timedelta("10min")])
    mirror.put(*goes_key(TIMES[1], 17), gulf_disk(-137.0))
    assert fetch(mirror).notes == ["no picture was found for 1 of 3 times: 2021-08-29 06:00"]
    assert images() == ["G16_s2021241001", "G17_s2021241030"]
    np.testing.assert_allclose(eye_offset_km(loaded(fetch(mirror)), 1), [60, 30], atol=2)
    publish_ida(mirror)
    assert images() == ["G16_s2021241000", "G16_s2021241030", "G16_s2021241060"]


def test_the_user_s_own_s3_settings_lead_nowhere_else(mirror, monkeypatch):
    with serving() as theirs:
        for name in ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"):
            monkeypatch.setenv(name, theirs.url)
        publish_ida(mirror, TIMES[:1])
        assert (len(fetch(mirror).files), theirs.requests) == (1, [])


def test_a_scan_that_may_still_arrive_is_not_replaced_by_another_satellite_s(mirror):
    time = pd.Timestamp.now("UTC").tz_localize(None).floor("10min")
    with pytest.raises(zoo.ZooError, match=r"found no picture of mine$"):
        fetch_at(mirror, time, -15, 179)
    assert mirror.asked("himawari9") == mirror.requests != []


def test_a_revised_track_keeps_its_pieces_unless_it_moves_far(mirror):
    publish_ida(mirror, TIMES[:1])
    first, near, far = (fetch_at(mirror, TIMES[0], lat, -97).files for lat in (25, 26, 27))
    assert first == near != far


def test_with_every_host_dead_the_cache_serves(mirror):
    publish_ida(mirror, TIMES[:2])
    files, mirror.is_dead = fetch(mirror).files, True
    fetched = fetch(mirror)
    assert fetched.files == files
    assert "noaa-goes16 is not answering" in fetched.notes[0]
    assert "503" in fetched.notes[0]


@pytest.mark.parametrize(
    ("time", "lat", "lon", "buckets"),
    [
        ("2025-09-01", 20, -60, ["goes19", "cdr-gridsat-b1-pds"]),
        ("2021-09-01", 15, -110, ["goes17", "goes16", "cdr-gridsat-b1-pds"]),
        ("2023-09-01", -15, 179, ["himawari9", "goes18", "cdr-gridsat-b1-pds"]),
        ("2025-11-01 01:00", 15, 130, ["himawari9", "himawari8"]),
        ("2005-08-28", 26, -88, ["cdr-gridsat-b1-pds"]),
    ],
)
def test_satellites_are_tried_by_date_and_view(mirror, time, lat, lon, buckets):
    with pytest.raises(zoo.ZooError, match="found no picture of mine"):
        fetch_at(mirror, time, lat, lon)
    asked = [each.split("?")[0].strip("/").removeprefix("noaa-") for each in mirror.requests]
    assert list(dict.fromkeys(asked)) == buckets


def test_gridsat_is_cut_across_the_date_line(mirror):
    mirror.put(*gridsat_key("2005-08-28"), gridsat(storm_near(-15, 179.8), -15))
    image = assert_eye_in_place(fetch_at(mirror, "2005-08-28", -15, 179.8))
    assert image == "GRIDSAT-B1.2005.08.28.00.v02r01.nc"


def test_where_no_satellite_sees_gridsat_serves_or_else_the_row_says_why(mirror):
    table = zoo.estimate("adt", loaded(fetch_at(mirror, "2023-03-01", 0, 70)))
    # 70.7 degrees of arc from Himawari: atan(0.9438 / (0.3305 - 0.1511)) is 79.2 degrees.
    assert "too slant: 80° from the zenith" in table["reason"][0]
    mirror.put(*gridsat_key("2023-03-01"), gridsat(storm_near(0, 70), 0))
    assert_eye_in_place(fetch_at(mirror, "2023-03-01", 0, 70))


def test_himawari_s_tiles_are_joined_and_waited_for(mirror):
    def put(number, row, column):
        name = f"OR_HFD-020-B12-M1C13-T{number:03}_GH9_s20232440000000_c20232440008160.nc"
        mirror.put("noaa-himawari9", folder + name, tile(storm_near(*PACIFIC), row, column))

    # The storm is at line 1,690 and column 2,100: the fourth row and column of tiles.
    folder, mirror.keys_a_page = "AHI-L2-FLDK-ISatSS/2023/09/01/0000/", 3
    for band in range(1, 17):
        mirror.put("noaa-himawari9", f"{folder}OR_HFD-020-B12-M1C{band:02}-T028.txt", b"other")
    for place in ((18, 2, 3), (28, 3, 3), (29, 3, 4)):
        put(*place)
    with pytest.raises(zoo.ZooError, match="no picture"):
        fetch_at(mirror, "2023-09-01", *PACIFIC)
    put(19, 2, 4)
    assert_eye_in_place(fetch_at(mirror, "2023-09-01", *PACIFIC))
    assert len(mirror.asked("_GH9_s20232440000000_c20232440008160.nc?")) == 4


def test_himawari_s_segments_serve_where_there_are_no_tiles(mirror, shared):
    def put(number):
        name = f"HS_H08_20160706_0900_B13_FLDK_R20_S{number:02}10.DAT"
        Path(name).write_bytes(content := segment(real, storm_near(16.5, 128), number))
        mirror.put("noaa-himawari8", f"AHI-L1b-FLDK/2016/07/06/0900/{name}", content)

    real = next(shared.glob("samples/imagery/himawari-hsd/*"))
    put(4)  # lines 1,651 to 2,200, with the storm at 1,860
    assert np.isnan(loaded(fetch_at(mirror, "2016-07-06 09:00", 16.5, 128)).frames.kelvin()).any()
    put(3), put(5)
    fetched = fetch_at(mirror, "2016-07-06 09:00", 16.5, 128)
    assert_eye_in_place(fetched)
    local = zoo.load_data(sorted(Path().glob("HS_*")), track="track.csv")
    np.testing.assert_allclose(loaded(fetched).frames.kelvin(), local.frames.kelvin(), atol=0.05)


def test_nepartak_comes_by_name_from_a_real_target_area(mirror, shared):
    real = next(shared.glob("samples/imagery/himawari-hsd/*"))
    mirror.put("noaa-himawari8", f"AHI-L1b-Target/2016/07/06/0800/{real.name}", real.read_bytes())
    track = shared / "samples/tracks/atcf/bwp022016.dat"
    folder = "/repository/data/bdecks_open/2016/"
    mirror.pages = {folder: f'<a href="{track.name}">', folder + track.name: track.read_bytes()}
    times = "--from", "2016-07-06T08:00", "--until", "2016-07-06T08:10"
    done = command("estimate", "adt", "--storm", "nepartak 2016", *times, "--mirror", mirror.url)
    ours, direct = pd.read_csv(io.StringIO(done.stdout)), zoo.estimate("adt", real, track=track)
    compared = ["estimate_kt", "lat", "lon", "raw_t"]
    pd.testing.assert_frame_equal(ours[compared], direct[compared], atol=0.2)
    assert ours[["storm_id", "name"]].to_numpy().tolist() == [["WP022016", "Nepartak"]]
    assert ours["estimate_kt"][0] > 130
    with pytest.raises(zoo.ZooError, match="no picture"):  # the area follows another storm
        fetch_at(mirror, "2016-07-06 08:00", 12, 140)


def test_gaston_through_goes_reads_like_its_own_pixels(mirror, shared):
    """HURSAT's pixels are put where GOES-16 would have seen them, five years later."""
    files = sorted(shared.glob("samples/imagery/hursat-b1/*GASTON*"))
    direct = zoo.estimate("adt", files)
    track = direct[["storm_id", "lat", "lon"]].assign(time=direct["time"] + pd.DateOffset(years=5))
    for file, fix in zip(files, track.itertuples(), strict=True):
        image = xr.load_dataset(file)["IRWIN"][0]
        axes = image["lat"].to_numpy(), image["lon"].to_numpy()
        pixels = RegularGridInterpolator(axes, image.to_numpy(), bounds_error=False)
        mirror.put(*goes_key(fix.time), goes(lambda *at, of=pixels: of(at), fix.lat, fix.lon))
    track.to_csv("track.csv", index=False)
    fetched = fetch(mirror, track["storm_id"][0], track="track.csv", every="6h")
    routed = zoo.estimate("adt", loaded(fetched), inspect=False)
    assert direct["estimate_kt"].min() > 64
    np.testing.assert_allclose(routed["estimate_kt"], direct["estimate_kt"], atol=3)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (None, {}, "give files or a folder, or a storm to fetch"),
        (None, {"storm": "AL092021", "at": "15,-135"}, "describe a file, and none was given"),
        ("simulated", {"every": "6h"}, "only to --storm with no input"),
    ],
)
def test_options_for_files_and_for_fetching_do_not_mix(data, options, message, mirror):
    with pytest.raises(zoo.ZooError, match=message):
        zoo.estimate("adt", data, mirror=mirror.url, **options)
