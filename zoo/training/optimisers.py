"""Makes a network's optimiser."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from zoo.training.settings import Training

NARROWEST = 16  # a layer with fewer outputs or inputs is left to AdamW


def optimiser_for(network: nn.Module, settings: Training, is_mixed: bool) -> torch.optim.Optimizer:
    rate, parameters = settings.learning_rate, list(network.parameters())
    if settings.optimiser == "sgd":
        return torch.optim.SGD(parameters, rate, momentum=0.9, fused=True)
    if settings.optimiser == "rmsprop":  # with the constants of Keras
        return torch.optim.RMSprop(parameters, rate, alpha=0.9, eps=1e-7, foreach=True)
    inner = _inner_weights(network) if settings.optimiser == "muon" else set()
    groups: list[dict[str, Any]] = [
        {"params": [each for each in parameters if each.ndim > 1 and each not in inner]},
        {"params": [each for each in parameters if each.ndim <= 1], "weight_decay": 0},
    ]
    if not inner:
        return torch.optim.AdamW(groups, rate, weight_decay=settings.weight_decay, fused=True)
    groups.append({"params": [each for each in parameters if each in inner], "is_mixed": is_mixed})
    return Muon(groups, rate, weight_decay=settings.weight_decay, fused=True)


def _inner_weights(network: nn.Module) -> set[Tensor]:
    """Of the linear and convolutional layers between the first and the last."""
    layers = [each for each in network.modules() if isinstance(each, nn.Linear | nn.Conv2d)]
    weights = (layer.weight for layer in layers[1:-1])
    return {each for each in weights if min(len(each), each[0].numel()) >= NARROWEST}


class Muon(torch.optim.AdamW):
    """AdamW, except that the last group steps equally far in every direction of its gradient.

    Its steps are scaled to be of AdamW's size, so one learning rate serves both. Torch's own Muon
    takes no convolutions, and computes in bfloat16 even on a CPU that has to emulate it.
    """

    MOMENTUM = 0.9

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        group = self.param_groups[-1]
        for weight in (each for each in group["params"] if each.grad is not None):
            state, gradient = self.state[weight], weight.grad
            weight.grad = None  # so that AdamW passes over it
            if not state:
                state["step"], state["momentum"] = torch.zeros(()), torch.zeros_like(weight)
            state["momentum"].lerp_(gradient, 1 - self.MOMENTUM)
            # Channels go last, where they lie in memory.
            ahead = gradient.lerp(state["momentum"], self.MOMENTUM).movedim(1, -1)
            matrix = ahead.to(torch.bfloat16 if group["is_mixed"] else ahead.dtype).flatten(1)
            update = orthogonalised(matrix).reshape(ahead.shape).movedim(-1, 1)
            weight.mul_(1 - group["lr"] * group["weight_decay"])
            weight.add_(update, alpha=-group["lr"] * 0.2 * math.sqrt(max(matrix.shape)))
        return super().step(closure)


def orthogonalised(matrix: Tensor) -> Tensor:
    """With its singular values brought near to 1, by four Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    matrix = matrix / matrix.norm().clamp(min=1e-7)
    for _ in range(4):
        gram = matrix @ matrix.T
        mixing = torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrix = torch.addmm(matrix, mixing, matrix, beta=3.4445)
    return matrix
