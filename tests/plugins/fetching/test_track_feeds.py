"""Finding storms and their tracks, through dead, stale and empty feeds."""

import gzip
import json
from pathlib import Path

import pandas as pd
import pytest

import zoo
from mirror import deck
from zoo.loading.hosts import Network
from zoo.loading.lookup import look_up, with_forecast

NOW = pd.Timestamp.now("UTC").tz_localize(None)
CYCLE = (NOW - pd.Timedelta("3h")).floor("6h")  # the newest that has arrived
YEAR = CYCLE.year
UCAR, EMC = "/repository/data/", "/gc_wmb/vxt/DECKS/"
IBTRACS = "/data/international-best-track-archive-for-climate-stewardship-ibtracs/v04r01/access/"
NHC_LIST, STORM = "/CurrentStorms.json", f"WP05{YEAR}"


def ago(*hours):
    return [CYCLE - pd.Timedelta(hours=each) for each in hours]


def vitals(mirror, time, *storms, folder="atmos"):
    path = f"/pub/data/nccf/com/gfs/prod/gfs.{time:%Y%m%d/%H}/{folder}/gfs.t{time:%H}z.syndata"
    mirror.pages[f"{path}.tcvitals.tm00"] = "".join(
        f"JTWC {number} {name:9} {time:%Y%m%d %H%M} {place} 290 051 0985 1006 0300 31 040"
        " 0150 0150 0100 0120 D\n"
        for number, name, place in storms
    )


def nhc_list(mirror, *storms, time=CYCLE):
    entries = [
        {"id": storm, "name": name, "latitudeNumeric": 25.1, "longitudeNumeric": -80.0}
        | {"intensity": "45", "pressure": "1001", "lastUpdate": f"{time.isoformat()}.000Z"}
        for storm, name in storms
    ]
    mirror.pages[NHC_LIST] = json.dumps({"activeStorms": entries})


def find(mirror, storm):
    found = look_up(storm, hosts := Network(mirror.url), zoo.Registry().catalogue)
    return found, " ".join(hosts.notes)


def active(mirror):
    found = zoo.active_storms(mirror=mirror.url)
    return [(storm.storm_id, storm.name) for storm in found.storms], " ".join(found.notes)


def test_a_name_is_found_in_the_best_tracks_and_remembered(mirror, shared):
    hurdat, name = shared / "samples/tracks/hurdat2", "hurdat2-1851-2024-040425.txt"
    mirror.pages["/data/hurdat/"] = f'<a href="{name}">'
    mirror.pages[f"/data/hurdat/{name}"] = next(hurdat.glob("*atl*")).read_bytes()
    found, notes = find(mirror, "Ida 2021")
    assert (found.storm_id, found.tracks.names["AL092021"], notes) == ("AL092021", "Ida", "")
    with pytest.raises(zoo.ZooError, match="did you mean 'Henri 2021'"):
        find(mirror, "Henry 2021")
    mirror.pages["/atcf/archive/2021/bal092021.dat.gz"] = gzip.compress(
        deck("AL09", ["2021-08-29"], 25, -88).encode()
    )
    mirror.requests.clear()
    assert find(mirror, "IDA 2021")[0].paths[0].name == "bal092021.dat.gz"
    assert len(mirror.requests) == 1


def test_two_storms_of_one_name_are_both_offered(mirror):
    mirror.pages[f"{IBTRACS}csv/ibtracs.since1980.list.v04r01.csv"] = (
        "SID,NAME,ISO_TIME,LAT,LON,USA_ATCF_ID,USA_WIND\n"
        "1997100N10250,LINDA,1997-09-10 00:00:00,15,-108,EP141997,50\n"
        "1997300N10110,LINDA,1997-11-01 00:00:00,8,110,WP301997,50\n"
        "1997350S10170,SUSAN,1997-12-20 00:00:00,-10,170,SH111998,50\n"
    )
    with pytest.raises(zoo.ZooError, match="several storms; choose from EP141997, WP301997"):
        find(mirror, "Linda 1997")
    assert {find(mirror, f"Susan {year}")[0].storm_id for year in (1997, 1998)} == {"SH111998"}


@pytest.mark.parametrize(
    ("storm", "options", "words"),
    [
        ("Ida", {}, 'a name and year such as "Ida 2021"'),
        ("../../etc", {}, "found no track"),
        ("AL492021", {}, "found no track of 'AL492021'"),
        ("Ida 2021", {}, "found no list of the storms of 2021"),
        ("Ida 2999", {}, "has not begun"),
        ("AL092021", {"every": "3"}, "like 3h or 30min"),
        ("AL092021", {"every": "1min"}, "too often"),
        ("AL092021", {"start": "03/04/2021"}, "is ambiguous"),
        ("AL092021", {"start": "2021-09-02", "until": "2021-09-01"}, "is after the end"),
        ("AL092021", {"mirror": "mirror.example"}, "is not an address"),
        ("AL102021", {"track": "bal092021.dat"}, "has no storm 'AL102021'; it has AL092021"),
        ("AL092021", {"track": "bal092021.dat", "every": "10min"}, "the limit is 5,000"),
        ("Ida 2021", {"track": "bal092021.dat", "start": "2021-11-05"}, "runs from 2021-08-29"),
    ],
)
def test_a_mistake_is_put_in_words(mirror, storm, options, words):
    Path("bal092021.dat").write_text(deck("AL09", pd.date_range("2021-08-29", periods=40), 25, -88))
    with pytest.raises(zoo.ZooError, match=words):
        zoo.fetch_storm(storm, **{"mirror": mirror.url} | options)


def test_the_fresher_of_jtwc_s_two_sources_is_used_and_then_the_cache(mirror):
    first, second = f"{UCAR}bdecks_open/{YEAR}/b{STORM.lower()}.dat", f"{EMC}b{STORM.lower()}.dat"
    mirror.pages = {second: deck(STORM, ago(18, 12), 15, 140)}
    assert find(mirror, STORM)[0].span[1] == ago(12)[0]
    mirror.pages[first] = deck(STORM, ago(18), 15, 140)
    assert find(mirror, STORM)[0].span[1] == ago(12)[0]
    mirror.pages[first] = deck(STORM, ago(18, 12, 6, 0), 15, 140)
    assert find(mirror, STORM)[0].span[1] == CYCLE
    mirror.pages[first] = "Service moved\n"
    found, notes = find(mirror, STORM)
    assert (found.span[1], "something that cannot be used" in notes) == (CYCLE, True)
    mirror.is_dead = True
    found, notes = find(mirror, STORM)
    assert (found.span[1], "the cached copy is used" in notes) == (CYCLE, True)


def test_tcvitals_carries_on_a_stale_deck_and_replaces_an_earlier_invest_s(mirror):
    invest = f"WP90{YEAR}"
    mirror.pages[f"{EMC}b{STORM.lower()}.dat"] = deck(STORM, ago(30, 24), 15, 140, "FIVE")
    mirror.pages[f"{EMC}b{invest.lower()}.dat"] = deck(invest, ago(900), 5, 110, "INVEST")
    for time in ago(24, 12, 0):
        vitals(mirror, time, ("05W", "MAWAR", "155N 1395E"), ("90W", "INVEST", "100N 1600E"))
    found, notes = find(mirror, STORM)
    assert found.tracks.table["time"].tolist() == ago(30, 24, 12, 0)
    # 31 m/s is 60 kt.
    last = zoo.load_data(found.paths).table.iloc[-1]
    assert last[["name", "lat", "lon", "wind_kt"]].tolist() == ["Mawar", 15.5, 139.5, 60]
    assert f"the deck of {STORM} is stale" in notes
    assert find(mirror, invest)[0].tracks.table["lon"].tolist() == [160] * 3


def test_two_invests_of_one_number_are_both_found(mirror):
    for time in ago(6, 0):
        vitals(mirror, time, ("90S", "INVEST", "120S 0900E"), ("90P", "INVEST", "140S 1700E"))
    storms = [storm for storm, _ in active(mirror)[0]]
    assert sorted(find(mirror, storm)[0].tracks.table["lon"][0] for storm in storms) == [90, 170]


def test_an_active_storm_is_followed_along_its_forecast_up_to_now(mirror):
    storm = f"AL05{YEAR}"
    nhc_list(mirror, (storm.lower(), "Erin"))
    mirror.pages[f"/atcf/btk/b{storm.lower()}.dat"] = deck(storm, ago(6, 0), 25, -80, "ERIN")
    forecast = deck(storm, ago(0), 25, -80, technique="OFCL", leads=(0, 12, 24))
    mirror.pages[f"/atcf/aid_public/a{storm.lower()}.dat.gz"] = gzip.compress(forecast.encode())
    found = find(mirror, f"Erin {YEAR}")[0]
    found = with_forecast(found, Network(mirror.url), zoo.Registry().catalogue)
    later = pd.Series([CYCLE.timestamp() / 3600 + 8]).to_numpy()
    lat, _, origin = found.tracks.centres(storm, later)
    assert (lat[0], origin[0]) == (pytest.approx(25.8), "forecast")
    with pytest.raises(zoo.ZooError, match="found no picture"):
        zoo.fetch_storm(storm, mirror=mirror.url, every="1h")
    assert mirror.asked(f"{NOW:%Y%%2F%j%%2F%H}")
    assert not mirror.asked(f"{NOW + pd.Timedelta('2h'):%Y%%2F%j%%2F%H}")


def test_active_storms_come_from_both_lists_without_a_renumbered_invest(mirror):
    nhc_list(mirror, (f"al05{YEAR}", "Erin"), ("../evil", "<b>"))
    storms = ("95L", "INVEST", "248N 0795W"), ("05W", "MAWAR", "155N 1395E")
    vitals(mirror, CYCLE, *storms, ("90W", "INVEST", "100N 1600E"), folder="obs")
    found, notes = active(mirror)
    assert found == [(f"AL05{YEAR}", "Erin"), (STORM, "Mawar"), (f"WP90{YEAR}", "")]
    assert notes == "NHC's list has 1 storms that cannot be read"
    assert zoo.active_storms(mirror=mirror.url).storms[1] == zoo.ActiveStorm(
        STORM, "Mawar", CYCLE, 15.5, 139.5
    )


def test_an_empty_season_is_told_from_dead_and_stale_feeds(mirror):
    found, notes = active(mirror)
    assert (found, notes.count("cannot be had")) == ([], 2)
    nhc_list(mirror, (f"al05{YEAR}", "Erin"), time=ago(48)[0])
    vitals(mirror, ago(24)[0])
    found, notes = active(mirror)
    assert (len(found), notes.count("is stale")) == (1, 2)
    nhc_list(mirror)
    vitals(mirror, CYCLE)
    assert active(mirror) == ([], "")
    mirror.is_dead = True
    assert "www.nhc.noaa.gov is not answering" in active(mirror)[1]
