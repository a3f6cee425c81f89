"""A fitted model on degraded test storms: python benchmarks/real_conditions.py MODEL DATA"""

import logging
import sys
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
from common import heading, row

import zoo
from zoo.dataset.splits import assign_splits
from zoo.imagery.preparation import prepare_in_memory
from zoo.storms.geography import offsets_km

logging.disable()
model, data = zoo.load_model(sys.argv[1]), assign_splits(zoo.load_data(sys.argv[2]))
data = data.take(np.flatnonzero(data.in_split("test") & (data.table["reason"] == "")))
data = data.take(np.flatnonzero(data.storm % 2 == 0))  # every second storm, to halve the time
random, grid = np.random.default_rng(0), data.frames.grid


def redrawn(frames, change=lambda kelvin: kelvin):
    """The data with other pixels, prepared as new pictures would be."""
    pictures = [
        zoo.Picture(None, lambda _, each=each: {"ir": change(each.kelvin()[0])})
        for each in frames.batches(1)
    ]
    new, reasons = prepare_in_memory(pictures, *np.zeros((2, len(frames))), grid)
    return replace(data, frames=new, table=data.table.assign(reason=reasons))


def coarser(kelvin):
    side = round(grid.pixels * grid.km_per_pixel / 8)
    coarse = cv2.resize(kelvin, (side, side), interpolation=cv2.INTER_AREA)
    return zoo.Target(grid).from_centred(coarse, grid.pixels * grid.km_per_pixel / side)


def with_bad_lines(kelvin):
    is_bad = random.random((len(kelvin), 1)) < 0.005
    return kelvin + is_bad * random.normal(0, 25, is_bad.shape)


def cropped(km):
    is_outside = np.maximum(*map(np.abs, grid.offsets)) > km / 2
    return redrawn(data.frames, lambda kelvin: np.where(is_outside, np.nan, kelvin))


def changed(source, **columns):
    return replace(source, table=source.table.assign(**columns))


def extrapolated():
    """Centres carried on from the fixes of 12 and 6 hours earlier."""
    timeline, place = zoo.Timeline(data.storm, data.hours), data.table[["lat", "lon"]].to_numpy()
    six, twelve = timeline.nearest_before(6, 0.1), timeline.nearest_before(12, 0.1)
    guess = np.where(((six >= 0) & (twelve >= 0))[:, None], 2 * place[six] - place[twelve], place)
    moved = redrawn(data.frames.centred_on(*offsets_km(*place.T, *guess.T)))
    return changed(moved, lat=guess[:, 0], lon=guess[:, 1], centre="typed")


def report(label, degraded, rows=slice(None)):
    table = clean if degraded is data else zoo.estimate(model, degraded)
    errors = table["estimate_kt"] - table["best_track_kt"]
    before = (clean["estimate_kt"] - clean["best_track_kt"]).iloc[rows]
    rmse, earlier = (float((each**2).mean() ** 0.5) for each in (errors, before))
    width, refused = (table["high_kt"] - table["low_kt"]).mean(), (table["reason"] != "").mean()
    row(label, rmse, f"{rmse / earlier - 1:+.0%}", errors.mean(), width, f"{refused:.1%}")


clean = zoo.estimate(model, data)
heading("Condition", "RMSE (kt)", "Change on the same rows", "Bias", "Interval width", "Refused")
report("as recorded", data)
turn = random.uniform(0, 2 * np.pi, len(data))
astray = redrawn(data.frames.centred_on(50 * np.sin(turn), 50 * np.cos(turn)))
report("typed centres 50 km off", changed(astray, centre="typed"))
for shift in (2, -2):
    report(f"calibration {shift:+} K", redrawn(data.frames, lambda kelvin: kelvin + shift))
report("8 km pixels", redrawn(data.frames, coarser))
report("one scan line in 200 bad", redrawn(data.frames, with_bad_lines))
for km in (720, 500):
    report(f"pictures {km} km wide", cropped(km))
kept = np.flatnonzero(random.random(len(data)) > 1 / 3)
report("a third of the frames missing", data.take(kept), kept)
report("one picture alone", changed(data, storm_id=data.table.index.astype(str)))
peak = pd.Series(data.winds).fillna(0).groupby(data.storm).transform("idxmax")
late = np.flatnonzero(np.arange(len(data)) >= peak)
report("records that start at their peak", data.take(late), late)
if data.table["lat"].notna().all():
    report("centres extrapolated for 6 hours", extrapolated())
    report("no position", changed(data, lat=np.nan, lon=np.nan))
    report("moved to the Atlantic", changed(data, lon=data.table["lon"] - 190, basin="AL"))
    south = redrawn(data.frames, np.flipud)
    place = {"lat": -data.table["lat"], "lon": data.table["lon"] - 60, "basin": "SH"}
    report("mirrored into the Indian Ocean", changed(south, **place))
