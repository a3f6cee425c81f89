"""Places in MLflow's user interface: saved views of the runs, and links to a run."""

import json
import re
from typing import Any

from zoo.tracking.store import EXPERIMENT_KIND, PROGRESS, STRATEGIES, experiment_id

TRAINING = "workflowType=machine_learning"  # a fresh browser would otherwise get the GenAI pages
CURVES_TAB = "/model-metrics"
VIEW_TAG = "mlflow.sharedViewState."
OPENING = "zoo"
# Each one's name and order. The table loads 100 runs at first, which must include those under way.
VIEWS = {
    OPENING: ("Newest first", "attributes.start_time", False),
    "zoo-best": ("Best first", "metrics.`test_rmse`", True),
}
# In order, with widths in pixels that keep both scores in view beside MLflow's assistant.
COLUMNS = {
    "attributes.`Run Name`": 230,
    "runDateAndNestInfo": 150,
    "metrics.`test_rmse`": 100,
    "metrics.`validation_rmse`": 130,
    f"tags.`{PROGRESS}`": 250,
    "duration": 80,
}


def save_views(opened: Any) -> None:
    experiment = experiment_id(opened, STRATEGIES)
    opened.set_experiment_tag(experiment, *EXPERIMENT_KIND)
    for view, (name, order, is_ascending) in VIEWS.items():
        state = {
            "orderByKey": order,
            "orderByAsc": is_ascending,
            "selectedColumns": [name for name in COLUMNS if name.startswith(("metrics", "tags"))],
            "columnOrder": list(COLUMNS),
            "columnWidths": COLUMNS,
            "groupBy": {
                "aggregateFunction": "min",
                "groupByKeys": [{"mode": "dataset", "groupByData": "dataset"}],
            },
            "useGroupedValuesInCharts": False,
        }
        # Before 3.15, MLflow reads the state itself. Later it reads a named envelope around it.
        envelope = {"name": name, "createdAt": 0, "state": json.dumps(state)}
        opened.set_experiment_tag(experiment, VIEW_TAG + view, json.dumps(state | envelope))


def opening_page(opened: Any) -> str:
    """What follows the server's address."""
    experiment = opened.get_experiment_by_name(STRATEGIES)
    if not experiment:
        return f"#/experiments?{TRAINING}"
    view = f"&viewStateShareKey={OPENING}" if VIEW_TAG + OPENING in experiment.tags else ""
    return f"#/experiments/{experiment.experiment_id}/runs?{TRAINING}{view}"


def link_to(info: Any, words: str = "", tab: str = "") -> str:
    """In Markdown, to the run with this RunInfo."""
    words = re.sub(r"([][\\*_<`])", r"\\\1", words or info.run_name)
    return f"[{words}](#/experiments/{info.experiment_id}/runs/{info.run_id}{tab}?{TRAINING})"
