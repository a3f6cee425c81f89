"""Fits and scores strategies, records them in MLflow and writes the report."""

import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from zoo.compose.composer import Composer
from zoo.compose.steps import Step
from zoo.data.dataset import Dataset
from zoo.data.load import Paths, as_list, load_data
from zoo.data.splits import assign_splits
from zoo.errors import ZooError
from zoo.evaluation.standings import Standings
from zoo.files import store_folder
from zoo.output_folder import refuse_foreign, refuse_unmarked
from zoo.registry import Node, Registry
from zoo.registry.selection import select
from zoo.reporting.page import PAGE, write_report
from zoo.results import CONTENTS, Result, write_result
from zoo.tracking.recorder import Recorder

log = logging.getLogger(__name__)

Names = str | Iterable[str | Node]


@dataclass
class Run:
    results: dict[str, Result]
    standings: Standings
    report: Path
    failures: dict[str, str] = field(default_factory=dict)
    fitted: list[str] = field(default_factory=list)  # the fits that were not cached

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self.standings.leaderboard()


def run(
    names: Names,
    data: Paths | Dataset,
    *,
    out: str | Path | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
    device: str = "auto",
    track: Paths | None = None,
    agency: str | None = None,
    convert: str | None = None,
    split: Mapping[str, Any] | None = None,
    figures: str | None = None,
    ray: str | None = None,
) -> Run:
    """Fit and score strategies or suites. One that fails is reported, and the others go on.

    `split` replaces the data's own rule. `ray` is a cluster's address, or 'local'.
    """
    registry = registry or Registry()
    nodes = _nodes(names, registry, settings)
    request = {
        "data": None if isinstance(data, Dataset) else _absolute(data),
        "track": _absolute(track),
        "registry": [str(file) for file in registry.files[1:]],
        **{"agency": agency, "convert": convert, "split": split, "seed": seed, "device": device},
    }
    if not isinstance(data, Dataset):
        data = load_data(data, track=track, agency=agency, convert=convert, registry=registry)
    data = assign_splits(data, split)
    folder = _output_folder(out, data)
    refuse_unmarked(folder / PAGE)
    for node in nodes:
        refuse_foreign(folder / node.name, CONTENTS)
    composer, steps = _planned(nodes, data, registry, seed, device)
    composer.check_inputs(steps)
    folder.mkdir(parents=True, exist_ok=True)
    if ray:
        from zoo.compose.cluster import fit_on_cluster

        fit_on_cluster(composer, nodes, data, registry, ray)

    results, errors, recorder = {}, {}, Recorder()
    for node, step in zip(nodes, steps, strict=True):
        started = time.time()
        try:
            composer.output(step)
            result = write_result(folder / node.name, node, step, composer, data, request)
        except OSError:
            raise
        except Exception as error:
            errors[node.name] = error
            log.error("%s failed: %s", node.name, error, exc_info=not isinstance(error, ZooError))
            recorder.record_failure(node.name, data.name, error, started)
            continue
        result.run_id = recorder.record(result, started)
        results[node.name] = result
    if not results:
        raise ZooError("; ".join(dict.fromkeys(map(_explain, errors.values()))))
    standings = Standings(list(results.values()))
    failures = {name: _explain(error) for name, error in errors.items()}
    page = write_report(standings, folder / PAGE, figures, failures)
    return Run(results, standings, page, failures, composer.new_fits)


def dry_run(
    names: Names,
    data: Paths | Dataset,
    *,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
    device: str = "auto",
    **loading: Any,
) -> pd.DataFrame:
    """What `run` would fit, and what is cached already."""
    registry = registry or Registry()
    nodes = _nodes(names, registry, settings)
    data = data if isinstance(data, Dataset) else load_data(data, registry=registry, **loading)
    composer, roots = _planned(nodes, assign_splits(data), registry, seed, device)
    seen: set[str] = set()
    rows = []
    for step in (step for root in roots for step in root.walk(seen)):
        if step.rows and step.rows.pool is not None:
            cached = sum(composer.is_fitted(step, fold) for fold in step.folds)
            state = "cached" if cached == len(step.folds) else "would be fitted"
            rows.append(
                (step.name, step.use, int(step.rows.pool.sum()), len(step.folds), cached, state)
            )
    return pd.DataFrame(rows, columns=["stage", "component", "rows", "fits", "cached", "state"])


def run_repeatedly(
    names: Names,
    data: Paths | Dataset,
    *,
    seeds: int = 1,
    folds: int | None = None,
    seed: int = 0,
    out: str | Path | None = None,
    **options: Any,
) -> pd.DataFrame:
    """The mean and spread of test scores over seeds, grouped folds of all storms, or both."""
    names, boards = [names] if isinstance(names, str) else list(names), []
    root = Path(out) if out else store_folder() / "results" / "repeats"
    for fold in range(folds or 1):
        for each in range(seed, seed + seeds):
            split = {"folds": folds, "fold": fold} if folds else None
            folder = root / (f"fold-{fold}-" * bool(folds) + f"seed-{each}")
            done = run(names, data, seed=each, split=split, out=folder, **options)
            boards.append(done.leaderboard)
    scores = pd.concat(boards).groupby("name")
    summary = scores[["rmse", "mae", "bias"]].agg(["mean", "std"])
    summary.columns = [f"{score}_{statistic}" for score, statistic in summary.columns]
    summary = summary.assign(runs=scores.size()).sort_values("rmse_mean").reset_index()
    summary.attrs |= {"simulated": done.standings.simulated, "folder": root}
    return summary


def repeat(run_id: str, *, data: Paths | None = None, **options: Any) -> Run:
    """Run a tracked strategy again, with its own parameters, seed and data."""
    from zoo.tracking.history import fetch_result

    before = fetch_result(run_id)
    request = dict(before.info["request"])
    if not (data or request["data"]):
        raise ZooError("that run was given its data from Python; name the data with --data")
    files = [file for file in request.pop("registry") if Path(file).is_file()]
    request |= {"data": data or request["data"], "registry": Registry(*files)} | options
    again = run([Node.from_resolved(before.info["resolved"])], **request)
    if again.standings.data["fingerprint"] != before.info["data"]["fingerprint"]:
        log.warning("the data differ from those of run %s, so the scores may too", run_id)
    return again


def demo(out: str | Path | None = None, **options: Any) -> Run:
    """One strategy of each family on simulated storms. Needs no download."""
    return run("demo", "simulated", out=out, **options)


def _nodes(names: Names, registry: Registry, settings: Mapping[str, Any] | None) -> list[Node]:
    given = [names] if isinstance(names, str) else list(names)
    nodes = select(registry, [name for name in given if isinstance(name, str)], settings)
    if not given:
        raise ZooError("name a strategy or a suite; `zoo list` shows them")
    return nodes + [node for node in given if isinstance(node, Node)]


def _planned(
    nodes: Sequence[Node], data: Dataset, registry: Registry, seed: int, device: str
) -> tuple[Composer, list[Step]]:
    if device not in ("auto", "cpu"):
        from zoo.training.devices import choose_device

        choose_device(device)
    composer = Composer(data, registry.catalogue, seed, device)
    return composer, [composer.plan(node) for node in nodes]


def _output_folder(out: str | Path | None, data: Dataset) -> Path:
    return Path(out).expanduser() if out else store_folder() / "results" / Path(data.name).name


def _absolute(paths: Paths | None) -> list[str]:
    return [str(Path(each).resolve()) if Path(each).exists() else each for each in as_list(paths)]


def _explain(error: Exception) -> str:
    return str(error) if isinstance(error, ZooError) else f"{type(error).__name__}: {error}"
