"""A model as a folder: model.json, a folder of state for each fit, its storms and its reference."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import msgspec

from zoo.base.errors import ZooError
from zoo.base.files import digest, read_json, write_json
from zoo.base.identity import library_versions
from zoo.compose.domain import Domain
from zoo.compose.learned import Storm, storms_of
from zoo.compose.model import FORMAT, Model
from zoo.compose.reference import Reference
from zoo.compose.state import CHECKSUMS, GRAPH, sha256, verified_files, write_with_checksums
from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.imagery.grid import Grid
from zoo.parsing.tables import from_csv
from zoo.registry.catalogue import Catalogue
from zoo.storms.targets import WIND, Quantity
from zoo.storms.wind import WindStandard

MANIFEST, STORMS, REFERENCE = "model.json", "storms.json", "reference.npz"
PREDICTIONS = "predictions.csv"  # beside the model's folder, in a run's results
_STEP_FIELDS = ("key", "name", "kind", "use", "params", "at_kt", "looks_ahead", "notes")


def save_model(
    model: Model,
    folder: Path,
    reference: bytes | None,
    graphs: Mapping[Path, bytes] | None = None,
) -> None:
    """`graphs` are added to the fits whose present folders they are listed under."""
    steps, fits = list(model.root.walk()), {}
    for step in steps:
        for fold, source in step.serving_fits.items():
            target = _fit_folder(folder, step.key, fold)
            graph = {GRAPH: graphs[source]} if graphs and source in graphs else {}
            write_with_checksums(verified_files(source) | graph, target)
            fits[target.name] = sha256((target / CHECKSUMS).read_bytes())
    files = {}
    if model.learned is not None:
        files[STORMS] = msgspec.json.encode(model.learned)
    if reference:
        files[REFERENCE] = reference
    folder.mkdir(exist_ok=True)
    for name, stored in files.items():
        (folder / name).write_bytes(stored)
    content = {
        "name": model.name,
        "wind": asdict(model.wind),
        "other_winds": [asdict(each) for each in model.other_winds],
        "grid": model.grid and asdict(model.grid),
        "domain": asdict(model.domain),
        "simulated": model.simulated,
        "inspects": model.inspects,
        "versions": library_versions(),
        "targets": {each.name: asdict(each) for step in steps for each in step.targets},
        "steps": [_step_entry(step) for step in steps],
        "fits": fits,
        "files": {name: sha256(stored) for name, stored in files.items()},
    }
    write_json(folder / MANIFEST, {"format": FORMAT, "checksum": digest(content), **content})


def _step_entry(step: Step) -> dict[str, Any]:
    return {name: getattr(step, name) for name in _STEP_FIELDS} | {
        **({} if step.usual_gap is None else {"usual_gap": step.usual_gap}),
        "folds": list(step.serving_fits),
        "targets": [each.name for each in step.targets],
        "standard": step.standard and asdict(step.standard),
        "features": [[name, each.key] for name, each in step.features.items()],
        "members": [[role, each.key] for role, each in step.members.items()],
    }


def load_model_folder(folder: Path, catalogue: Catalogue) -> Model:
    """Refuses a model that is damaged, or that no longer gives its reference output."""
    content, version, checksum = _read_manifest(folder)
    files = {name: _checked(folder / name, its) for name, its in content.get("files", {}).items()}
    targets = msgspec.convert(content.get("targets", {}), dict[str, Quantity]) | {WIND.name: WIND}
    steps: dict[str, Step] = {}
    for entry in content["steps"]:
        fits = {fold: _fit_folder(folder, entry["key"], fold) for fold in entry.pop("folds")}
        for fit in fits.values():
            _checked(fit / CHECKSUMS, content["fits"][fit.name])
        for side in ("features", "members"):
            entry[side] = {name: steps[key] for name, key in entry[side]}
        entry["targets"] = tuple(targets[name] for name in entry.get("targets", [WIND.name]))
        entry["standard"] = msgspec.convert(entry.get("standard"), WindStandard | None)
        steps[entry["key"]] = Step(**entry, fits=fits)
    root = list(steps.values())[-1]
    learned = msgspec.json.decode(files[STORMS], type=list[Storm]) if STORMS in files else None
    model = Model(
        content["name"],
        root,
        WindStandard(**content["wind"]),
        content["grid"] and Grid(**content["grid"]),
        Domain(**content["domain"]),
        content["simulated"],
        tuple(WindStandard(**each) for each in content.get("other_winds", [])),
        _learned_in_format_1(folder, root) if version == 1 else learned,
        folder,
        checksum,
        version,
        content.get("inspects", not content["simulated"]),
    )
    if REFERENCE in files:
        Reference.from_bytes(files[REFERENCE], model).check(model, catalogue, content["versions"])
    return model


def stored_reference(model: Model) -> Reference | None:
    file = model.folder and model.folder / REFERENCE
    return Reference.from_bytes(file.read_bytes(), model) if file and file.is_file() else None


def _read_manifest(folder: Path) -> tuple[dict[str, Any], int, str]:
    file = folder / MANIFEST
    if not file.is_file():
        raise ZooError(f"{folder} is not a saved model: it has no {MANIFEST}")
    content = read_json(file)
    version = content.pop("format", None) if isinstance(content, dict) else None
    if isinstance(version, int) and version > FORMAT:
        raise ZooError(
            f"{folder} has model format {version}, from a newer version; this one reads up to"
            f" format {FORMAT}. Upgrade cyclone-zoo"
        )
    if not isinstance(version, int) or content.pop("checksum", None) != digest(content):
        raise ZooError(f"{file} is damaged: its checksum differs")
    return content, version, digest(content)


def _checked(file: Path, checksum: str) -> bytes:
    if not file.is_file() or sha256(content := file.read_bytes()) != checksum:
        raise ZooError(f"{file} is damaged or missing")
    return content


def _learned_in_format_1(folder: Path, root: Step) -> list[Storm] | None:
    """Only the predictions that a run left beside it can tell."""
    if not root.learns:
        return []
    try:
        table = from_csv(folder.parent / PREDICTIONS)
    except ZooError:
        return None
    if "split" not in table:
        return None
    return storms_of(Dataset(table[table["split"].isin(["train", "validation"])].reset_index()))


def _fit_folder(folder: Path, key: str, fold: int) -> Path:
    return folder / "fits" / f"{key}-{fold + 1}"
