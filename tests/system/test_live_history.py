"""A run is in the history from its start, whatever happens to it or to the server."""

import http.client
import http.server
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import urlparse

import psutil
import pytest

import zoo
from helpers import ZOO, free_port, kill_tree, registry, storms_table, wait_for, write_table_data
from system import test_browser
from zoo.tracking import recorder
from zoo.tracking.listing import ORDERS
from zoo.tracking.store import STRATEGIES, client, experiment_id

pytestmark = pytest.mark.xdist_group("history")

browser = test_browser.browser

# After two epochs it waits for the file 'next', which may name an error to raise.
GATED = """
import builtins, dataclasses, pathlib, time, zoo

@dataclasses.dataclass
class Gated:
    epochs: int = 3
    gate: str = ""

    def fit(self, x, y, context):
        for epoch in range(1, self.epochs + 1):
            while epoch == 3 and not pathlib.Path(self.gate).exists():
                time.sleep(0.01)
            if epoch == 3 and (error := pathlib.Path(self.gate).read_text()):
                raise getattr(builtins, error)("as told")
            context.log(epoch, {"train_loss": 1 / epoch})
        self.mean = y.mean()

    def predict(self, x):
        return [self.mean] * len(x)

@zoo.hookimpl
def register_components(register):
    register.estimator("gated", Gated)
"""
CURVE = "net/train_loss"
WHOLE_CURVE = [(1, 1), (2, 1 / 2), (3, 1 / 3)]


@pytest.fixture(autouse=True)
def brisk(monkeypatch):
    monkeypatch.setattr(recorder, "UPDATE_SECONDS", 0.1)
    monkeypatch.setattr(recorder, "REST_SECONDS", 0.1)
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_TIMEOUT", "60")  # the machine may be busy
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    monkeypatch.setattr("zoo.workflows.running.write_report", lambda *_: Path())


@pytest.fixture
def data(tmp_path):
    return write_table_data(tmp_path / tmp_path.name, storms_table(8))


def go_on(error=""):
    Path("draft").write_text(error)
    Path("draft").replace("next")


@contextmanager
def training(data):
    """The future of a run of `net`, which waits after its second epoch."""
    Path("gated.py").write_text(GATED)
    known = registry(
        f"plugins: [gated.py]\nmodels: {{net: {{use: gated, gate: {Path.cwd()}/next}}}}"
    )
    with ThreadPoolExecutor() as pool:
        try:
            yield pool.submit(zoo.run, "net", data, registry=known, out="out")
        finally:
            if not Path("next").exists():
                go_on()


@pytest.fixture
def store():
    """Straight to the file, whichever server the run goes through."""
    with client() as opened:
        experiment_id(opened, STRATEGIES)
    return opened


def runs_on(store, data):
    return store.search_runs([experiment_id(store, STRATEGIES)], f"params.data = '{data.name}'")


def after_two_epochs(store, data):
    def is_there(run):
        return run.data.metrics.get(CURVE) == 1 / 2 and "epoch 2" in run.data.tags.get(
            "progress", ""
        )

    wait_for(lambda: any(map(is_there, runs_on(store, data))))
    return runs_on(store, data)[0]


def curve(store, run_id, name=CURVE):
    return sorted((each.step, each.value) for each in store.get_metric_history(run_id, name))


def test_a_run_shows_its_curves_as_it_trains_and_when_they_are_cached(store, data):
    with training(data) as future:
        live = after_two_epochs(store, data)
        (listed,) = zoo.runs(data=data.name).to_dict("records")
    assert (listed["status"], listed["note"]) == ("running", "fit 1/1, epoch 2/3: net")
    assert live.data.params["net.epochs"] == "3"
    first = future.result().results["net"].run_id
    with training(data) as future:
        second = future.result().results["net"].run_id
    assert future.result().fitted == []
    runs = runs_on(store, data)
    assert [(run.info.run_id, run.info.status) for run in runs] == [
        (second, "FINISHED"),
        (live.info.run_id, "FINISHED"),
    ]
    (stage,) = {run.data.tags["zoo.stages"] for run in runs}
    assert curve(store, first) == curve(store, second) == WHOLE_CURVE
    assert curve(store, stage, "train_loss") == WHOLE_CURVE
    links = re.findall(r"/runs/(\w+)", store.get_run(stage).data.tags["mlflow.note.content"])
    assert links == [second, first]


@pytest.mark.parametrize(
    ("error", "status", "note"),
    [("KeyboardInterrupt", "killed", "interrupted"), ("ValueError", "failed", "as told")],
)
def test_a_run_that_stops_says_why_and_keeps_its_curves(
    store, data, monkeypatch, error, status, note
):
    monkeypatch.setattr(recorder, "FAREWELL_SECONDS", 60)
    go_on(error)
    with training(data) as future:
        assert future.exception()
    (listed,) = zoo.runs(data=data.name).to_dict("records")
    assert listed["status"] == status
    assert note in listed["note"]
    assert curve(store, listed["run_id"]) == WHOLE_CURVE[:2]


def test_a_run_is_marked_killed_once_its_process_is_dead(store):
    script = "import zoo.tracking.abandoned as a; print(a.process_mark(), flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        tags = {"zoo.process": process.stdout.readline().strip()}
        store.create_run(experiment_id(store, STRATEGIES), tags=tags, run_name="doomed")
        assert zoo.runs("doomed")["status"].tolist() == ["running"]
        process.kill()
    assert zoo.runs("doomed")["status"].tolist() == ["killed"]


def test_the_quick_listing_is_mlflow_s_own(store):
    experiment = experiment_id(store, STRATEGIES)
    for number, (name, rmse) in enumerate([("b", 9), ("a", None), ("c", 7), ("deleted", 1)]):
        run = store.create_run(experiment, number, run_name=f"listed {name}").info.run_id
        if rmse:
            store.log_metric(run, "test_rmse", rmse)
            store.log_param(run, "data", name)
    store.delete_run(run)
    for sort in ORDERS:
        through_mlflow = zoo.runs("listed*", sort=sort, where="attributes.start_time >= 0")
        assert zoo.runs("listed*", sort=sort).equals(through_mlflow)
    assert zoo.runs("listed*", sort="test_rmse", limit=2)["test_rmse"].tolist() == [7, 9]


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The address that `zoo ui` prints. The browser that it opens must get an answer at once."""
    folder = tmp_path_factory.mktemp("ui")
    visit = "import sys, urllib.request as u; print('browser got', u.urlopen(sys.argv[1]).status)"
    (folder / "visit.py").write_text(visit)
    environment = os.environ | {"BROWSER": f"{sys.executable} {folder}/visit.py %s"}
    with (folder / "log").open("w") as log:
        arguments = [*ZOO, "ui", "--port", str(free_port())]
        process = psutil.Popen(arguments, stdout=log, stderr=log, env=environment)
    try:
        wait_for(lambda: re.search("browser got|rror", (folder / "log").read_text()))
        printed = (folder / "log").read_text()
        assert "browser got 200" in printed
        yield re.search(r"the history is at (\S+)", printed)[1]
    finally:
        kill_tree(process)


def ask(address, method="GET", path="/", body=None, headers=()):
    with closing(http.client.HTTPConnection(urlparse(address).netloc)) as connection:
        connection.request(method, path, body, dict(headers))
        answer = connection.getresponse()
        return answer.status, answer.read()


def test_zoo_ui_serves_only_this_machine(served):
    port = urlparse(served).port
    listening = [each for each in psutil.net_connections() if each.status == psutil.CONN_LISTEN]
    assert {each.laddr.ip for each in listening if each.laddr.port == port} == {"127.0.0.1"}
    assert ask(served, headers={"Host": "elsewhere.example"})[0] == 403


IN_VIEW = """
return [...document.querySelectorAll('.ag-header-cell, .ag-cell')].filter(cell => {
  const box = cell.getBoundingClientRect();
  return cell.contains(document.elementFromPoint(box.right - 12, box.top + box.height / 2));
}).map(cell => cell.innerText.trim()).join('|')
"""


def test_a_fresh_browser_opens_on_scores_by_data_set_and_leads_to_curves(
    served, browser, store, data
):
    def shows(*words, script="return document.body.innerText"):
        wait_for(lambda: all(each in browser.execute_script(script) for each in words))

    def follow(words):
        wait_for(lambda: browser.find_elements("link text", words))
        browser.get(browser.find_element("link text", words).get_attribute("href"))

    known = registry("strategies: {earlier: climatology}")
    other = write_table_data(data.with_name("other"))
    score = zoo.run("earlier", other, registry=known).results["earlier"].metrics["test"]["rmse"]
    browser.set_window_size(1280, 1000)
    with training(data):
        after_two_epochs(store, data)
        browser.get(served)
        columns = ("test_rmse", "validation_rmse", str(score)[:5], "epoch 2/3")
        shows(*columns, "Group: other.", f"Group: {data.name}.", script=IN_VIEW)
    follow("net")
    shows("Curves and scores", "Stages: net (with curves)")
    assert "Observability" not in browser.page_source  # of the GenAI pages
    follow("Curves and scores")
    shows(CURVE)


@pytest.fixture
def line(served, monkeypatch):
    """Between the run and the server. It can be cut, or lose the answers to some requests."""

    class Line(http.server.BaseHTTPRequestHandler):
        is_cut, loses = False, ()

        def relay(self):
            if Line.is_cut:
                return
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            kind = {"Content-Type": "application/json"}
            status, content = ask(served, self.command, self.path, body, kind)
            if Line.loses and Line.loses[0] in self.path.encode() + body:
                Line.loses = Line.loses[1:]
                return
            self.send_response_only(status)
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = relay

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Line) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://me:hush@127.0.0.1:{server.server_port}")
        yield Line
        server.shutdown()


def test_lost_answers_cause_no_second_run_or_point(store, data, line):
    from mlflow.entities import ViewType

    line.loses = (b"runs/create", CURVE.encode())
    with training(data) as future:
        after_two_epochs(store, data)
    (run,) = runs_on(store, data)
    token = f"tags.`zoo.token` = '{run.data.tags['zoo.token']}'"
    assert len(store.search_runs([run.info.experiment_id], token, ViewType.ALL)) == 1
    assert line.loses == ()
    assert (run.info.run_id, run.info.status) == (future.result().results["net"].run_id, "FINISHED")
    assert curve(store, run.info.run_id) == WHOLE_CURVE


def test_a_server_that_vanishes_costs_no_result_and_keeps_no_open_run(store, data, line, caplog):
    with training(data) as future:
        after_two_epochs(store, data)
        line.is_cut = True
    done = future.result()
    assert (list(done.unrecorded), done.results["net"].run_id) == (["net"], None)
    assert "hush" not in caplog.text + done.unrecorded["net"]
    assert Path("out/net/model/model.json").exists()
    line.is_cut = False
    assert zoo.runs(data=data.name)["status"].tolist() == ["killed"]


def test_zoo_ui_gives_a_remote_server_s_opening_view(served, store, line, caplog):
    caplog.set_level("INFO", "zoo")
    zoo.ui(browser=False)
    server = os.environ["MLFLOW_TRACKING_URI"].replace("me:hush@", "")
    assert caplog.messages[-1] == f"the history is at {server}/#{served.partition('#')[2]}"
