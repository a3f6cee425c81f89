import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import ROOT, compose, registry, storms_table, write_table_data

FORMAT_1 = ROOT / "tests" / "format-1"


@pytest.fixture
def model(tmp_path):
    return Path(shutil.copytree(FORMAT_1 / "model", tmp_path / "model"))


def test_a_model_of_format_1_gives_the_estimates_it_always_gave():
    expected = pd.read_csv(FORMAT_1 / "expected.csv")
    table = zoo.estimate(FORMAT_1 / "model", FORMAT_1 / "dataset.yaml")
    np.testing.assert_allclose(table[list(expected)], expected, atol=0.05)


def test_results_of_format_1_still_make_a_report():
    assert "all-kinds" in zoo.report([FORMAT_1]).read_text()


def test_a_newer_format_is_refused(model):
    content = json.loads((model / "model.json").read_text())
    (model / "model.json").write_text(json.dumps(content | {"format": 99}))
    with pytest.raises(zoo.ZooError, match="format 99, from a newer version"):
        zoo.load_model(model)


@pytest.mark.parametrize("name", ["model.json", "state.json", "arrays.safetensors", "sha256.json"])
def test_a_damaged_file_is_named(model, name):
    file = sorted(model.rglob(name))[0]
    content = bytearray(file.read_bytes())
    content[len(content) // 2] ^= 1
    file.write_bytes(content)
    with pytest.raises(zoo.ZooError, match=f"{name} is damaged"):
        zoo.estimate(model, FORMAT_1 / "dataset.yaml")


@pytest.mark.parametrize("name", ["arrays.safetensors", "fit.json", "sha256.json", "*.parquet"])
def test_a_damaged_cached_fit_or_output_is_made_again(table_data, cold_cache, name):
    composer, step = compose("ridge", table_data)
    expected = composer.table(step)
    for file in cold_cache.rglob(name):
        file.write_bytes(b"")
    composer, step = compose("ridge", table_data)
    assert composer.table(step).equals(expected)
    assert composer.records(step)[0]["rows"] == 240


def test_input_unlike_the_training_data_is_marked_or_refused(tmp_path, table_data):
    zoo.run("ridge", table_data, registry=registry(), out="out")
    rows = storms_table(1, 5).assign(
        storm_id=list("abcde"),
        lat=[20, 20, 25, 35, 20],
        lon=[150, 150, -60, 110, 150],
        signal=[60, 190, 60, 60, None],
    )
    table = zoo.estimate("out/ridge", write_table_data(tmp_path / "new", rows))
    assert table["warning"].tolist()[:3] == [
        "",
        "the data's 'signal' is far outside the training range",
        "Atlantic basin not seen in training",
    ]
    assert table["estimate_kt"].isna().tolist() == [False, False, False, True, True]
    assert "over land" in table["reason"][3]
    assert "needs the data's 'signal'" in table["reason"][4]
