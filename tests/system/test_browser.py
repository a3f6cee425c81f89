"""The report and the MLflow UI in a real browser."""

import os
import shutil
from pathlib import Path

import psutil
import pytest
from selenium import webdriver

import watched
import zoo
from helpers import ZOO, free_port, registry, serving, storms_table, wait_for, write_table_data
from zoo.tracking.store import client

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


@pytest.mark.parametrize("width", [1300, 380])
def test_the_report_fits_the_window_and_a_storm_s_name_stays_text(browser, tmp_path, width):
    data = write_table_data(tmp_path / "data", storms_table(8).replace("S03", HOSTILE))
    page = zoo.run(["ridge", "climatology"], data, registry=registry(), out=tmp_path / "out").report
    metrics = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
    browser.get(page.as_uri())
    assert HOSTILE in text(browser)
    assert browser.execute_script("return document.scripts.length") == 0
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    widths = browser.execute_script("return [...document.images].map(image => image.naturalWidth)")
    assert len(widths) >= 10
    assert min(widths) > 0
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})


def test_zoo_ui_shows_the_run_and_listens_on_loopback_only(browser, table_data):
    known = registry("strategies: {seen-in-the-ui: climatology}")
    run_id = zoo.run("seen-in-the-ui", table_data, registry=known).results["seen-in-the-ui"].run_id
    port = free_port()
    with serving([*ZOO, "ui", "--no-browser", "--port", str(port)], port) as server:
        sockets = [each for child in server.children(True) for each in child.net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {
            "127.0.0.1"
        }
        with client() as opened:
            experiment = opened.get_run(run_id).info.experiment_id
        browser.set_window_size(1400, 1200)
        browser.get(f"http://127.0.0.1:{port}/#/experiments/{experiment}/runs/{run_id}")
        wait_for(lambda: "test_rmse" in text(browser))
        assert "seen-in-the-ui" in text(browser)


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
