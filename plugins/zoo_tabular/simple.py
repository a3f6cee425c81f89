"""Estimators with little or nothing to learn."""

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_tabular import ClimatologyParams, ColumnParams, MeanParams

AGE = "age_hours"
HALF_LIFE_HOURS = 3  # of an older estimate's weight in a mean


class Climatology(ClimatologyParams):
    def fit(self, x: zoo.Features, y: Array, context: zoo.Context) -> None:
        self.value = (
            np.bincount(y, minlength=context.classes) / len(y) if context.classes else y.mean()
        )

    def predict(self, x: zoo.Features) -> Array:
        return np.full((len(x), *np.shape(self.value)), self.value)


class Mean(MeanParams):
    def predict(self, x: zoo.Features) -> Array:
        members = [n.removesuffix(".estimate_kt") for n in x.names if n.endswith(".estimate_kt")]
        if not members:
            raise zoo.ZooError("the mean needs strategies to fuse")
        estimates = x.matrix([f"{name}.estimate_kt" for name in members], float)
        weights = np.ones_like(estimates)
        for column, name in enumerate(members):
            if f"{name}.{AGE}" in x.names:
                age = x.matrix([f"{name}.{AGE}"], float)[:, 0]
                weights[:, column] = np.nan_to_num(0.5 ** (age / HALF_LIFE_HOURS))
        return np.asarray(np.average(estimates, axis=1, weights=weights))


class Column(ColumnParams):
    def predict(self, x: zoo.Features) -> Array | pd.DataFrame:
        if self.name not in x.names:
            raise zoo.ZooError(zoo.unknown("column of its features", self.name, x.names))
        values = np.array(x.columns[self.name], float)
        ages = [name for name in x.names if name.endswith(f"_{AGE}") and name != self.name]
        if len(ages) == 1:  # that of a joined fix, for a fuse to weigh
            return pd.DataFrame({"estimate_kt": values, AGE: x.columns[ages[0]].to_numpy()})
        return values


def numeric_names(x: zoo.Features) -> list[str]:
    """The columns that a model can learn from."""
    if x.pictures is not None:
        raise zoo.ZooError("this model takes columns, not images; try the source 'rings'")
    names = [name for name in x.names if x.columns[name].notna().any()]
    if not names:
        raise zoo.ZooError("this model needs numeric columns: give it 'features'")
    return names
