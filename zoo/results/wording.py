"""A storm's latest fix in words, for the terminal, plots and pages."""

from collections.abc import Sequence

import pandas as pd

from zoo.base.columns import text_column
from zoo.results.changes import CHANGES
from zoo.storms.targets import ESTIMATE, INTERVAL, Quantity
from zoo.storms.wind import to_whole

GUIDANCE = "Research guidance, not an official warning."


def storm_name(rows: pd.DataFrame) -> str:
    """The latest, since a storm gets its name on the way. Empty if it has none."""
    names = [name for name in text_column(rows, "name") if name]
    name = str(names[-1]) if names else ""
    return name.title() if name.isupper() else name


def storm_title(rows: pd.DataFrame) -> str:
    """Such as 'Ida (AL092021)'."""
    storm, name = str(rows["storm_id"].iloc[-1]), storm_name(rows)
    return f"{name} ({storm})" if name and name.upper() != storm.upper() else storm


def number(value: float, target: Quantity) -> str:
    """Whole, unless the target's range is too narrow for that. Empty if it is missing."""
    if pd.isna(value):
        return ""
    return f"{to_whole(value):.0f}" if target.high - target.low > 100 else f"{value:.2f}"


def signed(knots: float) -> str:
    return "" if pd.isna(knots) else f"{int(to_whole(knots)):+}"


def latest_fix(rows: pd.DataFrame, targets: Sequence[Quantity]) -> list[str]:
    """Its time, and then a line for each target. Nothing if these rows have no estimate."""
    rows = rows.dropna(subset=ESTIMATE)
    if rows.empty:
        return []
    row = rows.iloc[-1].dropna()
    lines = [f"{row['time']:%Y-%m-%d %H:%M} UTC"]
    for target in targets:
        if row.get(target.estimate, 0) == 0 and not target.is_wind:
            continue
        lines.append(f"{target.words}: {amount(row, target)}")
        if target.is_wind:
            lines.append("  " + ", ".join([row["category"], *changes(row)]))
        if sizes := parts(row, target):
            lines.append(f"  {sizes}")
    return lines


def amount(row: pd.Series, target: Quantity) -> str:
    """Such as '85 kt (75 to 98)'. Empty if it is missing."""
    if not (value := number(row.get(target.estimate), target)):
        return ""
    span = interval(row, target)
    return f"{value} {target.unit} ({span})" if span else f"{value} {target.unit}"


def interval(row: pd.Series, target: Quantity) -> str:
    low, high = (number(row.get(target.column(name)), target) for name in INTERVAL)
    return f"{low} to {high}" if low and high else ""


def changes(row: pd.Series) -> list[str]:
    spans = {hours: signed(row.get(name)) for name, hours in CHANGES.items()}
    return [f"{change} kt in {hours} h" for hours, change in spans.items() if change]


def parts(row: pd.Series, target: Quantity) -> str:
    """Such as 'NE 90, SE 80, SW 40, NW 60'."""
    sizes = (number(row.get(each.estimate), each) for each in target.each_part())
    return ", ".join(f"{p.upper()} {n}" for p, n in zip(target.parts, sizes, strict=True) if n)
