"""Records finished results in MLflow. They are on disk first, so a lost server costs no model."""

import functools
import json
import logging
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from zoo.base.errors import ZooError
from zoo.base.files import digest
from zoo.registry import Node
from zoo.reporting.figures import save_run_figures
from zoo.results.folder import CONTENTS, MODEL, Result
from zoo.tracking.patience import PATIENCE_SECONDS
from zoo.tracking.store import (
    EXPERIMENT_KIND,
    MODELS,
    STAGES,
    STRATEGIES,
    TRIALS,
    client,
    experiment_id,
    process_mark,
    redacted,
)

log = logging.getLogger(__name__)

# MLflow's limits, in characters.
LONGEST_PARAMETER, LONGEST_TAG, LONGEST_NAME, LONGEST_DATA_NAME = 6000, 8000, 250, 500
CHECK_SECONDS, RETRY_SECONDS = 3.0, 2.0  # the wait for a server before any fit, and once it failed
REST_SECONDS = 60  # how long a store that lost a record is left alone


class Recorder:
    """A store that fails costs a warning and little time, and is tried again later."""

    def __init__(self) -> None:
        self.trouble: str | None = None  # why the store last failed, until it works again
        self.unrecorded: dict[str, str] = {}  # the cause, by name of run
        self._rest_until = 0.0

    def check(self) -> None:
        """Say now, and not after the training, if the store cannot be written."""
        try:
            with client(CHECK_SECONDS) as opened:
                opened.set_experiment_tag(experiment_id(opened, STRATEGIES), *EXPERIMENT_KIND)
        except ZooError as error:
            self.trouble = str(error)
            log.warning("warning: runs cannot be recorded, but training goes on: %s", error)

    def record(self, result: Result, started: float) -> str | None:
        """The new run's id; None if the store failed."""
        return self.attempt(result.name, lambda opened: _record_strategy(opened, result, started))

    def record_failure(self, name: str, data: str, error: Exception, started: float) -> None:
        def write(opened: Any) -> str:
            tags = {"zoo.kind": "strategy", "zoo.error": redacted(error)}
            with _run(opened, STRATEGIES, name, tags, started, "FAILED") as run:
                _log(opened, run, {"strategy": name, "data": data}, [])
            return run

        self.attempt(name, write)

    def attempt(self, name: str, write: Callable[[Any], str]) -> str | None:
        """The id of the run that `write` makes with a client; None if the store failed."""
        if time.monotonic() >= self._rest_until:
            try:
                with client(RETRY_SECONDS if self.trouble else PATIENCE_SECONDS) as opened:
                    run = write(opened)
            except ZooError as error:
                if not self.trouble:
                    log.warning("warning: %s is not recorded: %s", name, error)
                self.trouble = self.trouble or str(error)
                self._rest_until = time.monotonic() + REST_SECONDS
            else:
                self.trouble = None
                return run
        self.unrecorded[name] = str(self.trouble)
        return None


def record_model(name: str) -> str:
    """The id of a new run to hold a model that was fitted elsewhere."""
    tags = {"zoo.kind": "model"}
    with client() as opened, _run(opened, MODELS, name, tags, time.time()) as run:
        return run


def _fitted(text: str, limit: int) -> str:
    """Whole if it fits. A cut is marked in a way that keeps different texts different."""
    if len(text) <= limit:
        return text
    mark = f"... cut from {len(text)} characters - {digest(text)}"
    return text[: limit - len(mark)] + mark


@contextmanager
def _run(
    opened: Any,
    experiment: str,
    name: str,
    tags: Mapping[str, str],
    started: float,
    status: str = "FINISHED",
) -> Iterator[str]:
    tags = {key: _fitted(value, LONGEST_TAG) for key, value in tags.items()}
    tags["zoo.process"], name = process_mark(), _fitted(name, LONGEST_NAME)
    created = opened.create_run(experiment_id(opened, experiment), int(1000 * started), tags, name)
    try:
        yield created.info.run_id
    except BaseException:
        status = "FAILED"
        raise
    finally:
        opened.set_terminated(created.info.run_id, status)


def _log(
    opened: Any, run: str, params: Mapping[str, Any], metrics: list[tuple[str, float, int]]
) -> None:
    from mlflow.entities import Metric, Param

    now = int(1000 * time.time())
    named = {_key(name): _fitted(str(value), LONGEST_PARAMETER) for name, value in params.items()}
    opened.log_batch(
        run,
        [Metric(_key(name), value, now, step) for name, value, step in metrics],
        [Param(*pair) for pair in named.items()],
    )


def _key(name: str) -> str:
    plain = "".join(c if c.isalnum() or c in "_-. " else "_" for c in name)
    return _fitted(plain.strip("."), LONGEST_NAME)


def _record_strategy(opened: Any, result: Result, started: float) -> str:
    from mlflow.entities import Dataset, DatasetInput

    info, data = result.info, result.info["data"]
    stages = [(stage["name"], _record_stage(opened, stage, data)) for stage in info["stages"]]
    stage_page = f"#/experiments/{experiment_id(opened, STAGES)}/runs"
    description = []
    if data["simulated"]:
        description.append("**Simulated data: these scores prove plumbing, not accuracy.**")
    if info["looks_ahead"]:
        description.append("**Looks ahead: for reanalysis only.**")
    description += [
        "```\n" + "\n".join(info["chain"]) + "\n```",
        *(f"- stage [{_key(name)}]({stage_page}/{run})" for name, run in stages),
    ]
    tags = {
        "zoo.kind": "strategy",
        "zoo.simulated": str(data["simulated"]).lower(),
        "zoo.looks_ahead": str(info["looks_ahead"]).lower(),
        "zoo.stages": " ".join(run for _, run in stages),
        "mlflow.note.content": "\n\n".join(description),
    }
    devices = sorted({fit["device"] for stage in info["stages"] for fit in stage["fits"]})
    params = {
        "strategy": result.name,
        "data": data["name"],
        "data.fingerprint": data["fingerprint"],
        "wind": result.wind,
        "targets": ", ".join(each["name"] for each in info["targets"] if not each["part_of"]),
        "seed": info["request"]["seed"],
        "device": "+".join(devices) or "cpu",
        **{f"version.{name}": version for name, version in info["versions"].items()},
    }
    for node in Node.from_resolved(info["resolved"]).walk():
        own = {"use": node.use, **node.params}
        if node.crossfit:
            own["crossfit"] = node.crossfit
        params |= {f"{node.name}.{name}": value for name, value in own.items()}
    aspects = {"": result.metrics}
    for group in ("targets", "corpora"):
        aspects |= {f"{name}_": each for name, each in result.metrics.get(group, {}).items()}
    metrics = [
        (f"{split}_{aspect}{name}", value, 0)
        for aspect, scores in aspects.items()
        for split in ("test", "validation")
        for name, value in (scores.get(split) or {}).items()
        if value is not None
    ]
    with (
        _run(opened, STRATEGIES, result.name, tags, started) as run,
        tempfile.TemporaryDirectory() as extra,
    ):
        _log(opened, run, params, metrics)
        source, profile = json.dumps({"uri": data["name"]}), json.dumps(data["rows"])
        data_name = _fitted(data["name"], LONGEST_DATA_NAME)
        dataset = Dataset(data_name, data["fingerprint"][:16], "local", source, profile=profile)
        opened.log_inputs(run, [DatasetInput(dataset)])
        for name in CONTENTS:
            if (result.folder / name).exists():
                opened.log_artifact(run, result.folder / name)
        _write_extras(result, Path(extra))
        opened.log_artifacts(run, extra)
    return run


def _write_extras(result: Result, folder: Path) -> None:
    """The resolved YAML, figures, and the file that makes the model an MLflow pyfunc."""
    from mlflow import pyfunc
    from mlflow.models import Model

    (folder / "strategy.yaml").write_text(yaml.safe_dump(result.info["resolved"], sort_keys=False))
    save_run_figures(result, folder)
    (folder / MODEL).mkdir()
    pyfunc.add_to_model(Model(), "zoo.tracking.pyfunc").save(folder / MODEL / "MLmodel")


def _record_stage(opened: Any, stage: Mapping[str, Any], data: Mapping[str, Any]) -> str:
    """A stage has one run, however many strategies use it."""
    query = f"tags.`zoo.key` = '{stage['key']}' and attributes.status = 'FINISHED'"
    if known := opened.search_runs([experiment_id(opened, STAGES)], query, max_results=1):
        return str(known[0].info.run_id)
    seconds = sum(fit["seconds"] for fit in stage["fits"])
    metrics = [("fit_seconds", seconds, 0)]
    for number, fit in enumerate(stage["fits"], 1):
        suffix = f"_fold{number}" if len(stage["fits"]) > 1 else ""
        metrics += [
            (name + suffix, value, point["epoch"])
            for point in fit["curves"]
            for name, value in point.items()
            if name != "epoch"
        ]
    tags = {
        "zoo.kind": "stage",
        "zoo.key": stage["key"],
        "zoo.simulated": str(data["simulated"]).lower(),
    }
    with _run(opened, STAGES, stage["name"], tags, time.time() - seconds) as run:
        _log(opened, run, {"use": stage["use"], "data": data["name"], **stage["params"]}, metrics)
    return run


def record_trial(
    study: str, number: int, params: Mapping[str, Any], rmse: float | None, started: float
) -> None:
    """A trial of `zoo tune`. One that was pruned has no score."""
    tags, status = (
        {"zoo.kind": "trial", "zoo.study": study},
        "KILLED" if rmse is None else "FINISHED",
    )
    name = f"{study} #{number}"

    def write(opened: Any) -> str:
        with _run(opened, TRIALS, name, tags, started, status) as run:
            _log(opened, run, params, [] if rmse is None else [("validation_rmse", rmse, 0)])
        return run

    _study_recorder(study).attempt(name, write)


@functools.cache
def _study_recorder(study: str) -> Recorder:
    """One for all of a study's trials, so that a lost server does not delay each of them."""
    return Recorder()
