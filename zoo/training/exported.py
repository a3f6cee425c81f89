"""Estimates with a fitted network's exported graph, so that torch is never imported."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from zoo.base.columns import Array
from zoo.base.table import Table
from zoo.base.threads import in_threads
from zoo.imagery.views import Images
from zoo.interfaces import Features
from zoo.training.columns import ScalesColumns
from zoo.training.graph import Graph
from zoo.training.past_rows import timeline_of, window_of, with_earlier

VIEWS_AT_ONCE, WINDOWS_AT_ONCE, ROWS_AT_ONCE = 4, 256, 4096  # each fits a core's cache


class Exported(ScalesColumns):
    """Stands in for the network whose saved `state` it is given."""

    def __init__(self, file: Path, state: dict[str, Any]) -> None:
        self._file, self._state = file, state
        vars(self).update(state)

    @property
    def reads_sequences(self) -> bool:
        return "ages" in self._state

    @cached_property
    def _graph(self) -> Graph:
        return Graph(self._file, self._state["weights"])

    def predict(self, x: Features) -> Table:
        run = self._graph.run
        if x.pictures is not None:
            batches = _batches(len(x), VIEWS_AT_ONCE)
            parts = in_threads(lambda rows: run(**image_inputs(x.images.take(rows))), batches)
        elif self.reads_sequences:
            values = self.standardised(with_earlier(x))
            members, age_hours = window_of(timeline_of(x), self._state["ages"])
            parts = in_threads(
                lambda rows: run(values=values, members=members[rows], age_hours=age_hours[rows]),
                _batches(len(x), WINDOWS_AT_ONCE),
            )
        else:
            values = self.standardised(x)
            parts = in_threads(
                lambda rows: run(values=values[rows]), _batches(len(x), ROWS_AT_ONCE)
            )
        return Table({n: np.concatenate([part[n] for part in parts]) for n in parts[0]}, len(x))


def image_inputs(images: Images) -> dict[str, Array]:
    """What the graph of an image network takes."""
    margin = images.margin()
    frames = [each.from_neutral(images.channels, margin) for each in images.moments]
    return {
        "frames": np.concatenate(frames, axis=1),
        "mirrored": np.asarray(images.mirrored, bool),
        "window_km": np.array([images.frames.window_km(margin)], np.float32),
    }


def _batches(count: int, size: int) -> Iterator[Array]:
    return (np.arange(start, min(start + size, count)) for start in range(0, count, size))
