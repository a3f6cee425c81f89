"""Commands that describe, cache and fetch data."""

import re
from pathlib import Path
from typing import Any

import click

import zoo
from zoo.cli import shared

MOST_SEASONS = 200


@click.group()
def data() -> None:
    """Describe, cache or fetch a data set."""


@data.command()
@click.argument("inputs", nargs=-1, required=True)
@shared.track
@shared.agency
@shared.convert
@click.option(
    "--sheet", metavar="FILE", help="Where to save the contact sheet; by default under ZOO_HOME."
)
@shared.registry
@shared.as_json
def info(inputs: tuple[str, ...], sheet: str | None, as_json: bool, **options: Any) -> None:
    """Storms, frames, period, cadence, intensities, what was dropped, and a contact sheet."""
    from zoo.reporting.frames import picture_format

    if sheet:
        picture_format(Path(sheet))  # a wrong name should cost no waiting
    summary = zoo.describe_data(zoo.load_data(inputs, **options), sheet)
    if as_json:
        return shared.print_json(summary)
    histogram = summary.pop("intensity_kt")
    for name, value in summary.items():
        if isinstance(value, dict):
            value = "; ".join(f"{key}: {count}" for key, count in value.items()) or "none"
        click.echo(f"{name.replace('_', ' '):<15}{value}")
    for label, count in histogram.items():
        click.echo(
            f"{label + ' kt':<11}{count:>8} {'█' * round(40 * count / max(histogram.values()))}"
        )


@data.command()
@click.argument("inputs", nargs=-1, required=True)
@shared.track
@shared.agency
@shared.convert
@shared.registry
def prepare(inputs: tuple[str, ...], **options: Any) -> None:
    """Decode and regrid pictures into the cache. Only new and changed files are done."""
    prepared = zoo.load_data(inputs, **options)
    click.echo(f"{len(prepared.usable_rows()):,} of {len(prepared):,} rows are ready")


def _seasons(context: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[int]:
    seasons: set[int] = set()
    for text in given:
        span = re.fullmatch(r"(\d{4})(?:-(\d{4}))?", text.strip())
        if not span or not (years := range(int(span[1]), int(span[2] or span[1]) + 1)):
            raise click.BadParameter(f"'{text}' is no year, nor a span like 2010-2016")
        if len(years) > MOST_SEASONS:
            raise click.BadParameter(f"'{text}' is over {MOST_SEASONS} seasons")
        seasons.update(years)
    return sorted(seasons)


@data.command()
@click.argument("name", required=False)
@click.option(
    "--season", "seasons", multiple=True, callback=_seasons, help="A year, or a span: 2010-2016."
)
@click.option("--storm", "storms", multiple=True, help="A name, or the archive's identifier.")
@click.option("--to", "folder", metavar="DIR", help="By default under ZOO_HOME.")
@click.option(
    "--mirror", metavar="URL", help="Stands in for all hosts, or is a copy of the official folder."
)
@shared.registry
def download(name: str | None, registry: zoo.Registry, **options: Any) -> None:
    """Fetch NAME from its official location, or print how to. Without NAME, list the choices."""
    if not name:
        sources = registry.catalogue.of_kind("download")
        return shared.print_rows(
            [{"name": key, "about": each.summary} for key, each in sources.items()]
        )
    click.echo(zoo.download(name, registry=registry, **options))


COMMANDS: list[click.Command] = [data]
