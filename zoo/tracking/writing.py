"""Writes to runs within MLflow's limits on names and lengths."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from zoo.base.files import digest
from zoo.tracking.abandoned import PROCESS, process_mark
from zoo.tracking.store import experiment_id

# In characters.
LONGEST_PARAMETER, LONGEST_TAG, LONGEST_NAME, LONGEST_DATA_NAME = 6000, 8000, 250, 500
NOTE = "mlflow.note.content"  # the tag that a run's page shows as its description


class Point(NamedTuple):
    """A metric's value. The store keeps one copy of a point that is sent twice."""

    name: str
    value: float
    step: int
    time: float


def create_run(
    opened: Any, experiment: str, name: str, tags: Mapping[str, str], started: float
) -> Any:
    tags = {key: cut(value, LONGEST_TAG) for key, value in tags.items()} | {PROCESS: process_mark()}
    where = experiment_id(opened, experiment)
    return opened.create_run(where, milliseconds(started), tags, cut(name, LONGEST_NAME))


def tagged_runs(opened: Any, experiment: str, tag: str, value: str) -> list[Any]:
    return list(
        opened.search_runs([experiment_id(opened, experiment)], f"tags.`{tag}` = '{value}'")
    )


def write(
    opened: Any,
    run_id: str,
    *,
    params: Mapping[str, Any] | None = None,
    points: Iterable[Point] = (),
    tags: Mapping[str, str] | None = None,
) -> None:
    from mlflow.entities import Metric, Param, RunTag

    named = {key(k): cut(str(v), LONGEST_PARAMETER) for k, v in (params or {}).items()}
    opened.log_batch(
        run_id,
        [Metric(each.name, each.value, milliseconds(each.time), each.step) for each in points],
        [Param(*pair) for pair in named.items()],
        [RunTag(name, cut(value, LONGEST_TAG)) for name, value in (tags or {}).items()],
    )


def key(*names: str) -> str:
    """A name that MLflow accepts. Its charts are grouped by all but the last of these."""
    plain = ("".join(c if c.isalnum() or c in "_-. " else "_" for c in name) for name in names)
    return cut("/".join(name.strip(".") or "_" for name in plain), LONGEST_NAME)


def cut(text: str, limit: int) -> str:
    """Whole if it fits. A cut is marked in a way that keeps different texts different."""
    if len(text) <= limit:
        return text
    mark = f"... cut from {len(text)} characters - {digest(text)}"
    return text[: limit - len(mark)] + mark


def milliseconds(seconds: float) -> int:
    return int(1000 * seconds)
