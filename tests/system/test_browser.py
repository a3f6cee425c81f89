"""The report and the live page in a real browser."""

import io
import os
import re
import shutil
import zlib
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver

import watched
import zoo
from helpers import wait_for
from zoo.testing import sample_data

HOSTILE = "<script>document.title='run'</script>$x^$"


@pytest.fixture(scope="module")
def browser():
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = program
    flags = "--headless --disable-gpu --disable-quic --disable-background-networking"
    flags += " --disable-component-update"
    for flag in flags.split() + ["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as opened:
        yield opened


def text(browser):
    return browser.execute_script("return document.body.textContent")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    data = sample_data()
    names = data.table["storm_id"].map(lambda storm: f"{HOSTILE} {storm[-1]}")
    data = replace(data, table=data.table.assign(name=names))
    return zoo.run(["quick", "climatology"], data, out=tmp_path_factory.mktemp("report"))


@pytest.fixture
def show(browser, run):
    def open_report(width=1280, scheme="light"):
        metrics = {"width": width, "height": 844, "deviceScaleFactor": 1, "mobile": False}
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        browser.get(run.report.as_uri())

    yield open_report
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    browser.get("about:blank")


def find(holder, selector):
    return holder.find_element("css selector", selector)


def save(browser, button, name):
    where = {"behavior": "allow", "downloadPath": str(Path.cwd())}
    browser.execute_cdp_cmd("Browser.setDownloadBehavior", where)
    button.click()
    wait_for(lambda: Path(name).exists() and Path(name).stat().st_size, 20)
    return Path(name).read_bytes()


def drawing_commands(pdf):
    """Of its one page, after checking that the file's index leads to each object."""
    index = pdf[int(pdf.split()[-2]) :]
    assert index.startswith(b"xref")
    starts = [int(each) for each in re.findall(rb"(\d{10}) 00000 n", index)]
    for number, start in enumerate(starts, 1):
        assert pdf[start:].startswith(b"%d 0 obj" % number)
    contents = starts[int(re.search(rb"/Contents (\d+)", pdf)[1]) - 1]
    return zlib.decompress(pdf[contents:].partition(b"stream\n")[2]).decode()


@pytest.mark.parametrize(("width", "scheme"), [(1280, "light"), (390, "dark")])
def test_the_report_fits_the_window_and_a_storm_s_name_stays_text(browser, show, width, scheme):
    show(width, scheme)
    assert HOSTILE in text(browser)
    assert browser.execute_script("return document.scripts.length") == 1  # the page's own
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    widths = browser.execute_script("return [...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 10
    assert min(widths) > 0
    for seen in (find(browser, "#s1"), find(browser, ".chart")):
        shade = np.median(Image.open(io.BytesIO(seen.screenshot_as_png)).convert("L"))
        assert (shade < 60) == (scheme == "dark")
    caption = find(browser, ".tiles p")
    assert re.search(r"estimate \d+ kt, best track \d+ kt", caption.text)
    assert float(caption.value_of_css_property("font-size").removesuffix("px")) >= 12


def test_a_cut_table_says_so_and_keeps_its_first_column(browser, show):
    show(1280)
    assert find(browser, ".more").text == ""
    show(390)
    hint, first, last = (find(browser, each) for each in (".more", "tbody th", "td:last-child"))
    wait_for(lambda: hint.text == "scroll →", 20)
    before = first.rect["x"]
    assert last.rect["x"] > 390
    browser.execute_script("document.querySelector('.scroll').scrollLeft = 2000")
    wait_for(lambda: hint.text == "← scroll", 20)
    assert first.rect["x"] == before < last.rect["x"] < 390


def test_a_table_sorts_by_number_with_blanks_last(browser, show):
    show()
    table = find(browser, "table")
    numbers = "arguments[0].querySelectorAll('td:nth-child(2)').forEach((cell, row) => "
    browser.execute_script(numbers + "cell.textContent = ['-9.50', '-10.25'][row])", table)

    def first_after_click(column):
        find(table, f"thead th:nth-child({column}) button").click()
        return find(table, "tbody th").text

    assert [first_after_click(2) for _ in range(2)] == ["climatology", "quick"]
    assert [first_after_click(7) for _ in range(2)] == ["quick", "quick"]  # climatology has no R
    assert [first_after_click(1) for _ in range(3)] == ["climatology", "quick", "quick"]


def test_one_click_leads_to_the_worst_storm(browser, show, run):
    rows = run.results["quick"].held_out.query("split == 'test'")
    squares = (rows["estimate_kt"] - rows["best_track_kt"]) ** 2
    worst = squares.groupby(rows["storm_id"]).mean().idxmax()
    show(390)
    find(browser, "#worst a").click()
    figure = find(browser, "figure:target")
    assert f"{HOSTILE} {worst[-1]} ({worst})" in figure.text
    top = browser.execute_script("return arguments[0].getBoundingClientRect().top", figure)
    assert 0 <= top < 500


def test_a_table_is_saved_rounded_in_three_formats(browser, show, run):
    show()
    rmse = run.leaderboard["rmse"][0]
    csv, latex, markdown = (
        save(browser, find(browser, f"[download='{name}']"), name).decode()
        for name in ("leaderboard.csv", "leaderboard.tex", "leaderboard.md")
    )
    assert f"\nquick,{round(rmse, 2)}," in csv
    assert f"\nquick & {rmse:.2f} &" in latex
    assert f"\n| quick | {rmse:.2f} |" in markdown
    assert all("imulated" in each for each in (csv, latex, markdown))


@pytest.mark.parametrize(
    ("name", "inches", "words", "pictures"),
    [
        ("scatter-quick", 3.4, "best-track wind (kt)", 1),
        ("map-rmse", 3.4, "longitude (°E)", 0),
        ("worst-frames-quick", 7, "Worst frames of quick", 2),
    ],
)
def test_a_figure_is_saved_at_print_size(browser, show, name, inches, words, pictures):
    show(scheme="dark")
    figure = find(browser, f"[data-name={name}]")
    svg = ElementTree.fromstring(save(browser, find(figure, "[value=svg]"), f"{name}.svg"))
    assert svg.get("width") == f"{72 * inches:g}pt"
    assert {words, "simulated"} <= set(svg.itertext())
    assert len(svg.findall(".//{*}image")) == pictures
    pdf = save(browser, find(figure, "[value=pdf]"), f"{name}.pdf")
    assert f"/MediaBox[0 0 {72 * inches:g} ".encode() in pdf
    commands = drawing_commands(pdf)
    assert f"<{words.encode('cp1252').hex()}> Tj" in commands
    assert commands.count(" Do") == pictures
    painted = re.findall(r" [fSB]$", commands, re.MULTILINE)
    assert len(painted) > len(svg.findall(".//{*}use"))  # each tick, and the background at least
    assert not re.search("NaN|undefined", commands)
    assert commands.count("Tj") == len(svg.findall(".//{*}text"))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_live_page_fits_a_phone_and_ages_without_its_watcher(browser, scheme):
    watched.deck()
    watched.pictures(11, 12)
    watched.one_round()
    metrics = {"width": 390, "height": 844, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    features = [{"name": "prefers-color-scheme", "value": scheme}]
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
    browser.get(Path("out/index.html").resolve().as_uri())

    def seen_after(minutes):
        now = (watched.at(12).timestamp() + 60 * minutes) * 1000
        wake = "document.dispatchEvent(new Event('visibilitychange'))"
        script = f"Date.now = () => {now}; {wake}; return document.body.innerText"
        return browser.execute_script(script)

    assert browser.execute_script("return document.documentElement.scrollWidth") == 390
    widths = browser.execute_script("return [...document.images].map(image => image.naturalWidth)")
    assert len(widths) == 2
    assert min(widths) > 390
    ground = browser.execute_script("return getComputedStyle(document.body).backgroundColor")
    assert (int(ground[4:].split(",")[0]) < 60) == (scheme == "dark")
    fresh, late = seen_after(12), seen_after(605)
    assert "Research guidance" in fresh
    assert "12 min ago" in fresh
    assert "10 h 5 min ago" in late
    for alert in ("Stale", "the watcher may have stopped"):
        assert alert not in fresh
        assert alert in late
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": []})
    browser.get("about:blank")
