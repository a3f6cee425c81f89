"""Estimates as a table for people: whole numbers, short headings, and notes beneath it."""

import re
import shutil
import textwrap

import click
import pandas as pd

from zoo.cli.shared import printable
from zoo.registry.catalogue import Catalogue
from zoo.registry.declarations import Column
from zoo.results.changes import CHANGES
from zoo.results.wording import latest_fix, number, signed
from zoo.storms.targets import INTERVAL, TRUTH, WIND, Quantity
from zoo.storms.wind import WindStandard

MOST_SUMMARIES = 12  # storms
NUMBER = re.compile(r"[-+.\d]*")


def print_estimates(table: pd.DataFrame, catalogue: Catalogue) -> None:
    standard = WindStandard("", table["averaging_minutes"].iloc[0])
    click.echo(f"Knots ({standard}). Research guidance, not a warning.")
    targets = [each for each in catalogue.targets.values() if each.estimate in table]
    notes = table["reason"].where(table["reason"] != "", table["warning"])
    notes = [text.split("; ") if text else [] for text in notes]
    marks = {text: str(n) for n, text in enumerate(dict.fromkeys(t for r in notes for t in r), 1)}

    columns = [("storm", table["storm_id"]), ("time", table["time"].dt.strftime("%Y-%m-%d %H:%M"))]
    for target in targets:
        columns += _columns_of(table, target)
    for name, column in catalogue.declared(Column).items():
        if column.shown and name in table and name not in [each.estimate for each in targets]:
            columns.append((name, table[name].map(_short)))
    columns.append(("note", pd.Series([",".join(marks[t] for t in row) for row in notes])))
    padded = [_padded([name, *cells]) for name, cells in columns if (cells != "").any()]
    click.echo("\n".join("  ".join(cells).rstrip() for cells in zip(*padded, strict=True)))

    room = shutil.get_terminal_size().columns
    for text, mark in marks.items():
        click.echo(textwrap.fill(f"{mark}: {printable(text)}", room, subsequent_indent="   "))
    has_more_to_say = any(not each.by_standard for each in targets)
    if has_more_to_say and table["storm_id"].nunique() <= MOST_SUMMARIES:
        for storm, rows in table.groupby("storm_id", sort=False):
            if lines := latest_fix(rows, targets):
                click.echo(f"\n{printable(storm)} at " + "\n  ".join(lines))


def _columns_of(table: pd.DataFrame, target: Quantity) -> list[tuple[str, pd.Series]]:
    def numbers(name: str | None) -> pd.Series:
        return table.reindex(columns=[name])[name].map(lambda value: number(value, target))

    heading = target.name if target.is_wind else target.stem or target.name
    columns = [(heading, numbers(target.estimate))]
    if target.by_standard:  # there is no room for the intervals of sizes
        low, high = (numbers(target.column(name)) for name in INTERVAL)
        columns.append(("90%", (low + "-" + high).where(low != "", "")))
    if target == WIND:
        columns.append(("cat", table["category"]))
        columns += [(f"{hours}h", table[name].map(signed)) for name, hours in CHANGES.items()]
        columns.append(("track", numbers(TRUTH)))
    return columns


def _padded(cells: list[str]) -> list[str]:
    """A heading and its cells. Numbers go to the right."""
    cells = [printable(cell) for cell in cells]
    width, is_number = max(map(len, cells)), all(map(NUMBER.fullmatch, cells[1:]))
    return [cell.rjust(width) if is_number else cell.ljust(width) for cell in cells]


def _short(value: object) -> str:
    if pd.isna(value):
        return ""
    return f"{value:.1f}" if isinstance(value, float) else str(value)
