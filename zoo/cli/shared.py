"""Options and printing that several commands share."""

import json
import shutil
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import click

import zoo

as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
registry = click.option(
    "--registry",
    multiple=True,
    metavar="FILE",
    help="Add this registry file, and run its plugins.",
    callback=lambda context, option, files: zoo.Registry(*files),
)
track = click.option("--track", multiple=True, metavar="FILE", help="A best track, or forecasts.")
agency = click.option("--agency", help="Whose winds to take from a track that has several.")
convert = click.option("--convert", help="Between averaging periods: wmo, traditional or koba.")
device = click.option("--device", default="auto", show_default=True, help="cpu, cuda[:N] or mps.")
figures = click.option(
    "--figures", type=click.Choice(["png", "svg", "pdf"]), help="Also save figures."
)


def _settings(
    context: click.Context, option: click.Parameter, pairs: Iterable[str]
) -> dict[str, Any]:
    from zoo.base.yaml_files import parse_yaml

    for pair in pairs:
        if "=" not in pair:
            raise zoo.ZooError(f"--set {pair}: write KEY=VALUE, such as dcnn.epochs=5")
    return {
        key: parse_yaml(value, f"--set {key}") for key, value in (p.split("=", 1) for p in pairs)
    }


settings = click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    callback=_settings,
    help="Override a parameter: dcnn.epochs=5, or epochs=5 for every model that has it.",
)


def print_json(content: Any) -> None:
    click.echo(json.dumps(content, indent=1, default=str))


def print_rows(rows: Any, as_json: bool = False) -> None:
    """A list of dictionaries or a DataFrame, as aligned columns or as JSON."""
    if not isinstance(rows, list):
        rows = rows.astype(object).where(rows.notna(), None).to_dict("records")
    if as_json:
        print_json(rows)
    elif rows:
        click.echo("\n".join(_aligned(rows)))


def _aligned(rows: list[Mapping[str, Any]]) -> list[str]:
    columns = []
    for name in rows[0]:
        cells = [name, *(_text(row[name]) for row in rows)]
        is_number = all(isinstance(row[name], int | float | None) for row in rows)
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if is_number else cell.ljust(width) for cell in cells])
    lines = ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]
    room = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    start = sum(len(column[0]) + 2 for column in columns[:-1])  # only the last column is cut short
    room = max(room, start + 30)
    return [line if len(line) <= room else line[: room - 1] + "…" for line in lines]


def _text(value: Any) -> str:
    text = "" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
    return printable(text)


def printable(text: str) -> str:
    return text if text.isprintable() else repr(text)[1:-1]
