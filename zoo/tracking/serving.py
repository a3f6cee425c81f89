"""What MLflow needs beside a model to serve it: a signature, an example and its requirements."""

import importlib.metadata
import json
import platform
import re
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from zoo.compose.manifest import stored_reference
from zoo.compose.model import Model
from zoo.imagery.grid import Target
from zoo.loading.in_memory import PIXELS
from zoo.loading.simulate import draw_storm
from zoo.parsing.tables import iso_times
from zoo.registry import Registry
from zoo.registry.catalogue import GROUP, Catalogue
from zoo.tracking.store import quieten

OURS = "cyclone-zoo"
EXAMPLE_ROW = {"storm_id": "example", "time": "2021-08-29T12:00:00Z", "lat": 15.0, "lon": -135.0}


def describe_for_serving(model: Model, registry: Registry, folder: Path) -> None:
    """Writes MLmodel and the files that it names."""
    quieten()
    from mlflow import models, pyfunc
    from mlflow.models.utils import _save_example

    from zoo.tracking.pyfunc import Estimates

    example, plugins = _example(model), _plugins_of(model, registry.catalogue)
    answer = Estimates(model, registry).predict(example) if model.format > 1 else None
    signature = models.ModelSignature(_schema(pd.DataFrame(example)), _schema(answer))
    # So marked, the input reaches us as it came. MLflow would drop columns, and refuse a path.
    signature._is_signature_from_type_hint = True
    described = models.Model(signature=signature, metadata={"plugins": sorted(plugins)})
    _save_example(described, example, str(folder))
    pyfunc.add_to_model(described, "zoo.tracking.pyfunc", python_env="python_env.yaml")
    described.save(folder / "MLmodel")
    environment = {"python": platform.python_version(), "dependencies": ["-r requirements.txt"]}
    (folder / "python_env.yaml").write_text(yaml.safe_dump(environment))
    (folder / "requirements.txt").write_text(
        "".join(f"{line}\n" for line in _requirements(plugins))
    )


def _example(model: Model) -> list[dict[str, Any]]:
    """Made-up rows with the columns that it needs, or one with a simulated picture."""
    reference, rows = stored_reference(model), [EXAMPLE_ROW]
    if reference:
        table = reference.data.table.drop(columns=["reason", "basin", "season"], errors="ignore")
        table = table.assign(storm_id="example", time=iso_times(table["time"]))
        rows = json.loads(table.dropna(axis=1, how="all").to_json(orient="records"))
    if not model.grid:
        return rows
    kelvin = draw_storm(100, 30, 1, 0, 1, (100,), Target(model.grid))["ir"]
    pixels = {
        "km_per_pixel": model.grid.km_per_pixel,
        PIXELS: kelvin.astype(float).round(1).tolist(),
    }
    return [rows[0] | pixels]


def _schema(table: pd.DataFrame | None) -> Any:
    from mlflow.types.schema import Array, ColSpec, DataType, Schema

    if table is None:
        return None
    kinds = {"f": "double", "i": "double", "b": "boolean", "M": "datetime"}
    types = {name: kinds.get(values.dtype.kind, "string") for name, values in table.items()}
    if PIXELS in types:
        types[PIXELS] = Array(Array(DataType.double))
    needed = ("time", "km_per_pixel", PIXELS)
    return Schema([ColSpec(kind, name, required=name in needed) for name, kind in types.items()])


def _plugins_of(model: Model, catalogue: Catalogue) -> set[str]:
    steps = (step for step in model.root.walk() if step.has_component)
    return {catalogue.get(step.kind, step.use).plugin for step in steps}


def _requirements(plugins: set[str]) -> list[str]:
    """Of this package, its dependencies and the plugins' packages, as they are installed."""
    points = importlib.metadata.entry_points(group=GROUP)
    packages = {point.name: point.dist.name for point in points if point.dist}
    needs = [each for each in importlib.metadata.requires(OURS) or [] if "extra ==" not in each]
    names = [OURS, *(packages[name] for name in sorted(plugins & packages.keys()))]
    names += [re.split(r"[^\w.-]", each)[0] for each in needs]
    loose = sorted(plugins - packages.keys())
    notes = [f"# The plugin {name} is in no package: serve from its folder." for name in loose]
    return [*notes, *map(_pinned, dict.fromkeys(names))]


def _pinned(name: str) -> str:
    """One that came from no index is named by its source, since an index may hold a namesake."""
    package = importlib.metadata.distribution(name)
    pin = f"{name}=={package.version.partition('+')[0]}"
    source = json.loads(package.read_text("direct_url.json") or "{}")
    if commit := source.get("vcs_info"):
        return f"{name} @ {commit['vcs']}+{source['url']}@{commit['commit_id']}  # {pin}"
    return f"{name} @ {source['url']}  # {pin}" if "dir_info" in source else pin
