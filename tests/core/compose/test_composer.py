from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import zoo
from helpers import MODELS, compose, registry, storms_table, write_table_data
from zoo.compose.manifest import save_model
from zoo.compose.model import Model

PLUGIN = """
import zoo

class Constant:
    def fit(self, x, y, context):
        self.value = y.mean() + {offset}

    def predict(self, x):
        return [self.value] * len(x)

@zoo.hookimpl
def register_components(register):
    register.estimator("constant", Constant)
"""


def fitted(name, data, text=MODELS, seed=0):
    composer, step = compose(name, data, text, seed)
    composer.output(step)
    return composer.new_fits


class Quarter:
    """Always one chance in four of the stronger class."""

    def predict(self, x):
        return np.tile([0.75, 0.25], (len(x), 1))


@pytest.mark.parametrize(
    ("option", "expected"), [("", 40), (", soft: true", 55), (", overlap_kt: 40", 70)]
)
def test_route_by_hand(tmp_path, option, expected):
    zoo.register.classifier("quarter", Quarter)
    data = write_table_data(tmp_path, storms_table().assign(wind_kt=[40, 100] * 240))
    text = (
        f"strategies: {{r: {{route: {{by: quarter, at_kt: [64]{option}}}, experts: climatology}}}}"
    )
    composer, step = compose("r", data, text)
    np.testing.assert_allclose(composer.table(step)["estimate_kt"], expected)


def test_a_column_value_with_few_rows_falls_back_and_says_so(tmp_path, caplog):
    table = storms_table().assign(wind_kt=[40, 40, 40, 100] * 120, kind=list("aaab") * 120)
    text = "strategies: {r: {route: {column: kind, min_rows: 100}, experts: climatology}}"
    done = zoo.run("r", write_table_data(tmp_path / "d", table), registry=registry(text), out="out")
    assert "kind b has 60 training rows" in caplog.text
    assert "falls back to the all-data model" in done.report.read_text()
    unseen = write_table_data(tmp_path / "new", table[:4].assign(kind=["a", "b", "c", None]))
    assert zoo.estimate("out/r", unseen)["estimate_kt"].tolist() == [40, 55, 55, 55]


@pytest.mark.parametrize(
    "by", ["ridge", "{use: column, name: signal, features: {use: columns, names: [signal]}}"]
)
def test_a_class_with_no_training_rows_is_refused_before_any_fit(table_data, cold_cache, by):
    text = MODELS + f"strategies: {{r: {{route: {{by: {by}, at_kt: [200]}}, experts: ridge}}}}"
    with pytest.raises(zoo.ZooError, match=r"from 200 kt.* has no training rows"):
        zoo.run("r", table_data, registry=registry(text))
    assert not (cold_cache / "fits").exists()


def test_the_strategies_of_tong_need_eight_networks():
    plan = zoo.dry_run("tong2023", "simulated", settings={"pretrained": False})
    assert plan[plan["component"].isin(["dcnn", "vit"])]["fits"].tolist() == [1] * 8


def test_each_key_is_fitted_once_within_and_across_runs(table_data, cold_cache):
    text = (
        MODELS + "  twin: {use: ridge}\n"
        "strategies: {f: {fuse: [ridge, twin], with: mean}, s: {smooth: f, with: linear}}"
    )
    assert fitted("f", table_data, text) == ["ridge"]
    assert fitted("f", table_data, text) == []
    assert {name.split()[0] for name in fitted("s", table_data, text)} == {"s"}
    assert set(zoo.dry_run("s", table_data)["state"]) == {"cached"}


def test_whatever_decides_a_fit_changes_its_key(tmp_path, cold_cache):
    table = storms_table()
    assert fitted("ridge", write_table_data(tmp_path / "a", table))
    assert not fitted("ridge", write_table_data(tmp_path / "moved", table))
    assert fitted("ridge", tmp_path / "a", seed=1)
    assert fitted("m", tmp_path / "a", MODELS + "  m: {use: ridge, options: {alpha: 9}}")
    for column in ("wind_kt", "signal"):
        table.loc[0, column] += 1
        assert fitted("ridge", write_table_data(tmp_path / column, table))


def test_editing_a_plugin_refits_its_nodes_and_no_others(table_data, cold_cache):
    text = "plugins: [mine.py]" + MODELS + "strategies: {f: {fuse: [ridge, constant], with: mean}}"
    for offset, expected in ((0, ["ridge", "constant"]), (1, ["constant"])):
        Path("mine.py").write_text(PLUGIN.format(offset=offset))
        assert fitted("f", table_data, text) == expected


def test_editing_a_notebook_class_refits_it(table_data, cold_cache):
    counts = []
    for offset in (0, 0, 1):
        cell = {"__name__": "notebook_cell"}
        exec(PLUGIN.format(offset=offset), cell)
        zoo.register.estimator("constant", cell["Constant"])
        counts.append(len(fitted("constant", table_data)))
    assert counts == [1, 0, 1]


def test_a_wild_value_is_a_reason_and_no_wind(table_data):
    class Wild:
        def predict(self, x):
            return np.where(x.columns["lat"] > 24, -5, np.where(x.columns["lat"] > 20, np.inf, 50))

    zoo.register.estimator("wild", Wild)
    known = registry("models: {m: {use: wild, features: {use: columns, names: [lat]}}}")
    table = zoo.estimate("m", table_data, registry=known)
    assert (table["estimate_kt"].isna() == (table["lat"] > 20)).all()
    assert (table["reason"].str.contains("no plausible value") == (table["lat"] > 20)).all()


NESTED = st.recursive(
    st.sampled_from(["ridge", "climatology"]),
    lambda inner: st.one_of(
        st.builds(
            "{{fuse: [{{use: ridge}}, {}], with: {}}}".format,
            inner,
            st.sampled_from(["mean", "sklearn"]),
        ),
        st.builds(
            "{{smooth: {}, with: {}}}".format,
            inner,
            st.sampled_from(["linear", "average", "kalman"]),
        ),
        st.builds("{{route: {{by: ridge, at_kt: [64]}}, experts: {}}}".format, inner),
        st.builds("{{use: sklearn, features: [{}], crossfit: 2}}".format, inner),
    ),
    max_leaves=3,
)


@settings(max_examples=12, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(definition=NESTED)
def test_any_nesting_is_held_out_and_saves_whole(table_data, tmp_path_factory, definition):
    composer, step = compose("s", table_data, MODELS + f"strategies: {{s: {definition}}}")
    estimates, test = composer.table(step)["estimate_kt"], composer.labelled.in_split("test")
    assert step.rows.held_out[~composer.labelled.in_split("train")].all()
    assert not any(each.rows.pool[test].any() for each in step.walk() if each.folds)
    folder = tmp_path_factory.mktemp("model")
    save_model(Model("s", step), folder, reference=None)
    again = zoo.estimate(folder, table_data)["estimate_kt"]
    pd.testing.assert_series_equal(again[test], estimates[test], atol=0.006)
