"""What the live page says of a storm, from hand-made rows."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

import zoo
from zoo.reporting.cards import card_of
from zoo.reporting.live_page import Entry, live_page
from zoo.results.applying import Applied
from zoo.storms.targets import STANDARD_TARGETS
from zoo.workflows.records import carries_on

NOON = datetime(2026, 9, 1, 12, tzinfo=UTC)
FIX = {
    "storm_id": "AL052026",
    "name": "EDOUARD",
    "estimate_kt": 85.4,
    "low_kt": 74,
    "high_kt": 97.5,
    "category": "H2",
    "change_6h_kt": 5,
    "change_24h_kt": -12,
    "mslp_hpa": 968,
    "mslp_low_hpa": 960,
    "mslp_high_hpa": 975,
    "r34_nmi": 110,
    "r34_low_nmi": 80,
    "r34_high_nmi": 150,
    "r34_ne_nmi": 140,
    "reason": "",
    "warning": "centre moved 60 km N to fit the picture",
}


def card(*rows, beside_kt=90):
    times = pd.date_range(end="2026-09-01 12:00", periods=len(rows), freq="3h")
    table = pd.DataFrame(rows).assign(time=times)
    beside = table[["time"]].assign(estimate_kt=beside_kt, reason="", warning="")
    table.attrs["model"], beside.attrs["model"] = "ours", "adt"
    applied = Applied(table, zoo.Dataset(table), None, zoo.WindStandard("NHC", 1))
    return card_of(applied, beside, STANDARD_TARGETS)


def html(entry, hours_later=0):
    now = NOON + timedelta(hours=hours_later)
    return live_page({"AL052026": entry}, [], {}, now, timedelta(0)).decode()


def words(entry, **options):
    body = html(entry, **options).partition("<body>")[2]
    return " ".join(re.sub("<[^>]*>", " ", body).split())


def test_the_whole_fix_is_shown_with_its_intervals():
    said = words(Entry(card(FIX), {}))
    for part in (
        "Edouard (AL052026)",
        "85 kt H2 90% interval: 74 to 98 kt",
        "maximum wind 85 kt 74 to 98 90 kt",
        "central pressure 968 hPa 960 to 975",
        "radius of 34 kt winds NE 140 110 nmi 80 to 150",
        "+5 kt in 6 h, -12 kt in 24 h",
        "Warning: centre moved 60 km N",
    ):
        assert part in said


@pytest.mark.parametrize(
    ("knots", "said"), [(99, []), (100, ["adt gives 100 kt, which is 15 kt higher"])]
)
def test_a_disagreement_is_pointed_out(knots, said):
    found = card(FIX | {"warning": ""}, beside_kt=knots).warnings
    assert [each.removeprefix("Disagreement: ") for each in found] == said


def test_a_picture_after_the_track_s_end_is_compared_with_its_last_wind():
    found = card(FIX | {"best_track_kt": 120}, FIX | {"warning": ""}).warnings
    assert found == ["Disagreement: the track at 09:00 gives 120 kt, which is 35 kt higher"]


def test_a_refused_latest_picture_leads_and_the_older_wind_has_its_own_time():
    refused = {"storm_id": "AL052026", "reason": "no storm here", "warning": "", "category": ""}
    entry = Entry(card(FIX, refused), {})
    assert 'class="wind"' not in html(entry)
    expected = "No estimate no storm here The last estimate was 85 kt, at 2026-09-01 09:00 UTC"
    assert expected in words(entry)
    assert "last estimate" not in words(Entry(card(refused | {"estimate_kt": np.nan}), {}))


def test_a_storm_turns_stale_and_then_leaves_if_it_is_not_followed():
    entry = Entry(card(FIX, FIX), {})
    assert ['"storm stale"' in html(entry, hours) for hours in (4.4, 4.5)] == [False, True]
    assert "<h2>Edouard" in html(entry, 100)
    ended = replace(entry, is_followed=False)
    assert "no longer in the feed" in words(ended, hours_later=47)
    assert "No active storms. Earlier storms Edouard" in words(ended, hours_later=48)


def test_a_note_stays_text_and_shows_no_password():
    notes = ["could not fetch http://me:secret@127.0.0.1/<b>"] * 3
    page = live_page({}, notes, {}, NOON, timedelta(0)).decode()
    assert page.count("could not fetch http://127.0.0.1/&lt;b&gt;") == 3


@pytest.mark.parametrize(
    ("hours", "lons", "expected"),
    [
        ((6, 12), (-179.6, -179), True),  # side by side, across the date line
        ((6, 12), (176, 176), False),
        ((18, 24), (-176, -175), True),  # 320 km on, after 6 hours
        ((18, 24), (-174, -173), False),
        ((42, 48), (-179, -179), False),
    ],
)
def test_one_record_carries_on_from_another(hours, lons, expected):
    def path(hours, lons):
        return pd.DataFrame({"time": pd.to_datetime(hours, unit="h"), "lat": 15, "lon": lons})

    assert carries_on(path((0, 12), (179, -179)), path(hours, lons)) == expected
