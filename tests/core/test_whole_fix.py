"""A fix agrees with itself, says how it has changed, and reads well wherever it is shown."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import zoo
from helpers import MODELS, storms_table, write_table_data
from zoo.base.table import Table
from zoo.cli.terminal import print_estimates
from zoo.results.agreement import reconciled
from zoo.results.changes import change_over
from zoo.storms.targets import QUADRANTS, STANDARD_TARGETS, with_parts

NAN = np.nan
RADII = ["r34_nmi", "r50_nmi", "r64_nmi"]


def agreed(**columns):
    table = pd.DataFrame(columns, dtype=float)
    targets = [each for each in with_parts(STANDARD_TARGETS) if each.estimate in table]
    return reconciled(Table.of(table), targets).frame()


def quadrants(name, *sizes):
    return {f"{name}_{part}_nmi": [size] for part, size in zip(QUADRANTS, sizes, strict=True)}


def test_radii_begin_where_the_category_does_and_nest():
    table = agreed(estimate_kt=[33.4, 33.5, 55, 70], r34_nmi=80, r50_nmi=90, r64_nmi=30)
    expected = [[0, 0, 0], [80, 0, 0], [80, 80, 0], [80, 80, 30]]
    assert table[RADII].to_numpy().tolist() == expected
    assert agreed(estimate_kt=[70], r34_nmi=40, r64_nmi=50)["r64_nmi"][0] == 40


def test_a_strong_enough_storm_has_its_radius_and_its_maximum_wind_inside():
    table = agreed(estimate_kt=[70, 70, 40, 30], rmw_nmi=25, r34_nmi=22, r64_nmi=[0, 18, 18, 18])
    assert table["r64_nmi"].tolist() == [22, 18, 0, 0]
    assert table["rmw_nmi"].tolist() == [22, 18, 22, 25]
    assert agreed(estimate_kt=[70], rmw_nmi=25, r64_nmi=0)["r64_nmi"][0] == 25


def test_quadrants_nest_and_keep_their_mean():
    outer, inner = quadrants("r34", 60, 30, 0, 60), quadrants("r50", 30, 40, 50, 20)
    row = agreed(estimate_kt=[55], rmw_nmi=70, r34_nmi=100, r50_nmi=60, **outer, **inner).iloc[0]
    assert row[list(outer)].tolist() == [120, 60, 0, 120]
    assert row[list(inner)].tolist() == [60, 60, 0, 40]  # 60, 80 and 40, but SE meets r34
    assert row[["r50_nmi", "rmw_nmi"]].tolist() == pytest.approx([160 / 3, 60])


def test_intervals_hold_their_estimates_and_follow_the_wind_s():
    table = agreed(
        estimate_kt=[20, 30, 40, 60],
        low_kt=[10, 20, 30, 65],
        high_kt=[30, 40, 50, 70],
        r34_nmi=[50, 50, 50, 90],
        r34_low_nmi=30,
        r34_high_nmi=70,
    )
    assert table["low_kt"][3] == 60
    assert table["r34_low_nmi"].tolist() == [0, 0, 0, 30]
    assert table["r34_high_nmi"].tolist() == [0, 70, 70, 90]


@pytest.mark.parametrize(
    ("hours", "wind", "expected"),
    [
        ([0, 3, 6, 9], [30, 35, 45, 40], [NAN, NAN, 15, 5]),
        ([0, 4, 8, 12], [30, 40, 60, 60], [NAN, NAN, 25, 10]),
        ([0, 12, 24], [30, 40, 50], [NAN, NAN, NAN]),
        ([0, 5, 5.9], [30, 40, 50], [NAN, NAN, 20]),
        ([0, 6, 12, 18], [30, NAN, 50, 45], [NAN, NAN, NAN, -5]),
        ([0], [NAN], [NAN]),
    ],
)
def test_the_change_needs_an_estimate_near_the_earlier_time(hours, wind, expected):
    two_storms = np.repeat([0, 1], len(hours))
    change = change_over(6, np.tile(wind, 2).astype(float), two_storms, np.tile(hours, 2))
    np.testing.assert_allclose(change, expected * 2)


@pytest.fixture(scope="module")
def fitted(tmp_path_factory):
    """A model of every target in two standards, and one storm to estimate."""
    folder = tmp_path_factory.mktemp("fix")
    one = storms_table()
    wind = one["wind_kt"]
    sizes = {f"r{knots}_nmi": (2 * wind - knots).where(wind >= knots) for knots in (34, 50, 64)}
    for part, share in zip(QUADRANTS, (1.4, 1, 0.8, 0.8), strict=True):
        sizes[f"r64_{part}_nmi"] = share * sizes["r64_nmi"]
    corpora = [
        write_table_data(folder / "one", one.assign(rmw_nmi=60 - 0.3 * wind, **sizes)),
        write_table_data(folder / "ten", one.assign(wind_kt=(0.8 * wind).round()), minutes=10),
    ]
    (folder / "registry.yaml").write_text(MODELS)
    settings = {"targets": [each.name for each in STANDARD_TARGETS]}
    known = zoo.Registry(folder / "registry.yaml")
    zoo.run("ridge", corpora, registry=known, settings=settings, out=folder / "out")
    storm = one[one["storm_id"] == "S23"].assign(storm_id="AL012020")
    return zoo.load_model(folder / "out/ridge"), storm


@pytest.mark.parametrize("minutes", [1, 10])
def test_radii_and_changes_follow_the_standard_that_is_shown(fitted, minutes):
    model, storm = fitted
    table = zoo.estimate(model, write_table_data(Path("new"), storm), averaging_minutes=minutes)
    for knots in (34, 50, 64):
        assert (table[f"r{knots}_nmi"] > 0).equals(table["estimate_kt"] >= knots - 0.5)
    assert table["r64_nmi"].min() == 0 < table["r64_nmi"].max()
    np.testing.assert_allclose(table["change_24h_kt"], table["estimate_kt"].diff(4), atol=0.001)


def test_every_format_shows_the_whole_fix_and_its_notes(fitted, capsys):
    model, storm = fitted
    storm = storm[:8].assign(signal=[40, 50, 60, NAN, 70, 80, 90, 95])
    zoo.register.column(zoo.Column("sig*", about="the cloud's signal"))
    table = zoo.estimate(model, write_table_data(Path("new"), storm), plot="storm.svg")
    last = table.iloc[-1]
    assert table["reason"][3] == "the model needs the cloud's signal, which is missing"

    print_estimates(table, zoo.Registry().catalogue)
    printed, drawn = capsys.readouterr().out, Path("storm.svg").read_text()
    assert max(map(len, printed.splitlines())) <= 120
    assert "1: the model needs the cloud's signal" in printed
    for text in (printed, drawn):
        assert "signal, which is missing" in text
        assert f"{last['change_6h_kt']:+.0f} kt in 6 h" in text
        assert f"NE {last['r64_ne_nmi']:.0f}, SE {last['r64_se_nmi']:.0f}" in text

    lines = zoo.write_estimates(table.iloc[[5]], form="atcf").decode().splitlines()
    six, day = table.loc[5, ["change_6h_kt", "change_24h_kt"]]
    assert lines[-1].endswith(f", ridge 6h{six:+.0f}kt 24h{day:+.0f}kt")


def test_a_storm_with_no_estimate_is_plotted_with_its_reason(fitted):
    model, storm = fitted
    zoo.estimate(model, write_table_data(Path("new"), storm.assign(signal=NAN)), plot="storm.svg")
    assert "No estimate (20 of 20 times" in Path("storm.svg").read_text()
