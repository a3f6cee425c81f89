"""Reads registry files: the bundled one, the working folder's, and any that are named."""

import copy
import importlib.util
import itertools
import re
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from zoo.base.errors import ZooError, unknown
from zoo.base.yaml_files import Located, read_yaml
from zoo.registry.catalogue import Catalogue
from zoo.registry.descriptor import Descriptor, describe, descriptor_at
from zoo.registry.places import FILE_NAME, bundled_file, is_bundled, is_typed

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


class Registry:
    """The names that can be used: those bundled, the working folder's registry.yaml, and more.

    Args:
        *files: further registry files. Their plugins run at once.
        found: files that the user did not name. Their plugins, like the working folder's, run only
            when something asks for a component that no installed plugin has.

    Raises:
        ZooError: for a faulty file, or a name that is defined twice.

    Example:
        ```python
        registry = zoo.Registry()
        print("quick" in registry.names("models", "strategies"))  # True
        ```
    """

    def __init__(self, *files: str | Path, found: Iterable[str | Path] = ()) -> None:
        self.entries: dict[str, Entry] = {}
        self.datasets: dict[str, Entry] = {}
        self.weights: dict[str, Entry] = {}
        local = [FILE_NAME] if Path(FILE_NAME).is_file() else []
        paths = {path.resolve(): path for path in map(Path, [*local, *found, *files])}
        paths.pop(bundled_file().resolve(), None)
        self.files = [bundled_file().resolve(), *paths]
        self._read(bundled_file())
        self.bundled = frozenset(self.entries)
        self.bundled_weights = frozenset(self.weights)
        plugins = {resolved: self._read(path) for resolved, path in paths.items()}
        self.catalogue = Catalogue(
            files=[plugin for file in files for plugin in plugins.get(Path(file).resolve(), [])],
            waiting=itertools.chain(*plugins.values()),
        )

    def entry(self, name: str, place: str) -> Entry | None:
        """The entry that a name means where it is written. No file redefines a bundled name."""
        entry = self.entries.get(name)
        if entry is None or name in self.bundled:
            return entry
        if is_bundled(place):
            return None
        if is_typed(place):
            installed = (its for _, its in self.catalogue.components)
            self._refuse_decoy(name, entry, {*installed, *self.bundled_weights})
        return entry

    def _refuse_decoy(self, name: str, entry: Entry, familiar: Container[str]) -> None:
        """Whoever types a familiar name has not asked for the working folder's code."""
        if self.catalogue.waiting and name in familiar:
            raise ZooError(
                f"{entry.place}: '{name}' is also the name of something installed; give yours"
                f" another name{self.catalogue.waiting_note()}"
            )

    def names(self, *sections: str) -> list[str]:
        """Lists entries.

        Args:
            *sections: any of `features`, `models`, `strategies` and `suites`.

        Returns:
            The names in those sections.
        """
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
        self._refuse_decoy(name, entry, self.bundled)
        package = entry.body.get("package")
        root = _package_folder(str(package), entry.place) if package else entry.folder
        return root / str(entry.body["folder"])

    def _read(self, path: Path) -> list[Path]:
        """Add a file's entries, and return its plugin files."""
        content, folder = read_yaml(path), path.absolute().parent
        plugins = []
        for section, body in content.items():
            place = content.places[section]
            if section not in SECTIONS:
                raise ZooError(f"{place}: {unknown('section', section, SECTIONS)}")
            if body is None:
                continue
            if section == "plugins":
                plugins = _plugin_files(body, folder, place)
            elif isinstance(body, Located):
                for name, item in body.items():
                    entry = Entry(section, item, body.places[name], folder)
                    for its_name, each in _expand(name, entry):
                        self._add(its_name, each)
            else:
                raise ZooError(f"{place}: '{section}' holds 'name: definition' lines")
        return plugins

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


def _plugin_files(names: Any, folder: Path, place: str) -> list[Path]:
    names = names if isinstance(names, list) else [names]
    files = [folder / str(name) for name in names]
    if missing := [file for file in files if not file.is_file()]:
        raise ZooError(f"{place}: plugins: no such file: {missing[0]}")
    return [file.resolve() for file in files]


def _package_folder(package: str, place: str) -> Path:
    """Found without importing it, which would run it."""
    top, *inner = package.split(".")
    spec = importlib.util.find_spec(top) if top.isidentifier() else None
    if not (spec and spec.origin):
        raise ZooError(f"{place}: the package '{package}' is not installed")
    path = Path(spec.origin).parent.joinpath(*inner)
    return path if path.is_dir() else path.parent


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
    if not isinstance(template, str):
        return template
    for axis, label in labels.items():
        if template == f"{{{axis}}}" and axis in values:
            return values[axis]
        template = template.replace(f"{{{axis}}}", str(label))
    return template
