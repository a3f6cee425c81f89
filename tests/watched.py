"""A folder of wide pictures and b-decks, as a receiving station would fill them."""

from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import zoo
from helpers import storm_at
from zoo.storms.geography import distance_km
from zoo.workflows.watching import watch

# So that hour 12 is less than an hour ago.
START = pd.Timestamp(datetime.now(UTC).replace(tzinfo=None)).floor("h") - pd.Timedelta(hours=12)
YEAR = START.year
STORM, OTHER, INVEST = f"AL05{YEAR}", f"AL06{YEAR}", f"AL90{YEAR}"
WEST, EAST = -52, -38  # where the pictures have their storms, at 15 N


def at(hour):
    return START + pd.Timedelta(hours=hour)


def pictures(*hours, storms=(WEST, EAST)):
    """The storms' clouds widen and cool by the hour, so that a wind depends on the past."""
    Path("in").mkdir(exist_ok=True)
    lats, lons = np.arange(8, 22, 0.06), np.arange(-59, -31, 0.06)
    for hour in hours:
        kelvin = np.full((len(lats), len(lons)), 295, np.float32)
        for lon in storms:
            storm = storm_at(distance_km(15, lon, lats[:, None], lons))
            kelvin = np.minimum(kelvin, 295 - (295 - storm) * (0.86 + hour % 24 / 100))
        about = {"units": "K", "long_name": "brightness temperature"}
        layers = {"Tb": (("time", "lat", "lon"), kelvin[None].astype("f4"), about)}
        xr.Dataset(layers, {"time": [at(hour)], "lat": lats, "lon": lons}).to_netcdf("new.nc")
        Path("new.nc").replace(file(hour))  # HDF5 cannot write a file that a watcher has open


def file(hour):
    return Path(f"in/ir{hour}.nc")


def deck(storm=STORM, hours=(0, 6, 12), lon=WEST, wind=90):
    Path("decks").mkdir(exist_ok=True)
    lines = [
        f"{storm[:2]}, {storm[2:4]}, {at(hour):%Y%m%d%H},   , BEST,   0, 150N, {-10 * lon:4.0f}W,"
        f" {wind:3},  970, HU,\n"
        for hour in hours
    ]
    (path := Path(f"decks/b{storm.lower()}.dat")).write_text("".join(lines))
    return path


def one_round(**options):
    """As after a restart. Returns the page."""
    options = {"track": "decks", "model": "adt", "out": "out"} | options
    return watch("in", once=True, **options).read_text()


def written(storm=STORM):
    return Path(f"out/{storm}.csv").read_bytes()


def hours_in(storm=STORM):
    times = pd.to_datetime(pd.read_csv(f"out/{storm}.csv")["time"]).dt.tz_localize(None)
    return ((times - START) / pd.Timedelta(hours=1)).tolist()


def batch(storm=STORM, form="csv", model="adt"):
    table = zoo.estimate(model, "in", track="decks")
    return zoo.write_estimates(table[table["storm_id"] == storm], form=form)
