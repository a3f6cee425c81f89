"""Keeps time honest: probes steps for look-ahead, and cuts records at random starts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from zoo.base.columns import Array, text_column
from zoo.base.errors import ZooError, listed
from zoo.compose.engine import Engine, Excerpt, Output
from zoo.compose.fusing import looks_back
from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.imagery.views import Images

START_EVERY_HOURS = 12
LONGEST_CUT_HOURS = 120
SPARSE_SHARE = 0.3
UNPLACED_SHARE = 0.2


def uses_history(engine: Engine, step: Step) -> bool:
    """Whether a step's output depends on earlier rows. One that depends on later ones is refused.

    The step is run again on each half of the longest storms, and compared with the whole.
    """
    if not step.has_component:
        return looks_back(step)
    storm, is_network = engine.data.storm, step.folds and engine.inputs(step)[0].pictures
    longest = np.argsort(-np.bincount(storm), kind="stable")[: 1 if is_network else 3]
    halves = [np.array_split(np.flatnonzero(storm == each), 2) for each in np.sort(longest)]
    early, late = (np.concatenate(side) for side in zip(*halves, strict=True))
    whole = _as_table(engine.output(step))

    def changed(rows: Array) -> list[str]:
        again = _as_table(Excerpt(engine, rows, lambda each: each is step).output(step))
        return _differing(whole.iloc[rows], again, 0.1 if is_network else 1e-3)

    declared = step.kind == "smoother" and step.looks_ahead
    if not declared and (columns := changed(early[:8] if is_network else early)):
        raise ZooError(
            f"{step.name} looks ahead: {listed(columns)} changed when later rows and other storms"
            " were removed. Only a smoother with `looks_ahead = True` may do that"
        )
    if step.kind != "features":
        return step.reads_sequences(engine.catalogue)
    return bool(len(late) and changed(late))


def _as_table(output: Output) -> pd.DataFrame:
    return output.identities() if isinstance(output, Images) else output.frame()


def _differing(before: pd.DataFrame, after: pd.DataFrame, tolerance: float) -> list[str]:
    after, names = after.reindex(columns=before.columns), []
    for name in before:
        if before[name].dtype.kind in "biuf":
            old, new = (table[name].to_numpy(float) for table in (before, after))
            is_same = np.allclose(old, new, 1e-4, tolerance, equal_nan=True)
        else:
            is_same = text_column(before, name).tolist() == text_column(after, name).tolist()
        if not is_same:
            names.append(name)
    return names


@dataclass(frozen=True)
class Cuts:
    rows: Array
    storm: Array  # each cut is a storm of its own
    is_target: Array  # the rest serve as history only
    is_unplaced: Array  # these lose their position


def cut_records(data: Dataset, seed: int) -> Cuts:
    """Overlapping pieces of each storm, so that a row is as likely to open one as any other.

    A record's true start then tells a model nothing. Rows deep in a piece are targets less often,
    because they recur in many pieces. Some pieces lose frames, as records at other cadences do.
    Where only some storms have positions, some pieces lose theirs, so that it marks no corpus.
    """
    random = np.random.default_rng(seed)
    cadences, pieces = np.full(len(data), data.cadence_hours), []
    for corpus in reversed(data.corpora):
        rows = np.flatnonzero(data.in_corpus(corpus.name))
        cadences[rows] = data.take(rows).cadence_hours
    for storm in np.split(np.arange(len(data)), np.flatnonzero(np.diff(data.storm)) + 1):
        hours, cadence = data.hours[storm], cadences[storm[0]]
        stride = max(round(START_EVERY_HOURS / cadence), 1)
        for start in range(random.integers(min(stride, len(storm))), len(storm), stride):
            piece = storm[start : np.searchsorted(hours, hours[start] + LONGEST_CUT_HOURS, "right")]
            if random.random() < SPARSE_SHARE:
                kept = min(cadence / 9, 0.5) ** random.random()
                piece = piece[np.r_[True, random.random(len(piece) - 1) < kept]]
            pieces.append(piece)
    cut = np.repeat(np.arange(len(pieces)), [len(piece) for piece in pieces])
    rows = np.concatenate(pieces)
    age = data.hours[rows] - data.hours[[piece[0] for piece in pieces]][cut]
    is_target = random.random(len(rows)) * age <= START_EVERY_HOURS
    share = UNPLACED_SHARE if np.isnan(data.column("lat")).mean() > 0.01 else 0
    return Cuts(rows, cut, is_target, (random.random(len(pieces)) < share)[cut])
