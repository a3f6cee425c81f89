"""The time-weighted average of Olander et al. 2021."""

import numpy as np

import zoo
from zoo_smoothing import AverageParams


class Average(AverageParams):
    def predict(self, x: zoo.Sequences) -> zoo.Array:
        timeline, wind = zoo.Timeline(x.storm, x.hours), x.wind
        total, weights = np.zeros((2, len(x)))
        for rows, earlier in timeline.lagged(self.hours):
            weight = self.hours - (timeline.hours[rows] - timeline.hours[earlier])
            total[rows] += weight * wind[earlier]
            weights[rows] += weight
        return np.asarray(total / weights)
