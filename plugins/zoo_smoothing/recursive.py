"""The four smoothers of Tong et al. 2023, section 2.4.

Each smoothed value replaces its estimate before the next step. A row with nothing one or two
steps behind it keeps its own estimate.
"""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

import zoo
from zoo import Array
from zoo_smoothing import RecursiveParams

ROUNDS = 4


class Linear(RecursiveParams):
    def fit(self, x: zoo.Sequences, y: Array, context: zoo.Context) -> None:
        """Fitted again on its own output, since that is what it will be fed."""
        self.step = self.step_hours or context.cadence_hours
        self.weights = np.array([0.0, 0.0, 1.0, 0.0])
        for _ in range(ROUNDS):
            inputs, targets = self._examples(x, y)
            if len(targets) < 2 * len(self.weights):
                raise zoo.ZooError(f"too few estimates lie {self.step:g} hours apart to fit it")
            design = np.column_stack([inputs, np.ones(len(inputs))])
            self.weights = np.linalg.lstsq(design, targets)[0]

    def predict(self, x: zoo.Sequences) -> Array:
        return self._smooth(x, self._linear)[0]

    def _linear(self, inputs: Array) -> Array:
        return np.asarray(inputs @ self.weights[:3] + self.weights[3])

    def _examples(self, x: zoo.Sequences, y: Array) -> tuple[Array, Array]:
        inputs = self._smooth(x, self._linear)[1]
        rows = ~np.isnan(inputs[:, 0] + y)
        return inputs[rows], y[rows]

    def _smooth(self, x: zoo.Sequences, model: Callable[[Array], Array]) -> tuple[Array, Array]:
        """Smoothed winds, and the (t-2, t-1, t) that gave each. All storms step together."""
        timeline, wind = zoo.Timeline(x.storm, x.hours), x.wind
        one, two = (timeline.nearest_before(n * self.step, self.step / 2) for n in (1, 2))
        inputs = np.full((len(x), 3), np.nan)
        for rows in timeline.steps():
            if len(rows := rows[(one[rows] >= 0) | (two[rows] >= 0)]):
                older = np.where(two[rows] >= 0, wind[two[rows]], wind[one[rows]])
                old = np.where(one[rows] >= 0, wind[one[rows]], (older + wind[rows]) / 2)
                inputs[rows] = np.column_stack([older, old, wind[rows]])
                wind[rows] = model(inputs[rows])
        return wind, inputs


class _Learned(Linear):
    """Learns the change to make, so that it extrapolates, from the linear smoother's lags.

    Its own lags would be too good on the rows that it was fitted on.
    """

    def regressor(self, seed: int) -> Any:
        raise NotImplementedError

    def fit(self, x: zoo.Sequences, y: Array, context: zoo.Context) -> None:
        super().fit(x, y, context)
        inputs, targets = self._examples(x, y)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "lbfgs failed to converge")  # stopping early is meant
            self.model = self.regressor(context.seed).fit(_scaled(inputs), targets - inputs[:, 2])

    def predict(self, x: zoo.Sequences) -> Array:
        return self._smooth(x, lambda inputs: inputs[:, 2] + self.model.predict(_scaled(inputs)))[0]


def _scaled(inputs: Array) -> Array:
    return np.column_stack([(inputs[:, :2] - inputs[:, 2:]) / 10, (inputs[:, 2] - 60) / 25])


class Boosting(_Learned):
    def regressor(self, seed: int) -> Any:
        from sklearn.ensemble import GradientBoostingRegressor

        return GradientBoostingRegressor(
            n_estimators=40, max_depth=2, min_samples_leaf=20, subsample=0.7, random_state=seed
        )


class Forest(_Learned):
    def regressor(self, seed: int) -> Any:
        from sklearn.ensemble import RandomForestRegressor

        return RandomForestRegressor(40, max_depth=6, min_samples_leaf=30, random_state=seed)


class Perceptron(_Learned):
    def regressor(self, seed: int) -> Any:
        from sklearn.neural_network import MLPRegressor

        return MLPRegressor(
            hidden_layer_sizes=(8,), solver="lbfgs", alpha=100, max_iter=60, random_state=seed
        )
