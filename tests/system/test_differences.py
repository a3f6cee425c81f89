"""Runs that differ say why, and data sets are told apart by name."""

import json
import shutil
from pathlib import Path

import pytest

import zoo
from helpers import MODELS, ROOT, registry, storms_table, write_table_data
from zoo.results.differences import differences

SHIFTED = """
import zoo

class Shifted:
    def fit(self, x, y, context):
        self.mean = y.mean() + {shift}

    def predict(self, x):
        return [self.mean] * len(x)

@zoo.hookimpl
def register_components(register):
    register.estimator("shifted", Shifted)
"""


@pytest.fixture(autouse=True)
def no_report(monkeypatch):
    monkeypatch.setattr("zoo.workflows.running.write_report", lambda *_: Path())
    monkeypatch.setattr("zoo.tracking.strategies.save_run_figures", lambda *_: None)


def rows(*folders):
    return differences({str(each): each for each in folders}).to_numpy().tolist()


def test_the_seed_the_data_and_nothing_else(table_data, tmp_path):
    fewer = write_table_data(tmp_path / "fewer", storms_table(23))
    zoo.run("ridge", table_data, registry=registry(), out="a")
    zoo.run("ridge", fewer, seed=3, out="b")
    found = {what: values for _, what, *values in rows("a/ridge", "b/ridge")}
    assert len(set(found.pop("content (checksum)"))) == 2
    assert found == {
        "seed": ["0", "3"],
        "name": ["data", "fewer"],
        "test storms": ["6 (120 rows)", "5 (100 rows)"],
    }
    shutil.copytree("a", "copy")
    assert rows("a/ridge", "copy/ridge") == []


def test_a_renamed_part_is_compared_and_an_absent_one_takes_one_row(table_data):
    text = MODELS + "  stiff: {use: ridge, options: {alpha: 9}}"
    zoo.run(["ridge", "stiff", "climatology"], table_data, registry=registry(text), out="out")
    assert rows("out/ridge", "out/stiff") == [
        ["parameter", "sklearn.options.alpha", "not set", "9"]
    ]
    assert rows("out/ridge", "out/climatology") == [
        ["part", "ridge", "estimator sklearn", "none"],
        ["part", "ridge-1", "features columns", "none"],
        ["part", "climatology", "none", "estimator climatology"],
    ]


def test_changed_code_names_its_plugin_or_at_least_its_stage(table_data):
    for shift in (1, 2):
        Path("mine.py").write_text(SHIFTED.format(shift=shift))
        zoo.run("shifted", table_data, registry=registry("plugins: [mine.py]"), out=str(shift))
    ((kind, what, _, second),) = rows("1/shifted", "2/shifted")
    assert (kind, what) == ("code", "plugin mine.py: estimator shifted")

    forget_plugins(Path("1/shifted/run.json"))
    assert rows("1/shifted", "2/shifted") == [[kind, what, "not recorded", second]]
    forget_plugins(Path("2/shifted/run.json"))
    ((_, what, *_),) = rows("1/shifted", "2/shifted")
    assert what == "shifted: a plugin, or a file that it reads"


def forget_plugins(file):
    """As in a folder of release 0.1.0."""
    info = json.loads(file.read_text())
    del info["components"]
    file.write_text(json.dumps(info))


def test_a_folder_of_the_first_release_is_compared(table_data):
    zoo.run("ridge", table_data, registry=registry(), out="out")
    found = [what for _, what, *_ in rows(ROOT / "tests/format-1", "out/ridge")]
    assert {"adt", "content (checksum)", "zoo's own fitting"} <= set(found)


def test_yaml_files_in_one_folder_go_by_their_own_names(table_data):
    for name, (_, storm) in zip(
        ("early", "late"), storms_table(2).groupby("storm_id"), strict=True
    ):
        storm.to_csv(table_data / f"{name}.csv", index=False)
        (table_data / f"{name}.yaml").write_text(f"table: {name}.csv")
    early, late = table_data / "early.yaml", table_data / "late.yaml"
    names = [zoo.load_data(each).name for each in (early, late, table_data / "dataset.yaml")]
    assert names == ["early", "late", "data"]
    both = zoo.load_data([early, late])
    assert (both.name, [each.name for each in both.corpora]) == ("early+late", ["early", "late"])
