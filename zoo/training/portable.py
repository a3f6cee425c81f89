"""Common scikit-learn models as plain arrays, which outlive any version of that library."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax

from zoo.base.columns import Array

Arrays = dict[str, Any]

LINEAR = {
    *("LinearRegression", "Ridge", "RidgeCV", "Lasso", "LassoCV", "ElasticNet", "ElasticNetCV"),
    *("HuberRegressor", "BayesianRidge", "QuantileRegressor", "SGDRegressor", "LinearSVR"),
}
FORESTS = {
    *("RandomForestRegressor", "ExtraTreesRegressor"),
    *("RandomForestClassifier", "ExtraTreesClassifier"),
}
TREES = {"DecisionTreeRegressor", "DecisionTreeClassifier"}
ACTIVATIONS: dict[str, Any] = {
    "identity": np.asarray,
    "relu": lambda values: np.maximum(values, 0),
    "tanh": np.tanh,
    "logistic": expit,
}
ROWS_AT_ONCE = 10_000


def as_arrays(model: Any) -> Arrays | None:
    """Turns a fitted scikit-learn model into plain arrays, for a component to keep.

    Covers linear models, `LogisticRegression`, `MLPRegressor`, trees, forests and
    `GradientBoostingRegressor`.

    Args:
        model: the fitted model, or the stand-in for it in an older saved fit.

    Returns:
        A dictionary for `apply`, or None if the model's class is not covered.

    Example:
        ```python
        from sklearn.linear_model import Ridge

        arrays = zoo.portable.as_arrays(Ridge().fit([[0], [1]], [30, 90]))
        ```
    """
    name = _class_name(model)
    if name in LINEAR:
        return _layers([np.ravel(model.coef_)[:, None]], [np.ravel(model.intercept_)])
    if name == "LogisticRegression" and _is_multinomial(model):
        weights, biases = model.coef_.T, model.intercept_
        if len(biases) == 1:  # of two classes, the first has a score of zero
            weights, biases = np.hstack([0 * weights, weights]), np.append(0, biases)
        return _layers([weights], [biases]) | {"softmax": True}
    if name == "MLPRegressor" and model.out_activation_ == "identity":
        return _layers(model.coefs_, model.intercepts_, model.activation)
    if name in FORESTS | TREES:
        trees = model.estimators_ if name in FORESTS else [model]
        return _trees(trees, 1 / len(trees), 0, name.endswith("Classifier"))
    if name == "GradientBoostingRegressor" and _class_name(model.init_) == "DummyRegressor":
        start = float(np.ravel(model.init_.constant_)[0])
        return _trees([stage[0] for stage in model.estimators_], model.learning_rate, start, False)
    return None


def apply(model: Arrays, values: Array) -> Array:
    """Predicts with what `as_arrays` returned.

    Args:
        model: that dictionary.
        values: the inputs, as (row, column).

    Returns:
        As (row, output): one estimate, or each class's probability.

    Example:
        ```python
        from sklearn.linear_model import Ridge

        arrays = zoo.portable.as_arrays(Ridge().fit([[0], [1]], [30, 90]))
        print(zoo.portable.apply(arrays, np.array([[0.5]])))  # [[60.]]
        ```
    """
    if "roots" in model:
        parts = np.split(values, range(ROWS_AT_ONCE, len(values), ROWS_AT_ONCE))
        return np.concatenate([_descend(model, part) for part in parts])
    for number, (weights, biases) in enumerate(zip(model["weights"], model["biases"], strict=True)):
        if number:
            values = ACTIVATIONS[model["activation"]](values)
        values = values @ weights + biases
    return np.asarray(softmax(values, axis=1)) if model["softmax"] else values


def _class_name(model: Any) -> str:
    return str(getattr(model, "stored_class", type(model).__name__))


def _is_multinomial(model: Any) -> bool:
    one_against_rest = model.solver == "liblinear" or getattr(model, "multi_class", "") == "ovr"
    return not one_against_rest


def _layers(weights: list[Array], biases: list[Array], activation: str = "identity") -> Arrays:
    return {"weights": weights, "biases": biases, "activation": activation, "softmax": False}


def _trees(trees: list[Any], weight: float, start: float, classifies: bool) -> Arrays:
    """All the trees' nodes in one table. A leaf leads to itself."""
    states = [tree.tree_.__getstate__() for tree in trees]
    sizes = [len(state["nodes"]) for state in states]
    roots = np.cumsum([0, *sizes[:-1]])
    nodes = np.concatenate([state["nodes"] for state in states])
    values = np.concatenate([state["values"][:, 0] for state in states])
    if classifies:
        values = values / values.sum(axis=1, keepdims=True)
    is_leaf, offset = nodes["left_child"] < 0, np.repeat(roots, sizes)
    children = np.column_stack([nodes["left_child"] + offset, nodes["right_child"] + offset])
    children[is_leaf] = np.flatnonzero(is_leaf)[:, None]
    return {
        "roots": roots,
        "children": children.astype(np.int32),
        "column": np.where(is_leaf, 0, nodes["feature"]).astype(np.int32),
        "threshold": np.array(nodes["threshold"]),
        "values": weight * values,
        "start": start,
        "depth": max(int(state["max_depth"]) for state in states),
    }


def _descend(model: Arrays, values: Array) -> Array:
    values = values.astype(np.float32)  # as scikit-learn compares them
    nodes = np.tile(model["roots"], (len(values), 1))
    for _ in range(model["depth"]):
        tested = np.take_along_axis(values, model["column"][nodes], axis=1)
        nodes = model["children"][nodes, (tested > model["threshold"][nodes]).astype(int)]
    return np.asarray(model["start"] + model["values"][nodes].sum(axis=1))
