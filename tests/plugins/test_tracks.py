"""Best tracks and decks. Expected values are read off the samples' own text."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import zoo
from zoo.data.discovery import read_files
from zoo.data.geography import distance_km
from zoo.testing import check_reader

HURDAT = """AL012005,             ARLENE,      2,
20050608, 1800,  , TD, 16.9N,  84.0W, -99,    0,    0,
20050609, 0015, L, TD, 17.4S, 179.9E,  30, 1003, -999,
"""
SAMPLES = {
    "jma/bst_all.txt": ("jma", 1784),
    "jma/bst_all.zip": ("jma", 1784),
    "hurdat2/hurdat2-atl-2005-2024-excerpt.txt": ("hurdat2", 359),
    "hurdat2/hurdat2-nepac-2005-2024-excerpt.txt": ("hurdat2", 401),
    "ibtracs/ibtracs.ACTIVE.list.v04r01.csv": ("ibtracs", 6),
    "ibtracs/ibtracs.SA.list.v04r00.csv": ("ibtracs", 3),
    "ibtracs/IBTrACS.last3years.v04r00_2_storms.nc": ("ibtracs", 2),
    "cma/CH2016BST.txt": ("cma", 29),
}


def read(path, **options):
    return read_files([Path(path)], zoo.Registry().catalogue, options)[0]


def fix(source, storm, time):
    table = source.table.set_index(["storm_id", "time"]).sort_index()
    return (
        table.loc[(storm, pd.Timestamp(time)), ["lat", "lon", "wind_kt", "pressure_hpa"]]
        .astype(float)
        .tolist()
    )


@pytest.mark.parametrize("name", SAMPLES)
def test_every_storm_of_a_sample_is_read(shared, name):
    path, (reader, storms) = shared / "samples/tracks" / name, SAMPLES[name]
    check_reader(reader, [path])
    table = read(path).table
    assert table["storm_id"].nunique() == storms
    assert table["lon"].between(-180, 180).all()


def test_jma_s_traps(shared):
    jma = read(shared / "samples/tracks/jma/bst_all.txt")
    np.testing.assert_array_equal(fix(jma, "195101", "1951-02-19 06:00"), [20, 138.5, np.nan, 1010])
    np.testing.assert_array_equal(
        fix(jma, "201601", "2016-07-02 12:00"), [8.3, 145.1, np.nan, 1006]
    )
    assert jma.table.groupby("storm_id")["time"].min()["201901"].year == 2018


def test_nepartak_agrees_across_agencies(shared):
    files = {
        "jma/bst_all.txt": "201601",
        "cma/CH2016BST.txt": "CMA201602",
        "atcf/bwp022016.dat": "WP022016",
    }
    sources = {storm: read(shared / "samples/tracks" / name) for name, storm in files.items()}
    peaks = [fix(source, storm, "2016-07-06 06:00")[2] for storm, source in sources.items()]
    assert peaks == pytest.approx([110, 72 / 0.514444, 155])
    assert [source.wind.averaging_minutes for source in sources.values()] == [10, 2, 1]
    for time in pd.date_range("2016-07-05", "2016-07-08", freq="6h"):
        places = np.array([fix(source, storm, time)[:2] for storm, source in sources.items()])
        assert distance_km(*places[0], *places.T).max() < 35


@pytest.mark.parametrize(
    "name", ["bal202020", "bcp012015", "bep062021", "bsh112016", "bwp022016", "bwp312013"]
)
def test_b_decks_against_their_text(shared, name):
    path = shared / f"samples/tracks/atcf/{name}.dat"
    check_reader("atcf", [path])
    records = {
        (f[2], f[3]): f
        for line in path.read_text().splitlines()
        if (f := line.replace(" ", "").split(","))[0]
    }
    table = read(path).table
    assert set(table["storm_id"]) == {name[1:].upper()}
    assert table["wind_kt"].tolist() == [int(fields[8]) for fields in records.values()]
    east = [int(f[7][:-1]) / (10 if f[7][-1] == "E" else -10) for f in records.values()]
    np.testing.assert_allclose((table["lon"] - east + 1) % 360, 1)
    assert (table["lat"] < 0).all() == name.startswith("bsh")


def test_ibtracs_against_other_libraries(shared):
    folder = shared / "samples/tracks/ibtracs"
    assert fix(read(folder / "ibtracs.ACTIVE.list.v04r01.csv"), "SH182025", "2025-02-22 06:00") == [
        -15.4,
        149.7,
        35,
        1000,
    ]
    with xr.open_dataset(path := folder / "IBTrACS.last3years.v04r00_2_storms.nc") as file:
        expected = file[["bom_wind"]].to_dataframe().dropna(subset="time")
    source = read(path, agency="bom")
    assert source.wind == zoo.WindStandard("BOM", 10)
    np.testing.assert_array_equal(source.table["wind_kt"], expected["bom_wind"])
    np.testing.assert_array_equal(source.table["time"], expected["time"].dt.round("s"))


def test_ibtracs_drops_spurs_and_names_an_agency_with_no_winds():
    Path("i.csv").write_text(
        "SID,BASIN,ISO_TIME,LAT,LON,TRACK_TYPE,USA_WIND\n , , ,degrees_north,degrees_east, ,kts\n"
        "A,NA,2020-01-01 00:00:00,10,190,main,50\nB,NA,2020-01-01 00:00:00,10,-60,spur-merge, \n"
    )
    assert read("i.csv").table[["storm_id", "lon", "wind_kt"]].to_numpy().tolist() == [
        ["A", -170, 50]
    ]
    with pytest.raises(zoo.ZooError, match="no winds from 'tokyo'"):
        read("i.csv", agency="JMA")


def test_hurdat2_by_hand():
    Path("h.txt").write_text(HURDAT)
    np.testing.assert_array_equal(
        fix(read("h.txt"), "AL012005", "2005-06-08 18:00"), [16.9, -84, np.nan, np.nan]
    )
    assert fix(read("h.txt"), "AL012005", "2005-06-09 00:15") == [-17.4, 179.9, 30, 1003]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HURDAT.replace("17.4S", "17.4"), "h.txt:3: this is not a valid HURDAT2 record"),
        (HURDAT.replace("0609", "0631"), "h.txt:3: this row has no valid date"),
        (HURDAT.replace("2,\n", "3,\n"), "h.txt:1: .* cut short"),
    ],
)
def test_a_bad_record_is_refused_with_its_line(text, message):
    Path("h.txt").write_text(text)
    with pytest.raises(zoo.ZooError, match=message):
        read("h.txt")


@settings(
    max_examples=120, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(
    text=st.sampled_from(
        [HURDAT, "WP, 31, 2013110206,   , BEST,   0,  66N, 1616E,  15, 1010, DB\n" * 2,
         "66666 1601  001 0003 1601 0 6\n16070300 002 3 089 1449 1002     035\n",
         "66666 0000 1 0001 0000 0 6 A 20170324\n2016052606 1 188 1148 1002 13\n"]
    ),
    place=st.floats(0, 1),
    junk=st.text(" ,-9Nx\n", max_size=2),
)  # fmt: skip
def test_a_corrupted_track_is_read_sanely_or_refused(text, place, junk):
    at = int(place * len(text))
    Path("t.txt").write_text(text[:at] + junk + text[at + 1 :])
    try:
        table = read("t.txt").table
    except zoo.ZooError as error:
        assert "t.txt" in str(error)
    else:
        assert not (table["lat"].abs() > 90).any()
        assert table["wind_kt"].dropna().between(0, 250).all()


def test_lee_s_f_deck(shared):
    check_reader("f-deck", [path := shared / "samples/adt/fal132023.dat"])
    adt, aircraft, satcon = (each.table for each in read_files([path], zoo.Registry().catalogue))
    assert (len(adt), len(satcon)) == (81, 60)
    first = adt.iloc[0][
        ["storm_id", "lat", "lon", "adt_wind_kt", "ci", "raw_t", "cloud_temp_c", "scene"]
    ]
    assert first.tolist() == ["AL132023", 12.63, -40.75, 32, 2.2, 2.4, -40, "CRVBND"]
    assert aircraft["aircraft_wind_kt"].iloc[0] == 139
