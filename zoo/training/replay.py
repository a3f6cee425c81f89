"""Records a training step once as a CUDA graph, and replays it.

A small network's step is hundreds of short kernels, so a GPU would mostly wait for Python.
"""

from collections.abc import Callable
from typing import Protocol, runtime_checkable

import torch
from torch import Tensor

WARM_UP_STEPS = 3  # in which libraries choose their kernels and the optimiser makes its state


@runtime_checkable
class Replayable(Protocol):
    @property
    def stays_on_gpu(self) -> bool:
        """Whether these inputs make a batch with no help from the CPU."""


class Replay:
    """Stands in for `step`, which takes a batch's rows and returns its loss."""

    def __init__(
        self,
        step: Callable[[Tensor], Tensor],
        optimiser: torch.optim.Optimizer,
        random: torch.Generator,
    ) -> None:
        self.step, self.random, self.steps_taken = step, random, 0
        with torch.cuda.device(random.device):
            self.stream, self.graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
        for group in optimiser.param_groups:  # a plain number would be frozen into the graph
            group["lr"] = torch.tensor(float(group["lr"]), device=random.device)
            group["capturable"] = True

    def __call__(self, rows: Tensor) -> Tensor:
        self.steps_taken += 1
        with torch.cuda.device(self.random.device):
            if self.steps_taken <= WARM_UP_STEPS:
                return self._warm_up(rows)
            if self.steps_taken == WARM_UP_STEPS + 1:
                self._record(rows)
            self.rows.copy_(rows)
            self.graph.replay()
            return self.loss.clone()

    def _warm_up(self, rows: Tensor) -> Tensor:
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            loss = self.step(rows)
        torch.cuda.current_stream().wait_stream(self.stream)
        return loss

    def _record(self, rows: Tensor) -> None:
        self.rows = rows.clone()
        self.graph.register_generator_state(self.random)
        with torch.cuda.graph(self.graph, stream=self.stream):
            self.loss = self.step(self.rows)
