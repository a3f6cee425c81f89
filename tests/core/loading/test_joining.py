"""A joined row is seen only once it was known, and comes with its age."""

import numpy as np
import pytest

import zoo
from helpers import storms_table, write_table_data

NAN = np.nan
SHIPS = """storm_id,time,shear,Received
S00,2001-08-01 00:00,5,2001080103
S00,2001-08-01 06:00,9,2001080117
S00,2001-08-01 12:00,7,2001080112
S00,2001-08-01 18:00,3,
"""


def joined(folder, more="", ships=SHIPS):
    """Rows at 00, 06, 12, 18 and 24 hours."""
    write_table_data(folder, storms_table(1, 5), f"join: [ships.csv]\n{more}")
    (folder / "ships.csv").write_text(ships)
    return zoo.load_data(folder).table


@pytest.mark.parametrize(
    ("more", "shear", "age"),
    [
        ("", [5, 9, 7, 3, 3], [0, 0, 0, 0, 6]),
        ("join_known: {ships.csv: 3}", [NAN, 5, 9, 7, 3], [NAN, 6, 6, 6, 6]),
        ("join_known: {ships.csv: 7}", [NAN, NAN, 5, 9, 7], [NAN, NAN, 12, 12, 12]),
        # The row for 06 came after the row for 12, and the row for 18 never did.
        ("join_known: {ships.csv: Received}", [NAN, 5, 7, 7, NAN], [NAN, 6, 0, 6, NAN]),
    ],
)
def test_a_row_takes_the_latest_that_was_known(tmp_path, more, shear, age):
    table = joined(tmp_path, more)
    np.testing.assert_array_equal(table[["shear", "ships_age_hours"]].T, [shear, age])


def test_a_revision_counts_from_its_own_time_and_a_forecast_from_the_time_it_is_for(tmp_path):
    ships = """storm_id,time,known_at,shear
S00,2001-08-01 00:00,2001-08-01 00:00,5
S00,2001-08-01 00:00,2001-08-01 04:00,6
S00,2001-08-01 18:00,2001-08-01 00:00,9
"""
    table = joined(tmp_path, ships=ships)
    np.testing.assert_array_equal(table["shear"], [5, 6, NAN, 9, 9])
    assert "known_at" not in table


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("{ship.csv: 3}", "did you mean 'ships.csv'"),
        ("{ships.csv: recieved}", "did you mean 'received'"),
        ("{ships.csv: shear}", "is not a date and time"),
        ("{ships.csv: -3}", "join_known"),
    ],
)
def test_a_wrong_time_of_knowing_is_refused(tmp_path, more, message):
    with pytest.raises(zoo.ZooError, match=message):
        joined(tmp_path, f"join_known: {more}")
