"""Contract checks for plugins: shapes, missing values, save and load, determinism, causality.

Each takes a class or a registered name, and raises AssertionError with what went wrong.
"""

import functools
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.errors import ZooError
from zoo.base.parameters import complete
from zoo.compose.outputs import as_columns
from zoo.compose.state import load_state, save_state
from zoo.dataset.dataset import Dataset
from zoo.imagery.augmentation import Augmentation
from zoo.imagery.grid import Grid, Target
from zoo.imagery.views import Images
from zoo.interfaces import Context, Features, Sequences
from zoo.loading.discovery import HEAD_BYTES
from zoo.loading.load import load_data
from zoo.registry import Registry
from zoo.storms.targets import ESTIMATE, MAX_WIND_KT

Checked = type | str
Params = Mapping[str, Any] | None


@functools.cache
def sample_data() -> Dataset:
    """Simulates eight storms with pictures, once in a process.

    Returns:
        The data set, which callers share and so must not change.

    Example:
        ```python
        print(zoo.testing.sample_data().table["storm_id"].nunique())  # 8
        ```
    """
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder) / "dataset.yaml").write_text("simulate: {storms: 8}")
        return load_data(file)


def sample_features(pixels: int | None = None) -> Features:
    """Makes a model's input, with a row for each of `sample_data()`.

    Args:
        pixels: the side of the views, if views are wanted.

    Returns:
        Those views; or else two columns of noisy estimates, and one with gaps.

    Example:
        ```python
        x = zoo.testing.sample_features(pixels=64)
        ```
    """
    data, random = sample_data(), np.random.default_rng(0)
    if pixels:
        images = Images(data.pictures(), data.southern, pixels, 800)
        return Features(pd.DataFrame(index=range(len(data))), images, data.wind)
    columns = {f"{name}.{ESTIMATE}": data.winds + random.normal(0, 6, len(data)) for name in "ab"}
    gappy = np.where(random.random(len(data)) < 0.2, np.nan, data.column("lat"))
    return Features(pd.DataFrame(columns | {"gappy": gappy}), None, data.wind)


def check_estimator(component: Checked, params: Params = None, x: Features | None = None) -> None:
    """Checks an estimator's shapes, missing values, save and load, determinism and causality.

    Args:
        component: a class, or a registered name.
        params: its parameters.
        x: a row for each of `sample_data()`; by default `sample_features()`.

    Raises:
        AssertionError: with what went wrong.

    Example:
        ```python
        zoo.testing.check_estimator("climatology")
        ```
    """
    _check_model(_builder("estimator", component, params), x or sample_features(), None)


def check_classifier(component: Checked, params: Params = None, x: Features | None = None) -> None:
    """Checks a classifier as `check_estimator` does, on three classes.

    Args:
        component: a class, or a registered name.
        params: its parameters.
        x: a row for each of `sample_data()`; by default `sample_features()`.

    Raises:
        AssertionError: with what went wrong.

    Example:
        ```python
        zoo.testing.check_classifier("climatology")
        ```
    """
    _check_model(_builder("classifier", component, params), x or sample_features(), 3)


def check_smoother(component: Checked, params: Params = None, x: Features | None = None) -> None:
    """Checks a smoother as `check_estimator` does, on noisy estimates with some labels missing.

    Args:
        component: a class, or a registered name.
        params: its parameters.
        x: a row for each of `sample_data()`; by default `sample_features()`.

    Raises:
        AssertionError: with what went wrong.

    Example:
        ```python
        zoo.testing.check_smoother("kalman")
        ```
    """
    x = x or sample_features()
    earlier = pd.DataFrame({ESTIMATE: sample_features().columns.iloc[:, 0]})
    _check_model(_builder("smoother", component, params), _in_sequence(x, earlier), None)


def check_features(
    component: Checked, params: Params = None, inputs: Features | None = None
) -> None:
    """Checks a feature source's shape, determinism and causality, and that it needs no position.

    Args:
        component: a class, or a registered name.
        params: its parameters.
        inputs: what its own `features` would give; by default `sample_features()`.

    Raises:
        AssertionError: with what went wrong.

    Example:
        ```python
        zoo.testing.check_features("position")
        ```
    """
    build, data = _builder("features", component, params), sample_data().unlabelled()
    x = inputs or sample_features()

    def compute(rows: Any, data: Dataset = data) -> pd.DataFrame:
        output = build().compute(data.take(rows), x.take(rows))
        _require(
            isinstance(output, pd.DataFrame | Images), "compute() must return a DataFrame or Images"
        )
        _require(len(output) == len(rows), "compute() must return one row for each of the data's")
        return (
            pd.DataFrame(output.kelvin().mean(axis=(1, 2)))
            if isinstance(output, Images)
            else output
        )

    everything = np.arange(len(data))
    whole = compute(everything)
    _require_same(compute(everything), whole, "it is not deterministic")
    _require_same(compute(_early()), whole.iloc[_early()], "it looks ahead, or at other storms")
    compute(
        everything, replace(data, table=data.table.assign(lat=np.nan, lon=np.nan))
    )  # position is optional


def check_reader(component: Checked, samples: Sequence[Path], params: Params = None) -> None:
    """Checks that a reader knows its own files and no others, and gives sound tables and pictures.

    Args:
        component: a class, or a registered name.
        samples: files that it should read.
        params: its parameters.

    Raises:
        AssertionError: with what went wrong.

    Example:
        ```python
        zoo.testing.check_reader("table", [Path("track.csv")])
        ```
    """
    reader = _builder("reader", component, params)()
    for path in samples:
        head = path.read_bytes()[:HEAD_BYTES] if path.is_file() else b""
        _require(reader.recognises(path, head), f"it does not recognise {path.name}")
    with tempfile.TemporaryDirectory() as folder:
        (stranger := Path(folder) / "notes.bin").write_bytes(b"\0 nothing of yours")
        _require(not reader.recognises(stranger, stranger.read_bytes()), "it claims any file")
    result = reader.read(list(samples))
    for source in result if isinstance(result, list) else [result]:
        table = source.table
        _require(
            len(table) and "time" in table and table["time"].dtype.kind == "M",
            "'time' must hold times",
        )
        pictures = table["picture"].dropna() if "picture" in table else pd.Series()
        _require(
            "storm_id" in table or any(each.wide for each in pictures), "'storm_id' is missing"
        )
        if "wind_kt" in table:
            _require(
                table["wind_kt"].dropna().between(1, MAX_WIND_KT).all(),
                "a missing wind must be NaN",
            )
        for row, picture in list(pictures.items())[:3]:
            if not picture.wide:
                place = table.reindex(columns=["lat", "lon"]).loc[row]
                shape = picture.cut(Target(Grid(), *place))["ir"].shape
                _require(shape == Grid().radius.shape, "a picture must be cut on the target's grid")


def _check_model(build: Callable[[], Any], x: Features, classes: int | None) -> None:
    y = sample_data().winds
    y = np.digitize(y, [50, 85]) if classes else y
    if getattr(build(), "reads_sequences", False) and not isinstance(x, Sequences):
        x = _in_sequence(x, x.columns[[]])
    if isinstance(x, Sequences):
        y = np.where(np.arange(len(y)) % 7 == 3, np.nan, y)

    def fitted() -> Any:
        model = build()
        if hasattr(model, "fit"):
            model.fit(
                x,
                y,
                Context(classes=classes, augmentations=Registry().catalogue.declared(Augmentation)),
            )
        return model

    def predict(model: Any, x: Features) -> pd.DataFrame:
        try:
            return as_columns(model.predict(x), len(x), classes - 1 if classes else 0).frame()
        except ZooError as error:
            raise AssertionError(str(error)) from error

    model = fitted()
    whole = predict(model, x)
    _require(
        np.isfinite(whole if classes else whole[ESTIMATE]).all(axis=None),
        "a missing input gave a missing output",
    )
    _require_same(predict(fitted(), x), whole, "two fits with one seed differ")
    with tempfile.TemporaryDirectory() as folder:
        save_state(model, Path(folder))
        _require_same(
            predict(load_state(build(), Path(folder)), x), whole, "it differs once saved and loaded"
        )
    first = np.arange(1)
    predict(model, x.take(first))  # a record of one row
    if not getattr(model, "looks_ahead", False):
        _require_same(
            predict(model, x.take(_early())),
            whole.iloc[_early()],
            "it looks ahead, or at other storms",
        )


def _in_sequence(x: Features, earlier: pd.DataFrame) -> Sequences:
    data = sample_data()
    return Sequences(**vars(x), earlier=earlier, storm=data.storm, hours=data.hours)


def _early() -> Any:
    """The first rows of every second storm."""
    data = sample_data()
    return np.flatnonzero((data.table.groupby("storm_id").cumcount() < 9) & (data.storm % 2 == 1))


def _builder(kind: str, component: Checked, params: Params) -> Callable[[], Any]:
    if isinstance(component, str):
        return functools.partial(Registry().catalogue.get(kind, component).build, params)
    return functools.partial(component, **complete(component, params or {}))


def _require(holds: Any, fault: str) -> None:
    if not holds:
        raise AssertionError(fault)


def _require_same(one: pd.DataFrame, other: pd.DataFrame, fault: str) -> None:
    values = [table.select_dtypes("number").to_numpy(float) for table in (one, other)]
    _require(
        values[0].shape == values[1].shape and np.allclose(values[0], values[1], 1e-4, 1e-3, True),
        fault,
    )
