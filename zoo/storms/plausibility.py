"""Finds what no storm does: leaps across a basin, and winds in other units."""

import logging
from collections.abc import Iterator

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.storms.geography import distance_km
from zoo.storms.targets import PRESSURE
from zoo.storms.times import hours_of
from zoo.storms.units import OTHER_SPEEDS

log = logging.getLogger(__name__)

LONGEST_STORM_GAP_DAYS = 60
# No storm has moved faster, and the slack is for two fixes that disagree.
FASTEST_KMH, SLACK_KM = 200, 400
MOST_STRAYS = 0.03  # of a storm's rows
SAY_THE_UNIT = "write the unit in the header, as in 'Wind (m/s)', or in a row beneath it"


def refuse_jumps(table: pd.DataFrame, origin: str) -> None:
    """Refuse a storm with more stray positions than a slip or two would explain."""
    for fixes, strays in _strays(table):
        if len(strays) > MOST_STRAYS * len(fixes):
            jump = _jumps(fixes).argmax()
            before, after = fixes.iloc[jump - 1], fixes.iloc[jump]
            km = distance_km(before["lat"], before["lon"], after["lat"], after["lon"])
            raise ZooError(
                f"{origin}: the storm {after['storm_id']} jumps {km:,.0f} km in"
                f" {after['hours'] - before['hours']:.3g} hours, at {after['time']:%Y-%m-%d %H:%M}:"
                " two storms need two identifiers, or a position or a time is wrong"
            )


def has_jumps(table: pd.DataFrame) -> bool:
    return bool(_jumps(_fixes(table)).any())


def without_jumps(table: pd.DataFrame, origin: str) -> tuple[pd.DataFrame, list[str]]:
    """The table less the rows that lie too far from the rest of their storm, each described."""
    rows = [row for _, strays in _strays(table) for row in strays]
    if not rows:
        return table, []
    notes = [
        f"{origin}: {storm_and_time(table.iloc[row])} lies too far from the storm's other positions"
        for row in rows
    ]
    return table.iloc[np.delete(np.arange(len(table)), rows)], notes


def _strays(table: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, list[int]]]:
    """Each storm that jumps, and its rows that cannot be joined to its longest stretch."""
    fixes = _fixes(table)
    for storm in fixes["storm_id"][_jumps(fixes)].unique():
        own, strays = fixes[fixes["storm_id"] == storm], []
        stretches = [stretch for _, stretch in own.groupby(_jumps(own).cumsum())]
        kept, *others = sorted(stretches, key=len, reverse=True)
        for stretch in others:
            together = pd.concat([kept, stretch]).sort_index()
            if _jumps(together).any():
                strays += stretch["row"].tolist()
            else:
                kept = together
        yield own, strays


def _fixes(table: pd.DataFrame) -> pd.DataFrame:
    """The rows that have a storm and a position, in order of storm and time."""
    fixes = table.reindex(columns=["storm_id", "time", "lat", "lon"])
    fixes = fixes.assign(row=np.arange(len(table)), hours=hours_of(table["time"])).dropna()
    return fixes.sort_values(["storm_id", "hours"], kind="stable", ignore_index=True)


def _jumps(fixes: pd.DataFrame) -> Array:
    """Whether each fix is too far from the one before."""
    lat, lon, hours = (fixes[name].to_numpy(float) for name in ("lat", "lon", "hours"))
    km = distance_km(np.roll(lat, 1), np.roll(lon, 1), lat, lon)
    too_far = km > SLACK_KM + FASTEST_KMH * (hours - np.roll(hours, 1))
    return np.asarray(too_far & fixes["storm_id"].duplicated().to_numpy())


def storm_and_time(row: pd.Series) -> str:
    return f"{row.get('storm_id', 'a storm')} at {row['time']:%Y-%m-%d %H:%M}"


def question_wind_units(table: pd.DataFrame, origin: str) -> None:
    """Refuse labels that are clearly not in knots, and warn of those that hardly are."""
    if "wind_kt" not in table or table["wind_kt"].isna().all():
        return
    known = table.dropna(subset="wind_kt")
    wind = known["wind_kt"].to_numpy(float)
    pressure = known.reindex(columns=["pressure_hpa"]).to_numpy(float)[:, 0]
    # The relation of Atkinson and Holliday (1977), where the pressure is low enough to tell.
    deep = (pressure > PRESSURE.low) & (pressure < 975)
    expected = 6.7 * (1010 - pressure[deep]) ** 0.644
    values = np.unique(wind)
    in_fives = _unit_of_fives(values)
    if in_fives and len(values) >= 3:
        raise ZooError(
            f"{origin}: its winds, such as {wind.max():g}, look like {in_fives}, not knots;"
            f" {SAY_THE_UNIT}"
        )
    unit = in_fives
    if deep.sum() >= 3:
        unit = unit or unit_by_ratio(wind[deep], expected)
    if len(wind) >= 4 and np.median(wind) < 30 and wind.min() < 15 and wind.max() < 95:
        unit = unit or "m/s"
    if wind.max() > 195:
        unit = unit or "km/h"
    if unit:
        log.warning(
            "%s: its winds of %g to %g are taken as knots, but look like %s. If they are, %s",
            origin, wind.min(), wind.max(), unit, SAY_THE_UNIT,
        )  # fmt: skip


def _unit_of_fives(values: Array) -> str | None:
    """Agencies give winds in steps of 5 kt, which still show in another unit."""

    def are_fives(knots: Array, tolerance: float) -> bool:
        return bool((np.abs(knots - 5 * np.round(knots / 5)) <= tolerance).all())

    if are_fives(values, 0.01):
        return None
    # The coarser their rounding, the more values it takes to rule out chance.
    rounding = 0.5 if len(values) >= 12 else 0.05 if len(values) >= 4 else 0.005
    for unit, factor in OTHER_SPEEDS.items():
        if are_fives(values * factor, rounding * factor + 0.001):
            return unit
    return None


def unit_by_ratio(wind: Array, knots: Array) -> str | None:
    """'m/s' or 'km/h' if winds are about that far from the knots that they should be near."""
    ratio = np.median(wind / knots)
    for unit in ("m/s", "km/h"):
        if 0.8 < ratio * OTHER_SPEEDS[unit] < 1.2:
            return unit
    return None


def refuse_gaps(table: pd.DataFrame) -> None:
    """Of rows sorted by storm and time."""
    gaps = table["time"].diff().dt.days.where(table["storm_id"].duplicated())
    if gaps.max() > LONGEST_STORM_GAP_DAYS:
        raise ZooError(
            f"the storm {table['storm_id'][gaps.idxmax()]} has no rows for {gaps.max():.0f} days:"
            " two storms need two identifiers, or one of its dates is wrong"
        )
