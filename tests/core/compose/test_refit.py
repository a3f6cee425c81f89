"""One fit on all storms in place of the folds', and records that lose their position."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import compose, registry, storms_table, write_table_data


@dataclass
class Counting:
    """Its estimate is a tenth of the number of rows that it learned from."""

    refit: bool = False

    def fit(self, x, y, context):
        self.rows = len(y)
        self.unplaced = float(x.columns.isna().all(axis=1).mean())

    def predict(self, x):
        return np.full(len(x), self.rows / 10)


@pytest.mark.parametrize(("refit", "new", "saved"), [(True, 36, 1), (False, 24, 3)])
def test_a_refit_serves_new_storms_and_the_folds_those_learned_from(table_data, refit, new, saved):
    zoo.register.estimator("counting", Counting)
    known = registry(f"models: {{m: {{use: counting, refit: {refit}, crossfit: 3}}}}")
    folder = zoo.run("m", table_data, registry=known).results["m"].folder
    table = pd.read_csv(folder / "predictions.csv")
    by_split = table.groupby("split")["estimate_kt"].unique().map(list).to_dict()
    assert by_split == {"train": [24], "validation": [24], "test": [new]}
    assert set(zoo.estimate(folder, table_data)["estimate_kt"]) == {new}
    assert len(list((folder / "model/fits").iterdir())) == saved


@pytest.mark.parametrize(("unplaced_storms", "share"), [(0, 0), (2, 1 - 0.8 * 10 / 12)])
def test_pieces_lose_their_position_only_where_some_storms_have_none(
    tmp_path, unplaced_storms, share
):
    zoo.register.estimator("counting", Counting)
    table = storms_table(rows=60)
    table.loc[: 60 * unplaced_storms - 1, ["lat", "lon"]] = np.nan
    text = "models: {m: {use: counting, features: position}}"
    composer, step = compose("m", write_table_data(tmp_path / "d", table), text)
    composer.output(step)
    assert step.fitted(composer.catalogue, -1).unplaced == pytest.approx(
        share, abs=0.06 * bool(share)
    )
