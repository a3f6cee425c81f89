import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import zoo
from helpers import storms_table, write_table_data
from zoo.data.splits import assign_folds, assign_splits


def dataset(storms):
    return zoo.Dataset(storms_table(storms, 3).drop(columns="split").assign(reason=""))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(storms=st.integers(8, 40), folds=st.integers(2, 6))
def test_folds_test_every_storm_exactly_once(storms, folds):
    splits = [
        assign_splits(dataset(storms), {"folds": folds, "fold": fold}) for fold in range(folds)
    ]
    assert (sum(each.in_split("test") for each in splits) == 1).all()
    for data in splits:
        table = data.table.assign(fold=assign_folds(data, 3))
        assert (table.groupby("storm_id")[["split", "fold"]].nunique() == 1).all(axis=None)
        assert ((table["fold"] == -1) == data.in_split("test")).all()
        assert np.ptp(np.bincount(table["fold"][table["fold"] >= 0], minlength=3)) <= 3


def test_validation_is_drawn_from_train_when_none_is_named(tmp_path):
    table = storms_table().replace({"split": {"validation": "Train", "test": "TEST"}})
    data = assign_splits(zoo.load_data(write_table_data(tmp_path, table)))
    assert data.table.groupby("split")["storm_id"].nunique().to_dict() == {
        "train": 15,
        "validation": 3,
        "test": 6,
    }


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ("{train: [2001], validation: [2002], test: [1999]}", "the test split .* is empty"),
        ("{train: [2001, 2002], test: [2002]}", "2002 is in two splits"),
        ("{column: spilt}", "did you mean 'split'"),
        ("{column: split, folds: 3}", "not by several"),
        ("{tests: [2002]}", "dataset.yaml:3: unknown key 'tests'"),
    ],
)
def test_a_bad_split_is_refused(tmp_path, rule, message):
    with pytest.raises(zoo.ZooError, match=message):
        assign_splits(zoo.load_data(write_table_data(tmp_path, more=f"split: {rule}")))


def test_weak_rows_stay_as_history_without_a_label(tmp_path):
    data = zoo.load_data(write_table_data(tmp_path, storms_table(1, 3), "min_wind_kt: 40"))
    assert np.isnan(data.winds).tolist() == [True, False, False]
