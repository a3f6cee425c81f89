"""The base class of networks over a storm's past rows."""

from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.interfaces import Context, Features
from zoo.storms.targets import ESTIMATE
from zoo.training.columns import ScalesColumns
from zoo.training.emphasis import strength_weights
from zoo.training.networks import Network
from zoo.training.past_rows import SMOOTHED, timeline_of, wanted_ages, with_earlier
from zoo.training.sequence_settings import SequenceTraining
from zoo.training.trainer import Examples
from zoo.training.windows import TIME_INPUTS, Windows, at_present


class SequenceNetwork(Network, SequenceTraining, ScalesColumns):
    """The base of networks from (batch, step, input) to (batch, step, output), oldest step first.

    A subclass defines `network`, whose output at a step may not depend on later steps. A step's
    last input is its age in days, which is 0 at the row being estimated. As a smoother, it also
    gets the estimate to smooth, and learns a correction to that.
    """

    reads_sequences = True

    def fit(self, x: Features, y: Array, context: Context) -> None:
        timeline = timeline_of(x)
        step = self.step_hours or context.cadence_hours
        # It is never shown an older row than it could learn from.
        reach = min(self.history_hours, timeline.hours.max())
        self.ages: Sequence[float] = wanted_ages(step, reach)
        if step > self.history_hours:
            raise ZooError(
                f"history_hours is {self.history_hours:g}, less than one step of {step:g} hours"
            )
        super().fit(x, y, context)

    def prepare(self, x: Features, y: Array) -> int:
        if x.pictures is not None:
            raise ZooError("this network takes columns, not images; list a model of the images")
        return self.learn_columns(with_earlier(x)) + TIME_INPUTS

    def inputs(self, x: Features, device: torch.device) -> Windows:
        return Windows.of(self.standardised(with_earlier(x)), timeline_of(x), self.ages, device)

    def row_weights(self, y: Array) -> Array | None:
        return strength_weights(y, self.favour_strong) if self.favour_strong else None

    def _learn(self, x: Features, y: Array, context: Context) -> None:
        self._require_causal()
        super()._learn(x, y, context)
        self._require_causal()  # a path that starts at zero shows only now

    def _examples(self, x: Features, y: Array, device: torch.device) -> Examples:
        rows = np.flatnonzero(~np.isnan(y).reshape(len(y), -1).all(axis=1))
        return self._labelled(self.inputs(x, device).take(rows), x.take(rows), y[rows], device)

    def _assemble(self) -> "AtPresent":
        network = AtPresent(super()._assemble())
        if SMOOTHED + ESTIMATE in self.names:
            column = self.names.index(SMOOTHED + ESTIMATE)
            gain = np.nan_to_num(self.scale[column], posinf=0) / self.unit
            network.corrected = column, gain, (self.mean[column] - self.zero) / self.unit
        return network

    @torch.no_grad()
    def _require_causal(self) -> None:
        network = self._build().eval().get_submodule("steps")
        values = torch.randn(3, len(self.ages) + 1, self.input_count)
        outputs, wanted = network(values), (*values.shape[:2], self.outputs())
        if not isinstance(outputs, Tensor) or outputs.shape != wanted:
            raise ZooError("its module must return one tensor, as (batch, step, outputs)")
        for kept in range(1, values.shape[1] + 1):
            changed = torch.randn_like(values)
            changed[1, :kept] = values[1, :kept]
            if not torch.allclose(network(changed)[1, :kept], outputs[1, :kept], 1e-4, 1e-5, True):
                raise ZooError(
                    "its module looks ahead: a step's output changed with later steps, or with"
                    " the rest of the batch. Mask attention, run one way, and set batch_first"
                )


class AtPresent(nn.Module):
    """Keeps a sequence module's outputs for the row being estimated."""

    def __init__(self, steps: nn.Module) -> None:
        super().__init__()
        self.steps = steps
        # An input to add to the first output, with the gain and offset that bring it to that scale.
        self.corrected: tuple[int, float, float] | None = None

    def forward(self, windows: Tensor) -> Tensor:
        outputs = at_present(self.steps(windows), windows)
        if self.corrected is None:
            return outputs
        column, gain, offset = self.corrected
        earlier = at_present(windows[..., column, None], windows) * gain + offset
        return outputs + F.pad(earlier, (0, outputs.shape[1] - 1))
