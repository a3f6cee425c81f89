"""Finds a model by any of its addresses: a name, a folder, a run id or a models:/ URI."""

import re
from dataclasses import replace
from pathlib import Path

from zoo.base.errors import ZooError, unknown
from zoo.compose.builder import Builder, NeedsFitting
from zoo.compose.domain import Domain
from zoo.compose.manifest import MANIFEST, load_model_folder
from zoo.compose.model import Model
from zoo.compose.state import sha256
from zoo.registry import Registry
from zoo.registry.selection import select
from zoo.storage.cache import cache_lease

TRACKED = re.compile(r"[0-9a-f]{6,32}|(models|runs):/.+")


@cache_lease()
def load_model(
    source: str | Path | Model,
    registry: Registry | None = None,
    settings: dict[str, object] | None = None,
) -> Model:
    """Loads a model once, for many calls of `estimate`.

    Args:
        source: a shipped name, a strategy that needs no fit, a folder, a run id or a models:/ URI.
            A model that is loaded already is returned as it is.
        registry: by default the bundled one, with the working folder's.
        settings: parameters to override, for a strategy that needs no fit.

    Returns:
        The model.

    Raises:
        ZooError: if it is unknown, unfitted or damaged, or its code has changed its answers.

    Example:
        ```python
        model = zoo.load_model("aidt-nhc")
        print(model.wind.averaging_minutes)  # 1
        ```
    """
    if isinstance(source, Model):
        return source
    registry, name = registry or Registry(), str(source)
    registry.catalogue.refuse_clashes()
    # A folder that has a shipped model's name is ./NAME.
    folder = None if source in registry.bundled_weights else _local_folder(name)
    if not folder and name not in registry.weights and name in registry.entries:
        return _needing_no_fit(name, registry, settings)
    if settings:
        raise ZooError("--set applies only to a strategy that needs no fitting")
    if not folder and name in registry.weights:
        return replace(load_model_folder(_weights(name, registry), registry.catalogue), name=name)
    if folder := folder or saved_folder(name):
        return load_model_folder(folder, registry.catalogue)
    if Path(name).expanduser().exists():
        raise ZooError(f"{name} is not a saved model: it has no {MANIFEST}")
    known = [*registry.weights, *registry.entries]
    raise ZooError(f"no such folder, and an {unknown('model', name, known)}")


def saved_folder(address: str) -> Path | None:
    """Of a model on disk, or in the history; None if the address is neither."""
    folder = _local_folder(address)
    if not folder and TRACKED.fullmatch(address):
        from zoo.tracking.history import fetch_model

        return fetch_model(address)
    return folder


def is_tracked(address: str, registry: Registry) -> bool:
    """Whether `load_model` takes it from the history."""
    is_named = address in registry.weights or address in registry.entries
    return bool(TRACKED.fullmatch(address)) and not is_named and not _local_folder(address)


def _local_folder(address: str) -> Path | None:
    path = Path(address).expanduser()
    return next((each for each in (path, path / "model") if (each / MANIFEST).is_file()), None)


def _weights(name: str, registry: Registry) -> Path:
    folder = registry.weights_folder(name)
    expected, file = registry.weights[name].body.get("sha256"), folder / MANIFEST
    if expected and file.is_file() and sha256(file.read_bytes()) != expected:
        raise ZooError(f"the weights '{name}' are damaged: their checksum differs from the card's")
    return folder


def _needing_no_fit(name: str, registry: Registry, settings: dict[str, object] | None) -> Model:
    """Such as an analysis by rules, or a fixed smoother over a saved model."""
    builder = Builder(registry.catalogue)
    try:
        root = builder.plan(select(registry, [name], settings)[0])
    except NeedsFitting:
        raise ZooError(
            f"'{name}' must be fitted first: `zoo run {name} --data DATA --out DIR`, and then"
            f" estimate with DIR/{name}/model"
        ) from None
    parts = builder.models_in(root)
    if not parts:
        return Model(name, root, learned=[])
    learned = [storm for model in parts for storm in model.learned or []]
    simulated = any(model.simulated for model in parts)
    inspects = any(model.inspects for model in parts)
    first = parts[0]
    domain = Domain(usual_gap=first.domain.usual_gap)  # each part keeps the rest of its own
    return Model(
        name, root, first.wind, first.grid, domain, simulated, learned=learned, inspects=inspects
    )
