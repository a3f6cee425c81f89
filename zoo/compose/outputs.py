"""Checks and arranges what components return: a table, with a `reason` for each row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.base.table import Table, or_empty
from zoo.storms.targets import ESTIMATE, INTERVAL, STANDARD_TARGETS, WIND, Quantity
from zoo.storms.wind import WindStandard, for_comparison

REASON, WARNING = "reason", "warning"


def as_columns(result: Any, rows: int, boundaries: int) -> Table:
    """What `predict` returned, checked and named."""
    if boundaries:
        values = np.asarray(result, float)
        if values.shape != (rows, boundaries + 1) or (np.abs(values.sum(axis=1) - 1) > 1e-3).any():
            raise ZooError(
                f"predict() must return {boundaries + 1} probabilities that sum to 1 a row"
            )
        return Table({f"p{index}": each for index, each in enumerate(values.T)}, rows)
    if isinstance(result, pd.DataFrame):
        result = Table.of(result)
    elif not isinstance(result, Table):
        values = np.asarray(result, float)
        result = Table({ESTIMATE: values}, len(values)) if values.ndim == 1 else Table({}, 0)
    if ESTIMATE not in result or len(result) != rows:
        raise ZooError(f"predict() must return {rows} winds, or a table with '{ESTIMATE}'")
    table: Table = result.updated({name: result.numbers(name) for name in result.names_of("iuf")})
    return table


def mean_of_fits(parts: list[tuple[Array, Table]], rows: int, boundaries: int) -> Table:
    """From each fit's rows and its results there. What is no number is the first fit's."""
    if not parts:
        nothing = as_columns(np.empty((0, boundaries + 1) if boundaries else 0), 0, boundaries)
        parts = [(np.empty(0, int), nothing)]
    first, *others = tables = [table.spread(own, rows) for own, table in parts]
    if not others:
        return first
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        given = [table[name] for table in tables if name in table]
        columns[name] = mean_of_known(given) if given[0].dtype.kind == "f" else _first_known(given)
    return Table(columns, rows)


def mean_of_known(columns: Sequence[Array] | Array) -> Array:
    """NaN where none is known."""
    is_known = ~np.isnan(columns)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.where(is_known, columns, 0).sum(axis=0) / is_known.sum(axis=0))


def _first_known(columns: Sequence[Array]) -> Array:
    found = columns[0]
    for values in columns[1:]:
        found = np.where(pd.isna(found), values, found)
    return found


def first_reason(first: Array, second: Array) -> Array:
    return np.where(first == "", second, first)


def with_reasons(table: Table, inherited: Array) -> Table:
    reasons = first_reason(inherited, or_empty(table[REASON])) if REASON in table else inherited
    return table.updated({REASON: reasons})


def joined_warnings(columns: Sequence[Array]) -> Array:
    """Each row's warnings in one text, none of them twice."""
    said = [each for each in columns if (each != "").any()]
    if len(said) < 2:
        return said[0] if said else columns[0]
    rows = ("; ".join(row).split("; ") for row in zip(*said, strict=True))
    return np.array(["; ".join(filter(None, dict.fromkeys(row))) for row in rows], object)


def none_given(target: Quantity) -> str:
    return f"an earlier stage gave no {target.words}"


def as_wind(table: pd.DataFrame, target: Quantity) -> pd.DataFrame:
    """One target's columns under the wind's names."""
    names = target.wind_names(table.columns)
    return table[list(names)].rename(columns=names)


def plausible(table: Table, targets: Sequence[Quantity], is_classes: bool) -> Table:
    """A component's table under its targets' own names, and with no impossible value."""
    first, *further = targets
    main = next(iter(table)) if is_classes else ESTIMATE
    found = table.numbers(main) if first.is_wind else _within_range(table.numbers(main), first)
    is_plausible = (found >= first.low) & (found <= first.high)
    is_unexplained = (table[REASON] == "") & ~is_plausible
    unexplained = f"no plausible value was found for the {first.words}"
    reasons = np.where(is_unexplained, unexplained, table[REASON])
    estimates = {main: found, **{name: table[name] for name in INTERVAL if name in table}}
    for target in further:
        estimates[target.estimate] = _within_range(table.numbers(target.estimate), target)
    table = table.updated(Table(estimates, len(table)).blanked(reasons != "").columns)
    if first != WIND:  # columns that it has no name for are left out
        table = table.only({name: own for name in table if (own := first.column(name))})
    return table.updated({REASON: reasons})


def _within_range(values: Array, target: Quantity) -> Array:
    """A slight overshoot, such as a radius below zero, is clipped. More is no estimate at all."""
    slack = (target.high - target.low) / 10
    is_near = (values >= target.low - slack) & (values <= target.high + slack)
    return np.where(is_near, values.clip(target.low, target.high), np.nan)


def in_standard(
    table: Table,
    targets: Sequence[Quantity],
    own: Sequence[WindStandard],
    wanted: WindStandard,
    conversion: str | None,
) -> Table:
    """With the `wanted` wind leading. `own` is the table's standard, and then its other winds'."""
    periods = [each.averaging_minutes for each in own]
    if wanted.averaging_minutes in (periods[0], None) or periods[0] is None:
        return table
    if wanted.averaging_minutes in periods:
        names = {name: name for name in table}
        for target in (*STANDARD_TARGETS, *targets):  # a component may give more than was asked
            becomes = target.led_by(wanted.averaging_minutes, periods[0])
            for name, wind_name in target.wind_names(table).items():
                names[name] = str(becomes.column(wind_name))
        return table.only(names)
    # A spread or a category's probability cannot be converted.
    table = table.without(*(n for n in WIND.wind_names(table) if n == "sd_kt" or n[:2] == "p_"))
    others = {name for each in targets if each != WIND for name in each.wind_names(table)}
    winds = [name for name in table if name.endswith("_kt") and name not in others]
    return table.updated(
        {name: for_comparison(table.numbers(name), own[0], wanted, conversion) for name in winds}
    )


def unmirrored(table: Table, targets: Sequence[Quantity], southern: Array) -> Table:
    """Every step sees a storm as a northern one. This gives southern ones their true quadrants."""
    if not southern.any():
        return table
    swapped = {
        each.estimate: np.where(southern, table.numbers(other.estimate), table[each.estimate])
        for each in targets
        if (other := each.mirror_image) != each
    }
    return table.updated(swapped)
