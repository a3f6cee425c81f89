"""Serves MLflow's user interface over the run history."""

import http.client
import logging
import os
import socket
import subprocess
import sys
import threading
import time
import webbrowser
from contextlib import closing, suppress

import psutil

from zoo.base.credentials import without_credentials
from zoo.base.errors import ZooError
from zoo.base.files import store_folder
from zoo.tracking.store import client, in_words, open_client, tracking_uri
from zoo.tracking.views import opening_page, save_views

log = logging.getLogger(__name__)

HOST = "127.0.0.1"
BROWSER_SECONDS = 10  # for it to start
SWEEP_SECONDS = 10  # how soon the run of a killed process is marked


def ui(port: int = 5000, browser: bool = True) -> None:
    """Serve the MLflow UI on loopback until interrupted, or open the configured server's.

    It opens on the runs grouped by data set, with their test and validation RMSE. The address is
    logged, and the browser opened, once the server answers.

    Args:
        port: to serve on. It is unused if MLFLOW_TRACKING_URI names a server.
        browser: whether to open one.

    Returns:
        Nothing. With a configured server it returns at once.

    Raises:
        ZooError: if the port is in use, the store cannot be opened, or the server stops.

    Example:
        ```python
        import zoo

        zoo.run("quick", "simulated")
        if input("Browse the history until Ctrl-C? ") == "y":
            zoo.ui()
        ```
    """
    with client() as opened:
        try:
            with in_words():
                save_views(opened)
        except ZooError as error:  # one who may only read can still browse
            log.warning("warning: the opening view is not saved: %s", error)
        page = opening_page(opened)
    uri = tracking_uri()
    if uri.startswith("http"):
        address = f"{without_credentials(uri).partition('?')[0].rstrip('/')}/{page}"
        _show(address, "", browser)
        return
    with socket.socket() as probe:
        if probe.connect_ex((HOST, port)) == 0:
            raise ZooError(f"port {port} is in use; choose another with --port")
    log.info("starting the MLflow UI")
    with _start_server(uri, port, page) as server:
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.2)
            if server.poll() is None:
                _show(f"http://{HOST}:{port}/{page}", " (Ctrl-C stops it)", browser)
            if _serve(server):
                raise ZooError("the MLflow server stopped; its own message is above")
        finally:
            _stop(server.pid)


def _show(address: str, remark: str, browser: bool) -> None:
    log.info("the history is at %s%s", address, remark)
    if browser:  # some are waited for until they close
        opening = threading.Thread(target=webbrowser.open, args=[address], daemon=True)
        opening.start()
        opening.join(BROWSER_SECONDS)


def _start_server(uri: str, port: int, page: str) -> subprocess.Popen[bytes]:
    # Through the environment, the address is not in the list of processes.
    environment = os.environ | {
        "MLFLOW_TRACKING_URI": uri,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = [sys.executable, "-P", "-m", "zoo.tracking.server", HOST, str(port), page]
    return subprocess.Popen(command, env=environment, cwd=store_folder(), stdout=sys.stderr)


def _answers(port: int) -> bool:
    try:
        with closing(http.client.HTTPConnection(HOST, port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == http.client.OK
    except (OSError, http.client.HTTPException):
        return False


def _serve(server: subprocess.Popen[bytes]) -> int:
    """The server's exit status. Meanwhile no run of a dead process is left looking alive."""
    while True:
        with suppress(subprocess.TimeoutExpired):
            return server.wait(SWEEP_SECONDS)
        with suppress(ZooError):
            open_client()


def _stop(pid: int) -> None:
    with suppress(psutil.NoSuchProcess):
        for process in [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]:
            process.terminate()
