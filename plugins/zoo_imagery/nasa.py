"""The NASA IMPACT tropical storm wind competition, in DrivenData's or torchgeo's layout."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import zoo
from zoo_imagery import NASA_STEP, NASA_WARMEST

log = logging.getLogger(f"zoo.{__name__}")

SPLITS = {"train": "training_set", "test": "test_set"}
OCEANS = {1: "EP", 2: "AL"}
# Measured against HURSAT and ADT, not published: a 10-degree box, and linear in kelvin.
BOX_KM, USUAL_LATITUDE = 10 * zoo.geography.KM_PER_DEGREE, 18
LEVELS = (NASA_WARMEST - NASA_STEP * np.arange(256)).astype(np.float32)


class Nasa:
    def recognises(self, path: Path, head: bytes) -> bool:
        return not head and bool(_splits_in(path))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        skipped: list[str] = []
        table = pd.concat([_folder(path, skipped) for path in paths], ignore_index=True)
        return zoo.Source(table, wind=zoo.WindStandard("NHC", 1), skipped=skipped)


def _splits_in(folder: Path) -> list[str]:
    return [split for split, stem in SPLITS.items() if (folder / f"{stem}_features.csv").is_file()]


def _folder(folder: Path, skipped: list[str]) -> pd.DataFrame:
    present = _splits_in(folder)
    table = pd.concat([_split(folder, split, skipped) for split in present], ignore_index=True)
    training_storms = table["storm_id"][table["split"] == "train"]
    continued = (table["split"] == "test") & table["storm_id"].isin(training_storms)
    if continued.any():
        count = table["storm_id"][continued].nunique()
        log.warning(
            "%d test storms continue training storms, so they are trained on, not tested", count
        )
        table.loc[continued, "split"] = "train"
    start = pd.Series(pd.Timestamp(0), table.index)
    if (folder / "storms.csv").is_file():
        storms = zoo.tables.read_table(folder / "storms.csv", ["storm_id"]).set_index("storm_id")
        storms = storms.reindex(columns=["start_utc", "atcf_id", "name"]).reindex(table["storm_id"])
        start = pd.Series(pd.to_datetime(storms["start_utc"]).to_numpy()).fillna(start)
        table["alias"] = storms["atcf_id"].to_numpy()
        if storms["name"].notna().any():
            table["name"] = storms["name"].str.title().replace("Unnamed", None).to_numpy()
    table["time"] = zoo.to_seconds(start + pd.to_timedelta(table.pop("relative_time"), "s"))
    scales = [(LEVELS, "")] * len(table)
    if (folder / "calibration.csv").is_file():
        scales = [
            each or (LEVELS, "")
            for each in zoo.pictures.calibrations(folder / "calibration.csv", table["time"])
        ]
    table["picture"] = [
        zoo.pictures.centred_picture(f"{folder}/{name}", levels, _pixel_km, tag)
        for name, (levels, tag) in zip(table["image"], scales, strict=True)
    ]
    return table if "test" in present else table.drop(columns="split")


def _split(folder: Path, split: str, skipped: list[str]) -> pd.DataFrame:
    features, labels = (folder / f"{SPLITS[split]}_{part}.csv" for part in ("features", "labels"))
    table = zoo.tables.read_table(
        features, ["image_id", "storm_id", "relative_time"], ["relative_time"], skipped
    )
    if labels.is_file():
        winds = zoo.tables.read_table(labels, ["image_id", "wind_speed"], ["wind_speed"], skipped)
        winds = winds.drop_duplicates(["image_id", "wind_speed"])
        disputed = winds["image_id"].duplicated(keep=False)
        for line, image in winds["image_id"][disputed].items():
            skipped.append(f"{labels}:{line}: another row gives {image} a different wind")
        winds = winds[~disputed]
        wind = table["image_id"].map(winds.set_index("image_id")["wind_speed"])
        table["wind_kt"] = wind.where(wind.between(1, zoo.wind.MAX_WIND_KT))
    if "ocean" in table:
        table["basin"] = table.pop("ocean").map(OCEANS)
    images = f"{split}/" + table.pop("image_id") + ".jpg"
    return table.assign(split=split, image=images)


def _pixel_km(shape: tuple[int, ...], lat: float) -> tuple[float, float]:
    narrowing = float(np.cos(np.radians(USUAL_LATITUDE if np.isnan(lat) else lat)))
    return BOX_KM / shape[0], BOX_KM * narrowing / shape[1]
