"""A fuse with members that are missing on some rows."""

import numpy as np
import pytest

import zoo
from helpers import compose, registry, storms_table, write_table_data

NAN = np.nan
MEMBERS = """models:
  a: {use: column, name: a, features: {use: columns, names: [a]}}
  b: {use: column, name: b, features: {use: columns, names: [b]}}
  aged: {use: column, name: b, features: {use: columns, names: [b, b_age_hours]}}
  ridge-a: {use: sklearn, features: {use: columns, names: [a]}}
  ridge-b: {use: sklearn, features: {use: columns, names: [b]}}
strategies:
  plain: {fuse: [a, b], with: mean}
  held: {fuse: [a, b], with: mean, within_hours: 6}
  older: {fuse: [a, aged], with: mean, within_hours: 6}
  learned: {fuse: [ridge-a, ridge-b], with: sklearn}
  aware: {fuse: [a, b], with: sklearn, within_hours: 12}
"""


@pytest.fixture
def gappy(tmp_path):
    """Two storms of five 6-hourly rows."""
    a, b = [50, 60, 70, NAN, NAN, 40, 40, 40, 40, 40], [60, NAN, NAN, 80, NAN, *[NAN] * 4, 90]
    table = storms_table(2, 5).assign(a=a, b=b, b_age_hours=3)
    return write_table_data(tmp_path / "gappy", table)


def noisy_table():
    table, random = storms_table(), np.random.default_rng(1)
    return table.assign(a=table["signal"], b=table["wind_kt"] + random.normal(0, 4, len(table)))


def test_the_mean_is_of_the_members_that_have_an_estimate(gappy):
    table = zoo.estimate("plain", gappy, registry=registry(MEMBERS))[:5]
    np.testing.assert_array_equal(table["estimate_kt"], [55, 60, 70, 80, NAN])
    assert table["warning"].str[:14].tolist() == ["", *["made without b"] * 2, "made without a", ""]
    assert table["reason"][4]


def test_an_older_estimate_counts_half_for_every_three_hours(gappy):
    table = zoo.estimate("held", gappy, registry=registry(MEMBERS))
    # At 18 hours: (80 + 70 / 4) / 1.25. Old estimates alone make none, and storms do not mix.
    np.testing.assert_allclose(table["estimate_kt"], [55, 60, 70, 78, NAN, 40, 40, 40, 40, 65])
    older = zoo.estimate("older", gappy, registry=registry(MEMBERS))
    assert older["estimate_kt"][0] == pytest.approx((50 + 60 / 2) / 1.5, abs=0.01)


def test_a_learned_fuser_is_told_each_member_s_age(tmp_path):
    table = noisy_table()
    table["b"] = table["b"].where(table.index % 4 == 1)
    composer, step = compose("aware", write_table_data(tmp_path, table), MEMBERS)
    x = composer.inputs(step)[0].columns
    np.testing.assert_array_equal(x["b.age_hours"][:6], [NAN, 0, 6, 12, NAN, 0])
    assert x["b.estimate_kt"][3] == x["b.estimate_kt"][1] == pytest.approx(table["b"][1])
    assert x["b.estimate_kt"][4] == x["a.estimate_kt"][4]
    assert composer.table(step)["estimate_kt"].notna().all()


def test_a_fuser_of_older_estimates_learns_from_records_that_start_anywhere(tmp_path):
    ages = []

    class Watching:
        def fit(self, x, y, context):
            ages.append(x.columns["b.age_hours"])

        def predict(self, x):
            return x.columns["a.estimate_kt"]

    zoo.register.estimator("watching", Watching)
    table = noisy_table()
    table["b"] = table["b"].where(table.index % 2 == 0)  # so whole records never lack a recent one
    text = MEMBERS + "  watched: {fuse: [a, b], with: watching, within_hours: 6}"
    composer, step = compose("watched", write_table_data(tmp_path, table), text)
    composer.output(step)
    assert ages[0].isna().any()


def test_a_member_that_loses_a_feature_it_always_had_drops_out(tmp_path):
    table = noisy_table()
    zoo.run("learned", write_table_data(tmp_path, table), registry=registry(MEMBERS), out="out")
    new = table[-3:].assign(a=[110, 110, NAN], b=[110, NAN, NAN])
    both, one, none = zoo.estimate("out/learned", write_table_data(tmp_path, new)).itertuples()
    assert one.estimate_kt == pytest.approx(both.estimate_kt, abs=5)
    assert "made without ridge-b (the model needs the data's 'b'" in one.warning
    assert none.reason == "the model needs the data's 'a', which is missing"
