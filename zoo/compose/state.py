"""Saves what a component learned as JSON, safetensors and skops. Loading runs no code from it."""

import dataclasses
import hashlib
import json
import pkgutil
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from zoo.errors import ZooError, listed
from zoo.files import read_json

STATE, ARRAYS, OBJECTS, CHECKSUMS = (
    "state.json",
    "arrays.safetensors",
    "objects.skops",
    "sha256.json",
)


def save_state(component: Any, folder: Path) -> None:
    """Every attribute that is not a parameter and does not start with an underscore."""
    fields = dataclasses.fields(component) if dataclasses.is_dataclass(component) else ()
    parameters = {field.name for field in fields if field.init}
    arrays: dict[str, Any] = {}
    objects: list[Any] = []

    def encode(value: Any) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if value is None or isinstance(value, int | float | str):
            return value
        if isinstance(value, list):
            return [encode(item) for item in value]
        if type(value) is tuple:
            return {"tuple": [encode(item) for item in value]}
        if type(value) is dict:
            return {"pairs": [[encode(key), encode(item)] for key, item in value.items()]}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            arrays[str(len(arrays))] = np.array(value, order="C")
            return {"array": str(len(arrays) - 1)}
        objects.append(value)
        return {"object": len(objects) - 1}

    learned = {
        k: encode(v) for k, v in vars(component).items() if k not in parameters and k[0] != "_"
    }
    files = {STATE: json.dumps(learned).encode()}
    if arrays:
        files[ARRAYS] = safetensors.numpy.save(arrays)
    if objects:
        import skops.io

        files[OBJECTS] = skops.io.dumps(objects)
        _trusted_types(files[OBJECTS], type(component).__name__)
    files[CHECKSUMS] = json.dumps(
        {name: sha256(content) for name, content in files.items()}
    ).encode()
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def load_state(component: Any, folder: Path) -> Any:
    files = verified_files(folder)
    arrays = safetensors.numpy.load(files[ARRAYS]) if ARRAYS in files else {}
    objects = []
    if OBJECTS in files:
        import skops.io

        objects = skops.io.loads(files[OBJECTS], _trusted_types(files[OBJECTS], str(folder)))

    def decode(value: Any) -> Any:
        match value:
            case list():
                return [decode(item) for item in value]
            case {"tuple": items}:
                return tuple(decode(items))
            case {"pairs": pairs}:
                return dict(decode(pairs))
            case {"array": name}:
                return arrays[name]
            case {"object": index}:
                return objects[index]
        return value

    vars(component).update({k: decode(v) for k, v in json.loads(files[STATE]).items()})
    return component


def verified_files(folder: Path) -> dict[str, bytes]:
    sums = read_json(folder / CHECKSUMS)
    files = {}
    for name in (STATE, ARRAYS, OBJECTS):
        if name == STATE or name in sums:
            files[name] = (folder / name).read_bytes() if (folder / name).is_file() else b""
            if sha256(files[name]) != sums.get(name):
                raise ZooError(f"{folder / name} is damaged: its checksum differs")
    return files


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _trusted_types(content: bytes, owner: str) -> list[str]:
    """Beyond skops's own list, only classes that scikit-learn itself defines."""
    import skops.io

    def is_safe(name: str) -> bool:
        if name in ("numpy.dtype", "scipy.sparse._csr.csr_matrix"):
            return True
        if not name.startswith("sklearn.") or "test" in name or "externals" in name:
            return False
        found = pkgutil.resolve_name(name)
        return isinstance(found, type) and found.__module__.startswith("sklearn.")

    names: list[str] = skops.io.get_untrusted_types(data=content)
    if unsafe := [name for name in names if not is_safe(name)]:
        raise ZooError(
            f"{owner} holds {listed(unsafe)}, which cannot be loaded without running code; keep"
            " what a component learns as plain data, NumPy arrays or scikit-learn objects"
        )
    return names
