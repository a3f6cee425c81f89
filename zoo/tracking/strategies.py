"""What a strategy's run holds: from its start, and once it has results."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from zoo.registry import Node
from zoo.reporting.figures import save_run_figures
from zoo.results.folder import CONTENTS, MODEL, Result
from zoo.storms.wind import WindStandard
from zoo.tracking.open_run import OpenRun
from zoo.tracking.stages import record_stage
from zoo.tracking.store import STRATEGIES
from zoo.tracking.views import CURVES_TAB, link_to
from zoo.tracking.writing import LONGEST_DATA_NAME, NOTE, cut, write


class StrategyRun(OpenRun):
    def __init__(self, plan: dict[str, Any]) -> None:
        """`plan` is the part of run.json that is known before any fit."""
        tags = {
            "zoo.kind": "strategy",
            "zoo.simulated": str(plan["data"]["simulated"]).lower(),
            "zoo.looks_ahead": str(plan["looks_ahead"]).lower(),
        }
        super().__init__(STRATEGIES, plan["name"], tags, _parameters(plan))
        self.plan = plan
        self._stages: list[dict[str, Any]] = []
        self._files = Path()

    def finish_with(self, result: Result, files: Path) -> None:
        """Its files wait in the empty folder `files`, as another run may replace the result's."""
        for source in (result.folder / name for name in CONTENTS):
            if source.exists():
                (shutil.copytree if source.is_dir() else shutil.copy)(source, files / source.name)
        resolved = yaml.safe_dump(result.info["resolved"], sort_keys=False)
        (files / "strategy.yaml").write_text(resolved)
        save_run_figures(result, files)
        self._files, self._stages = files, result.info["stages"]
        self.finish(_scores(result.metrics))

    def _open(self, opened: Any, info: Any) -> None:
        from mlflow.entities import Dataset, DatasetInput

        data = self.plan["data"]
        source, profile = json.dumps({"uri": data["name"]}), json.dumps(data["rows"])
        name = cut(data["name"], LONGEST_DATA_NAME)
        dataset = Dataset(name, data["fingerprint"][:16], "local", source, profile=profile)
        opened.log_inputs(info.run_id, [DatasetInput(dataset)])
        write(opened, info.run_id, params=self.params, tags={NOTE: self._note(info, [])})

    def _complete(self, opened: Any, info: Any) -> None:
        from mlflow import pyfunc
        from mlflow.models import Model

        super()._complete(opened, info)
        pyfunc.add_to_model(Model(), "zoo.tracking.pyfunc").save(self._files / MODEL / "MLmodel")
        opened.log_artifacts(info.run_id, str(self._files))
        runs = [record_stage(opened, stage, self.plan["data"], info) for stage in self._stages]
        links = [
            link_to(run, stage["name"], CURVES_TAB) + " (with curves)"
            if any(fit["curves"] for fit in stage["fits"])
            else link_to(run, stage["name"])
            for stage, run in zip(self._stages, runs, strict=True)
        ]
        note = opened.get_run(info.run_id).data.tags.get(
            NOTE, ""
        )  # which the user may have added to
        tags = {
            "zoo.stages": " ".join(run.run_id for run in runs),
            NOTE: note.replace(self._note(info, []), self._note(info, links)),
        }
        devices = {fit["device"] for stage in self._stages for fit in stage["fits"]}
        write(opened, info.run_id, params={"device": "+".join(sorted(devices)) or "cpu"}, tags=tags)

    def _note(self, info: Any, stage_links: list[str]) -> str:
        """The page shows only its first two lines at first."""
        lead = [link_to(info, "Curves and scores", CURVES_TAB) + "."]
        if self.plan["data"]["simulated"]:
            lead.append("**Simulated data: no proof of accuracy.**")
        if self.plan["looks_ahead"]:
            lead.append("**Looks ahead: for reanalysis only.**")
        if stage_links:
            lead.append(f"Stages: {', '.join(stage_links)}")
        return "\n".join([" ".join(lead), "", "```", *self.plan["chain"], "```"])


def _parameters(plan: Mapping[str, Any]) -> dict[str, Any]:
    data = plan["data"]
    params = {
        "strategy": plan["name"],
        "data": data["name"],
        "data.fingerprint": data["fingerprint"],
        "wind": WindStandard(**data["wind"]),
        "targets": ", ".join(each["name"] for each in plan["targets"] if not each["part_of"]),
        "seed": plan["request"]["seed"],
        **{f"version.{name}": version for name, version in plan["versions"].items()},
    }
    for component, origin in plan["components"].items():
        params[f"code.{origin['plugin']}.{component}"] = origin["code"]
    for node in Node.from_resolved(plan["resolved"]).walk():
        own = {"use": node.use, **node.params}
        if node.crossfit:
            own["crossfit"] = node.crossfit
        params |= {f"{node.name}.{name}": value for name, value in own.items()}
    return params


def _scores(metrics: Mapping[str, Any]) -> dict[str, float]:
    aspects = {"": metrics}
    for group in ("targets", "corpora"):
        aspects |= {f"{name}_": each for name, each in metrics.get(group, {}).items()}
    return {
        f"{split}_{aspect}{name}": value
        for aspect, scores in aspects.items()
        for split in ("test", "validation")
        for name, value in (scores.get(split) or {}).items()
        if value is not None
    }
