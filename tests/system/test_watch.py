"""`zoo watch` on a folder."""

import os
import shutil
import subprocess
from pathlib import Path

import pandas as pd
import pytest

import zoo
from helpers import ZOO, command, wait_for, write_picture_data
from watched import (
    EAST,
    INVEST,
    OTHER,
    STORM,
    at,
    batch,
    deck,
    file,
    hours_in,
    one_round,
    pictures,
    written,
)
from zoo.workflows.board import file_stem


def test_a_running_watcher_takes_new_late_and_half_written_files_and_a_revised_track():
    Path("in").mkdir()
    deck()
    page, arguments = Path("out/index.html"), "watch in --track decks --model adt --out out"
    watcher = subprocess.Popen([*ZOO, *arguments.split(), "--interval", "0.2"])
    try:
        wait_for(lambda: page.exists() and "The folder is empty" in page.read_text())
        with pytest.raises(zoo.ZooError, match="another watcher"):
            one_round()
        pictures(0, 9, 6)
        whole = file(6).read_bytes()
        file(6).write_bytes(whole[: len(whole) // 2])
        wait_for(lambda: "Left out" in page.read_text() and STORM in page.read_text())
        file(6).write_bytes(whole)
        pictures(3)
        wait_for(lambda: hours_in() == [0, 3, 6, 9])
        assert written() == batch()
        deck(wind=60)
        expected = batch()
        wait_for(lambda: written() == expected and "Left out" not in page.read_text())
    finally:
        watcher.kill()
        watcher.wait()
    pictures(12)
    one_round()
    assert written() == batch()
    assert Path(f"out/f{STORM.lower()}.dat").read_bytes() == batch(form="atcf")


def test_removed_files_stay_in_the_record_even_under_another_home(tmp_path, monkeypatch):
    deck()
    pictures(0, 3, 6, 9)
    expected = batch()
    file(9).rename("later.nc")
    one_round()
    monkeypatch.setenv("ZOO_HOME", str(tmp_path / "another-home"))
    before = written()
    for hour in (0, 3, 6):
        file(hour).unlink()
    page = one_round()
    assert written() == before
    assert "The folder is empty" in page
    assert f"<h2>{STORM}" in page
    Path("later.nc").rename(file(9))
    one_round()
    assert written() == expected
    assert batch().splitlines()[-1] != expected.splitlines()[-1]  # the past matters


def test_a_track_that_is_left_alone_in_the_folder_replaces_no_rows():
    pictures(0, 6, 12)
    shutil.move(deck(), "in")
    one_round(track=None)
    before = written()
    for hour in (0, 6, 12):
        file(hour).unlink()
    assert "its pictures have gone" in one_round(track=None)
    assert written() == before


def test_a_picture_dated_in_the_future_goes_with_its_file():
    deck(hours=(6, 12, 18))
    pictures(12, 18)
    one_round()
    file(18).unlink()
    one_round()
    assert hours_in() == [12]


def test_a_damaged_track_leaves_the_last_rows_and_says_so():
    deck()
    pictures(0)
    one_round()
    before = written()
    deck().write_text("<html>Sign in</html>")
    page = one_round()
    assert "Not updated" in page
    assert f"<h2>{STORM}" in page
    assert written() == before


@pytest.mark.parametrize("invest_deck", ["stays", "goes"])
def test_a_renumbered_invest_keeps_its_past_and_is_shown_once(invest_deck):
    pictures(0, 3, 6)
    first = deck(INVEST, (0, 6))
    assert f"<h2>{INVEST}" in one_round()
    pictures(9, 12)
    deck(STORM, (9, 12))
    deck(OTHER, (9, 12), EAST)
    if invest_deck == "goes":
        first.unlink()
    for _ in range(2):
        page = one_round()
        assert page.count("<h2>") == 2
        assert page.count(f"Formerly {INVEST}") == 1
        assert (hours_in(STORM), hours_in(OTHER)) == ([0, 3, 6, 9, 12], [9, 12])
    assert set(pd.read_csv(f"out/{STORM}.csv")["storm_id"]) == {STORM}


def test_a_reused_invest_number_is_another_storm():
    pictures(-120, -117)
    deck(INVEST, (-120, -114))
    one_round()
    first = written(INVEST)
    pictures(9, 12)
    deck(INVEST, (6, 12))
    page = one_round()
    assert written(INVEST) == batch(INVEST)
    assert written(f"{INVEST}-{at(-117):%Y%m%d}") == first
    assert page.count(f"<h2>{INVEST}") == page.count("<h2>Earlier storms") == 1


def described(*storms):
    """A data set with two pictures of each storm."""
    folder = write_picture_data(Path("in"), 2)
    rows = pd.read_csv(folder / "rows.csv", parse_dates=["time"])
    rows = pd.concat([rows.assign(storm_id=storm) for storm in storms], ignore_index=True)
    rows.to_csv(folder / "rows.csv", index=False)
    return rows


def test_one_storm_s_fault_is_its_own():
    rows = described("A", "B")
    rows.loc[1, "time"] += pd.Timedelta(days=100)
    rows.to_csv("in/rows.csv", index=False)
    assert "A: Not updated: the storm A has no rows for 100 days" in one_round(track=None)
    assert len(pd.read_csv("out/B.csv")) == 2


def test_a_picture_that_a_table_still_names_is_kept_when_its_file_goes():
    described("A", "B")
    one_round(track=None, storms="a")
    before = written("A")
    Path("in/images/0.png").unlink()
    one_round(track=None, storms="a")
    assert written("A") == before
    assert not Path("out/B.csv").exists()


def test_an_identifier_stays_text_and_inside_the_folder():
    storms = ["../<b>up</b>", "..\\<b>up</b>"]
    described(*storms)
    page = one_round(track=None, out="deep/out")
    assert "<b>up" not in page
    assert os.listdir("deep") == ["out"]  # noqa: PTH208
    found = [pd.read_csv(each)["storm_id"][0] for each in Path("deep/out").glob("*.csv")]
    assert sorted(found) == storms


@pytest.mark.parametrize("storm", ["/etc/x", "..", ".zoo-watch", "C:x", "a\nb", "x" * 300])
def test_awkward_identifiers_get_plain_file_names(storm):
    assert file_stem(storm).replace("_", "").replace("-", "").isalnum()
    assert len(file_stem(storm)) < 60


def test_the_user_s_own_files_are_never_replaced():
    deck()
    deck(OTHER, lon=EAST)
    pictures(0)
    one_round()
    Path(f"out/{STORM}.csv").write_text("my notes")
    pictures(3)
    with pytest.raises(zoo.ZooError, match=f"{STORM}.csv is in the way"):
        one_round()
    assert written() == b"my notes"
    assert hours_in(OTHER) == [0, 3]
    assert "is in the way" in Path("out/index.html").read_text()
    shutil.rmtree("out")
    Path("out").mkdir()
    Path("out/index.html").write_text("my site")
    with pytest.raises(zoo.ZooError, match=r"index\.html is in the way"):
        one_round()
    assert [each.read_text() for each in Path("out").iterdir()] == ["my site"]


def test_mistakes_in_the_arguments_are_refused():
    assert "no such file or folder" in command("watch", "typo", "--out", "out", status=2).stderr
    Path("in").mkdir()
    with pytest.raises(zoo.ZooError, match="--out must lie outside"):
        one_round(track=None, out="in/page")
    assert not Path("out").exists()
