"""What makes an `nn.Module` an estimator and a classifier."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any, Literal

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.interfaces import Context, Features
from zoo.training.devices import choose_device, exclusive_use, layout, uses_bfloat16
from zoo.training.distributed import train_across_processes
from zoo.training.heads import Head, scale_of
from zoo.training.settings import Training
from zoo.training.trainer import Examples, Inputs, Trainer, Weights, run_in_batches


class Network(Training):
    """What the three base classes of networks share.

    A subclass defines `network`, and gets `fit`, `predict` and `fit_further`. The other methods are
    there to be overridden, for other labels, another loss or another decoding.

    Example:
        ```python
        from torch import nn

        class InHundreds(zoo.TableNetwork):
            def network(self, inputs, outputs):
                return nn.Linear(inputs, outputs)

            def prepare(self, x, y):
                self.strongest = float(np.nanmax(y))
                return super().prepare(x, y)

            def outputs(self):
                return 1

            def targets(self, x, y):
                return (y / 100).astype("float32")

            def row_weights(self, y):
                return y / self.strongest

            def criterion(self, outputs, targets):
                return (outputs[:, 0] - targets).abs()

            def decode(self, outputs):
                return 100 * outputs[:, 0].numpy()

        zoo.testing.check_estimator(InHundreds, {"epochs": 1})
        ```
    """

    weights: dict[str, Array] | None = None
    further: Sequence[dict[str, Any]] = ()  # the `Head` of each target after the first
    _loaded: tuple[torch.device, nn.Module] | None = None

    def network(self, inputs: int, outputs: int) -> nn.Module:
        """Builds the untrained module. Every subclass must define this.

        Args:
            inputs: the number of channels or columns that it gets.
            outputs: the number of values that it must give for a row.

        Returns:
            The module.
        """
        raise NotImplementedError

    def prepare(self, x: Features, y: Array) -> int:
        """Learns whatever the inputs need before training, such as their scaling.

        Args:
            x: the training rows.
            y: their labels.

        Returns:
            The number of inputs.
        """
        raise NotImplementedError

    def inputs(self, x: Features, device: torch.device) -> Inputs:
        raise NotImplementedError

    def outputs(self) -> int:
        """Says how wide the module's output is.

        Returns:
            By default, one value for each class or target, and two for a Gaussian loss.
        """
        return self.classes or self._width * (1 + len(self.further))

    def targets(self, x: Features, y: Array) -> Array:
        """Turns labels into what `criterion` compares the outputs with.

        Args:
            x: the rows.
            y: their labels.

        Returns:
            By default, the scaled labels as float32, or the classes as integers.
        """
        if self.classes:
            return y.astype(np.int64)
        zero, unit = np.array([(head.zero, head.unit) for head in self._heads]).T
        return np.asarray((y - zero) / unit, "f4")

    def row_weights(self, y: Array) -> Array | None:
        """Says how much each row counts in the loss. Asked only when the target is a wind.

        Args:
            y: the first target's labels.

        Returns:
            A weight for each row, or None if all count alike.
        """
        return None

    def criterion(self, outputs: Tensor, targets: Tensor) -> Tensor:
        """Computes the loss.

        Args:
            outputs: the module's, for a batch.
            targets: what `targets` gave for those rows.

        Returns:
            The loss of each row.
        """
        if self.classes:
            return F.cross_entropy(outputs, targets, reduction="none")
        if not self.further:
            return self._heads[0].loss(outputs, targets, self.loss)
        total = torch.zeros_like(targets[:, 0])
        for head, own, labels in zip(
            self._heads, outputs.split(self._width, 1), targets.T, strict=True
        ):
            losses = head.loss(own, labels.nan_to_num(), self.loss)
            total = total + head.weight * losses * ~labels.isnan()
        return total

    def decode(self, outputs: Tensor) -> Array | pd.DataFrame:
        """Turns the module's outputs into what `predict` returns.

        Args:
            outputs: as (row, output), on the CPU.

        Returns:
            Estimates in the target's unit, or a classifier's probabilities.
        """
        if self.classes:
            return outputs.softmax(dim=-1).numpy()
        return pd.DataFrame({name: each.numpy() for name, each in self.columns_of(outputs).items()})

    def columns_of(self, outputs: Tensor) -> dict[str, Tensor]:
        """Each target's estimate and spread, in its own unit."""
        columns: dict[str, Tensor] = {}
        for head, own in zip(self._heads, outputs.split(self._width, -1), strict=True):
            columns |= head.decode(own)
        return columns

    @property
    def _width(self) -> int:
        """The outputs for each target."""
        return 2 if self.loss == "gaussian" else 1

    @property
    def _heads(self) -> list[Head]:
        return [Head(self.zero, self.unit), *(Head(**each) for each in self.further)]

    @property
    def learns_together(self) -> bool:
        """Unless a subclass has its own idea of the outputs."""
        own = ("outputs", "targets", "criterion", "decode", "train")
        return all(getattr(type(self), name) is getattr(Network, name) for name in own)

    @property
    def uses_validation(self) -> Literal["watch", "choose"]:
        return "choose" if self.keep == "best" else "watch"

    def fingerprint(self, device: str) -> object:
        """What decides a fit besides the parameters."""
        chosen = choose_device(device)
        return [chosen.type, uses_bfloat16(self.precision, chosen)]

    def fit(self, x: Features, y: Array, context: Context) -> None:
        self.classes, self.weights, self._loaded = context.classes, None, None
        first, *others = y.reshape(len(y), -1).T
        self.zero, self.unit = scale_of(first, self.label_scale)
        self.further = [
            asdict(Head.of(target, labels))
            for target, labels in zip(context.targets[1:], others, strict=True)
        ]
        self.input_count = self.prepare(x, first)
        self._learn(x, y, context)

    def fit_further(self, x: Features, y: Array, context: Context) -> None:
        """With the saved scaling of inputs and labels, at a tenth of the learning rate."""
        rate, self._loaded = self.learning_rate, None
        self.learning_rate = rate / 10
        try:
            self._learn(x, y, context)
        finally:
            self.learning_rate = rate

    def _learn(self, x: Features, y: Array, context: Context) -> None:
        device = choose_device(x.device)
        with self._explaining_memory(), exclusive_use(device):
            if self.processes > 1:
                weights = train_across_processes(self, x, y, context, device)
            else:
                weights = self.train(x, y, Trainer(self, context, device, self.criterion))
        self.weights = {name: value.numpy() for name, value in weights.items()}
        context.facts["device"] = str(device)

    def train(self, x: Features, y: Array, trainer: Trainer) -> Weights:
        torch.manual_seed(trainer.context.seed + self.seed)
        network, validation = self._build(), None
        if trainer.context.validation:
            validation = self._examples(*trainer.context.validation, trainer.device)
        return trainer.train(network, self._examples(x, y, trainer.device), validation)

    def _examples(self, x: Features, y: Array, device: torch.device) -> Examples:
        return self._labelled(self.inputs(x, device), x, y, device)

    def _labelled(self, inputs: Inputs, x: Features, y: Array, device: torch.device) -> Examples:
        targets = torch.from_numpy(self.targets(x, y)).to(device)
        first = y if y.ndim == 1 else y[:, 0]
        weak = first == 0 if self.classes else first < (self.balance_below_kt or 0)
        is_balanced = self.balance_below_kt and x.target.is_wind
        plentiful = torch.from_numpy(weak) if is_balanced else None
        counts = self.row_weights(first) if x.target.is_wind else None
        weights = None if counts is None else torch.tensor(counts).float().to(device)
        return Examples(inputs, targets, plentiful, weights)

    def predict(self, x: Features) -> Array | pd.DataFrame:
        return self.decode(self._estimating(x, self.infer))

    def _estimating(
        self, x: Features, infer: Callable[[nn.Module, Features, torch.device], Tensor]
    ) -> Tensor:
        """In float32 on every device, so that all agree."""
        device = choose_device(x.device)
        exact = torch.backends.cudnn.flags(enabled=True, allow_tf32=False)
        with torch.inference_mode(), exact, self._explaining_memory():
            return infer(self.network_on(device), x, device).cpu()

    def infer(self, network: nn.Module, x: Features, device: torch.device) -> Tensor:
        return run_in_batches(network, self.inputs(x, device), self, device)

    def _assemble(self) -> nn.Module:
        """The subclass's network, with whatever its kind puts around it."""
        return self.network(self.input_count, self.outputs())

    def _build(self) -> nn.Module:
        network = self._assemble()
        if self.weights is not None:
            network.load_state_dict({k: torch.tensor(v) for k, v in self.weights.items()})
        return network

    def network_on(self, device: torch.device) -> nn.Module:
        if self.weights is None:  # or `network` would start afresh, perhaps from a file
            raise ZooError("this network has no fitted weights")
        if self._loaded is None or self._loaded[0] != device:
            network: Any = self._build()
            self._loaded = device, network.to(device, memory_format=layout(device)).eval()
        return self._loaded[1]

    @contextmanager
    def _explaining_memory(self) -> Iterator[None]:
        try:
            yield
        except (RuntimeError, MemoryError) as error:
            said = str(error).lower()
            if (
                isinstance(error, MemoryError)
                or "out of memory" in said
                or "allocate memory" in said
            ):
                raise ZooError(
                    f"out of memory: lower batch_size from {self.batch_size}, for example with"
                    f" --set batch_size={max(self.batch_size // 2, 1)}"
                ) from error
            raise
