"""A fitted stage has one run, however many strategies use it, and links to each of them."""

import time
from collections.abc import Mapping
from typing import Any

from zoo.tracking.curves import values_in
from zoo.tracking.store import STAGES, store_lock
from zoo.tracking.views import link_to
from zoo.tracking.writing import LONGEST_TAG, NOTE, Point, create_run, key, tagged_runs, write

KEY = "zoo.key"
LINK = "- strategy "  # starts each line that links back


def record_stage(
    opened: Any, stage: Mapping[str, Any], data: Mapping[str, Any], strategy: Any
) -> Any:
    """The RunInfo of the stage's run. `strategy` is that of a run which uses it."""
    seconds = sum(fit["seconds"] for fit in stage["fits"])
    with store_lock("stages"):
        if found := tagged_runs(opened, STAGES, KEY, stage["key"]):
            run = max(found, key=lambda each: each.info.status == "FINISHED")
        else:
            simulated = str(data["simulated"]).lower()
            tags = {"zoo.kind": "stage", KEY: stage["key"], "zoo.simulated": simulated}
            run = create_run(opened, STAGES, stage["name"], tags, time.time() - seconds)
        if run.info.status != "FINISHED":
            params = {"use": stage["use"], "data": data["name"], **stage["params"]}
            points = _points(stage, seconds, run.info.start_time / 1000)
            write(opened, run.info.run_id, params=params, points=points)
            opened.set_terminated(run.info.run_id)
        note = run.data.tags.get(NOTE) or "**A stage.** Its scores are with its strategies:\n"
        write(opened, run.info.run_id, tags={NOTE: _with_link(note, strategy)})
    return run.info


def _points(stage: Mapping[str, Any], seconds: float, when: float) -> list[Point]:
    return [Point("fit_seconds", seconds, 0, when)] + [
        Point(key(name), value, epoch, when)
        for number, fit in enumerate(stage["fits"], 1)
        for name, value, epoch in values_in(fit["curves"], number, len(stage["fits"]))
    ]


def _with_link(note: str, strategy: Any) -> str:
    """The newest link comes first, and the oldest make room for it."""
    line = f"{LINK}{link_to(strategy)}, run {strategy.run_id[:8]}"
    lines = [each for each in note.split("\n") if each != line]
    links = [number for number, each in enumerate(lines) if each.startswith(LINK)]
    lines.insert(links[0] if links else len(lines), line)
    while links and len("\n".join(lines)) > LONGEST_TAG:
        del lines[links.pop() + 1]
    return "\n".join(lines)
