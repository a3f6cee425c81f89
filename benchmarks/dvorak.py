"""Our Dvorak analysis against the operational ADT, and the centre finder against visible eyes."""

import numpy as np
import pandas as pd
from common import SHARED, heading, row
from scipy import ndimage

import zoo
from zoo_adt.centre import locate

GROUPS = {
    "EYE": "eye",
    "UNI": "cdo",
    "EMB": "cdo",
    "IRR": "cdo",
    "RCD": "cdo",
    "CRV": "band",
    "SHE": "shear",
}


def against_operational():
    tracks = sorted(SHARED.glob("samples/tracks/hurdat2/*"))
    ours = zoo.estimate("adt", SHARED / "data/nasa", track=tracks).dropna(subset="ci")
    listed = zoo.load_data(SHARED / "data/adt").table[
        ["storm_id", "time", "ci", "scene", "constraint"]
    ]
    pairs = pd.merge_asof(
        *(table.sort_values("time") for table in (ours, listed)),
        on="time",
        by="storm_id",
        direction="nearest",
        tolerance=pd.Timedelta(minutes=30),
        suffixes=("", "_listed"),
    ).dropna(subset="ci_listed")
    heading("Rows", "Storms", "Pairs", "Same scene group", "Mean CI difference", "Mean absolute")
    for label, part in (
        ("all", pairs),
        ("no microwave adjustment", pairs[pairs["constraint"] != "MW"]),
    ):
        same = part["scene"].str[:3].map(GROUPS) == part["scene_listed"].str[:3].map(GROUPS)
        apart = part["ci"] - part["ci_listed"]
        row(
            label,
            part["storm_id"].nunique(),
            len(part),
            same.mean(),
            apart.mean(),
            apart.abs().mean(),
        )


def visible_eye(kelvin, grid):
    """The centroid of a closed warm spot near the best-track centre, found without the finder."""
    smooth = ndimage.gaussian_filter(kelvin, 0.7)
    peak = np.unravel_index(np.where(grid.radius < 35, smooth, 0).argmax(), smooth.shape)
    wall = np.median(kelvin[(grid.radius > 50) & (grid.radius < 110)])
    spots = ndimage.label(smooth > (smooth[peak] + wall) / 2)[0]
    eye = spots == spots[peak]
    is_clear = smooth[peak] - wall > 15 and grid.radius[eye].max() < 80
    return [axis[eye].mean() if is_clear else np.nan for axis in grid.offsets]


def centre_finder():
    data = zoo.load_data(SHARED / "data/wpac")
    data, random = data.take(np.flatnonzero(data.in_split("test"))), np.random.default_rng(0)
    grid, turn = data.frames.grid, random.uniform(0, 2 * np.pi, len(data))
    guesses = data.frames.centred_on(50 * np.sin(turn), 50 * np.cos(turn))
    start = guesses.shifts[:, ::-1] * [1, -1] * grid.km_per_pixel
    found = start + [locate(each.kelvin()[0], grid, False)[:2] for each in guesses.batches(1)]
    eyes = np.array([visible_eye(each.kelvin()[0], grid) for each in data.frames.batches(1)])
    strong, clear = data.winds >= 85, ~np.isnan(eyes[:, 0])
    heading("Test frames, first guess 50 km off", "Frames", "Within 15 km", "Mean error (km)")
    for label, rows, error in (
        ("85 kt or more with a clear eye, against the eye", strong & clear, found - eyes),
        (
            "85 kt or more, against the eye or else the best track",
            strong,
            found - np.nan_to_num(eyes),
        ),
        ("85 kt or more, against the best track", strong, found),
        ("the best track itself against those clear eyes", strong & clear, eyes),
        ("below 64 kt, against the best track", data.winds < 64, found),
    ):
        km = np.hypot(*error[rows].T)
        row(label, len(km), np.mean(km <= 15), float(km.mean()))


against_operational()
centre_finder()
