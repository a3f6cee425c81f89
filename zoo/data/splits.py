"""Puts every storm in exactly one split, and deals storms into folds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from zoo.data.dataset import SPLITS, Dataset
from zoo.data.grid import Array
from zoo.data.tables import plain_name, text_column
from zoo.errors import ZooError, listed, unknown
from zoo.files import digest

VALIDATION_SHARE = 0.15
DEFAULT_FOLDS = 5
SPELLINGS = {"training": "train", "val": "validation", "valid": "validation", "testing": "test"}


def assign_splits(data: Dataset, rule: Mapping[str, Any] | None = None) -> Dataset:
    """The data with a checked `split` column. Storms in no split get ''."""
    rule = data.split if rule is None else rule
    table = data.table
    if {"train", "validation", "test"} & rule.keys():
        split = _by_season(table, rule)
    elif "column" in rule or ("split" in table and "folds" not in rule):
        split = _by_column(table, plain_name(rule.get("column", "split")))
    else:
        split = _by_fold(table, rule.get("folds", DEFAULT_FOLDS), rule.get("fold", 0))
    named = split.replace("", np.nan).groupby(table["storm_id"])
    if len(twice := named.nunique().loc[lambda count: count > 1]):
        both = " and ".join(named.get_group(twice.index[0]).dropna().unique())
        raise ZooError(f"a storm must lie in one split, but {listed(twice.index)} lies in {both}")
    split = named.transform("first").fillna("").astype(str)
    data = replace(data, table=table.assign(split=split))
    if "validation" not in rule and not (split == "validation").any():
        data = _draw_validation(data)
    scored = ~np.isnan(data.winds) & (table["reason"] == "").to_numpy()
    if not scored.any():
        raise ZooError(
            f"{data.name} has no labelled rows: give a best track,"
            f" or a column wind_kt (it has {listed(table.columns, 20)})"
        )
    if (storms := table["storm_id"][scored].nunique()) < len(SPLITS):
        raise ZooError(f"{data.name} has {storms} labelled storms: a split would be empty")
    for name in SPLITS:
        if not (scored & data.in_split(name)).any():
            raise ZooError(f"the {name} split of {data.name} is empty: no usable, labelled rows")
    return data


def _by_column(table: pd.DataFrame, column: str) -> pd.Series:
    if column not in table:
        raise ZooError(f"split: {unknown('column', column, table.columns)}")
    split = text_column(table, column).str.lower().replace(SPELLINGS)
    for value in set(split.unique()) - {*SPLITS, ""}:
        raise ZooError(f"the column '{column}' has an {unknown('split', value, SPLITS)}")
    return split


def _by_season(table: pd.DataFrame, rule: Mapping[str, Any]) -> pd.Series:
    splits: dict[int, str] = {}
    for name in SPLITS:
        for season in rule.get(name, []):
            if splits.setdefault(season, name) != name:
                raise ZooError(f"the season {season} is in two splits: {splits[season]} and {name}")
    return table["season"].map(splits).fillna("" if "train" in rule else "train")


def _by_fold(table: pd.DataFrame, folds: int, fold: int) -> pd.Series:
    if folds < 2 or not 0 <= fold < folds:
        raise ZooError("split: 'folds' is at least 2, and 'fold' counts from 0 to one below it")
    storms = sorted(table["storm_id"].unique(), key=digest)
    return pd.Series(np.where(table["storm_id"].isin(storms[fold::folds]), "test", "train"))


def _draw_validation(data: Dataset) -> Dataset:
    """Storms evenly spaced by peak wind. No seed enters, so all runs share the same ones."""
    storms = _by_peak(data, "train")
    count = min(max(round(VALIDATION_SHARE * len(storms)), 2), len(storms) // 2)
    drawn = [storms[int((index + 0.5) * len(storms) / count)] for index in range(count)]
    split = data.table["split"].mask(data.table["storm_id"].isin(drawn), "validation")
    return replace(data, table=data.table.assign(split=split))


def assign_folds(data: Dataset, folds: int) -> Array:
    """Each row's fold, or -1 outside train and validation. Folds get like shares of both."""
    storms = _by_peak(data, "train") + _by_peak(data, "validation")
    fold_of = {storm: index % folds for index, storm in enumerate(storms)}
    return np.asarray(data.table["storm_id"].map(fold_of).fillna(-1), dtype=int)


def _by_peak(data: Dataset, split: str) -> list[str]:
    rows = data.in_split(split)
    peaks = pd.Series(data.winds[rows]).groupby(data.table["storm_id"].to_numpy()[rows]).max()
    return sorted(peaks.dropna().index, key=lambda storm: (-peaks[storm], digest(storm)))
