"""The command that follows live storms."""

from typing import Any

import click

from zoo.cli import shared


@click.command()
@click.argument("folder", required=False)
@click.option("--out", required=True, metavar="DIR", help="For the page, and each storm's files.")
@click.option("--storm", "storms", multiple=True, metavar="ID", help="Only this one; repeatable.")
@click.option("--model", default="hurricane", show_default=True, metavar="NAME")
@click.option(
    "--beside", default="adt", show_default=True, metavar="NAME", help="A second opinion, or ''."
)
@shared.track
@shared.agency
@click.option(
    "--every", default="1h", show_default=True, metavar="TIME", help="Between fetched pictures."
)
@click.option("--mirror", metavar="URL", help="One address that stands in for all hosts.")
@click.option("--once", is_flag=True, help="Make one round, and stop.")
@click.option(
    "--interval",
    "interval_seconds",
    type=click.FloatRange(0.1, 86400),
    metavar="SECONDS",
    help="Between rounds: 5 for a folder, 120 when fetching.",
)
@shared.registry
@shared.device
def watch(folder: str | None, **options: Any) -> None:
    """Follow FOLDER, named storms or all active ones, and keep a page up to date."""
    from zoo.workflows.watching import watch

    click.echo(watch(folder, **options))


COMMANDS: list[click.Command] = [watch]
