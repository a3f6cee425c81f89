"""LightGBM, saved as its own text format."""

import functools
import sys
from typing import Any

import numpy as np

import zoo
from zoo import Array
from zoo_tabular import LightGbmParams
from zoo_tabular.simple import numeric_names

# On macOS, LightGBM's OpenMP threads can crash a process that has also loaded torch's.
THREADS = 1 if sys.platform == "darwin" else 0
DEFAULTS = {
    "feature_fraction": 0.3,
    "bagging_fraction": 0.7,
    "bagging_freq": 1,
    "min_data_in_leaf": 20,
    "max_bin": 63,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": THREADS,
    "verbosity": -1,
}


class LightGbm(LightGbmParams):
    def fit(self, x: zoo.Features, y: Array, context: zoo.Context) -> None:
        self.names = numeric_names(x)
        self._boost(x, y, context, self.trees, None)

    def fit_further(self, x: zoo.Features, y: Array, context: zoo.Context) -> None:
        """Adds a tenth as many trees again."""
        self._boost(x, y, context, max(self.trees // 10, 1), _booster(self.text))

    def _boost(
        self, x: zoo.Features, y: Array, context: zoo.Context, trees: int, start: Any
    ) -> None:
        import lightgbm  # late, since it brings scikit-learn, and a cached run needs neither

        settings: dict[str, Any] = DEFAULTS | {"seed": context.seed, "num_leaves": self.leaves}
        if len(self.names) < 10:
            settings["feature_fraction"] = 1
        if context.classes:
            settings |= {"objective": "multiclass", "num_class": context.classes}
        settings |= {"learning_rate": self.learning_rate} | self.options
        weights = zoo.strength_weights(
            -y if x.target.falls_with_strength else y, self.favour_strong
        )
        rows = lightgbm.Dataset(x.matrix(self.names), y, weight=weights)
        try:
            booster = lightgbm.train(settings, rows, trees, init_model=start)
        except lightgbm.basic.LightGBMError as error:
            raise zoo.ZooError(f"LightGBM: {error}") from error
        self.text = booster.model_to_string()

    def predict(self, x: zoo.Features) -> Array:
        return np.asarray(_booster(self.text).predict(x.matrix(self.names), num_threads=THREADS))


@functools.lru_cache(maxsize=32)
def _booster(text: str) -> Any:
    import lightgbm

    return lightgbm.Booster(model_str=text)
