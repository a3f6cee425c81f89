"""Fits and scores strategies, records them in MLflow and writes the report."""

import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from zoo.base.errors import ZooError
from zoo.base.files import read_json, store_folder
from zoo.compose.manifest import MANIFEST
from zoo.dataset.dataset import Dataset
from zoo.dataset.splits import assign_splits
from zoo.evaluation.standings import Standings
from zoo.loading.load import Paths, as_list, load_data
from zoo.registry import Node, Registry
from zoo.registry.selection import select
from zoo.reporting.page import PAGE, check_report, write_report
from zoo.results.folder import CONTENTS, Result
from zoo.storage.cache import cache_lease
from zoo.storage.output_folder import refuse_foreign
from zoo.tracking.recorder import Recorder
from zoo.workflows.batch import Batch
from zoo.workflows.fitting import Fitting
from zoo.workflows.models import saved_folder

log = logging.getLogger(__name__)

Names = str | Path | Iterable[str | Path | Node]


@dataclass
class Run:
    results: dict[str, Result]
    standings: Standings
    report: Path
    failures: dict[str, str] = field(default_factory=dict)
    fitted: list[str] = field(default_factory=list)  # the fits that were not cached
    unrecorded: dict[str, str] = field(default_factory=dict)  # why MLflow lacks these strategies

    @property
    def leaderboard(self) -> pd.DataFrame:
        return self.standings.leaderboard()


@cache_lease()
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
    """Fit and score strategies on the same storms, record them in MLflow and write a report.

    A strategy that fails is listed in the result's `failures`, and the others go on.

    Args:
        names: strategies and suites; or fitted models, by name, folder, run id or models:/ URI.
        data: a registry name, a dataset.yaml, a folder, files, or what `load_data` returned.
        out: the folder for results; by default under ZOO_HOME.
        seed: of every fit. It never changes the split.
        settings: parameters to override, such as {"quick.trees": 50} or {"targets": ["pressure"]}.
        registry: by default the bundled one, with the working folder's.
        device: auto, cpu, cuda, cuda:N or mps.
        track: best tracks to take labels and positions from.
        agency: whose winds to take from a track that has several.
        convert: the conversion between averaging periods, if they are to be mixed.
        split: replaces the data's own rule, with the keys of a dataset.yaml's `split`.
        figures: png, svg or pdf, to save the report's figures as files too.
        ray: the address of a cluster to fit on, or 'local'.

    Returns:
        A `Run`, with the `leaderboard`, the path of the `report`, and `results` by strategy, each
        with its `folder`, `metrics` and `run_id`. `failures` and `unrecorded` give the causes by
        strategy, and `fitted` lists the fits that were not cached.

    Raises:
        ZooError: for a mistake in the input, or if every strategy fails.

    Example:
        ```python
        import zoo

        done = zoo.run(["climatology", "quick"], "simulated", settings={"quick.trees": 50})
        print(done.leaderboard)
        print(done.report)
        ```
    """
    registry = registry or Registry()
    nodes = nodes_of(names, registry, settings)
    request = {
        "data": None if isinstance(data, Dataset) else _absolute(data),
        "track": _absolute(track),
        "registry": [str(file) for file in registry.files[1:]],
        **{"agency": agency, "convert": convert, "split": split, "seed": seed, "device": device},
    }
    if out:  # a refusal need not wait for the data
        check_output(Path(out).expanduser(), nodes, figures)
    if not isinstance(data, Dataset):
        data = load_data(data, track=track, agency=agency, convert=convert, registry=registry)
    data = assign_splits(data, split)
    folder = _output_folder(out, data)
    if not out:
        check_output(folder, nodes, figures)
    batch = Batch(nodes, data, registry, seed, device)
    folder.mkdir(parents=True, exist_ok=True)
    with Recorder() as recorder:
        fitting = Fitting(batch, data, request, recorder)
        fitting.record_refusals(nodes)
        if ray:
            fitting.fit_on_cluster(registry, ray)
        results = fitting.fit_each(folder)
    for name, result in results.items():
        result.run_id = fitting.runs[name].run_id
    if not results:
        raise batch.overall_error()
    standings = Standings(list(results.values()), registry.catalogue)
    page = write_report(standings, folder / PAGE, figures, batch.failures)
    fitted = batch.composer.new_fits
    return Run(results, standings, page, batch.failures, fitted, recorder.unrecorded)


@cache_lease()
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
    """What `run` would fit, and what is cached already.

    Args:
        names: strategies, suites or fitted models, as for `run`.
        data: a registry name, a dataset.yaml, a folder, files, or what `load_data` returned.
        seed: of every fit.
        settings: parameters to override, such as {"quick.trees": 50}.
        registry: by default the bundled one, with the working folder's.
        device: auto, cpu, cuda, cuda:N or mps.
        **loading: for `load_data`, such as `track`, `agency` and `convert`.

    Returns:
        One row for each stage: its component, rows, fits, how many of those are cached, and its
        state. `attrs["failures"]` says why any strategy would fail before its first fit.

    Raises:
        ZooError: for a mistake in the input, or if every strategy would fail.

    Example:
        ```python
        import zoo

        print(zoo.dry_run("quick", "simulated"))
        ```
    """
    registry = registry or Registry()
    nodes = nodes_of(names, registry, settings)
    data = data if isinstance(data, Dataset) else load_data(data, registry=registry, **loading)
    batch = Batch(nodes, assign_splits(data), registry, seed, device)
    composer = batch.composer
    seen: set[str] = set()
    rows = []
    for step in (step for _, root in batch.ready for step in root.walk(seen)):
        if step.rows and step.rows.pool is not None:
            cached = len(step.folds) - len(composer.missing_folds(step))
            state = "cached" if cached == len(step.folds) else "would be fitted"
            rows.append(
                (step.name, step.use, int(step.rows.pool.sum()), len(step.folds), cached, state)
            )
    plan = pd.DataFrame(rows, columns=["stage", "component", "rows", "fits", "cached", "state"])
    plan.attrs["failures"] = batch.failures
    return plan


@cache_lease()
def repeat(run_id: str, *, data: Paths | None = None, **options: Any) -> Run:
    """Run a tracked strategy again, with its own parameters, seed and data, and today's code.

    Args:
        run_id: a run's id, the start of it, or its folder of results.
        data: in place of the run's own. A warning says if the content differs.
        **options: for `run`, such as `out` and `figures`.

    Returns:
        The new `Run`.

    Raises:
        ZooError: if there is no such finished run, or its data cannot be found.

    Example:
        ```python
        import zoo

        first = zoo.run("quick", "simulated").results["quick"]
        print(zoo.repeat(first.run_id).leaderboard)
        ```
    """
    from zoo.tracking.history import fetch_result, first_home

    before = fetch_result(run_id)
    request = dict(before.info["request"])
    if not (data or request["data"]):
        raise ZooError("that run was given its data from Python; name the data with --data")
    if before.run_id and (home := first_home(before.run_id)):
        for key in ("data", "track", "registry"):
            request[key] = [_in_present_home(path, home) for path in request[key] or ()]
    files = [file for file in request.pop("registry") if Path(file).is_file()]
    request |= {"data": data or request["data"], "registry": Registry(found=files)} | options
    again = run([Node.from_resolved(before.info["resolved"])], **request)
    if again.standings.data["fingerprint"] != before.info["data"]["fingerprint"]:
        log.warning("the data differ from those of run %s, so the scores may too", run_id)
    return again


def demo(out: str | Path | None = None, **options: Any) -> Run:
    """Run one strategy of each family on simulated storms. It needs no download.

    Args:
        out: the folder for results; by default under ZOO_HOME.
        **options: for `run`, such as `device` and `settings`.

    Returns:
        The `Run`.

    Raises:
        ZooError: for a mistake in the options, or if `out` has other files in the way.

    Example:
        ```python
        import zoo

        print(zoo.demo(settings={"epochs": 1}).leaderboard)
        ```
    """
    return run("demo", "simulated", out=out, **options)


def nodes_of(names: Names, registry: Registry, settings: Mapping[str, Any] | None) -> list[Node]:
    given = [names] if isinstance(names, str | Path) else list(names)
    if not given:
        raise ZooError("name a strategy or a suite; `zoo list` shows them")
    named, others = [], []
    for each in given:
        if isinstance(each, Node):
            others.append(each)
        elif each in registry.entries or each in registry.weights:
            named.append(str(each))
        elif folder := saved_folder(str(each)):
            others.append(_saved_node(folder, [node.name for node in others]))
        else:
            named.append(str(each))
    return select(registry, named, settings) + others


def _saved_node(folder: Path, taken: list[str]) -> Node:
    """Named apart from the strategy that it was fitted from, which may be run beside it."""
    own = re.sub(r"[^\w.+-]", "-", str(read_json(folder / MANIFEST).get("name")))
    name = f"{own}-saved"
    if name in taken:
        name += f"-{len(taken) + 1}"
    return Node.saved(name, own, folder.resolve())


def check_output(folder: Path, nodes: Iterable[Node], figures: str | None) -> None:
    check_report(folder / PAGE, figures)
    for node in nodes:
        refuse_foreign(folder / node.name, CONTENTS)


def _output_folder(out: str | Path | None, data: Dataset) -> Path:
    return Path(out).expanduser() if out else store_folder() / "results" / Path(data.name).name


def _absolute(paths: Paths | None) -> list[str]:
    return [str(Path(each).resolve()) if Path(each).exists() else each for each in as_list(paths)]


def _in_present_home(path: str, former_home: Path) -> str:
    """Where a file that lay under ZOO_HOME, such as a download, is since that moved."""
    if Path(path).is_relative_to(former_home):
        moved = store_folder() / Path(path).relative_to(former_home)
        if moved.exists():
            return str(moved)
    return path
