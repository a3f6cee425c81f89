"""The scores on `hurricane`'s card: python benchmarks/hurricane.py [DIR/hurricane-recipe]

With the folder of the run that made it, also the scores out of fold.
"""

import logging
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import SHARED, heading, row
from situations import situations

import zoo

SIZES = ("r34", "r50", "r64", "rmw")
logging.disable()


def rmse(errors):
    return float(np.sqrt(np.nanmean(np.square(errors))))


def inside(table, truth, low, high):
    known = table.dropna(subset=[truth, low])
    return f"{known[truth].between(known[low], known[high]).mean():.0%}"


def wind_row(label, table):
    table = table.dropna(subset=["estimate_kt", "best_track_kt"])
    if len(table):
        errors, width = (
            table["estimate_kt"] - table["best_track_kt"],
            table["high_kt"] - table["low_kt"],
        )
        cover = inside(table, "best_track_kt", "low_kt", "high_kt")
        row(label, len(table), rmse(errors), errors.mean(), cover, width.mean())


def tested(corpus, **options):
    data = zoo.load_data(SHARED / "data" / corpus)
    return zoo.estimate("hurricane", data.take(np.flatnonzero(data.in_split("test"))), **options)


def on_test_storms():
    tables = {
        "wpac-jtwc": tested("wpac-jtwc"),
        "nasa": tested("nasa"),
        "wpac": tested("wpac", averaging_minutes=10),
    }
    heading("Test storms", "Frames", "RMSE", "Bias", "Inside", "Width")
    for name, table in tables.items():
        wind_row(f"{name}, {(table['reason'] != '').sum()} refused", table)
    heading("Test storms", "Target", "RMSE", "MAE", "Inside")
    columns = {"pressure": ("mslp", "hpa", "best_track_hpa")}
    columns |= {size: (size, "nmi", f"best_track_{size}_nmi") for size in SIZES}
    for name, table in tables.items():
        for target, (stem, unit, truth) in columns.items():
            if truth in table:
                errors = table[f"{stem}_{unit}"] - table[truth]
                cover = inside(table, truth, f"{stem}_low_{unit}", f"{stem}_high_{unit}")
                row(name, target, rmse(errors), errors.abs().mean(), cover)


def relations():
    """Over its own wind and r34, so that only the relation differs."""
    data = zoo.load_data(SHARED / "data/wpac-jtwc")
    data = data.take(np.flatnonzero(data.in_split("test")))
    registry = zoo.Registry(Path(__file__).with_suffix(".yaml"))
    heading("Relation, on wpac-jtwc", "MAE")
    for name, estimate, truth in (
        ("courtney-knaff", "mslp_hpa", "best_track_hpa"),
        ("chavas-knaff", "rmw_nmi", "best_track_rmw_nmi"),
        ("willoughby", "rmw_nmi", "best_track_rmw_nmi"),
    ):
        table = zoo.estimate(f"over-hurricane-{name}", data, registry=registry)
        row(name, (table[estimate] - table[truth]).abs().mean())


def out_of_fold(folder):
    table = pd.read_csv(folder / "predictions.csv", parse_dates=["time"], low_memory=False)
    table = table[table["split"] != "test"].reset_index(drop=True)
    heading("Out of fold", "Frames", "RMSE", "Bias", "Inside", "Width")
    for label, rows in situations(table).items():
        wind_row(label, table[rows])


on_test_storms()
relations()
if sys.argv[1:]:
    out_of_fold(Path(sys.argv[1]))
