"""What the report says and draws. The page itself is in test_browser.py."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import zoo
from helpers import MODELS, registry, storms_table, write_table_data
from zoo.reporting import tables
from zoo.reporting.canvas import rendered
from zoo.reporting.content import Table
from zoo.reporting.frames import sheet
from zoo.reporting.sections import choosing, sections
from zoo.reporting.worst import frames_on_sheet
from zoo.testing import sample_data

MORE = """
  tight: {use: ridge, options: {alpha: 100000}}
strategies:
  banded: {smooth: ridge, with: interval}
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """S07 is the weakest test storm, and its signal is 60 kt too high."""
    rows = storms_table(24, 8)
    is_weak = rows["storm_id"] == "S07"
    rows.loc[is_weak, ["wind_kt", "signal", "name"]] = 35, 95, "TINY"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("report"))
        data = write_table_data(folder / "data", rows)
        known = registry(MODELS + MORE)
        return zoo.run(["banded", "tight", "climatology"], data, registry=known, out=folder / "out")


def section(run, title):
    found = sections(run.standings, choosing.Storms(run.standings))
    return next(each for each in found if each.title == title)


def table_of(rows):
    return Table("scores", "90% of it", pd.DataFrame(rows), pd.DataFrame(rows))


def test_the_worst_storm_is_drawn_first_by_name_however_weak(run, monkeypatch):
    monkeypatch.setattr(choosing, "MOST_FIGURES", 3)
    storms = section(run, "Storms")
    assert len(storms.charts) == 3
    assert storms.charts[0].caption.startswith("Tiny (S07): peak 35 kt")
    assert "Of 6 test storms, 3 are drawn" in storms.text[1]
    assert storms.tables[0].links["Tiny (S07)"] == storms.charts[0].anchor
    assert len(storms.tables[0].shown) == 6


@pytest.mark.parametrize("title", ["Estimate against best track", "Bias by category", "Storms"])
def test_plots_side_by_side_share_a_scale_that_holds_them(run, title):
    scales = []
    for chart in section(run, title).charts:
        (axes,) = chart.draw().axes
        low, high = axes.get_ylim()
        heights = np.concatenate([line.get_ydata() for line in axes.lines]).astype(float)
        assert low <= np.nanmin(heights) < np.nanmax(heights) <= high
        scales.append((low, high))
    assert len(scales) > 2
    assert len(set(scales)) == 1


def test_a_storm_s_chart_keeps_nothing_of_the_one_before(run):
    first, second = section(run, "Storms").charts[:2]
    first.draw()
    (axes,) = second.draw().axes
    assert (len(axes.lines), len(axes.collections)) == (3, 1)
    assert np.diff(axes.get_xlim()) == pytest.approx(1.05 * 42 / 24)  # days, with margins


def test_codes_counts_and_omissions_are_explained(run):
    by_category = section(run, "Breakdowns").tables[0]
    assert "TS = tropical storm (from 34 kt), H1 = category 1 (from 64 kt)" in by_category.caption
    assert by_category.counts.set_index("strategy")["TS"]["storms"] == 6
    (omitted,) = section(run, "Intervals").text
    assert omitted == "Left out for want of intervals: tight, climatology."


def test_a_report_of_namesakes_says_what_differs_beside_its_verdict(run):
    data, settings = run.report.parent.parent / "data", {"tight.options.alpha": 3}
    zoo.run("tight", data, registry=registry(MODELS + MORE), settings=settings, out="loose")
    page = zoo.report(["loose", run.results["tight"].folder]).read_text()
    assert "tight #1 and tight #2 differ in tight.options.alpha (3 against 100000)." in page
    assert "tight #1 is in loose/tight." in page


def test_frames_are_cut_from_a_sheet_without_its_captions():
    data, kelvin = sample_data().take(np.arange(4)), np.empty((4, 1, 256, 256), np.uint16)
    kelvin[:] = np.reshape([30500, 27500, 24500, 21500], (4, 1, 1, 1))
    data = replace(data, frames=zoo.Frames.in_memory(kelvin, ("ir",), data.frames.grid))
    stored = rendered(sheet(data, dict.fromkeys(range(4), "two\nlines"), 3), "jpg")
    for jpeg, grey in zip(frames_on_sheet(io.BytesIO(stored), 4), (0, 64, 128, 192), strict=True):
        pixels = np.asarray(Image.open(io.BytesIO(jpeg)), float)
        assert pixels.shape == (238, 238, 3)
        assert np.abs(pixels - grey).max() < 30


def test_numbers_are_rounded_but_a_small_probability_is_not_zero():
    table = table_of({"n": [1200, 3], "bias": [-0.001, -1.236], "p": [0.00042, np.nan]})
    assert tables.Cells.of(table, False).body == [["1200", "0.00", "0.0004"], ["3", "-1.24", ""]]
    assert tables.rounded_csv(table, False) == b"n,bias,p\n1200,0.0,0.0004\n3,-1.24,\n"


def test_names_stay_text_in_a_spreadsheet():
    table = table_of({"=name": ["=1+1", "Ernéstine"], "bias": [-1.0, 2.0]})
    expected = "'=name,bias\n'=1+1,-1.0\nErnéstine,2.0\n"
    assert tables.exact_csv(table, False).decode() == expected
    assert tables.rounded_csv(table, False).decode() == "\ufeff" + expected


def test_names_stay_text_in_latex_and_markdown():
    cells = tables.Cells.of(
        table_of({"a_b": ["[x] \\input{y}\n& <b>|$--\x01"], "bias": [-1.5]}), False
    )
    latex = tables.latex(cells).splitlines()
    assert r"\caption{90\% of it}" in latex
    assert r"a\_b & bias \\" in latex
    name = r"{[}x{]} \textbackslash{}input\{y\} \& \textless{}b\textgreater{}\textbar{}\$-{}-"
    assert name + r" & $-$1.50 \\" in latex
    assert tables.markdown(cells).splitlines()[2:] == [
        r"| a\_b | bias |",
        "| :-- | --: |",
        r"| \[x\] \\input{y} &#38; &#60;b&#62;\|&#36;-- | -1.50 |",
    ]


def test_a_long_latex_table_is_continued_and_loses_no_row():
    latex = tables.latex(tables.Cells.of(table_of({"n": range(40)}), False))
    assert latex.count(r"\begin{table}") == 2
    assert all(latex.count(f"\n{n} \\\\") == 1 for n in range(40))
