"""A storm's latest fix in words, for the terminal and for plots."""

from collections.abc import Sequence

import pandas as pd

from zoo.results.changes import CHANGES
from zoo.storms.targets import ESTIMATE, INTERVAL, Quantity
from zoo.storms.wind import to_whole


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
        lines.append(f"{target.words}: {_amount(row, target)}")
        if target.is_wind:
            changes = [f"{signed(row[n])} kt in {h} h" for n, h in CHANGES.items() if n in row]
            lines.append("  " + ", ".join([row["category"], *changes]))
        parts = zip(target.parts, target.each_part(), strict=True)
        sizes = [f"{p.upper()} {number(row[q.estimate], q)}" for p, q in parts if q.estimate in row]
        if sizes:
            lines.append("  " + ", ".join(sizes))
    return lines


def _amount(row: pd.Series, target: Quantity) -> str:
    amount = f"{number(row[target.estimate], target)} {target.unit}"
    low, high = (number(row.get(target.column(name)), target) for name in INTERVAL)
    return f"{amount} ({low} to {high})" if low and high else amount
