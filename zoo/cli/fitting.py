"""Commands that fit strategies."""

import atexit
import gc
from collections.abc import Mapping
from typing import Any

import click

import zoo
from zoo.base.errors import listed
from zoo.cli import shared

out = click.option("--out", metavar="DIR", help="For results; by default under ZOO_HOME.")
seed = click.option("--seed", type=click.IntRange(0, 2**30), default=0, show_default=True)
ray = click.option(
    "--ray", is_flag=False, flag_value="local", metavar="[ADDRESS]", help="Fit on Ray."
)


@click.command()
@click.argument("names", nargs=-1)
@click.option("--data", multiple=True, help="A registry name, a dataset.yaml, a folder or a file.")
@out
@seed
@shared.settings
@shared.registry
@shared.device
@shared.track
@shared.agency
@shared.convert
@shared.figures
@click.option("--seeds", type=click.IntRange(1), default=1, help="Repeat with this many seeds.")
@click.option("--folds", type=click.IntRange(2), help="Test on each of this many folds of storms.")
@click.option("--each-corpus", is_flag=True, help="Test on each corpus, left out of training.")
@click.option("--repeat", metavar="RUN", help="Run a tracked run again, in place of NAMES.")
@click.option("--dry-run", is_flag=True, help="Say what would be fitted and what is cached.")
@ray
@shared.as_json
def run(
    names: tuple[str, ...],
    seeds: int,
    folds: int | None,
    each_corpus: bool,
    repeat: str | None,
    dry_run: bool,
    as_json: bool,
    **options: Any,
) -> int:
    """Fit and score strategies or suites, and print a leaderboard."""
    _collect_less_garbage()
    if repeat:
        if names or options["settings"] or dry_run or folds or seeds > 1 or each_corpus:
            raise click.UsageError("--repeat takes only --data, --out and --figures")
        return _print(
            zoo.repeat(repeat, **{k: options[k] for k in ("data", "out", "figures")}), as_json
        )
    if not options["data"]:
        raise click.UsageError("Missing option '--data'.")
    if dry_run:
        planning = {
            key: value for key, value in options.items() if key not in ("out", "figures", "ray")
        }
        plan = zoo.dry_run(names, **planning)
        shared.print_rows(plan, as_json)
        return _conclude(plan.attrs["failures"], {})
    if each_corpus:
        if folds or seeds > 1:
            raise click.UsageError("--each-corpus takes neither --folds nor --seeds")
        return _print_summary(zoo.run_across_corpora(names, **options), as_json)
    if folds or seeds > 1:
        summary = zoo.run_repeatedly(names, seeds=seeds, folds=folds, **options)
        return _print_summary(summary, as_json)
    return _print(zoo.run(names, **options), as_json)


@click.command()
@out
@shared.device
def demo(**options: Any) -> int:
    """Run one strategy of each family on simulated storms, with no download."""
    return _print(zoo.demo(**options), False)


def _collect_less_garbage() -> None:
    """Searching the libraries' objects, as they load and at exit, is much of a short run."""
    gc.set_threshold(10_000, 10, 100)
    atexit.register(gc.freeze)


def _print(done: Any, as_json: bool) -> int:
    standings = done.standings
    ids = {label: result.run_id for label, result in standings.results.items()}
    board = done.leaderboard.assign(run_id=lambda table: table["name"].map(ids))
    if as_json:
        shared.print_rows(board.assign(simulated=standings.simulated), True)
    else:
        further = [f"{aspect.name}_rmse" for aspect in standings.further]
        board = board.drop(columns=["n", *further])
        click.echo(standings.caption)
        shared.print_rows(board.assign(run_id=board["run_id"].astype(object).str[:8]))
        said = standings.verdicts()
        _echo_lines(said)
        for aspect in standings.further:
            click.echo(f"\n{standings.further_caption(aspect)}")
            shared.print_rows(standings.further_leaderboard(aspect).drop(columns="n"))
            _echo_lines([line for line in standings.further_verdicts(aspect) if line not in said])
    click.echo(f"report: {done.report}", err=True)
    return _conclude(done.failures, done.unrecorded)


def _print_summary(summary: Any, as_json: bool) -> int:
    if not as_json:
        caveat = " on SIMULATED data" if summary.attrs["simulated"] else ""
        click.echo(f"Test scores in knots{caveat}")
    shared.print_rows(summary, as_json)
    _echo_lines(summary.attrs["verdicts"], err=as_json)
    click.echo(f"reports: {summary.attrs['folder']}", err=True)
    return _conclude(summary.attrs["failures"], summary.attrs["unrecorded"])


def _echo_lines(lines: list[str], err: bool = False) -> None:
    for line in lines:
        click.echo(line, err=err)


def _conclude(failures: Mapping[str, str], unrecorded: Mapping[str, str]) -> int:
    """End with what went wrong, and give the exit status."""
    if unrecorded:
        causes = "; ".join(dict.fromkeys(unrecorded.values()))
        click.echo(
            f"warning: not recorded in MLflow: {listed(unrecorded)}. Results and fits are kept, and"
            f" the same command will record them without training again. The cause: {causes}",
            err=True,
        )
    for name, cause in failures.items():
        click.echo(f"error: {name} failed: {cause}", err=True)
    return 1 if failures else 0


@click.command()
@click.argument("name")
@click.option("--data", multiple=True, required=True)
@click.option(
    "--trials",
    type=click.IntRange(1),
    default=20,
    show_default=True,
    help="In all, earlier ones included.",
)
@click.option(
    "--space", multiple=True, metavar="KEY=RANGE", help="Such as dcnn.width=8:32 or loss=mse,huber."
)
@seed
@shared.settings
@shared.registry
@shared.device
@shared.track
@ray
def tune(name: str, **options: Any) -> None:
    """Search a strategy's parameters on validation storms, and print the winner as YAML."""
    click.echo(zoo.tune(name, **options), nl=False)


COMMANDS: list[click.Command] = [run, demo, tune]
