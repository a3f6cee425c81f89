"""A run under way. The work changes it in memory, and `send` brings the store up to date."""

import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from zoo.compose.steps import Step
from zoo.tracking.abandoned import TOKEN
from zoo.tracking.curves import Curves
from zoo.tracking.store import PROGRESS, redacted
from zoo.tracking.writing import Point, create_run, key, milliseconds, tagged_runs, write


class OpenRun:
    """`send` may fail at any point and be called again: nothing is then recorded twice."""

    def __init__(
        self, experiment: str, name: str, tags: Mapping[str, str], params: Mapping[str, Any]
    ) -> None:
        self.experiment, self.name, self.tags, self.params = experiment, name, tags, params
        self.token, self.started = uuid.uuid4().hex, time.time()
        self.status = "RUNNING"
        self.run_id: str | None = None  # set once the store has all of it
        self._ended = 0.0
        self._scores: Mapping[str, float] = {}
        self._last_tags: dict[str, str] = {}
        self._curves: Curves | None = None
        self._stored: Any = None  # the store's run, unless it is yet to be made or found again
        self._was_interrupted = False
        self._sent_points, self._sent_progress = 0, ""

    def follow(self, root: Step) -> None:
        """Show the curves and the progress of these fits."""
        self._curves = Curves(root)

    def finish(self, scores: Mapping[str, float]) -> None:
        self._scores, self._last_tags = scores, {PROGRESS: "done"}
        self._end("FINISHED")

    def stop(self, status: str, cause: object) -> None:
        """End it as FAILED or KILLED."""
        self._last_tags = {"zoo.error": redacted(cause), PROGRESS: redacted(cause)}
        self._end(status)

    def _end(self, status: str) -> None:
        self._ended = time.time()
        self.status = status  # last, since another thread takes it to mean that all is set

    def send(self, opened: Any) -> None:
        status = self.status
        try:
            if not self._stored:
                self._stored = self._find_or_create(opened)
                self._open(opened, self._stored.info)
            self._send_curves(opened, self._stored.info.run_id)
            if status != "RUNNING":
                self._close(opened, self._stored.info)
        except Exception:
            stored, self._stored, self._was_interrupted = self._stored, None, True
            if stored and status != "RUNNING":  # the store may have refused only its files
                with suppress(Exception):
                    opened.set_terminated(stored.info.run_id, "FAILED")
            raise

    def _find_or_create(self, opened: Any) -> Any:
        """A request that got no answer may have been carried out, and a store may be new."""
        if self._was_interrupted and (found := self._copies(opened)):
            self._sent_points = 0
            return found[0]
        self._sent_points, self._sent_progress = 0, ""
        tags = {**self.tags, TOKEN: self.token}
        return create_run(opened, self.experiment, self.name, tags, self.started)

    def _copies(self, opened: Any) -> list[Any]:
        """The one that holds most comes first."""
        found = tagged_runs(opened, self.experiment, TOKEN, self.token)
        return sorted(found, key=lambda run: -len(run.data.params))

    def _open(self, opened: Any, info: Any) -> None:
        """Write what is known from the start."""
        write(opened, info.run_id, params=self.params)

    def _send_curves(self, opened: Any, run_id: str) -> None:
        if not (curves := self._curves):
            return
        curves.update()
        points, progress = curves.points[self._sent_points :], curves.progress
        if points or progress != self._sent_progress:
            write(opened, run_id, points=points, tags={PROGRESS: progress})
            self._sent_points, self._sent_progress = len(curves.points), progress

    def _complete(self, opened: Any, info: Any) -> None:
        """Write what only a finished run has."""
        scores = [Point(key(name), value, 0, self._ended) for name, value in self._scores.items()]
        write(opened, info.run_id, points=scores)

    def _close(self, opened: Any, info: Any) -> None:
        if self.status == "FINISHED":
            self._complete(opened, info)
        write(opened, info.run_id, tags=self._last_tags)
        for copy in self._copies(opened):  # made by a request that came late, or was repeated
            if copy.info.run_id != info.run_id:
                opened.delete_run(copy.info.run_id)
        opened.set_terminated(info.run_id, self.status, milliseconds(self._ended))
        self.run_id = info.run_id
