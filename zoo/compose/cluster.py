"""Fits independent steps on Ray. Workers share the cache folder, so they need one file system."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from zoo.compose.composer import Composer
from zoo.data.dataset import Dataset
from zoo.errors import ZooError, import_extra
from zoo.files import cache_folder
from zoo.registry import Node, Registry

log = logging.getLogger(__name__)

RETRIES = 3


def connect(address: str) -> Any:
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    cache_folder().mkdir(parents=True, exist_ok=True)
    ray = import_extra("ray", "ray")
    if not ray.is_initialized():
        options = (
            {"include_dashboard": False, "_node_ip_address": "127.0.0.1"}
            if address == "local"
            else {}
        )
        try:
            ray.init(address, logging_level=logging.WARNING, **options)
        except (ConnectionError, ValueError) as error:
            raise ZooError(f"no Ray cluster answers at {address}: {error}") from error
    return ray


def fit_on_cluster(
    composer: Composer, nodes: Sequence[Node], data: Dataset, registry: Registry, address: str
) -> None:
    """Fill the cache. A fit that fails here is tried again, and reported, by the local run."""
    ray, seen = connect(address), set[str]()
    has_gpus = ray.cluster_resources().get("GPU", 0) > 0 and composer.device != "cpu"
    task = ray.remote(max_retries=RETRIES)(_fit)
    job = ray.put((data, registry.files[1:], composer.seed, composer.device, cache_folder()))
    pending: dict[str, list[Any]] = {}
    names: dict[Any, str] = {}
    for node in nodes:
        for step in composer.plan(node).walk(seen):
            before = [ref for each in step.inputs for ref in pending[each.key]]
            # A step needs a GPU if it, or one whose estimates it takes, is a network.
            gpus = max(each.params.get("processes", 0) for each in step.walk())
            needs = task.options(num_gpus=gpus * has_gpus)
            missing = [fold for fold in step.folds if not composer.is_fitted(step, fold)]
            own = [needs.remote(job, node, step.key, fold, *before) for fold in missing]
            names |= dict.fromkeys(own, step.name)
            pending[step.key] = list(dict.fromkeys(own + before))
    for ref, name in names.items():
        try:
            composer.new_fits += ray.get(ref)
            log.info("fitted %s on Ray", name)
        except ray.exceptions.RayError as error:
            log.warning("%s failed on Ray: %s", name, str(error).strip().splitlines()[-1])


def use_cache(cache: Path) -> None:
    """Point a worker at the driver's cache."""
    if not cache.is_dir():
        raise ZooError(f"this worker cannot see the cache {cache}; put ZOO_HOME on a shared disk")
    os.environ["ZOO_CACHE"] = str(cache)


def _fit(
    job: tuple[Dataset, list[Path], int, str, Path], node: Node, key: str, fold: int, *_: Any
) -> list[str]:
    data, files, seed, device, cache = job
    use_cache(cache)
    composer = Composer(data, Registry(*files).catalogue, seed, device)
    composer.plan(node)
    if key not in composer.planner.steps:
        raise ZooError("this worker's code, libraries or kind of device differ from the driver's")
    composer.fit(composer.planner.steps[key], fold)
    return composer.new_fits
