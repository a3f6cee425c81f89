"""A tiny input with each step's output, by which a model notices that its code has changed.

The input is made up, so that a model carries none of the pictures or records that it learned from.
"""

import io
import json
import logging
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError, listed
from zoo.base.identity import library_versions
from zoo.base.table import Table
from zoo.compose.engine import Engine
from zoo.compose.model import Model
from zoo.compose.outputs import REASON
from zoo.compose.state import advice_about
from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.imagery.frames import STEPS_PER_KELVIN, Frames
from zoo.imagery.grid import Grid, Target
from zoo.imagery.views import Images
from zoo.loading.simulate import draw_storm
from zoo.registry.catalogue import Catalogue

log = logging.getLogger(__name__)

WINDS_KT = (25, 40, 65, 100, 135, 165)  # of the simulated frames
QUANTILES = (0, 0.2, 0.4, 0.6, 0.8, 1)  # of the training data's numeric columns
PLACE = ["storm_id", "time", "lat", "lon", "basin", "season"]
# Processors and libraries round differently. Beyond these, something else has changed.
TOLERANCES = {"estimator": 0.1, "smoother": 0.1, "classifier": 0.005}
ENDS = re.compile("(^|_)(low|high)_")  # of an interval

Outputs = dict[str, dict[str, list[float]]]  # by step and column


@dataclass(frozen=True)
class Reference:
    data: Dataset
    outputs: Outputs

    @classmethod
    def of(cls, model: Model, training: Dataset, catalogue: Catalogue) -> "Reference | None":
        """With as few of the data's columns as the model can do with."""
        table, frames = _made_up_rows(training), _made_up_frames(training)
        numbers = [name for name in table.select_dtypes("number") if name not in PLACE]
        cause: object = "it gives no estimate for them"
        for columns in (PLACE, PLACE + numbers, list(table)):
            data = Dataset(table[columns].assign(reason=""), frames)
            try:
                engine = model.engine(data, catalogue, "cpu")
                outputs = _outputs(engine, model.root.walk())
            except Exception as error:
                cause = error
                continue
            if (engine.columns(model.root)[REASON] == "").any():
                return cls(data, outputs)
        log.warning("%s is saved without reference rows: %s", model.name, cause)
        return None

    def check(self, model: Model, catalogue: Catalogue, versions: Mapping[str, str]) -> None:
        engine, steps = model.engine(self.data, catalogue, "cpu"), list(model.root.walk())
        # A feature that differs matters only if an estimate does too.
        if not self._changes(engine, [step for step in steps if step.kind in TOLERANCES]):
            return
        step, change = self._changes(engine, steps)[0]
        now = library_versions()
        newer = [
            f"{name} {old} to {now[name]}"
            for name, old in versions.items()
            if now.get(name, old) != old
        ]
        advice = next(filter(None, map(advice_about, step.fits.values())), "")
        plugin = catalogue.get(step.kind, step.use).plugin
        said = [
            f"{model.name} no longer gives its reference output: the {step.kind} '{step.use}' of"
            f" the plugin '{plugin}' has changed since it was saved ({change})"
        ]
        if newer:
            said.append(f"libraries have changed too: {listed(newer)}")
        raise ZooError("; ".join([*said, advice or "restore that code, or fit the model again"]))

    def _changes(self, engine: Engine, steps: list[Step]) -> list[tuple[Step, str]]:
        now = _outputs(engine, steps)
        changes = ((step, _change(self.outputs[step.key], now[step.key], step)) for step in steps)
        return [(step, change) for step, change in changes if change]

    def to_bytes(self) -> bytes:
        table, frames, buffer = self.data.table, self.data.frames, io.BytesIO()
        content = {
            "table": table.assign(time=table["time"].astype(str)).to_dict("list"),
            "channels": frames.channels if frames else [],
            "outputs": self.outputs,
        }
        kelvin = frames.packed() // STEPS_PER_KELVIN if frames else np.empty(0)
        text = np.frombuffer(json.dumps(content).encode(), np.uint8)
        np.savez_compressed(buffer, content=text, kelvin=kelvin)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, stored: bytes, model: Model) -> "Reference":
        arrays = np.load(io.BytesIO(stored), allow_pickle=False)
        content, frames = json.loads(arrays["content"].tobytes()), None
        if model.grid and content["channels"]:
            frames = _frames(arrays["kelvin"], tuple(content["channels"]), model.grid)
        table = pd.DataFrame(content["table"]).astype({"time": "datetime64[s]"})
        return cls(Dataset(table, frames), content["outputs"])


def _made_up_rows(training: Dataset) -> pd.DataFrame:
    """On one storm's path before its peak, each column's range of values."""
    peak = int(np.argmax(np.nan_to_num(training.any_wind)))
    table = training.unlabelled().table
    rows = table.iloc[[peak] * len(WINDS_KT)][PLACE].reset_index(drop=True)
    steps = np.arange(len(WINDS_KT))
    rows["time"] += pd.to_timedelta(steps * round(training.cadence_hours * 3600), "s")
    rows["lat"] += 0.02 * training.cadence_hours * steps
    made_up: dict[str, Any] = {}
    for name in table.columns.difference(PLACE):
        values = table[name].dropna()
        if table[name].dtype.kind in "if":
            made_up[name] = table[name].astype(float).quantile(QUANTILES, "nearest").to_numpy()
        elif len(values) and table[name].dtype.kind != "M":
            made_up[name] = values.mode().tolist()[0]
    return rows.assign(**made_up)


def _made_up_frames(training: Dataset) -> Frames | None:
    if training.frames is None:
        return None
    target = Target(training.frames.grid)
    kelvin = [draw_storm(wind, 30, 1, 0, 1, (wind,), target)["ir"] for wind in WINDS_KT]
    return _frames(np.round(kelvin), training.frames.channels, training.frames.grid)


def _frames(kelvin: Array, channels: tuple[str, ...], grid: Grid) -> Frames:
    packed = (kelvin * STEPS_PER_KELVIN).astype(np.uint16)
    return Frames.in_memory(np.stack([packed] * len(channels), axis=1), channels, grid)


def _outputs(engine: Engine, steps: Iterable[Step]) -> Outputs:
    outputs = {}
    for step in steps:
        output = engine.output(step)
        if isinstance(output, Images):
            means = np.nan_to_num(output.kelvin()).mean(axis=(1, 2, 3))
            output = Table({"the view's mean": means}, len(means))
        names = output.names_of("iuf") if step.has_component else []
        if step.kind in ("estimator", "smoother"):
            names = [*(each.estimate for each in step.targets), *filter(ENDS.search, names)]
        outputs[step.key] = {name: output.numbers(name).round(4).tolist() for name in names}
    return outputs


def _change(before: Mapping[str, list[float]], after: Mapping[str, list[float]], step: Step) -> str:
    for name, values in before.items():
        old, new = np.array(values), np.array(after.get(name, np.full(len(values), np.nan)))
        tolerance = TOLERANCES.get(step.kind, 1e-3 + 1e-4 * np.abs(old))
        differs = (np.abs(new - old) > tolerance) | (np.isnan(old) != np.isnan(new))
        if differs.any():
            row = differs.argmax()
            return f"{name} was {old[row]:.4g}, and is now {new[row]:.4g}"
    return ""
