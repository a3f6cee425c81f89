"""A fit's key covers what decides it and nothing else; a saved model notices changed code."""

import importlib
import shutil
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

import zoo
from helpers import MODELS, ROOT, command, compose, registry, storms_table, write_table_data
from zoo.base.identity import plugin_code

PLUGIN = """
import zoo
{top}

class Shifted:
    def fit(self, x, y, context):
        {inside}
        self.wind = float(y.mean()) + helper.shift()  # the mean, and a little

    def predict(self, x):
        return [self.wind + LATER] * len(x)

LATER = 0

@zoo.hookimpl
def register_components(register):
    register.estimator("shifted", Shifted)
"""
USES_IT = "plugins: [mine.py]\nmodels: {m: {use: shifted}}"


def key_of(name, data, text):
    return compose(name, data, text)[1].key


@pytest.fixture
def write_helper(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(text):
        Path("helper.py").write_text(text)
        sys.modules.pop("helper", None)
        importlib.invalidate_caches()

    yield write
    sys.modules.pop("helper", None)


@pytest.mark.parametrize("places", [("import helper", ""), ("", "import helper")])
def test_an_edit_to_a_helper_module_refits_and_a_comment_does_not(table_data, write_helper, places):
    Path("mine.py").write_text(PLUGIN.format(top=places[0], inside=places[1]))
    keys = []
    for text in ("SIZE = 1", "# A comment.\n\nSIZE = 1", "SIZE = 2"):
        write_helper(f"{text}\ndef shift():\n    return SIZE\n")
        keys.append(key_of("m", table_data, USES_IT))
    assert keys[0] == keys[1] != keys[2]


def test_a_key_follows_the_code_that_is_loaded_and_not_the_file(table_data, write_helper):
    Path("mine.py").write_text(PLUGIN.format(top="import helper", inside=""))
    write_helper("def shift():\n    return 1\n")
    first = key_of("m", table_data, USES_IT)
    Path("helper.py").write_text("def shift():\n    return 2\n")
    assert key_of("m", table_data, USES_IT) == first
    importlib.reload(sys.modules["helper"])
    assert key_of("m", table_data, USES_IT) != first


NOTEBOOK = """
import functools
import numpy as np
OPTIONS, TABLE, EXTRA, seen, known = {"scale": 1}, np.arange(3), {}, [], {}
@functools.singledispatch
def shift(value): return 0
class Inner:
    @property
    def size(self): return 4
@functools.cache
def helper(power=2): return OPTIONS["scale"] * Inner().size ** power
class Model:
    def fit(self, x, y, context):
        seen.append(y)
        known[len(y)] = EXTRA.get("offset", shift(1.0))
        self.value = [helper() + each for each in TABLE]
"""


@pytest.mark.parametrize(
    ("cell", "refits"),
    [
        ("seen.append(1)", False),
        ("known[1] = 2", False),
        ("EXTRA['offset'] = 20", True),
        ("shift.register(float, lambda value: 20)", True),
        ("unrelated = 5", False),
        (NOTEBOOK.replace("def fit", "# A comment.\n    def fit"), False),
        ("OPTIONS['scale'] = 2", True),
        ("TABLE[0] = 7", True),
        ("def helper(power=3): return OPTIONS['scale'] * Inner().size ** power", True),
        (NOTEBOOK.replace("return 4", "return 5"), True),
        (NOTEBOOK.replace("helper() + each", "helper() - each"), True),
    ],
)
def test_a_notebook_s_class_is_known_by_all_that_it_uses(cell, refits):
    notebook = {"__name__": "__main__"}
    exec(NOTEBOOK, notebook)
    before = plugin_code(notebook["Model"])
    exec(cell, notebook)
    assert (plugin_code(notebook["Model"]) != before) == refits


def test_code_that_cannot_be_identified_is_not_cached(caplog):
    notebook = {"__name__": "__main__", "stream": (n for n in range(3)), "lock": threading.Lock()}
    exec("class A:\n    def fit(self): return next(stream)", notebook)
    exec("class B:\n    def fit(self): return lock", notebook)
    assert plugin_code(notebook["B"]) == plugin_code(notebook["B"])
    assert plugin_code(notebook["A"]) != plugin_code(notebook["A"])
    assert "A is not cached" in caplog.text


def test_only_the_columns_that_a_model_is_shown_decide_its_fit(tmp_path):
    text, table = MODELS + "strategies: {s: {smooth: ridge, with: kalman}}", storms_table()
    is_train = table["split"] == "train"
    changes = {
        "a new column": (table.assign(note="checked"), False),
        "another target's labels": (table.assign(pressure_hpa=990), False),
        "a test storm's feature": (
            table.assign(signal=table["signal"].mask(table.index == 65, 1)),
            False,
        ),
        "a feature": (table.assign(signal=table["signal"] + is_train), True),
        "a label": (table.assign(wind_kt=table["wind_kt"] + (table.index == 5)), True),
    }
    first = key_of("s", write_table_data(tmp_path / "first", table), text)
    for number, (what, (changed, refits)) in enumerate(changes.items()):
        key = key_of("s", write_table_data(tmp_path / str(number), changed), text)
        assert (key != first) == refits, what


def test_a_column_that_a_source_over_a_model_reads_decides_the_fit(tmp_path):
    class Sum:
        def compute(self, data, inputs):
            return (inputs.columns["ridge.estimate_kt"] + data.column("extra")).to_frame("sum")

    zoo.register.features("sum", Sum)
    text = MODELS + "  m: {use: sklearn, features: {use: sum, features: ridge}}"
    folders = [write_table_data(tmp_path / str(n), storms_table().assign(extra=n)) for n in (1, 2)]
    assert key_of("m", folders[0], text) != key_of("m", folders[1], text)


def test_the_names_of_entries_decide_nothing(table_data):
    text = """
    features: {{{0}-in: {{use: columns, names: [signal]}}}}
    models: {{{0}-line: {{use: sklearn, features: {0}-in}}}}
    strategies: {{{0}: {{smooth: {0}-line, with: kalman}}}}
    """
    assert key_of("a", table_data, text.format("a")) == key_of("b", table_data, text.format("b"))


@pytest.fixture
def edit_core(tmp_path):
    """Edits a copy of the package, and returns the environment that uses it."""
    shutil.copytree(ROOT / "zoo", tmp_path / "copy/zoo", ignore=shutil.ignore_patterns("*.pyc"))
    shutil.copy(ROOT / "registry.yaml", tmp_path / "copy")

    def edit(name, old, new):
        file = tmp_path / "copy/zoo" / name
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))
        return {"PYTHONPATH": f"{tmp_path / 'copy'}:{ROOT / 'plugins'}"}

    return edit


def test_a_comment_in_the_core_refits_nothing(table_data, edit_core, cold_cache):
    zoo.run("ridge", table_data, registry=registry())
    edit_core("compose/cluster.py", "RETRIES = 3", "RETRIES = 4")
    commented = edit_core(
        "compose/engine.py", "class Engine:", 'class Engine:  # Said.\n    """So."""'
    )
    dry_run = "run", "ridge", "--data", table_data, "--dry-run"
    assert "would be fitted" not in command(*dry_run, **commented).stdout
    changed = edit_core("compose/causality.py", "SPARSE_SHARE = 0.3", "SPARSE_SHARE = 0.4")
    assert "would be fitted" in command(*dry_run, **changed).stdout


def test_hurricane_refuses_to_answer_when_a_constant_of_its_views_changes(edit_core):
    changed = edit_core("imagery/frames.py", "NEUTRAL_KELVIN = 250", "NEUTRAL_KELVIN = 252")
    done = command("estimate", "hurricane", ROOT / "tests/format-1", status=2, **changed)
    assert "the features 'image' of the plugin 'features' has changed" in done.stderr


def test_a_promoted_model_refuses_to_answer_when_its_plugin_changes(table_data, monkeypatch):
    import mlflow

    source = PLUGIN.format(top="", inside="").replace("helper.shift()", "0")
    Path("mine.py").write_text(source)
    done = zoo.run("m", table_data, registry=registry(USES_IT))
    address = zoo.promote(done.results["m"].run_id, "edited")
    Path("mine.py").write_text(source.replace("# the mean", "# The mean"))
    assert np.ptp(zoo.estimate(address, table_data)["estimate_kt"]) == 0
    Path("mine.py").write_text(source.replace("LATER = 0", "LATER = 3"))
    message = r"the estimator 'shifted' of the plugin '.*mine.py' has changed"
    with pytest.raises(zoo.ZooError, match=message):
        zoo.estimate(address, table_data)
    monkeypatch.setenv("MLFLOW_TRACKING_URI", zoo.tracking_uri())
    with pytest.raises(zoo.ZooError, match=message):
        mlflow.pyfunc.load_model(address)


def test_a_change_to_the_strongest_storms_alone_is_noticed(table_data):
    class Signal:
        most = np.inf

        def predict(self, x):
            return np.minimum(x.columns["signal"], self.most)

    zoo.register.estimator("signal", Signal)
    text = "models: {m: {use: signal, features: {use: columns, names: [signal]}}}"
    zoo.run("m", table_data, registry=registry(text), out="out")
    Signal.most = storms_table()["signal"].quantile(0.95)
    with pytest.raises(zoo.ZooError, match="no longer gives its reference output"):
        zoo.estimate("out/m", table_data)


def test_a_model_carries_no_column_that_it_does_not_need(tmp_path):
    data = write_table_data(tmp_path / "data", storms_table().assign(analyst="confidential"))
    zoo.run("ridge", data, registry=registry(), out="out")
    content = np.load("out/ridge/model/reference.npz")["content"].tobytes()
    assert b"signal" in content
    assert b"confidential" not in content
