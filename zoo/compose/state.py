"""Saves what a component learned as JSON, safetensors and skops. Loading runs no code from it."""

import dataclasses
import hashlib
import json
import sys
from collections import OrderedDict
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from zoo.base.errors import ZooError
from zoo.base.files import read_json
from zoo.compose.objects import StoredObject, dump_objects, revive, stored_objects, version_advice

STATE, ARRAYS, OBJECTS = "state.json", "arrays.safetensors", "objects.skops"
GRAPH = "graph.onnx"  # of a network that was exported
CHECKSUMS = "sha256.json"
VERSION = "_version"  # in the state, where no attribute's name starts with an underscore
SAVABLE = "plain data, NumPy arrays, torch modules and tensors, and scikit-learn objects"


def version_of(component: Any) -> int:
    return int(getattr(type(component), "state_version", 1))


def save_state(component: Any, folder: Path) -> None:
    """Every attribute that is not a parameter and does not start with an underscore."""
    fields = dataclasses.fields(component) if dataclasses.is_dataclass(component) else ()
    parameters = {field.name for field in fields if field.init}
    encoder, learned = _Encoder(), {VERSION: version_of(component)}
    for name, value in vars(component).items():
        if name in parameters or name.startswith("_"):
            continue
        try:
            learned[name] = encoder.encode(value)
        except ZooError as error:
            raise ZooError(
                f"the attribute '{name}' of {type(component).__name__} cannot be saved: {error}."
                f" What can be saved is {SAVABLE}; if predict() does not need it, call it _{name}"
            ) from error
    files = {STATE: json.dumps(learned).encode()}
    if encoder.arrays:
        files[ARRAYS] = safetensors.numpy.save(encoder.arrays)
    if encoder.objects:
        files[OBJECTS] = dump_objects(encoder.objects)
    write_with_checksums(files, folder)


def write_with_checksums(files: dict[str, bytes], folder: Path) -> None:
    sums = {name: sha256(content) for name, content in files.items()}
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in (files | {CHECKSUMS: json.dumps(sums).encode()}).items():
        (folder / name).write_bytes(content)


class _Encoder:
    def __init__(self) -> None:
        self.arrays: dict[str, Any] = {}
        self.objects: list[Any] = []
        # Torch's values by identity, so that one used in two places stays one.
        self.shared: dict[int, tuple[int, Any]] = {}

    def encode(self, value: Any) -> Any:
        if isinstance(value, np.generic) and value.dtype.kind in "biufU":
            return value.item()
        if value is None or isinstance(value, int | float | str):
            return value
        if isinstance(value, list):
            return [self.encode(item) for item in value]
        if type(value) in (tuple, set):
            return {type(value).__name__: [self.encode(item) for item in value]}
        if type(value) in (dict, OrderedDict):
            pairs = [[self.encode(key), self.encode(item)] for key, item in value.items()]
            return {"pairs" if type(value) is dict else "ordered": pairs}
        if isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
            self.arrays[str(len(self.arrays))] = np.array(value, order="C")
            return {"array": str(len(self.arrays) - 1)}
        return self._from_torch(value) or self._object(value)

    def _from_torch(self, value: Any) -> dict[str, Any] | None:
        if "torch" not in sys.modules:
            return None
        from zoo.compose import modules

        if id(value) in self.shared:
            return {"again": self.shared[id(value)][0]}
        if (encoded := modules.encode(value, self.encode)) is None:
            return None
        self.shared[id(value)] = len(self.shared), value
        return {"torch": encoded, "number": len(self.shared) - 1}

    def _object(self, value: Any) -> dict[str, Any]:
        try:
            dump_objects([value])
        except ZooError:
            raise
        except Exception as error:
            raise ZooError(f"it holds a {type(value).__name__}") from error
        self.objects.append(value)
        return {"object": len(self.objects) - 1}


def load_state(component: Any, folder: Path) -> Any:
    """Set a new component's attributes, migrating a state of an earlier version step by step."""
    files = verified_files(folder)
    stored = json.loads(files[STATE])
    version, name = stored.pop(VERSION, 1), type(component).__name__
    decoder = _Decoder(files, type(component).__module__.partition(".")[0])
    state = {key: decoder.decode(value) for key, value in stored.items()}
    if version > version_of(component):
        raise ZooError(f"its state is from version {version} of {name}; upgrade that plugin")
    for older in range(version, version_of(component)):
        if not hasattr(component, "migrate"):
            raise ZooError(f"its state is from version {older} of {name}, which has no migrate()")
        state = component.migrate(state, older)
    vars(component).update(_revived(state) if OBJECTS in files else state)
    return component


def exported_state(folder: Path) -> dict[str, Any] | None:
    """The attributes of a network that has a graph, as they were when that was made; or None."""
    if GRAPH not in read_json(folder / CHECKSUMS):
        return None
    files = verified_files(folder)
    decoder = _Decoder(files, "")
    return {key: decoder.decode(value) for key, value in json.loads(files[STATE]).items()}


class _Decoder:
    def __init__(self, files: dict[str, bytes], own_package: str) -> None:
        self.arrays = safetensors.numpy.load(files[ARRAYS]) if ARRAYS in files else {}
        self.objects = stored_objects(files[OBJECTS]) if OBJECTS in files else []
        self.own_package = own_package
        self.shared: dict[int, Any] = {}

    def decode(self, value: Any) -> Any:
        match value:
            case list():
                return [self.decode(item) for item in value]
            case {"tuple": items}:
                return tuple(self.decode(items))
            case {"set": items}:
                return set(self.decode(items))
            case {"pairs": pairs}:
                return dict(self.decode(pairs))
            case {"ordered": pairs}:
                return OrderedDict(self.decode(pairs))
            case {"array": name}:
                return self.arrays[name]
            case {"object": index}:
                return self.objects[index]
            case {"again": number}:
                return self.shared[number]
            case {"torch": stored, "number": number}:
                from zoo.compose import modules

                self.shared[number] = modules.decode(stored, self.decode, self.own_package)
                return self.shared[number]
        return value


def _revived(value: Any) -> Any:
    if isinstance(value, StoredObject):
        return revive(value)
    if type(value) in (list, tuple):
        return type(value)(map(_revived, value))
    if type(value) in (dict, OrderedDict):
        return type(value)((key, _revived(item)) for key, item in value.items())
    return value


def advice_about(folder: Path) -> str:
    """What to install, if a state holds objects of another version of their library; or ''."""
    file = folder / OBJECTS
    return version_advice(file.read_bytes()) if file.is_file() else ""


def verified_files(folder: Path) -> dict[str, bytes]:
    sums = read_json(folder / CHECKSUMS)
    files = {}
    for name in (STATE, ARRAYS, OBJECTS, GRAPH):
        if name == STATE or name in sums:
            files[name] = (folder / name).read_bytes() if (folder / name).is_file() else b""
            if sha256(files[name]) != sums.get(name):
                raise ZooError(f"{folder / name} is damaged: its checksum differs")
    return files


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
