"""Lists strategies' runs. zoo's own store is read without MLflow, which is slow to load."""

import sqlite3
from collections.abc import Generator, Iterator, Mapping
from typing import Any, NamedTuple

from zoo.storage.database import connected, has_rows
from zoo.tracking.abandoned import is_abandoned
from zoo.tracking.store import STRATEGIES, client, own_file, tracking_uri, uses_own_file

PAGE = 1000
NEWEST = "attributes.start_time DESC"
SCORES = [f"{split}_{name}" for split in ("test", "validation") for name in ("rmse", "mae", "mape")]
VALUE = "(SELECT value FROM {} WHERE run_uuid = runs.run_uuid AND key = '{}')"
# By name: each order in MLflow's terms, and in SQL.
ORDERS = {
    "started": (NEWEST, "start_time DESC"),
    "name": ("attributes.run_name", "runs.name"),
    "data": ("params.data", VALUE.format("params", "data")),
    **{name: (f"metrics.{name}", VALUE.format("latest_metrics", name)) for name in SCORES},
}


class Listed(NamedTuple):
    run_id: str
    name: str
    start_time: int  # in milliseconds
    status: str
    tags: Mapping[str, str]
    params: Mapping[str, str]
    metrics: Mapping[str, float]


def listing(
    where: str = "", sort: str = "started", size: int = PAGE
) -> Generator[Listed, None, None]:
    """`where` is an MLflow filter, and `size` is how many to ask a server for at once."""
    in_mlflow, in_sql = ORDERS[sort]
    if not where and uses_own_file() and has_rows(own_file(), ["runs"]):
        tracking_uri()  # which follows a move of the home
        with connected(own_file()) as database:
            if not _has_abandoned(database):  # which are for MLflow to end
                yield from _read(database, in_sql)
                return
    with client() as opened:
        for run in search(opened, where, in_mlflow, size):
            info, data = run.info, run.data
            values = data.tags, data.params, data.metrics
            yield Listed(info.run_id, info.run_name, info.start_time, info.status, *values)


def search(opened: Any, where: str = "", order: str = NEWEST, size: int = PAGE) -> Iterator[Any]:
    experiment, token = opened.get_experiment_by_name(STRATEGIES), None
    while experiment:
        page = opened.search_runs([experiment.experiment_id], where, 1, size, [order], token)
        yield from page
        if not (token := page.token):
            return


def _read(database: sqlite3.Connection, order: str) -> Iterator[Listed]:
    query = (
        "SELECT run_uuid, runs.name, start_time, status FROM runs JOIN experiments USING"
        " (experiment_id) WHERE experiments.name = ? AND runs.lifecycle_stage = 'active'"
        f" ORDER BY {order} NULLS LAST, start_time DESC, run_uuid"
    )
    for run_id, name, start_time, status in database.execute(query, [STRATEGIES]).fetchall():
        tags, params, metrics = (
            _values(database, table, run_id) for table in ("tags", "params", "latest_metrics")
        )
        yield Listed(run_id, name, start_time, status, tags, params, metrics)


def _has_abandoned(database: sqlite3.Connection) -> bool:
    query = "SELECT run_uuid FROM runs WHERE status = 'RUNNING' AND lifecycle_stage = 'active'"
    every = (_values(database, "tags", run_id) for (run_id,) in database.execute(query).fetchall())
    return any(is_abandoned(tags) for tags in every)


def _values(database: sqlite3.Connection, table: str, run_id: str) -> dict[str, Any]:
    return dict(database.execute(f"SELECT key, value FROM {table} WHERE run_uuid = ?", [run_id]))
