"""The shipped models, on real files."""

import io

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import command


@pytest.mark.parametrize("name", zoo.Registry().weights)
def test_a_shipped_model_is_small_and_has_its_card(name):
    assert sum(file.stat().st_size for file in zoo.load_model(name).folder.rglob("*")) < 10e6
    assert {"data", "credit", "scores", "limits", "sha256"} <= zoo.show(name)["card"].keys()


def test_aidt_nhc_on_hurricane_otis(shared):
    done = command("estimate", "aidt-nhc", shared / "samples/adt/otis_2023_18E-list.txt")
    table = pd.read_csv(io.StringIO(done.stdout))
    assert len(table) == 154
    assert table["reason"].count() == table["estimate_kt"].isna().sum() == 27
    assert table["estimate_kt"].max() > 100


def test_hurricane_tells_gaston_from_danielle_offline(shared, tmp_path):
    done = command(
        "estimate", "hurricane", shared / "samples/imagery/hursat-b1", "--plot", "storms.png",
        HF_HUB_OFFLINE="1", ZOO_HOME=str(tmp_path / "new"),
    )  # fmt: skip
    table = pd.read_csv(io.StringIO(done.stdout))
    assert table["estimate_kt"][:6].max() < 55
    assert table["estimate_kt"][6:].min() > 64
    assert (
        (table["low_kt"] < table["estimate_kt"]) & (table["estimate_kt"] < table["high_kt"])
    ).all()
    assert (tmp_path / "storms.png").stat().st_size > 20_000
    assert not (tmp_path / "new/mlflow.db").exists()


def test_hurricane_marks_a_basin_that_it_never_saw(shared):
    table = zoo.estimate("hurricane", shared / "samples/imagery/digital-typhoon/image/200717",
                         track=shared / "samples/tracks/jma/bst_all.txt")  # fmt: skip
    assert table["warning"].str.contains("West Pacific basin not seen").all()


def test_hurricane_is_causal_and_less_sure_of_a_lone_picture(shared):
    data = zoo.load_data(shared / "data/nasa")
    rows = np.flatnonzero(data.table["storm_id"] == "kqu")[60:100]
    whole, early, lone = (
        zoo.estimate("hurricane", data.take(part)) for part in (rows, rows[:15], rows[-1:])
    )
    np.testing.assert_allclose(early["estimate_kt"], whole["estimate_kt"][:15], atol=0.011)
    widths = [(table["high_kt"] - table["low_kt"]).iloc[-1] for table in (lone, whole)]
    assert widths[0] > widths[1]
