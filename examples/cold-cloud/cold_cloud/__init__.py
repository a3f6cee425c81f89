"""A feature source, an estimator and a smoother, as an outside package.

From this folder: pip install . && zoo run cold-study --data simulated
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

import zoo


@dataclass
class ColdCloud:
    """The mean temperature of the cloud around the centre."""

    radius_km: float = zoo.param(150.0, "how far out to look")

    def compute(self, data, inputs):
        frames = data.pictures()
        rows, columns = np.nonzero(frames.grid.radius < self.radius_km)
        means = [np.nanmean(batch.at(rows, columns), axis=1) for batch in frames.batches()]
        return pd.DataFrame({"cloud_k": np.concatenate(means)})


@dataclass
class Polynomial:
    """A polynomial in one column."""

    degree: zoo.Count = zoo.param(2, "1 is a straight line")

    def fit(self, x, y, context):
        self.name = x.names[0]
        self.coefficients = np.polyfit(x.columns[self.name], y, self.degree)

    def predict(self, x):
        return np.polyval(self.coefficients, x.matrix([self.name])[:, 0])


@dataclass
class Hold:
    """Like Dvorak's CI number, holds the highest recent estimate while a storm weakens."""

    hours: float = zoo.param(6.0, "how long to hold it")

    def predict(self, x):
        return zoo.Timeline(x.storm, x.hours).window_max(x.wind, self.hours)


@zoo.hookimpl
def register_components(register):
    register.features("cold-cloud", ColdCloud)
    register.estimator("polynomial", Polynomial)
    register.smoother("hold", Hold)
