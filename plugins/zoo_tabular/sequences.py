"""A recurrent network and a transformer over a storm's past rows."""

import torch.nn.functional as F
from torch import Tensor, nn

import zoo
from zoo_tabular import AttentionParams, RecurrentParams
from zoo_tabular.perceptron import Shortcut


class Memory(nn.Module):
    """Adds to each step what a GRU remembers of those before it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gru = nn.GRU(width, width, batch_first=True)

    def forward(self, steps: Tensor) -> Tensor:
        remembered: Tensor = self.gru(steps)[0]
        return steps + remembered


class Glance(nn.Module):
    """Adds to each step what it picks out of those before it."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)

    def forward(self, steps: Tensor) -> Tensor:
        parts = self.project(steps).unflatten(-1, (3, self.heads, -1))
        query, key, value = parts.permute(2, 0, 3, 1, 4)
        picked = F.scaled_dot_product_attention(query, key, value, is_causal=True)
        merged: Tensor = self.merge(picked.transpose(1, 2).flatten(2))
        return steps + merged


class Describe(nn.Module):
    """A row's columns in a few units. Its age is added after the dropout, which would blur it."""

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.columns = nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Dropout(dropout))
        self.age = nn.Linear(2, width)

    def forward(self, steps: Tensor) -> Tensor:
        described: Tensor = self.columns(steps) + self.age(steps[..., -2:])
        return described


class Recurrent(RecurrentParams, zoo.SequenceNetwork):
    def layer(self) -> nn.Module:
        return Memory(self.width)

    def network(self, inputs: int, outputs: int) -> nn.Module:
        hidden = nn.Sequential(
            Describe(inputs, self.width, self.dropout),
            *(self.layer() for _ in range(self.layers)),
            nn.Linear(self.width, self.width),
            nn.GELU(),
            nn.Linear(self.width, outputs),
        )
        return Shortcut(hidden, inputs, outputs)


class Attention(AttentionParams, Recurrent):
    def layer(self) -> nn.Module:
        if self.width % self.heads:
            raise zoo.ZooError(f"width is {self.width}, which {self.heads} heads cannot share")
        return Glance(self.width, self.heads)
