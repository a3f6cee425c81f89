"""A perceptron with a linear shortcut, so that it extrapolates as a regression would."""

from torch import Tensor, nn

import zoo
from zoo_tabular import PerceptronParams


class Shortcut(nn.Module):
    def __init__(self, hidden: nn.Module, inputs: int, outputs: int) -> None:
        super().__init__()
        self.hidden, self.linear = hidden, nn.Linear(inputs, outputs)
        nn.init.zeros_(self.linear.weight)

    def forward(self, values: Tensor) -> Tensor:
        total: Tensor = self.hidden(values) + self.linear(values)
        return total


class Perceptron(PerceptronParams, zoo.TableNetwork):
    def row_weights(self, y: zoo.Array) -> zoo.Array | None:
        return zoo.strength_weights(y, self.favour_strong) if self.favour_strong else None

    def network(self, inputs: int, outputs: int) -> nn.Module:
        layers: list[nn.Module] = []
        width = inputs
        for units in self.hidden:
            layers += [nn.Linear(width, units), nn.GELU(), nn.Dropout(self.dropout)]
            width = units
        return Shortcut(nn.Sequential(*layers, nn.Linear(width, outputs)), inputs, outputs)
