"""Commands that apply and verify fitted strategies."""

import sys
from typing import Any

import click

import zoo
from zoo.cli import shared


@click.command()
@click.argument("model")
@click.argument("inputs", nargs=-1)
@shared.track
@shared.agency
@click.option("--at", metavar="LAT,LON", help="A first guess of the centre, such as 15.2,-135.")
@click.option("--time", metavar="TIME", help="Of the one picture, or of the one to choose.")
@click.option(
    "--storm", metavar="ID", help="With no INPUTS, fetch it. Otherwise it names or chooses one."
)
@click.option("--from", "start", metavar="TIME", help="The earliest picture to fetch.")
@click.option("--until", metavar="TIME", help="The latest picture to fetch.")
@click.option("--every", metavar="3h", help="The time between pictures to fetch.")
@click.option("--mirror", metavar="URL", help="One address that stands in for all hosts.")
@click.option("--km-per-pixel", type=float, help="Of a plain picture with the storm at its middle.")
@click.option(
    "--scale",
    metavar="WARM:COLD",
    help="Its kelvin at grey 0 and 255, a name such as mcidas, or a table of greys or colours.",
)
@click.option(
    "--format", "form", help="csv, json, netcdf or atcf; by default from the suffix of -o."
)
@click.option("-o", "--output", metavar="FILE", help="Write here instead of to standard output.")
@click.option(
    "--plot", is_flag=False, flag_value="estimates.png", metavar="[FILE]", help="Draw each storm."
)
@click.option(
    "--averaging", "averaging_minutes", type=int, metavar="MINUTES", help="Winds wanted: 1 or 10."
)
@click.option(
    "--inspect/--no-inspect",
    default=True,
    help="Check each picture and its centre first. Without that, a spoiled one gets a wrong wind.",
)
@shared.convert
@shared.settings
@shared.registry
@shared.device
def estimate(
    model: str, inputs: tuple[str, ...], form: str | None, output: str | None, **options: Any
) -> None:
    """Apply MODEL (a shipped name, a folder, a run id or a models:/ URI) to INPUTS.

    With no INPUTS, --storm AL092021 or --storm 'Ida 2021' fetches that storm's track and imagery.
    """
    from zoo.cli.terminal import print_estimates
    from zoo.workflows.estimating import writer_for

    registry, at_terminal = options["registry"], not output and sys.stdout.isatty()
    writer = writer_for(output, form, registry)  # a wrong name should cost no waiting
    if at_terminal and isinstance(writer, zoo.BinaryWriter) and writer.binary:
        raise zoo.ZooError(f"{form} is binary: name a file with -o")
    fitted = zoo.load_model(model, registry, options["settings"])
    heads = [each.averaging_minutes for each in fitted.winds] if fitted.other_winds else []
    if isinstance(writer, zoo.OneStandardWriter) and writer.averaging_minutes in heads:
        options["averaging_minutes"] = writer.averaging_minutes
    table = zoo.estimate(fitted, inputs or None, **options)
    if at_terminal and not form:
        print_estimates(table, registry.catalogue)
        return
    content = zoo.write_estimates(table, output, form, registry)
    if not output:
        click.echo(content, nl=False)


@click.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--track", multiple=True, required=True, metavar="FILE", help="The best track.")
@click.option(
    "--tolerance",
    "tolerance_minutes",
    type=click.FloatRange(0, 1440),
    default=90,
    show_default=True,
    metavar="MINUTES",
    help="How far a fix may be from a case.",
)
@click.option(
    "--near-aircraft",
    "aircraft_hours",
    is_flag=False,
    flag_value=3.0,
    type=click.FloatRange(0, 240),
    metavar="[HOURS]",
    help="Keep only cases this near an aircraft fix (3 hours).",
)
@click.option("--technique", "techniques", multiple=True, help="Score only these.")
@shared.agency
@shared.convert
@shared.registry
@shared.as_json
def score(files: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Verify estimates (our own, or another technique's fixes) on the cases that they share."""
    board = zoo.score(files, **options)
    if as_json:
        shared.print_rows(board, True)
        return
    click.echo(board.attrs["caption"])
    shared.print_rows(board.drop(columns="really_worse_than").dropna(axis=1, how="all"))
    for note in board.attrs["notes"]:
        click.echo(note)


COMMANDS: list[click.Command] = [estimate, score]
