"""Reads registry files: the bundled one, the working folder's, and any that are named."""

import copy
import itertools
import pkgutil
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zoo.data.descriptor import Descriptor, describe, descriptor_at
from zoo.errors import ZooError, unknown
from zoo.plugins import Catalogue
from zoo.yaml_files import Located, read_yaml

FILE_NAME = "registry.yaml"
# These share one set of names, because a strategy can refer to any of them.
NAMED = ("features", "models", "strategies", "suites")
SECTIONS = ("plugins", *NAMED, "datasets", "weights")
MAX_GRID = 1000
NAME = re.compile(r"\w[\w.+-]{0,99}")  # it becomes a folder's name


@dataclass(frozen=True)
class Entry:
    section: str
    body: Any
    place: str
    folder: Path

    @property
    def about(self) -> str:
        return str(self.body.get("about", "")) if isinstance(self.body, Mapping) else ""


def bundled_file() -> Path:
    """Inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / FILE_NAME if (package / FILE_NAME).exists() else package.parent / FILE_NAME


class Registry:
    def __init__(self, *files: str | Path) -> None:
        self.entries: dict[str, Entry] = {}
        self.datasets: dict[str, Entry] = {}
        self.weights: dict[str, Entry] = {}
        self.plugin_files: list[Path] = []
        local = [Path(FILE_NAME)] if Path(FILE_NAME).is_file() else []
        paths = {path.resolve(): path for path in [bundled_file(), *local, *map(Path, files)]}
        self.files = list(paths)
        for path in paths.values():
            self._read(path)
        self.catalogue = Catalogue(dict.fromkeys(self.plugin_files))

    def names(self, *sections: str) -> list[str]:
        return [name for name, entry in self.entries.items() if entry.section in sections]

    def dataset(self, name: str) -> Descriptor:
        entry = self.datasets[name]
        body = {"files": entry.body} if isinstance(entry.body, str) else entry.body
        if not isinstance(body, Mapping):
            raise ZooError(f"{entry.place}: a data set is a path, or the keys of a dataset.yaml")
        descriptor = describe(_without(body, "about"), entry.folder, entry.place)
        if isinstance(entry.body, str):
            descriptor = descriptor_at(descriptor.path(entry.body)) or descriptor
        descriptor.name = name
        return descriptor

    def weights_folder(self, name: str) -> Path:
        entry = self.weights[name]
        if not isinstance(entry.body, Mapping) or "folder" not in entry.body:
            raise ZooError(f"{entry.place}: weights need a 'folder'")
        package = entry.body.get("package")
        root = Path(pkgutil.resolve_name(package).__file__).parent if package else entry.folder
        return root / str(entry.body["folder"])

    def _read(self, path: Path) -> None:
        content, folder = read_yaml(path), path.absolute().parent
        for section, body in content.items():
            place = content.places[section]
            if section not in SECTIONS:
                raise ZooError(f"{place}: {unknown('section', section, SECTIONS)}")
            if section == "plugins":
                for name in body if isinstance(body, list) else [body] if body else []:
                    if not (file := folder / str(name)).is_file():
                        raise ZooError(f"{place}: plugins: no such file: {file}")
                    self.plugin_files.append(file.resolve())
            elif not isinstance(body, Located | None):
                raise ZooError(f"{place}: '{section}' holds 'name: definition' lines")
            for name, item in body.items() if isinstance(body, Located) else ():
                entry = Entry(section, item, body.places[name], folder)
                for its_name, each in _expand(name, entry):
                    self._add(its_name, each)

    def _add(self, name: str, entry: Entry) -> None:
        shelf = {"datasets": self.datasets, "weights": self.weights}.get(
            entry.section, self.entries
        )
        is_grid = entry.section == "suites" and "{" in name
        if not is_grid and not NAME.fullmatch(name):
            raise ZooError(
                f"{entry.place}: '{name}': a name is letters, digits, '_', '.', '+' and '-'"
            )
        first = shelf.setdefault(name, entry)
        if _without(first.body, "about") != _without(entry.body, "about"):
            raise ZooError(
                f"{entry.place}: '{name}' is already defined differently at {first.place}; give"
                f" yours another name (`use: {name}` starts from that one)"
            )


def _without(body: Any, key: str) -> Any:
    if not isinstance(body, dict):
        return body
    rest = copy.copy(body)
    rest.pop(key, None)
    return rest


def _expand(pattern: str, entry: Entry) -> Iterable[tuple[str, Entry]]:
    """An entry, or every entry of its grid and then a suite of them under the pattern's name."""
    if (
        not isinstance(entry.body, Mapping)
        or "grid" not in entry.body
        or entry.section not in NAMED
    ):
        return [(pattern, entry)]
    grid = entry.body["grid"]
    if not isinstance(grid, Mapping) or not all(
        isinstance(a, list | Mapping) and a for a in grid.values()
    ):
        raise ZooError(f"{entry.place}: a grid gives each axis a list, or 'label: value' pairs")
    axes = []
    for axis, values in grid.items():
        if f"{{{axis}}}" not in pattern:
            raise ZooError(f"{entry.place}: the name '{pattern}' must contain {{{axis}}}")
        axes.append(
            list(values.items()) if isinstance(values, Mapping) else [(v, v) for v in values]
        )
    points = list(itertools.islice(itertools.product(*axes), MAX_GRID + 1))
    if len(points) > MAX_GRID:
        raise ZooError(f"{entry.place}: a grid is limited to {MAX_GRID} entries")
    members = []
    for point in points:
        labels, values = (dict(zip(grid, side, strict=True)) for side in zip(*point, strict=True))
        body = _fill(_without(entry.body, "grid"), labels, values)
        members.append(
            (_fill(pattern, labels, {}), Entry(entry.section, body, entry.place, entry.folder))
        )
    suite = Entry("suites", [name for name, _ in members], entry.place, entry.folder)
    return [*members, (pattern, suite)]


def _fill(template: Any, labels: Mapping[str, Any], values: Mapping[str, Any]) -> Any:
    """'{axis}' alone becomes the axis's value, and inside longer text its label."""
    if isinstance(template, Located):
        filled = Located({key: _fill(item, labels, values) for key, item in template.items()})
        filled.places = template.places
        return filled
    if isinstance(template, list):
        return [_fill(item, labels, values) for item in template]
    for axis, label in labels.items() if isinstance(template, str) else ():
        if template == f"{{{axis}}}" and axis in values:
            return values[axis]
        template = template.replace(f"{{{axis}}}", str(label))
    return template
