"""Finds, compares and promotes tracked runs."""

import fnmatch
import re
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from zoo.base.errors import ZooError, listed, unknown
from zoo.base.files import atomic, cache_folder
from zoo.results.differences import differences
from zoo.results.folder import INFO, METRICS, MODEL, PREDICTIONS, WORST, Result
from zoo.storage.cache import mark_used
from zoo.storage.output_folder import Ledger, write_ledger
from zoo.tracking.listing import ORDERS, PAGE, Listed, listing, search
from zoo.tracking.relocation import FIRST_HOME
from zoo.tracking.store import PROGRESS, client

COLUMNS = [
    "run_id",
    "name",
    "data",
    "started",
    "status",
    "test_rmse",
    "validation_rmse",
    "seed",
    "note",
]
SCORE = re.compile(r"(test|validation)_[^/]+")


def runs(
    name: str = "*",
    data: str = "*",
    *,
    sort: str = "started",
    where: str = "",
    limit: int | None = 30,
) -> pd.DataFrame:
    """List the strategies' runs in the history, those under way included.

    Args:
        name: of the strategy, with wildcards such as "quick*".
        data: the data set's name, with wildcards.
        sort: "started" for the newest first, "name", "data", or a score for the best first:
            "test_rmse" or "validation_rmse", and likewise with mae or mape.
        where: an MLflow filter, such as "metrics.test_rmse < 9".
        limit: the most runs to list; None for all.

    Returns:
        One row for each run: run_id, name, data, started (UTC), status, test_rmse,
        validation_rmse, seed, and a note such as its progress or why it failed.

    Raises:
        ZooError: for an unknown order, a wrong filter, or a store that cannot be read.

    Example:
        ```python
        import zoo

        zoo.run("quick", "simulated")
        print(zoo.runs(data="simulated", sort="validation_rmse", limit=5))
        ```
    """
    if sort not in ORDERS:
        raise ZooError(unknown("sort order", sort, ORDERS))
    is_filtered = name != "*" or data != "*"
    size = PAGE if is_filtered or not limit else min(limit, PAGE)
    with closing(listing(where, sort, size)) as every:
        rows = (
            row
            for row in map(_row, every)
            if fnmatch.fnmatch(row["name"], name) and fnmatch.fnmatch(row["data"], data)
        )
        return pd.DataFrame(list(islice(rows, limit or None)), columns=COLUMNS)


def _row(run: Listed) -> dict[str, Any]:
    marks = [
        mark.replace("_", " ")
        for mark in ("simulated", "looks_ahead")
        if run.tags.get(f"zoo.{mark}") == "true"
    ]
    if run.status in ("RUNNING", "KILLED") and PROGRESS in run.tags:
        marks.insert(0, run.tags[PROGRESS])
    return {
        "run_id": run.run_id,
        "name": run.name,
        "data": run.params.get("data", ""),
        "started": pd.Timestamp(run.start_time // 1000, unit="s"),
        "status": run.status.lower(),
        "test_rmse": run.metrics.get("test_rmse"),
        "validation_rmse": run.metrics.get("validation_rmse"),
        "seed": run.params.get("seed", ""),
        "note": run.tags.get("zoo.error") or ", ".join(marks),
    }


def _find(opened: Any, run_id: str) -> Any:
    """A run by its id, or by the start of it."""
    if re.fullmatch(r"[0-9a-f]{32}", run_id):
        return opened.get_run(run_id)
    found = [run for run in search(opened) if run.info.run_id.startswith(run_id)]
    if len(found) != 1:
        ids = listed(run.info.run_id for run in found)
        raise ZooError(
            f"'{run_id}' could be {ids}" if found else f"no run '{run_id}'; see `zoo runs`"
        )
    return found[0]


def _finished(opened: Any, run_id: str, kinds: tuple[str, ...] = ("strategy",)) -> str:
    run = _find(opened, run_id)
    if run.info.status != "FINISHED" or run.data.tags.get("zoo.kind") not in kinds:
        raise ZooError(f"the run {run_id} is not a finished strategy, so it has no results")
    return str(run.info.run_id)


def compare_runs(first: str, second: str) -> pd.DataFrame:
    """Why two tracked runs differ, and in which scores.

    Args:
        first: a run's id, or the start of it.
        second: another's.

    Returns:
        One row for each difference, with its `kind`, `what` differs, and a column for each run.
        The kinds are part, parameter, seed, data, code, device and score.

    Raises:
        ZooError: if an id matches no run or several, or the store cannot be read.

    Example:
        ```python
        import zoo

        few = zoo.run("quick", "simulated", settings={"trees": 20}).results["quick"]
        more = zoo.run("quick", "simulated", settings={"trees": 40}).results["quick"]
        print(zoo.compare_runs(few.run_id, more.run_id))
        ```
    """
    headings = [first, f"{second} " if first == second else second]  # columns need distinct names
    with client() as opened:
        both = [_find(opened, each) for each in (first, second)]
        folders = [
            _download(opened, run.info.run_id, "info", [INFO, METRICS])
            for run in both
            if run.info.status == "FINISHED"
        ]
    if len(folders) == 2 and all((folder / INFO).is_file() for folder in folders):
        rows = differences(dict(zip(headings, folders, strict=True))).to_numpy().tolist()
    else:  # a run that did not finish has only its parameters
        rows = _unequal("parameter", *(run.data.params for run in both))
    scores = [
        {name: f"{v:.4g}" for name, v in run.data.metrics.items() if SCORE.fullmatch(name)}
        for run in both
    ]
    return pd.DataFrame(rows + _unequal("score", *scores), columns=["kind", "what", *headings])


def _unequal(kind: str, first: dict[str, str], second: dict[str, str]) -> list[list[str]]:
    return [
        [kind, key, first.get(key, ""), second.get(key, "")]
        for key in sorted(first | second)
        if first.get(key) != second.get(key)
    ]


def register_version(run_id: str, additions: Path, name: str, alias: str) -> str:
    """Of a run's model, with these further files. Returns its models:/ URI."""
    with client() as opened:
        opened.log_artifacts(run_id, str(additions), MODEL)
        if name not in {model.name for model in opened.search_registered_models(max_results=PAGE)}:
            opened.create_registered_model(name)
        source = f"{opened.get_run(run_id).info.artifact_uri}/{MODEL}"
        version = opened.create_model_version(name, source, run_id)
        opened.set_registered_model_alias(name, alias, version.version)
    return f"models:/{name}@{alias}"


def run_of(address: str) -> str:
    """The whole id of the run behind a run id, a runs:/ URI or a models:/ URI."""
    with client() as opened:
        if match := re.fullmatch(r"models:/([^@/]+)(?:@(.+)|/(.+))?", address):
            name, alias, number = match.groups()
            if alias:
                address = opened.get_model_version_by_alias(name, alias).run_id
            elif number and number != "latest":
                address = opened.get_model_version(name, number).run_id
            else:
                address = opened.get_model_version_by_alias(name, "latest").run_id
        run_id = address.removeprefix("runs:/").partition("/")[0]
        return _finished(opened, run_id, ("strategy", "model"))


def fetch_model(address: str) -> Path:
    """A local copy of the model at such an address."""
    run_id = run_of(address)
    with client() as opened:
        return _download(opened, run_id, "fitted", [MODEL, PREDICTIONS]) / MODEL


def fetch_result(source: str) -> Result:
    """A strategy's results, from its folder or its run id."""
    if (Path(source) / INFO).is_file():
        return Result.read(Path(source))
    with client() as opened:
        run_id = _finished(opened, source)
        names = [INFO, METRICS, PREDICTIONS, WORST]
        result = Result.read(_download(opened, run_id, "result", names))
    result.run_id = run_id
    return result


def first_home(run_id: str) -> Path | None:
    """Where ZOO_HOME was when a run was recorded, if it has moved since."""
    with client() as opened:
        home = opened.get_run(run_id).data.tags.get(FIRST_HOME)
    return Path(home) if home else None


def _download(opened: Any, run_id: str, kind: str, names: list[str]) -> Path:
    """A cached copy of those of these artifacts that a run has, fetched again if damaged."""
    folder = cache_folder() / "runs" / f"{run_id}-{kind}"
    mark_used(folder)
    if not Ledger(folder).is_intact():
        with atomic(folder) as draft:
            draft.mkdir()
            for name in {each.path for each in opened.list_artifacts(run_id)} & set(names):
                opened.download_artifacts(run_id, name, str(draft))
            write_ledger(draft)
    return folder
