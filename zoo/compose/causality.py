"""Keeps time honest: probes steps for look-ahead, and cuts records at random starts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from zoo.compose.engine import Engine, Excerpt
from zoo.compose.steps import Step
from zoo.data.dataset import Dataset
from zoo.data.grid import Array
from zoo.errors import ZooError, listed

START_EVERY_HOURS = 12
LONGEST_CUT_HOURS = 120
SPARSE_SHARE = 0.3


def uses_history(engine: Engine, step: Step) -> bool:
    """Whether a step's output depends on earlier rows. One that depends on later ones is refused.

    The step is run again on each half of the longest storms, and compared with the whole.
    """
    whole = engine.output(step)
    if step.kind == "route" or not isinstance(whole, pd.DataFrame):
        return False
    storm, is_network = engine.data.storm, step.folds and engine.inputs(step)[0].pictures
    longest = np.argsort(-np.bincount(storm), kind="stable")[: 1 if is_network else 3]
    halves = [np.array_split(np.flatnonzero(storm == each), 2) for each in np.sort(longest)]
    early, late = (np.concatenate(side) for side in zip(*halves, strict=True))

    def changed(rows: Array) -> list[str]:
        again = Excerpt(engine, rows, lambda each: each is step).table(step)
        before, tolerance = whole.iloc[rows].select_dtypes("number"), 0.1 if is_network else 1e-3
        after = again.reindex(columns=before.columns).to_numpy(float)
        same = np.isclose(before.to_numpy(float), after, 1e-4, tolerance, equal_nan=True)
        return list(before.columns[~same.all(axis=0)])

    declared = step.kind == "smoother" and step.looks_ahead
    if not declared and (columns := changed(early[:8] if is_network else early)):
        raise ZooError(
            f"{step.name} looks ahead: {listed(columns)} changed when later rows and other storms"
            " were removed. Only a smoother with `looks_ahead = True` may do that"
        )
    if step.kind != "features":
        return step.kind == "smoother"
    return bool(len(late) and changed(late))


@dataclass(frozen=True)
class Cuts:
    rows: Array
    storm: Array  # each cut is a storm of its own
    is_target: Array  # the rest serve as history only


def cut_records(data: Dataset, seed: int) -> Cuts:
    """Overlapping pieces of each storm, so that a row is as likely to open one as any other.

    A record's true start then tells a model nothing. Rows deep in a piece are targets less often,
    because they recur in many pieces. Some pieces lose frames, as records at other cadences do.
    """
    random = np.random.default_rng(seed)
    stride = max(round(START_EVERY_HOURS / data.cadence_hours), 1)
    pieces = []
    for storm in np.split(np.arange(len(data)), np.flatnonzero(np.diff(data.storm)) + 1):
        hours = data.hours[storm]
        for start in range(random.integers(min(stride, len(storm))), len(storm), stride):
            piece = storm[start : np.searchsorted(hours, hours[start] + LONGEST_CUT_HOURS, "right")]
            if random.random() < SPARSE_SHARE:
                kept = min(data.cadence_hours / 9, 0.5) ** random.random()
                piece = piece[np.r_[True, random.random(len(piece) - 1) < kept]]
            pieces.append(piece)
    cut = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    rows = np.concatenate(pieces)
    age = data.hours[rows] - data.hours[[piece[0] for piece in pieces]][cut]
    return Cuts(rows, cut, random.random(len(rows)) * age <= START_EVERY_HOURS)
