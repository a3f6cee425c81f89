"""Checks and arranges what components return: a table, with a `reason` for each row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.storms.targets import ESTIMATE, STANDARD_TARGETS, WIND, Quantity
from zoo.storms.wind import WindStandard, for_comparison

REASON, WARNING = "reason", "warning"


def as_columns(result: Any, rows: int, boundaries: int) -> pd.DataFrame:
    """What `predict` returned, checked and named."""
    if boundaries:
        values = np.asarray(result, float)
        if values.shape != (rows, boundaries + 1) or (np.abs(values.sum(axis=1) - 1) > 1e-3).any():
            raise ZooError(
                f"predict() must return {boundaries + 1} probabilities that sum to 1 a row"
            )
        return pd.DataFrame(values, columns=[f"p{index}" for index in range(boundaries + 1)])
    if not isinstance(result, pd.DataFrame):
        values = np.asarray(result, float)
        result = pd.DataFrame({ESTIMATE: values} if values.ndim == 1 else {})
    if ESTIMATE not in result or len(result) != rows:
        raise ZooError(f"predict() must return {rows} winds, or a table with '{ESTIMATE}'")
    others = [name for name, kind in result.dtypes.items() if kind.kind in "iuf" and kind != "f8"]
    return result.astype(dict.fromkeys(others, float))


def mean_of_fits(parts: list[pd.DataFrame], boundaries: int) -> pd.DataFrame:
    if not parts:
        return as_columns(np.empty((0, boundaries + 1) if boundaries else 0), 0, boundaries)
    if len(parts) == 1:
        return parts[0]
    table = pd.concat(parts)
    ways = {name: "mean" if kind.kind == "f" else "first" for name, kind in table.dtypes.items()}
    return table.groupby(level=0).agg(ways)


def with_reasons(table: pd.DataFrame, inherited: Array) -> pd.DataFrame:
    own = table[REASON].fillna("").to_numpy(object) if REASON in table else ""
    return table.assign(**{REASON: pd.Series(np.where(inherited == "", own, inherited), dtype=str)})


def none_given(target: Quantity) -> str:
    return f"an earlier stage gave no {target.words}"


def as_wind(table: pd.DataFrame, target: Quantity) -> pd.DataFrame:
    """One target's columns under the wind's names."""
    names = target.wind_names(table.columns)
    return table[list(names)].rename(columns=names)


def as_target(table: pd.DataFrame, target: Quantity) -> pd.DataFrame:
    """The reverse. Columns that the target has no name for are left out."""
    names = {name: own for name in table if (own := target.column(name))}
    return table[list(names)].rename(columns=names)


def within_range(values: pd.Series, target: Quantity) -> pd.Series:
    """A slight overshoot, such as a radius below zero, is clipped. More is no estimate at all."""
    slack, found = (target.high - target.low) / 10, values.to_numpy(float)
    is_near = (found >= target.low - slack) & (found <= target.high + slack)
    return pd.Series(np.where(is_near, found.clip(target.low, target.high), np.nan), values.index)


def in_standard(
    table: pd.DataFrame,
    targets: Sequence[Quantity],
    own: Sequence[WindStandard],
    wanted: WindStandard,
    conversion: str | None,
) -> pd.DataFrame:
    """With the `wanted` wind leading. `own` is the table's standard, and then its other winds'."""
    periods = [each.averaging_minutes for each in own]
    if wanted.averaging_minutes in (periods[0], None) or periods[0] is None:
        return table
    if wanted.averaging_minutes in periods:
        names = {}
        for target in (*STANDARD_TARGETS, *targets):  # a component may give more than was asked
            becomes = target.led_by(wanted.averaging_minutes, periods[0])
            for name, wind_name in target.wind_names(table.columns).items():
                names[name] = becomes.column(wind_name)
        return table.rename(columns=names)
    leading = as_wind(table, WIND)
    # A spread or a category's probability cannot be converted.
    table = table.drop(columns=[name for name in leading if name == "sd_kt" or name[:2] == "p_"])
    others = {name for each in targets if each != WIND for name in each.wind_names(table.columns)}
    for name in table.filter(regex="_kt$"):
        if name not in others:
            table[name] = for_comparison(table[name].to_numpy(float), own[0], wanted, conversion)
    return table


def unmirrored(table: pd.DataFrame, targets: Sequence[Quantity], southern: Array) -> pd.DataFrame:
    """Every step sees a storm as a northern one. This gives southern ones their true quadrants."""
    swapped = {
        each.estimate: table[each.estimate].mask(southern, table.get(each.mirror_image.estimate))
        for each in targets
        if each.mirror_image != each
    }
    return table.assign(**swapped)
