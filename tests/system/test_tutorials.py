"""The tutorials, followed step by step. A mirror on loopback stands in for the internet."""

import gzip
import re
import shlex
import sys
from pathlib import Path

import pandas as pd
import pytest

import zoo
from helpers import ROOT, storm_at
from mirror import deck, goes, goes_key, serving
from zoo.cli import cli
from zoo.storms.geography import distance_km


def blocks(page):
    return re.findall(r"(?ms)^```(\w+)(?: title=(\S+))?\n(.*?)^```", (ROOT / page).read_text())


@pytest.fixture
def follow(capsys, monkeypatch):
    """Saves titled blocks and runs `sh` and `python` ones. A `text` block starts as they print."""

    def follow(name, mirror=None):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        printed = ""
        for language, title, body in blocks(f"docs/{name}.md"):
            if title:
                Path(title).write_text(body)
            elif language == "python":
                exec(body, {})
            elif language == "sh":
                for program, *arguments in map(shlex.split, body.splitlines()):
                    arguments += ["--mirror", mirror.url] if "--storm" in arguments else []
                    assert program == "zoo" and not cli(arguments, standalone_mode=False)
            elif language == "text":
                assert " ".join(body.splitlines()[0].split()) in " ".join(printed.split())
            printed += capsys.readouterr().out
        return printed

    return follow


def publish_ida(mirror):
    times, place = pd.date_range("2021-08-29", periods=3, freq="3h"), (25, -88)
    fixes = "".join(
        f"20210829, {hour}, , HU, 25.0N, 88.0W, 80, 970,\n" for hour in ("0000", "0600")
    )
    name = "hurdat2-1851-2024-040425.txt"
    mirror.pages["/data/hurdat/"] = f'<a href="{name}">'
    mirror.pages[f"/data/hurdat/{name}"] = "AL092021, IDA, 2,\n" + fixes
    track = deck("AL09", times[::2], *place).encode()
    mirror.pages["/atcf/archive/2021/bal092021.dat.gz"] = gzip.compress(track)
    disk = goes(lambda lats, lons: storm_at(distance_km(*place, lats, lons)), *place)
    for time in times:
        mirror.put(*goes_key(time), disk)


def test_estimating_a_storm(follow, cold_cache):
    with serving() as mirror:
        publish_ida(mirror)
        printed = follow("tutorials/estimate", mirror)
    assert "estimate_kt_adt" in printed
    assert Path("storm.png").is_file() and Path("ida.png").is_file()
    for model in ("hurricane", "adt"):
        assert (pd.read_csv(f"{model}.csv")["estimate_kt"] > 64).tolist() == [True, True]


def test_comparing_strategies(follow):
    printed = follow("tutorials/compare")
    assert "smoothed has the lowest RMSE" in printed or "smoothed is really better" in printed
    assert len(zoo.runs(name="trees")) >= 2
    assert Path("results/report.html").is_file()
    assert pd.read_csv("estimates.csv")["estimate_kt"].notna().all()


def test_writing_a_plugin(follow):
    printed = follow("tutorials/plugin")
    assert "features: cold-ring" in printed and "the ring's outer radius" in printed
    assert Path("cold-ring/pyproject.toml").is_file()


def test_the_report_s_page(follow):
    follow("report")
    assert "Why the runs differ" in Path("comparison.html").read_text(encoding="utf-8")


def test_the_readme_s_first_commands_are_steps_of_the_tutorials():
    steps = [
        each for name in ("estimate", "compare") for each in blocks(f"docs/tutorials/{name}.md")
    ]
    first = blocks("README.md")[:3]
    assert [language for language, _, _ in first] == ["sh", "yaml", "sh"]
    assert [each for each in first if each not in steps] == []
