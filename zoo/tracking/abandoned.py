"""Ends the runs that a process on this machine left open, by dying or by losing the store."""

import os
import socket
from collections.abc import Iterable, Mapping
from typing import Any

import psutil

PROCESS, TOKEN = "zoo.process", "zoo.token"  # tags: who records a run, and their name for it
CLOCK_DRIFT_SECONDS = 5  # a process's time of birth moves when the clock is set

tokens_in_use: set[str] = set()  # of the runs that this process is still recording


def process_mark() -> str:
    """Names this process in a way that a later one with the same number does not match."""
    return f"{socket.gethostname()} {os.getpid()} {psutil.Process().create_time():.0f}"


def is_abandoned(tags: Mapping[str, str]) -> bool:
    """Of an open run, by its tags. Nothing can be said of another machine's."""
    mark = tags.get(PROCESS, "")
    if not mark.startswith(f"{socket.gethostname()} "):
        return False
    pid, born = map(int, mark.split()[-2:])
    if pid == os.getpid():
        return tags.get(TOKEN) not in tokens_in_use
    try:
        process = psutil.Process(pid)
        is_another = abs(process.create_time() - born) > CLOCK_DRIFT_SECONDS
        return bool(is_another or process.status() == psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return True


def close_abandoned(opened: Any, experiments: Iterable[str]) -> None:
    found = filter(None, map(opened.get_experiment_by_name, experiments))
    if not (ids := [experiment.experiment_id for experiment in found]):
        return
    for run in opened.search_runs(ids, "attributes.status = 'RUNNING'"):
        run_id = run.info.run_id
        # Its process may have ended it, and then itself, since the search.
        if is_abandoned(run.data.tags) and opened.get_run(run_id).info.status == "RUNNING":
            opened.set_terminated(run_id, "KILLED")
