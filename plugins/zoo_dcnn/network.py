"""Seven convolutions, pooling, dropout and a dense output."""

from torch import nn

import zoo
from zoo_dcnn import DcnnParams

# (multiple of the width, kernel, stride)
LAYERS = ((1, 4, 2), (2, 3, 2), (2, 3, 1), (4, 3, 2), (4, 3, 1), (8, 3, 2), (8, 3, 2))


class Dcnn(DcnnParams, zoo.ImageNetwork):
    def network(self, inputs: int, outputs: int) -> nn.Module:
        layers: list[nn.Module] = []
        for multiple, kernel, stride in LAYERS:
            channels = multiple * self.width
            convolution = nn.Conv2d(inputs, channels, kernel, stride, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(channels), nn.ReLU(inplace=True)]
            inputs = channels
        layers += [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
        if self.dense:
            layers += [nn.Linear(inputs, self.dense), nn.ReLU(inplace=True)]
        return nn.Sequential(
            *layers, nn.Dropout(self.dropout), nn.Linear(self.dense or inputs, outputs)
        )
