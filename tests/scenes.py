"""A storm with an off-centre eye, and its track, for the tests of imagery readers."""

from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import zoo
from helpers import storm_at
from zoo.loading.discovery import read_files
from zoo.storms.geography import displace, distance_km

TRACK = "storm_id,time,lat,lon,wind_kt\n" + "".join(
    f"{storm},2010-07-12 {hour},{place},80\n"
    for storm, place in (("inside", "20,130"), ("outside", "20,-60"))
    for hour in ("00:00", "06:00")
)
NOON = pd.to_datetime(["2010-07-12 03:00", "2010-07-12 03:30"])
UNIX = {"units": "seconds since 1970-01-01T00:00:00Z"}
OVERPASS_SECONDS = 1278903600 + 2400


def scene(lats, lons):
    """The eye is 60 km east and 30 km north of the track, which shows any flip."""
    return storm_at(distance_km(*displace(20, 130, 60, 30), lats, lons))


def along_track(path, **options):
    Path("track.csv").write_text(TRACK)
    return zoo.load_data(path, track="track.csv", **options)


def assert_same_frames(data, original, within_km=400):
    near = data.frames.grid.radius < within_km
    for channel in data.frames.channels:
        ours, theirs = (each.frames.kelvin(channel)[:, near] for each in (data, original))
        np.testing.assert_allclose(ours, theirs, atol=0.6)  # OpenCV 4 interpolates in coarser steps


def skipped_by(path):
    """What the readers say that they left out, without the folders of the files."""
    sources = read_files([Path(path)], zoo.Registry().catalogue)
    return [each.rpartition("/")[2] for source in sources for each in source.skipped]


def write_overpass(path, passes=1, flag=1):
    """Of TC PRIMED. The storm has moved on by the overpass, 40 minutes after the image."""
    lats, lons = np.meshgrid(np.arange(26, 14, -0.05), np.arange(124, 136, 0.05), indexing="ij")
    groups = {
        "overpass_metadata": {"basin": "WP", "season": 2010, "cyclone_number": 3},
        "overpass_storm_metadata": {
            "storm_latitude": 20.3,
            "storm_longitude": 129.6,
            "intensity": 75,
            "central_min_pressure": 967,
        },
    }
    time = {"time": ("time", OVERPASS_SECONDS + 9000 * np.arange(passes), UNIX)}
    xr.Dataset().to_netcdf(path)
    for group, values in groups.items():
        content = {name: ("time", [value] * passes) for name, value in values.items()}
        xr.Dataset(content, time).to_netcdf(path, "a", group=group)
    if flag is None:
        return
    infrared = {
        "infrared_availability_flag": ("time", [flag]),
        "storm_latitude": ("time", [20.0], {"standard_name": "latitude"}),
        "storm_longitude": ("time", [130.0], {"standard_name": "longitude"}),
        "R5_time": ("R5_time", np.arange(101), UNIX),
        "IRWIN": (("ny", "nx"), scene(lats, lons), {"units": "K"}),
    }
    coordinates = {
        "time": ("time", [OVERPASS_SECONDS - 2400], UNIX),
        "latitude": (("ny", "nx"), lats),
        "longitude": (("ny", "nx"), lons),
    }
    xr.Dataset(infrared, coordinates).to_netcdf(path, "a", group="infrared")
