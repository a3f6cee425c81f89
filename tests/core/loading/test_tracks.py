from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import storms_table, write_table_data
from zoo.storms.geography import basin_of
from zoo.storms.targets import WIND
from zoo.storms.times import hours_of
from zoo.storms.tracks import Tracks, interpolate
from zoo.storms.wind import convert

TRACK = """storm_id,time,lat,lon,wind_kt,averaging_minutes
WP012020,2020-09-01 00:00,10,179,40,1
WP012020,2020-09-01 06:00,12,-179,60,1
WP022020,2020-09-01 00:00,30,140,90,1
WP022020,2020-09-01 06:00,30,140,90,1
"""


def along(rows, *others):
    Path("track.csv").write_text(TRACK)
    Path("rows.csv").write_text(rows)
    return zoo.load_data("rows.csv", track=["track.csv", *others]).table


def test_interpolation_stops_at_ends_missing_fixes_and_long_gaps():
    hours = np.array([-1, 0, 3, 6, 9, 30, 60, 61.0])
    found = interpolate(hours, np.array([0, 6, 12, 18, 60.0]), np.array([30, 40, np.nan, 50, 70]))
    np.testing.assert_array_equal(found, [np.nan, 30, 35, 40, np.nan, np.nan, 70, np.nan])


def test_positions_cross_the_date_line_and_run_on_for_six_hours():
    times = ["01:30", "04:30", "09:00", "12:01"]
    table = along("storm_id,time\n" + "".join(f"wp012020,2020-09-01 {time}\n" for time in times))
    expected = [[10.5, 179.5, 45], [11.5, -179.5, 55], [13, -178, np.nan], [np.nan] * 3]
    np.testing.assert_allclose(table[["lat", "lon", "wind_kt"]], expected)
    assert table["centre"].tolist() == ["typed", "typed", "extrapolated", ""]


def test_a_forecast_gives_the_centre_but_only_once_it_is_issued():
    lines = [
        ("2020090106", 0, "120N"),
        ("2020090106", 12, "160N"),
        ("2020090112", 0, "200N"),
        ("2020090112", 12, "200N"),
    ]
    deck = "".join(
        f"WP, 01, {at}, 03, JTWC, {lead:3}, {lat}, 1790W, 60, 0\n" for at, lead, lat in lines
    )
    Path("awp012020.dat").write_text(deck)
    table = along(
        "storm_id,time\nWP012020,2020-09-01 09:00\nWP012020,2020-09-01 15:00", "awp012020.dat"
    )
    assert table[["lat", "centre"]].to_numpy().tolist() == [[13, "forecast"], [20, "forecast"]]


def test_a_storm_under_another_name_is_matched_by_time_and_position():
    table = along(
        "storm_id,time,lat,lon\nmine,2020-09-01 03:00,30.2,140.1\nfar,2020-09-01 03:00,20,140"
    )
    assert table["storm_id"].tolist() == ["WP022020", "far"]
    np.testing.assert_array_equal(table["wind_kt"], [90, np.nan])


def test_an_identifier_that_names_a_distant_storm_gives_way_to_position():
    table = along("storm_id,time,lat,lon\nWP012020,2020-09-01 03:00,30.2,140.1")
    assert table.loc[0, ["storm_id", "wind_kt"]].tolist() == ["WP022020", 90]


def test_a_track_without_winds_leaves_the_labels_alone():
    Path("track.csv").write_text("storm_id,time,lat,lon,wind_kt\nA,2020-09-01,10,140,")
    Path("rows.csv").write_text("storm_id,time,wind_kt\nA,2020-09-01,50")
    assert zoo.load_data("rows.csv", track="track.csv").winds.tolist() == [50]


def test_a_table_s_own_standard_is_heeded(tmp_path):
    folder = write_table_data(
        tmp_path, storms_table(1).assign(averaging_minutes="10-min"), minutes=10
    )
    assert zoo.load_data(folder / "rows.csv").wind.averaging_minutes == 10
    with pytest.raises(zoo.ZooError, match="cannot mix 10-minute winds with NHC 1-minute"):
        zoo.load_data(write_table_data(tmp_path, storms_table(1).assign(averaging_minutes=10)))


def test_a_storm_s_identity_ignores_case_and_cannot_span_years(tmp_path):
    table = storms_table(2, 2)
    same = write_table_data(tmp_path, table.assign(storm_id=["Ana", "ANA", "Bill", "bill"]))
    assert zoo.load_data(same).storm.tolist() == [0, 0, 1, 1]
    with pytest.raises(zoo.ZooError, match="two storms need two identifiers"):
        zoo.load_data(write_table_data(tmp_path, table.assign(storm_id="Ana")))


def test_a_joined_table_may_have_the_storm_s_name_too(tmp_path):
    folder = write_table_data(tmp_path, storms_table(1, 2).assign(name="Ana"), "join: [shear.csv]")
    (folder / "shear.csv").write_text("storm_id,name,time,shear\nS00,ANA,2001-08-01 00:00,5")
    assert zoo.load_data(folder).table[["name", "shear"]].iloc[0].tolist() == ["Ana", 5]


def test_a_join_never_looks_ahead(tmp_path):
    folder = write_table_data(tmp_path, storms_table(1, 4), "join: [shear.csv]")
    (folder / "shear.csv").write_text(
        "storm_id,time,shear\nS00,2001-08-01 00:01,5\nS00,2001-08-01 06:01,9"
    )
    np.testing.assert_array_equal(zoo.load_data(folder).table["shear"], [np.nan, 5, 9, np.nan])


@pytest.mark.parametrize(
    ("name", "one", "ten"),
    [("wmo", 100, 93), ("traditional", 100, 88), ("koba", 115, 93), ("koba", 71, 67.5)],
)
def test_conversions_by_hand(name, one, ten):
    standards = zoo.WindStandard("", 1), zoo.WindStandard("", 10)
    assert convert(np.array([one]), *standards, name) == pytest.approx([ten])
    assert convert(np.array([ten]), *standards[::-1], name) == pytest.approx([one])


def test_categories_follow_the_wind_standard():
    wind = np.array([33.4, 63.4, 63.6, 105, 137, np.nan])
    assert zoo.WindStandard("", 1).categorise(wind).tolist() == ["TD", "TS", "H1", "H3", "H5", ""]
    assert zoo.WindStandard("", 10).categorise(wind).tolist() == [
        "TD",
        "STS",
        "TY",
        "VTY",
        "VTY",
        "",
    ]


def test_basins_and_land():
    places = pd.DataFrame(
        [(20, -95, "AL", 0), (14, -95, "EP", 0), (12, -82, "AL", 0), (20, 170, "WP", 0),
         (15, 88, "IO", 0), (-25, 135, "SH", 1), (38, -98, "AL", 1), (np.nan, np.nan, "", 0)]
    )  # fmt: skip
    lat, lon = places[0].to_numpy(), places[1].to_numpy()
    assert basin_of(lat, lon).tolist() == places[2].tolist()
    assert zoo.land.is_land(lat, lon).tolist() == places[3].tolist()


def test_a_scan_seconds_after_a_fix_is_at_that_fix_and_an_old_forecast_is_passed_over():
    def source(kind, **columns):
        table = pd.DataFrame({"storm_id": "A", "lon": -70.0} | columns)
        return zoo.Source(table, kind, zoo.WindStandard("NHC", 1))

    start, hour = pd.Timestamp("2026-09-05"), pd.Timedelta(hours=1)
    track = source("track", time=[start, start + 6 * hour], lat=[20.0, 21.0], wind_kt=[50, 100])
    hours = hours_of(pd.Series([start]))[0] + np.array([6.006, 9])
    for age, expected in ((6, (25, "forecast")), (24, (21.5, "extrapolated"))):
        issued = start - age * hour
        forecast = source("forecast", issued=issued, time=[start, start + 12 * hour], lat=25.0)
        tracks = Tracks([track, forecast], None, None, [WIND])
        lat, _, origin = tracks.centres("A", hours)
        assert list(zip(lat, origin, strict=True)) == [(21, "track"), expected]
    assert tracks.earlier_wind("A", hours).tolist() == [50, 100]
