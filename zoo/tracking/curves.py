"""Follows a strategy's fits through the cache, wherever they run: here, on Ray, or earlier."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from zoo.base.errors import ZooError
from zoo.base.files import read_json
from zoo.compose.composer import JOURNAL, RECORD, fit_name, scratch_of
from zoo.compose.steps import Step
from zoo.tracking.writing import Point, key


class Curves:
    """Each stage's learning curves so far, and how far the fitting has come."""

    def __init__(self, root: Step) -> None:
        self.points: list[Point] = []  # it only grows, and has each epoch of a curve once
        self._known: set[tuple[str, int]] = set()
        self._fits: list[_Fit] = []
        namesakes: Counter[str] = Counter()
        for step in (step for step in root.walk() if step.learns_here):
            name = step.name.replace("[", "").replace("]", "")
            namesakes[name] += 1
            section = name if namesakes[name] == 1 else f"{name} {namesakes[name]}"
            self._fits += [_Fit(step, fold, section) for fold in step.folds]

    def update(self) -> None:
        for fit in self._fits:
            for name, value, epoch in values_in(fit.news(), fit.number, fit.count):
                point = Point(key(fit.section, name), value, epoch, time.time())
                if (point.name, epoch) not in self._known:
                    self._known.add((point.name, epoch))
                    self.points.append(point)

    @property
    def progress(self) -> str:
        """Such as 'fit 2/6, epoch 3/12: dcnn fold 1/5'."""
        waiting = [fit for fit in self._fits if not fit.is_done]
        if not waiting:
            return "scoring"
        fit = max(waiting, key=lambda fit: fit.epoch)
        said = f"fit {len(self._fits) - len(waiting) + 1}/{len(self._fits)}"
        if fit.epoch:
            said += f", epoch {fit.epoch}/{fit.epochs}" if fit.epochs else f", epoch {fit.epoch}"
        return f"{said}: {fit.name}"


def values_in(
    curves: Sequence[Mapping[str, Any]], number: int, count: int
) -> Iterator[tuple[str, float, int]]:
    """The name, value and epoch of all that a stage's fit logged, of `count` fits."""
    suffix = f"_fold{number}" if count > 1 else ""
    for values in curves:
        for name, value in values.items():
            if name != "epoch":
                yield name + suffix, value, int(values["epoch"])


class _Fit:
    def __init__(self, step: Step, fold: int, section: str) -> None:
        self.name, self.section = fit_name(step, fold), section
        self.number, self.count = step.folds.index(fold) + 1, len(step.folds)
        self.epoch, self.epochs = 0, step.params.get("epochs")
        self.is_done = False
        self._record = step.fits[fold] / RECORD
        self._journal = scratch_of(step.fits[fold]) / JOURNAL
        self._version = _version_of(self._journal)  # an earlier attempt's is no news

    def news(self) -> list[dict[str, Any]]:
        """All its curves if they have changed. Files may be absent, or half written."""
        curves: list[dict[str, Any]] = []
        with suppress(ZooError, OSError, ValueError):
            if not self.is_done and self._record.exists():
                curves, self.is_done = read_json(self._record)["curves"], True
            elif not self.is_done and (version := _version_of(self._journal)) != self._version:
                self._version = version
                *whole_lines, _ = self._journal.read_text().split("\n")
                curves = [json.loads(line) for line in whole_lines]
                self.epoch = curves[-1]["epoch"] if curves else 0
        return curves


def _version_of(file: Path) -> tuple[int, int] | None:
    try:
        status = file.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
