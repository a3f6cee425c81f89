"""The training loop."""

import functools
import io
import logging
import math
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor, nn

from zoo.base.errors import ZooError
from zoo.base.files import atomic
from zoo.base.progress import progress
from zoo.interfaces import Context
from zoo.training.devices import layout, uses_bfloat16
from zoo.training.optimisers import optimiser_for
from zoo.training.settings import Training

log = logging.getLogger(__name__)

WARM_UP_SHARE = 0.1
CHECKPOINT_SECONDS = 0.5  # epochs quicker than this share a checkpoint
Weights = dict[str, Tensor]


class Inputs(Protocol):
    def __len__(self) -> int: ...

    def batch(self, rows: Tensor, random: torch.Generator | None) -> Tensor:
        """A network's input. With `random`, it may be augmented."""


@dataclass(frozen=True)
class Examples:
    inputs: Inputs
    targets: Tensor
    plentiful: Tensor | None = None  # rows to down-sample
    weights: Tensor | None = None


@dataclass
class Trainer:
    settings: Training
    context: Context
    device: torch.device
    loss: Callable[[Tensor, Tensor], Tensor]
    accelerator: Any = None  # when this is one of several processes

    def train(self, network: nn.Module, examples: Examples, validation: Examples | None) -> Weights:
        """Each epoch has its own seed, so a resumed fit ends as an unbroken one would."""
        settings, is_first = self.settings, not self.accelerator or self.accelerator.is_main_process
        network.to(self.device, memory_format=layout(self.device))  # type: ignore[call-overload]
        optimiser = optimiser_for(network, settings, self._is_mixed)
        state = self._resume(network, optimiser)
        forward: Any = self.accelerator.prepare(network) if self.accelerator else network
        if settings.compile:
            forward = torch.compile(forward, mode="reduce-overhead")
        steps, saved_at = len(self._batches(examples, 0)), time.monotonic()
        done = len(state["curves"])
        with progress(settings.epochs * steps, self.context.name, "step", done * steps) as bar:
            for epoch in range(done, settings.epochs):
                values = {"train_loss": self._epoch(forward, optimiser, examples, epoch, bar)}
                if validation:
                    values["validation_loss"] = self._validate(network, validation)
                self._refuse_divergence(values, epoch)
                score = values.get("validation_loss", math.inf)
                if settings.keep == "best" and score < state["least"]:
                    state["least"], state["best"] = score, _copy(network)
                state["curves"].append(values)
                bar.set_postfix(values, refresh=False)
                if is_first and time.monotonic() - saved_at > CHECKPOINT_SECONDS:
                    self._checkpoint(network, optimiser, state)
                    saved_at = time.monotonic()
                self.context.log(epoch + 1, values)
        weights: Weights = state["best"] or _copy(network)
        return _halved(weights) if settings.store == "float16" else weights

    def _epoch(
        self,
        network: Any,
        optimiser: torch.optim.Optimizer,
        examples: Examples,
        epoch: int,
        bar: Any,
    ) -> float:
        network.train()
        seed = self._seed(epoch) + (self.accelerator.process_index if self.accelerator else 0)
        torch.manual_seed(seed)
        random = torch.Generator(self.device).manual_seed(seed)
        batches, losses = self._batches(examples, epoch), []
        for step, rows in enumerate(batches):
            if self.settings.schedule == "cosine":
                elapsed = (epoch + (step + 0.5) / len(batches)) / self.settings.epochs
                for group in optimiser.param_groups:
                    group["lr"] = self.settings.learning_rate * _cosine(elapsed)
            outputs = self._forward(network, examples.inputs.batch(rows, random))
            loss = self._loss(outputs, examples, rows)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            losses.append(loss.detach())
            bar.update()
        return float(torch.stack(losses).mean())

    def _loss(self, outputs: Tensor, examples: Examples, rows: Tensor | slice) -> Tensor:
        losses = self.loss(outputs.float(), examples.targets[rows])
        return (losses if examples.weights is None else losses * examples.weights[rows]).mean()

    def _batches(self, examples: Examples, epoch: int) -> list[Tensor]:
        """Shuffled rows. Batches are of one size, which spares recompiling and batch norm."""
        random = torch.Generator().manual_seed(self._seed(epoch))
        order = torch.randperm(len(examples.inputs), generator=random)
        if examples.plentiful is not None and not examples.plentiful.all():
            plentiful = examples.plentiful[order]
            order = order[~plentiful | (plentiful.cumsum(0) <= (~plentiful).sum())]
            order = order[torch.randperm(len(order), generator=random)]
        size = min(self.settings.batch_size, len(order))
        batches = order[: len(order) // size * size].view(-1, size).to(self.device)
        if self.accelerator:
            batches = batches[:, self.accelerator.process_index :: self.accelerator.num_processes]
        return list(batches)

    def _seed(self, epoch: int) -> int:
        return hash((self.context.seed, self.settings.seed, epoch)) % 2**31

    @functools.cached_property
    def _is_mixed(self) -> bool:
        return uses_bfloat16(self.settings.precision, self.device)

    def _forward(self, network: Callable[[Tensor], Tensor], inputs: Tensor) -> Tensor:
        """Only the network runs in bfloat16, which is too coarse to place a view's pixels."""
        if not self._is_mixed:
            return network(inputs)
        with torch.autocast(self.device.type, torch.bfloat16):
            return network(inputs)

    @torch.no_grad()
    def _validate(self, network: nn.Module, examples: Examples) -> float:
        network.eval()
        forward = functools.partial(self._forward, network)
        outputs = run_in_batches(forward, examples.inputs, self.settings, self.device)
        return float(self._loss(outputs, examples, slice(None)))

    def _refuse_divergence(self, values: dict[str, float], epoch: int) -> None:
        if not all(map(math.isfinite, values.values())):
            raise ZooError(
                f"the loss became NaN or infinite in epoch {epoch + 1}: training diverged."
                f" Lower learning_rate from {self.settings.learning_rate:g}, or look for extreme"
                " values in the features"
            )

    def _checkpoint(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, state: dict[str, Any]
    ) -> None:
        if self.context.scratch:
            content = {
                **state,
                "network": network.state_dict(),
                "optimiser": optimiser.state_dict(),
            }
            with atomic(self.context.scratch / "checkpoint.pt") as draft:
                buffer = io.BytesIO()  # so that a full disk is an ordinary OSError
                torch.save(content, buffer)
                draft.write_bytes(buffer.getbuffer())

    def _resume(self, network: nn.Module, optimiser: torch.optim.Optimizer) -> dict[str, Any]:
        file = self.context.scratch and self.context.scratch / "checkpoint.pt"
        if not (file and file.exists()):
            return {"curves": [], "best": None, "least": math.inf}
        try:
            state: dict[str, Any] = torch.load(file, "cpu", weights_only=True)
        except Exception:
            log.warning("the checkpoint of %s is damaged, so it starts again", self.context.name)
            file.unlink(missing_ok=True)
            return self._resume(network, optimiser)
        # These two copy to the device. The best weights stay on the CPU, as `_copy` leaves them.
        network.load_state_dict(state.pop("network"))
        optimiser.load_state_dict(state.pop("optimiser"))
        log.info("resuming %s after epoch %d", self.context.name, len(state["curves"]))
        for epoch, values in enumerate(state["curves"], 1):
            self.context.log(epoch, values)
        return state


def run_in_batches(
    network: Callable[[Tensor], Tensor], inputs: Inputs, settings: Training, device: torch.device
) -> Tensor:
    # A sample tells how many rows make a batch worth its overhead.
    rows = torch.arange(len(inputs), device=device)
    size = max(settings.batch_size, 2**18 // max(inputs.batch(rows[:1], None).numel(), 1))
    return torch.cat([network(inputs.batch(batch, None)) for batch in rows.split(size)])


def _cosine(elapsed: float) -> float:
    falling = max(elapsed - WARM_UP_SHARE, 0) / (1 - WARM_UP_SHARE)
    return min(elapsed / WARM_UP_SHARE, 1) * (1 + math.cos(math.pi * falling)) / 2


def _copy(network: nn.Module) -> Weights:
    return {
        name: value.detach().to("cpu", copy=True) for name, value in network.state_dict().items()
    }


def _halved(weights: Weights) -> Weights:
    """Biases and statistics take little room, and stay exact."""
    return {
        name: value.half() if value.ndim > 1 and value.is_floating_point() else value
        for name, value in weights.items()
    }
