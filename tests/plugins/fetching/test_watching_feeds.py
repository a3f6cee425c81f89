"""`zoo watch` on named and active storms, from a real S3 server on loopback."""

import functools
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import zoo
from mirror import deck, goes, goes_key, storm_near
from zoo.workflows.watching import watch

CYCLE = (pd.Timestamp.now("UTC").tz_localize(None) - pd.Timedelta("3h")).floor("6h")
STORM, INVEST, GULF = f"AL05{CYCLE.year}", f"AL90{CYCLE.year}", (25, -90)
VITALS = "/pub/data/nccf/com/gfs/prod/gfs.{0:%Y%m%d/%H}/atmos/gfs.t{0:%H}z.syndata.tcvitals.tm00"


def ago(*hours):
    return [CYCLE - pd.Timedelta(hours=each) for each in hours]


@functools.cache
def disk():
    return goes(storm_near(*GULF), *GULF, rows=600)


def publish(mirror, storm, *hours, name="ERIN"):
    mirror.pages[f"/atcf/btk/b{storm.lower()}.dat"] = deck(storm, ago(*hours), *GULF, name)


def scans(mirror, *hours):
    for time in ago(*hours):
        mirror.put(*goes_key(time, 19), disk())


def listed(mirror, *storms):
    fix = {"latitudeNumeric": GULF[0], "longitudeNumeric": GULF[1], "lastUpdate": f"{CYCLE}Z"}
    entries = [{"id": storm.lower(), "name": "Erin", **fix} for storm in storms]
    mirror.pages["/CurrentStorms.json"] = json.dumps({"activeStorms": entries})
    mirror.pages[VITALS.format(CYCLE)] = ""


def one_round(mirror, **options):
    options = {"model": "adt", "every": "6h", "out": "out", "mirror": mirror.url} | options
    return watch(once=True, **options).read_text()


def times(storm=STORM):
    return pd.to_datetime(pd.read_csv(f"out/{storm}.csv")["time"].str[:16]).tolist()


def test_a_season_from_quiet_to_active_to_dead_feeds_and_back(mirror, cold_cache):
    listed(mirror)
    assert "No active storms" in one_round(mirror)

    listed(mirror, STORM)
    publish(mirror, STORM, 6, 0)
    scans(mirror, 6 - 1 / 6, 0)  # the first stands in for a late scan
    page = one_round(mirror)
    assert f"<h2>Erin ({STORM})" in page
    scans(mirror, 6)
    one_round(mirror)
    fetched = zoo.fetch_storm(STORM, every="6h", mirror=mirror.url)
    expected = zoo.write_estimates(zoo.estimate("adt", fetched.files, track=fetched.tracks))
    assert Path(f"out/{STORM}.csv").read_bytes() == expected
    assert len(times()) == 2

    mirror.is_dead = True
    shutil.rmtree(cold_cache)
    page = one_round(mirror)
    assert "is not answering" in page
    assert f"<h2>Erin ({STORM})" in page
    assert "no longer in the feed" not in page
    assert Path(f"out/{STORM}.csv").read_bytes() == expected

    mirror.is_dead = False
    listed(mirror)
    assert "no longer in the feed" in one_round(mirror)


def test_a_named_invest_is_followed_to_its_number(mirror):
    listed(mirror)
    publish(mirror, INVEST, 12, 6, name="INVEST")
    scans(mirror, 12, 6, 0)
    assert f"{INVEST}" in one_round(mirror, storms=INVEST.lower())
    del mirror.pages[f"/atcf/btk/b{INVEST.lower()}.dat"]
    listed(mirror, STORM)
    publish(mirror, STORM, 0)
    for _ in range(2):
        page = one_round(mirror, storms=INVEST.lower())
        assert page.count("<h2>") == page.count(f"Formerly {INVEST}") == 1
        assert times() == ago(12, 6, 0)
        listed(mirror)


def test_a_wrong_name_is_an_error_that_spares_the_other_storms(mirror):
    publish(mirror, STORM, 0)
    scans(mirror, 0)
    with pytest.raises(zoo.ZooError, match="found no track of 'nonsense'"):
        one_round(mirror, storms=["nonsense", STORM])
    assert times() == ago(0)
    with pytest.raises(zoo.ZooError, match="not a time between pictures"):
        one_round(mirror, every="often")
