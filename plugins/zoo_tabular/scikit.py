"""scikit-learn models by name."""

from typing import Any

import numpy as np
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import all_estimators

import zoo
from zoo import Array
from zoo_tabular import SklearnParams
from zoo_tabular.simple import numeric_names


class Sklearn(SklearnParams):
    def fingerprint(self, device: str) -> None:
        """Called while planning, so that a wrong name costs no training."""
        if self.model:
            self._build(self.model, ["regressor", "classifier"])

    def fit(self, x: zoo.Features, y: Array, context: zoo.Context) -> None:
        self.names, self.classifies = numeric_names(x), bool(context.classes)
        kind, default = (
            ("classifier", "LogisticRegression") if self.classifies else ("regressor", "Ridge")
        )
        model = self._build(self.model or default, [kind])
        if "random_state" in model.get_params().keys() - self.options.keys():
            model.set_params(random_state=context.seed)
        if self.classifies and not hasattr(model, "predict_proba"):
            raise zoo.ZooError(f"{self.model} gives no class probabilities")
        self.pipeline = make_pipeline(SimpleImputer(), StandardScaler(), model)
        try:
            self.pipeline.fit(x.matrix(self.names).astype(float), y)
        except ValueError as error:
            raise zoo.ZooError(str(error)) from error

    def predict(self, x: zoo.Features) -> Array:
        values = x.matrix(self.names).astype(float)
        if self.classifies:
            return np.asarray(self.pipeline.predict_proba(values))
        return np.ravel(self.pipeline.predict(values))

    def _build(self, name: str, kinds: list[str]) -> Any:
        classes, name = dict(all_estimators(kinds)), name.rpartition(".")[2]
        if name not in classes:
            raise zoo.ZooError(zoo.unknown(f"scikit-learn {' or '.join(kinds)}", name, classes))
        try:
            return classes[name](**self.options)
        except TypeError as error:
            raise zoo.ZooError(f"options: {error}") from error
