"""Records finished results in MLflow. They are on disk first, so a lost server costs no model."""

import json
import logging
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from zoo.errors import ZooError
from zoo.registry import Node
from zoo.reporting.figures import save_run_figures
from zoo.results import CONTENTS, MODEL, Result
from zoo.tracking.store import (
    STAGES,
    STRATEGIES,
    TRIALS,
    client,
    experiment_id,
    process_mark,
    redacted,
)

log = logging.getLogger(__name__)

LONGEST_VALUE = 500


class Recorder:
    def __init__(self) -> None:
        self.is_reachable = True

    def record(self, result: Result, started: float) -> str | None:
        """The new run's id; None if the store cannot be reached."""
        with self._tolerating_loss():
            if self.is_reachable:
                with client() as opened:
                    return _record_strategy(opened, result, started)
        return None

    def record_failure(self, name: str, data: str, error: Exception, started: float) -> None:
        tags = {"zoo.kind": "strategy", "zoo.error": redacted(error)[:LONGEST_VALUE]}
        with self._tolerating_loss():
            if self.is_reachable:
                with (
                    client() as opened,
                    _run(opened, STRATEGIES, name, tags, started, "FAILED") as run,
                ):
                    _log(opened, run, {"strategy": name, "data": data}, [])

    @contextmanager
    def _tolerating_loss(self) -> Iterator[None]:
        try:
            yield
        except ZooError as error:
            self.is_reachable = False
            log.warning(
                "not recorded: %s. Results and fits are kept, and the same command will record"
                " them without training again", error,
            )  # fmt: skip


@contextmanager
def _run(
    opened: Any,
    experiment: str,
    name: str,
    tags: Mapping[str, str],
    started: float,
    status: str = "FINISHED",
) -> Iterator[str]:
    tags = {**tags, "zoo.process": process_mark()}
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
    named = {_key(name): str(value)[:LONGEST_VALUE] for name, value in params.items()}
    opened.log_batch(
        run,
        [Metric(_key(name), value, now, step) for name, value, step in metrics],
        [Param(*pair) for pair in named.items()],
    )


def _key(name: str) -> str:
    return "".join(c if c.isalnum() or c in "_-. " else "_" for c in name).strip(".")[:240]


def _record_strategy(opened: Any, result: Result, started: float) -> str:
    from mlflow.entities import Dataset, DatasetInput

    info, data = result.info, result.info["data"]
    stages = [(stage["name"], _record_stage(opened, stage, data)) for stage in info["stages"]]
    stage_page = f"#/experiments/{experiment_id(opened, STAGES)}/runs"
    description = [
        "**Simulated data: these scores prove plumbing, not accuracy.**" * data["simulated"],
        "**Looks ahead: for reanalysis only.**" * info["looks_ahead"],
        "```\n" + "\n".join(info["chain"]) + "\n```",
        *(f"- stage [{_key(name)}]({stage_page}/{run})" for name, run in stages),
    ]
    tags = {
        "zoo.kind": "strategy",
        "zoo.simulated": str(data["simulated"]).lower(),
        "zoo.looks_ahead": str(info["looks_ahead"]).lower(),
        "zoo.stages": " ".join(run for _, run in stages)[:5000],
        "mlflow.note.content": "\n\n".join(filter(None, description))[:5000],
    }
    devices = sorted({fit["device"] for stage in info["stages"] for fit in stage["fits"]})
    params = {
        "strategy": result.name,
        "data": data["name"],
        "data.fingerprint": data["fingerprint"],
        "wind": result.wind,
        "seed": info["request"]["seed"],
        "device": "+".join(devices) or "cpu",
        **{f"version.{name}": version for name, version in info["versions"].items()},
    }
    for node in Node.from_resolved(info["resolved"]).walk():
        own = {"use": node.use, **node.params} | (
            {"crossfit": node.crossfit} if node.crossfit else {}
        )
        params |= {f"{node.name}.{name}": value for name, value in own.items()}
    metrics = [
        (f"{split}_{name}", value, 0)
        for split in ("test", "validation")
        for name, value in (result.metrics.get(split) or {}).items()
        if value is not None
    ]
    with (
        _run(opened, STRATEGIES, result.name, tags, started) as run,
        tempfile.TemporaryDirectory() as extra,
    ):
        _log(opened, run, params, metrics)
        source, profile = json.dumps({"uri": data["name"]}), json.dumps(data["rows"])
        dataset = Dataset(
            data["name"][:400], data["fingerprint"][:16], "local", source, profile=profile
        )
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
    try:
        with (
            client() as opened,
            _run(opened, TRIALS, f"{study} #{number}", tags, started, status) as run,
        ):
            _log(opened, run, params, [] if rmse is None else [("validation_rmse", rmse, 0)])
    except ZooError as error:
        log.warning("not recorded: %s", error)
