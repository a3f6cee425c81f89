"""Commands over the run history."""

from typing import Any

import click

import zoo
from zoo.cli import shared


@click.command()
@click.argument("pair", nargs=-1, metavar="[RUN RUN]")
@click.option("--name", default="*", help="Strategies, with wildcards.")
@click.option("--data", default="*", help="Data sets, with wildcards.")
@click.option("--where", default="", help="An MLflow filter, such as 'metrics.test_rmse < 9'.")
@click.option(
    "--sort", default="started", show_default=True, help="Or test_rmse, validation_rmse, name..."
)
@click.option("--limit", type=click.IntRange(0), default=50, show_default=True, help="0 for all.")
@shared.as_json
def runs(pair: tuple[str, ...], as_json: bool, limit: int, **options: Any) -> None:
    """List past runs, or show why two differ."""
    if len(pair) not in (0, 2):
        raise click.UsageError("give two run ids to compare, or none")
    table = zoo.compare_runs(*pair) if pair else zoo.runs(limit=limit or None, **options)
    if table.empty:
        click.echo("nothing differs" if pair else "no runs found", err=True)
    shared.print_rows(table, as_json)


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=5000, show_default=True)
@click.option("--browser/--no-browser", default=True, help="Open a browser.")
def ui(port: int, browser: bool) -> None:
    """Browse the history in the MLflow UI, on loopback or on your tracking server."""
    zoo.ui(port, browser)


@click.command()
@click.argument("runs", nargs=-1, required=True)
@click.option("-o", "--out", default="report.html", show_default=True, help="A page or a folder.")
@shared.figures
def report(runs: tuple[str, ...], out: str, figures: str | None) -> None:
    """Write a page that compares RUNS, given as ids or result folders."""
    click.echo(zoo.report(runs, out, figures))


@click.command()
@click.argument("model")
@click.argument("name")
@click.option("--alias", default="champion", show_default=True)
@shared.registry
def promote(model: str, name: str, alias: str, registry: Any) -> None:
    """Register MODEL (a run id, a shipped name or a folder) as a new version of NAME."""
    click.echo(zoo.promote(model, name, alias, registry))


COMMANDS: list[click.Command] = [runs, ui, report, promote]
