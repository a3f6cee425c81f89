"""Fits a graph on a data set. Each fit and each output is cached under its key."""

import json
import logging
import os
import shutil
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from filelock import FileLock

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.base.files import atomic, cache_folder, digest, read_json, write_json
from zoo.base.table import Table
from zoo.compose.causality import Cuts, cut_records, uses_history
from zoo.compose.copies import refuse_copies
from zoo.compose.engine import Engine, Excerpt, Output
from zoo.compose.planner import Planner
from zoo.compose.state import save_state, verified_files
from zoo.compose.steps import WHOLE, Step
from zoo.dataset.dataset import Dataset
from zoo.imagery.augmentation import Augmentation
from zoo.interfaces import Context, Features
from zoo.registry.catalogue import Catalogue
from zoo.registry.nodes import Node

log = logging.getLogger(__name__)

RECORD = "fit.json"
JOURNAL = "curves.jsonl"  # in the scratch folder of a fit under way, for others to follow


class Composer(Engine):
    """Works on the usable rows of a data set whose splits are assigned."""

    def __init__(
        self, data: Dataset, catalogue: Catalogue, seed: int = 0, device: str = "auto"
    ) -> None:
        self.labelled, self.seed = data.take(data.usable_rows()), seed
        super().__init__(self.labelled, catalogue, device, np.arange(len(self.labelled)))
        self.planner = Planner(self.labelled, self, seed)
        self.new_fits: list[str] = []
        self.on_epoch: Callable[[Step, int, Mapping[str, float]], None] | None = None
        self._has_history: dict[str, bool] = {}
        self._failures: dict[str, Exception] = {}

    def plan(self, node: Node) -> Step:
        return self.planner.plan(node)

    def missing_folds(self, step: Step) -> list[int]:
        """Those that are yet to be fitted."""
        if not step.learns_here:
            return []
        return [fold for fold, folder in step.fits.items() if not _is_whole(folder)]

    def records(self, step: Step) -> list[dict[str, Any]]:
        """For each fit: its time, rows and learning curves."""
        return [read_json(folder / RECORD) for folder in step.fits.values()]

    def check_inputs(self, steps: Iterable[Step]) -> None:
        """Compute every feature that needs no fit, so that a mistake there costs no training."""
        for step in steps:
            for each in step.walk():
                if each.kind == "features" and not each.learns:
                    self.output(each)

    def compute(self, step: Step) -> Output:
        if step.key in self._failures:
            raise self._failures[step.key]
        try:
            return self._cached_output(step)
        except Exception as error:  # other strategies that share the step need not try again
            self._failures[step.key] = error
            raise

    def _cached_output(self, step: Step) -> Output:
        for each in step.inputs:
            self.output(each)
        if step.learns_here:
            for fold in step.folds:
                self.fit(step, fold)
        file = cache_folder() / "outputs" / f"{digest(step.key, self._rows_key)}.parquet"
        output: Output
        if (stored := _read_output(file)) is not None:
            output, own_history = Table.of(stored), stored.attrs["history"]
        else:
            output = self.outputs[step.key] = super().compute(step)
            try:
                own_history = uses_history(self, step)
            finally:
                del self.outputs[step.key]
            if isinstance(output, Table):
                stored = output.frame()
                stored.attrs = {"history": own_history}
                with atomic(file) as draft:
                    stored.to_parquet(draft, write_page_checksum=True)
        if step.kind == "features" and isinstance(output, Table) and not step.learns:
            refuse_copies(output.frame(), self.labelled, step.name)
        self._has_history[step.key] = own_history or self._inputs_have_history(step)
        return output

    @cached_property
    def fingerprint(self) -> str:
        """Of everything, labels and splits included."""
        return self.labelled.fingerprint()

    @cached_property
    def _rows_key(self) -> str:
        return self.data.fingerprint()

    def _inputs_have_history(self, step: Step) -> bool:
        return any(self._has_history[each.key] for each in step.inputs)

    @cached_property
    def _cuts(self) -> tuple[Cuts, Engine]:
        known = np.flatnonzero(self.planner.known)
        cuts = cut_records(self.labelled.take(known), self.seed)
        cuts = replace(cuts, rows=known[cuts.rows])
        engine = Excerpt(self, cuts.rows, lambda step: self._has_history[step.key], cuts.storm)
        table = engine.data.table
        places = table.reindex(columns=["lat", "lon"]).mask(pd.Series(cuts.is_unplaced), axis=0)
        engine.data = replace(engine.data, table=table.assign(**places))
        return cuts, engine

    def fit(self, step: Step, fold: int) -> None:
        folder = step.fits[fold]
        if _is_whole(folder):
            folder.touch()  # so that pruning by age keeps it
            return
        for each in step.inputs:
            self.output(each)
        scratch = scratch_of(folder)
        scratch.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(scratch.with_suffix(".lock")):  # another run may be on the same fit
            if not _is_whole(folder):
                scratch.mkdir(exist_ok=True)
                self._fit(step, fold, folder, scratch)
                shutil.rmtree(scratch)

    def _fit(self, step: Step, fold: int, folder: Path, scratch: Path) -> None:
        name = fit_name(step, fold)
        (scratch / JOURNAL).write_text("")
        x, y, validation = self._examples(step, fold)
        curves: dict[int, dict[str, float]] = {}

        def note(epoch: int, values: Mapping[str, float]) -> None:
            curves.setdefault(epoch, {"epoch": epoch}).update(
                {k: float(v) for k, v in values.items()}
            )
            with (scratch / JOURNAL).open("a") as journal:
                journal.write(json.dumps(curves[epoch]) + "\n")
            if self.on_epoch:
                self.on_epoch(step, epoch, values)

        context = Context(
            name,
            seed=self.seed + 1000 * (fold + 1),
            cadence_hours=self._cadence_hours,
            classes=len(step.at_kt) + 1 if step.at_kt else None,
            validation=validation,
            scratch=scratch,
            log=note,
            targets=step.targets,
            augmentations=self.catalogue.declared(Augmentation),
        )
        started = time.perf_counter()
        try:
            if step.starts:
                component = step.build(self.catalogue, step.starts[fold % len(step.starts)])
                component.fit_further(x, y, context)
            else:
                component = step.build(self.catalogue)
                component.fit(x, y, context)
        except ZooError as error:
            raise ZooError(f"{name}: {error}") from error
        record: dict[str, Any] = {
            "name": name,
            "seconds": round(time.perf_counter() - started, 2),
            "rows": int((~np.isnan(y)).reshape(len(y), -1).any(axis=1).sum()),
            "device": context.facts.get("device", "cpu"),
            "curves": list(curves.values()),
        }
        with atomic(folder) as draft:
            save_state(component, draft)
            write_json(draft / RECORD, record)
        self.new_fits.append(name)
        level = logging.INFO if record["seconds"] > 1 or fold == step.folds[-1] else logging.DEBUG
        log.log(level, "fitted %s on %s rows in %.0f s", name, record["rows"], record["seconds"])

    @cached_property
    def _cadence_hours(self) -> float:
        return self.labelled.take(np.flatnonzero(self.planner.known)).cadence_hours

    def _examples(
        self, step: Step, fold: int
    ) -> tuple[Features, Array, tuple[Features, Array] | None]:
        assert step.rows and step.rows.pool is not None
        labels = np.column_stack([self.labelled.labels_of(each) for each in step.targets])
        if len(step.targets) == 1:
            labels = labels[:, 0]
        if step.at_kt:
            labels = np.digitize(labels, step.at_kt)
        pool = step.rows.pool
        if step.rows.fold is not None:
            pool = pool & (step.rows.fold != fold)

        reads_sequences = step.reads_sequences(self.catalogue)

        def chosen(engine: Engine, taught: Array) -> tuple[Features, Array]:
            x, reasons = engine.inputs(step)
            taught = taught & (reasons == "")
            y = labels[engine.origin]
            if reads_sequences:  # the rest of those storms is their history
                storm = engine.data.storm
                rows = np.flatnonzero(np.isin(storm, storm[taught]) & (reasons == ""))
                return x.take(rows), np.where(taught, y.T, np.nan).T[rows]
            return x.take(np.flatnonzero(taught)), y[taught]

        if reads_sequences or self._inputs_have_history(step):
            cuts, engine = self._cuts
            x, y = chosen(engine, pool[cuts.rows] & cuts.is_target)
        else:
            x, y = chosen(self, pool)
        if not len(x):
            raise ZooError(f"{step.name}: none of its training rows has all of its inputs")
        validation = None if step.rows.validation is None else chosen(self, step.rows.validation)
        return x, y, validation if validation and len(validation[0]) else None


def fit_name(step: Step, fold: int) -> str:
    if fold == WHOLE:
        return step.name
    return f"{step.name} fold {step.folds.index(fold) + 1}/{len(set(step.folds) - {WHOLE})}"


def scratch_of(fit: Path) -> Path:
    return cache_folder() / "unfinished" / fit.name


def _is_whole(fit: Path) -> bool:
    try:
        verified_files(fit)
        read_json(fit / RECORD)
    except ZooError:
        return False
    return True


def _read_output(file: Path) -> pd.DataFrame | None:
    """None if it is absent or damaged, so that it is computed again."""
    try:
        os.utime(file)
        return pd.read_parquet(file, page_checksum_verification=True)
    except (OSError, ValueError):
        return None
