"""Fits a batch's strategies, each with a run in the history from its start to its end."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.registry import Node, Registry
from zoo.results.folder import Result
from zoo.tracking.recorder import Recorder
from zoo.tracking.strategies import StrategyRun
from zoo.workflows.batch import Batch
from zoo.workflows.outcome import describe_plan, write_result


class Fitting:
    def __init__(
        self, batch: Batch, data: Dataset, request: dict[str, Any], recorder: Recorder
    ) -> None:
        self.batch, self.data, self.request, self.recorder = batch, data, request, recorder
        self.runs: dict[str, StrategyRun] = {}

    def record_refusals(self, nodes: Iterable[Node]) -> None:
        """Of the strategies that failed before any fit."""
        for node in nodes:
            if node.name in self.batch.errors:
                self._record_failure(node)

    def fit_on_cluster(self, registry: Registry, address: str) -> None:
        """There they all start at once."""
        from zoo.compose.cluster import connect, fit_on_cluster

        connect(address)
        for node, root in self.batch.ready:
            with self.batch.isolating(node.name):
                self._run_of(node, root)
        nodes = [node for node, _ in self.batch.ready]
        fit_on_cluster(self.batch.composer, nodes, self.data, registry, address)

    def fit_each(self, folder: Path) -> dict[str, Result]:
        """Writes the results of those that succeed."""
        composer, results = self.batch.composer, {}
        for node, root in self.batch.ready:
            with self.batch.isolating(node.name):
                run = self._run_of(node, root)
                composer.output(root)
                result = write_result(folder / node.name, run.plan, root, composer, self.data)
                run.finish_with(result, self.recorder.new_folder())
                results[node.name] = result
            if node.name not in results:
                self.batch.log_failure(node.name)
                self._record_failure(node)
        return results

    def _record_failure(self, node: Node) -> None:
        self._run_of(node, None).stop("FAILED", self.batch.failures[node.name])

    def _run_of(self, node: Node, root: Step | None) -> StrategyRun:
        """Begins it if need be."""
        if node.name not in self.runs:
            run = StrategyRun(
                describe_plan(node, root, self.batch.composer, self.data, self.request)
            )
            if root:
                run.follow(root)
            self.runs[node.name] = self.recorder.add(run)
        return self.runs[node.name]
