"""Keeps MLflow up to date from a thread of its own, so that a store that fails costs no model."""

import logging
import tempfile
import threading
import time
from pathlib import Path
from typing import Any, Self, TypeVar

from zoo.base.errors import ZooError
from zoo.tracking.abandoned import tokens_in_use
from zoo.tracking.open_run import OpenRun
from zoo.tracking.patience import PATIENCE_SECONDS
from zoo.tracking.store import MODELS, client, import_mlflow, in_words, open_client
from zoo.tracking.views import save_views
from zoo.tracking.writing import create_run

log = logging.getLogger(__name__)

CHECK_SECONDS, RETRY_SECONDS = 3.0, 2.0  # the wait for a server before any fit, and once it failed
UPDATE_SECONDS, REST_SECONDS = 2.0, 15.0  # between updates, and after one that failed
FAREWELL_SECONDS = 5.0  # the most that Ctrl-C waits for the store

Run = TypeVar("Run", bound=OpenRun)


class Recorder:
    """A context in which runs are recorded as they go on. Leaving it ends those still open.

    A store that fails costs a warning, and catches up if it comes back in time.
    """

    def __init__(self) -> None:
        self.unrecorded: dict[str, str] = {}  # the cause, by name of run
        self._runs: list[OpenRun] = []  # of which the store lacks something
        self._trouble: str | None = None  # why the store first failed, until it works again
        self._opened: Any = None
        self._checked, self._leaving, self._done = (threading.Event() for _ in range(3))
        self._folder = tempfile.TemporaryDirectory(prefix="zoo-", ignore_cleanup_errors=True)

    def __enter__(self) -> Self:
        """Say now, and not after the training, if the store cannot be written."""
        import_mlflow()  # here, since two threads that import the same libraries can clash
        threading.Thread(target=self._record, name="zoo recorder", daemon=True).start()
        try:
            self._checked.wait(PATIENCE_SECONDS)
        except KeyboardInterrupt:
            self._leaving.set()
            raise
        return self

    def add(self, run: Run) -> Run:
        tokens_in_use.add(run.token)
        self._runs.append(run)
        return run

    def new_folder(self) -> Path:
        """For files that wait to be sent."""
        return Path(tempfile.mkdtemp(dir=self._folder.name))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        has_failed = isinstance(error, Exception)
        for run in [run for run in self._runs.copy() if run.status == "RUNNING"]:
            run.stop(*(("FAILED", error) if has_failed else ("KILLED", "interrupted")))
        self._leaving.set()
        try:
            if has_failed or not error:
                self._done.wait()
        finally:  # after Ctrl-C, be it just now
            self._done.wait(FAREWELL_SECONDS)
            self._folder.cleanup()
        self.unrecorded = {run.name: str(self._trouble) for run in self._runs.copy()}

    def _record(self) -> None:
        try:
            self._check()
            while not self._leaving.wait(REST_SECONDS if self._trouble else UPDATE_SECONDS):
                self._update()
            self._update()
        finally:
            tokens_in_use.difference_update(run.token for run in self._runs)
            self._done.set()

    def _check(self) -> None:
        try:
            self._opened = open_client(CHECK_SECONDS)
            with in_words():
                save_views(self._opened)
        except ZooError as error:
            self._opened, self._trouble = None, str(error)
            log.warning("warning: runs cannot be recorded, but training goes on: %s", error)
        finally:
            self._checked.set()

    def _update(self) -> None:
        if not (runs := self._runs.copy()):
            return
        try:
            self._opened = self._opened or open_client(RETRY_SECONDS)
            errors = [error for run in runs if (error := self._send(run))]
        except ZooError as error:
            errors = [error]
        if errors and not self._trouble:
            log.warning(
                "warning: the history is not up to date, but training goes on: %s", errors[0]
            )
        if errors:
            self._opened, self._trouble = None, self._trouble or str(errors[0])
        else:
            self._trouble = None

    def _send(self, run: OpenRun) -> ZooError | None:
        """A run that the store refuses does not hold up the others."""
        try:
            with in_words():
                run.send(self._opened)
        except ZooError as error:
            return error
        if run.run_id:
            self._runs.remove(run)
            tokens_in_use.discard(run.token)
        return None


def record_model(name: str) -> str:
    """The id of a new run to hold a model that was fitted elsewhere. It is written at once."""
    with client() as opened:
        run = create_run(opened, MODELS, name, {"zoo.kind": "model"}, time.time())
        run_id: str = run.info.run_id
        opened.set_terminated(run_id)
    return run_id
