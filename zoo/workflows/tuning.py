"""Searches a strategy's parameters with Optuna. Only validation storms judge a trial."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import msgspec
import numpy as np
import yaml

from zoo.base.errors import ZooError, import_extra
from zoo.base.files import digest, store_folder
from zoo.base.yaml_files import parse_yaml
from zoo.compose.cluster import PROCESSES, Job, connect, gpus_for, remote
from zoo.compose.composer import Composer
from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.dataset.splits import assign_splits
from zoo.loading.load import Paths, load_data
from zoo.registry import Node, Registry
from zoo.registry.catalogue import STAGE_KINDS
from zoo.registry.selection import select
from zoo.storage.cache import cache_lease
from zoo.storage.database import ensure_database, sqlite_uri
from zoo.storms.targets import ESTIMATE
from zoo.tracking.open_run import OpenRun
from zoo.tracking.recorder import Recorder
from zoo.tracking.store import TRIALS

log = logging.getLogger(__name__)

# With no space given, these are searched within a factor of four of their present values.
SEARCHED = ("learning_rate", "weight_decay")  # and any that a parameter class lists in `searched`


@cache_lease()
def tune(
    name: str,
    data: Paths | Dataset,
    *,
    trials: int = 20,
    space: Iterable[str] = (),
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
    device: str = "auto",
    track: Paths | None = None,
    ray: str | None = None,
) -> str:
    """Search a strategy's parameters for the lowest RMSE on validation storms.

    Each trial is a run in the history. The same call resumes the search.

    Args:
        name: of one strategy.
        data: a registry name, a dataset.yaml, a folder, files, or what `load_data` returned.
        trials: in all, those of earlier calls included.
        space: items such as "KEY=LOW:HIGH" or "KEY=A,B,C", with keys as for `settings`. By
            default the learning rate and a few others, within a factor of four.
        seed: of the search and of every fit.
        settings: parameters to override in every trial, such as {"quick.trees": 50}.
        registry: by default the bundled one, with the working folder's.
        device: auto, cpu, cuda, cuda:N or mps.
        track: best tracks to take labels and positions from.
        ray: the address of a cluster to run trials on, or 'local'.

    Returns:
        The text of a registry.yaml whose suite NAME-tuned has the best settings.

    Raises:
        ZooError: for a mistake in the input, if Optuna is not installed, or if no trial finishes.

    Example:
        ```python
        import zoo

        print(zoo.tune("quick", "simulated", trials=2, space=["quick.trees=10:40"]))
        ```
    """
    optuna, registry, settings = (
        import_extra("optuna", "tune"),
        registry or Registry(),
        dict(settings or {}),
    )
    nodes = select(registry, [name], settings)
    if len(nodes) != 1:
        raise ZooError(f"'{name}' is a suite; tune one strategy at a time")
    ranges = dict(_range(item, optuna) for item in space or _default_space(nodes[0], registry))
    if not ranges:
        raise ZooError(f"say what to search in '{name}', with --space KEY=LOW:HIGH")
    extremes = _extremes(name, settings, ranges, registry)
    data = assign_splits(
        data if isinstance(data, Dataset) else load_data(data, track=track, registry=registry)
    )
    known = data.take(np.flatnonzero(data.in_split("train", "validation")))
    workers, score_remotely = 1, None
    if ray:
        job = Job(known, registry.catalogue.files, seed, device)
        workers, score_remotely = _on_cluster(connect(ray), job, extremes)
    identity = digest(nodes[0].resolved(), repr(ranges), known.fingerprint(), seed)
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    file = store_folder() / "tuning.db"
    tables = ["alembic_version", "studies"]
    ensure_database(file, lambda uri: optuna.storages.RDBStorage(uri).engine.dispose(), tables)
    study = optuna.create_study(
        storage=sqlite_uri(file),
        study_name=f"{name} {identity[:8]}",
        pruner=optuna.pruners.MedianPruner(n_startup_trials=3, n_warmup_steps=2),
        load_if_exists=True,
    )
    study.sampler = optuna.samplers.TPESampler(seed=seed + len(study.trials), n_startup_trials=5)
    ended = (optuna.trial.TrialState.COMPLETE, optuna.trial.TrialState.PRUNED)

    def attempt(trial: Any) -> float | None:
        def watch(step: Step, epoch: int, values: Mapping[str, float]) -> None:
            # Losses compare only between trials of one network with one loss.
            if (
                "validation_loss" in values
                and step.name == name
                and not any("loss" in key for key in ranges)
            ):
                trial.report(values["validation_loss"], epoch)
                if trial.should_prune():
                    raise optuna.TrialPruned

        tags = {"zoo.kind": "trial", "zoo.study": study.study_name}
        run = OpenRun(TRIALS, f"{study.study_name} #{trial.number}", tags, trial.params)
        recorder.add(run)
        try:
            (node,) = select(registry, [name], settings | trial.params)
            if score_remotely:
                rmse = score_remotely(node)
            else:
                composer = Composer(known, registry.catalogue, seed, device)
                composer.on_epoch = watch
                root = composer.plan(node)
                run.follow(root)
                rmse = _score(composer, root)
        except (optuna.TrialPruned, ZooError) as cause:
            log.info("trial %d stopped: %s", trial.number, str(cause) or "pruned")
            run.stop("KILLED", str(cause) or "pruned")
            return None
        run.finish({"validation_rmse": rmse})
        return rmse

    with Recorder() as recorder:
        while (left := trials - len(study.get_trials(states=ended))) > 0:
            batch = [study.ask(ranges) for _ in range(min(workers, left))]
            with ThreadPoolExecutor(workers) as pool:
                scores = list((pool.map if ray else map)(attempt, batch))
            for trial, rmse in zip(batch, scores, strict=True):
                study.tell(trial, rmse, ended[rmse is None])
                if rmse is not None:
                    said = "trial %d: validation RMSE %.2f kt with %s"
                    log.info(said, trial.number, rmse, trial.params)
    if not study.get_trials(states=ended[:1]):
        raise ZooError("no trial finished")
    winner = {"suites": {f"{name}-tuned": {"members": [name], "set": settings | study.best_params}}}
    heading = f"# Validation RMSE {study.best_value:.2f} kt"
    if data.simulated:
        heading += " on simulated storms"
    count = len(study.get_trials(states=ended))
    return f"{heading}, the best of {count} trials\n{yaml.safe_dump(msgspec.to_builtins(winner))}"


def _score(composer: Composer, root: Step) -> float:
    error = composer.table(root)[ESTIMATE] - composer.labelled.winds
    return math.sqrt(error[composer.labelled.in_split("validation")].pow(2).mean())


def _score_elsewhere(job: Job, gpus: int, node: Node) -> float:
    composer = job.composer(gpus)
    return _score(composer, composer.plan(node))


def _on_cluster(ray: Any, job: Job, extremes: list[Node]) -> tuple[int, Callable[[Node], float]]:
    """How many trials can run at once, and a function that scores one."""

    def gpus(node: Node) -> int:
        processes = max(each.params.get(PROCESSES, 0) for each in node.walk())
        return gpus_for(ray, node.name, processes, job.device)

    def score(node: Node) -> float:
        count = gpus(node)
        return float(ray.get(remote(ray, _score_elsewhere, count).remote(job, count, node)))

    most, resources = max(map(gpus, extremes)), ray.cluster_resources()
    return int(resources["GPU"] // most if most else resources["CPU"]), score


def _extremes(
    name: str, settings: dict[str, Any], ranges: Mapping[str, Any], registry: Registry
) -> list[Node]:
    """The strategy at each choice and each end of a range, so that a mistake costs no trial."""
    found = []
    for key, span in ranges.items():
        values = span.choices if hasattr(span, "choices") else (span.low, span.high)
        nodes = [select(registry, [name], settings | {key: value})[0] for value in values]
        if values[0] != values[-1] and len({digest(node.resolved()) for node in nodes}) == 1:
            raise ZooError(f"--space {key} changes nothing: something more specific overrides it")
        found += nodes
    return found


def _default_space(root: Node, registry: Registry) -> list[str]:
    space = []
    for node in root.walk():
        if node.name not in registry.names("models") or node.kind not in STAGE_KINDS:
            continue
        own = getattr(registry.catalogue.get(node.kind, node.use).params, "searched", ())
        for key, value in node.params.items():
            if key in (*SEARCHED, *own) and value:
                space.append(f"{node.name}.{key}={type(value)(value / 4)}:{value * 4}")
    return space


def _range(item: str, optuna: Any) -> tuple[str, Any]:
    key, _, text = item.partition("=")
    if "," in text:
        choices = [parse_yaml(each, f"--space {key}") for each in text.split(",")]
        return key, optuna.distributions.CategoricalDistribution(choices)
    try:
        ends = text.split(":")
        if all(end.isdigit() for end in ends):
            return key, optuna.distributions.IntDistribution(*map(int, ends))
        low, high = map(float, ends)
        return key, optuna.distributions.FloatDistribution(low, high, log=0 < 10 * low <= high)
    except (ValueError, TypeError) as error:
        raise ZooError(f"--space {item}: write KEY=LOW:HIGH or KEY=A,B,C") from error
