"""Lists, shows and checks the registry. Nothing here imports NumPy or torch."""

import logging
from pathlib import Path
from typing import Any

import msgspec
import yaml

from zoo.base.errors import ZooError, unknown
from zoo.base.parameters import Parameter, parameters_of
from zoo.base.yaml_files import read_yaml
from zoo.registry import Node, Registry
from zoo.registry.catalogue import KINDS, STAGE_KINDS, Component
from zoo.registry.descriptor import read_descriptor
from zoo.registry.entries import NAMED
from zoo.registry.nodes import SAVED, Route
from zoo.registry.places import COMMAND_LINE
from zoo.registry.resolver import Resolver
from zoo.registry.selection import mistakes, select

log = logging.getLogger(__name__)


def list_entries(registry: Registry | None = None) -> list[dict[str, str]]:
    """Lists everything that a registry names.

    Args:
        registry: by default the bundled one, with the working folder's.

    Returns:
        For each entry, its `name`, its `section` and what it is `about`.

    Example:
        ```python
        strategies = [row["name"] for row in zoo.list_entries() if row["section"] == "strategies"]
        ```
    """
    registry = registry or Registry()
    shelves = (registry.entries, registry.datasets, registry.weights)
    rows = [
        {"name": name, "section": entry.section, "about": entry.about or _summary(entry.body)}
        for shelf in shelves
        for name, entry in shelf.items()
        if "{" not in name
    ]
    return sorted(rows, key=lambda row: [*NAMED, "datasets", "weights"].index(row["section"]))


def _summary(body: Any) -> str:
    if isinstance(body, dict):
        return ", ".join(f"{key}: {_summary(value)}" for key, value in body.items())
    return f"[{', '.join(map(_summary, body))}]" if isinstance(body, list) else str(body)


def list_plugins(registry: Registry | None = None) -> list[dict[str, Any]]:
    """Lists the plugins, and so runs the working folder's.

    Args:
        registry: by default the bundled one, with the working folder's.

    Returns:
        For each, its `name`, `version`, `status`, `error`, `components` and name `clashes`.

    Example:
        ```python
        broken = [plugin["name"] for plugin in zoo.list_plugins() if plugin["status"] != "ok"]
        ```
    """
    catalogue = (registry or Registry()).catalogue
    catalogue.run_waiting()
    return [
        {
            "name": plugin.name,
            "version": plugin.version,
            "status": "broken" if plugin.error else "ok",
            "error": plugin.error,
            "components": {
                kind: names
                for kind in KINDS
                if (names := [each.name for each in plugin.components if each.kind == kind])
            },
            "clashes": [clash for clash in catalogue.clashes if f"'{plugin.name}'" in clash],
        }
        for plugin in catalogue.plugins
    ]


def check(file: str | Path | None = None, *others: str | Path) -> list[str]:
    """Looks for mistakes in registry files or in a dataset.yaml, without fitting anything.

    Args:
        file: either kind of file. By default the working folder's registry.yaml is checked.
        *others: further registry files.

    Returns:
        A line for each mistake.

    Example:
        ```python
        print(zoo.check())  # []
        ```
    """
    try:
        if file and {"table", "files", "simulate"} & {key.lower() for key in read_yaml(Path(file))}:
            descriptor = read_descriptor(Path(file))
            named = [
                descriptor.table,
                descriptor.calibration,
                *descriptor.files,
                *descriptor.tracks,
                *descriptor.join,
            ]
            return [
                f"{file}: no such file: {name}"
                for name in named
                if name and not descriptor.path(name).exists()
            ]
        return mistakes(Registry(*filter(None, [file, *others])))
    except ZooError as error:
        return str(error).splitlines()


def show(name: str, registry: Registry | None = None) -> dict[str, Any]:
    """Explains a name.

    Args:
        name: a strategy, suite, component, data set or shipped model.
        registry: by default the bundled one, with the working folder's.

    Returns:
        Its `name` and `kind`, and whichever it has of `about`, `chain`, `parameters` and `card`.

    Raises:
        ZooError: for an unknown name.

    Example:
        ```python
        chain = zoo.show("quick")["chain"]
        ```
    """
    registry = registry or Registry()
    for kind, shelf in (("weights", registry.weights), ("data set", registry.datasets)):
        if name in shelf and name not in registry.bundled:
            return {
                "name": name,
                "kind": kind,
                "card": msgspec.to_builtins(_plain(shelf[name].body)),
            }
    entry = registry.entry(name, COMMAND_LINE)
    if entry and entry.section == "suites":
        chain = [line for node in select(registry, [name]) for line in node.chain()]
        return {"name": name, "kind": "suite", "about": entry.about, "chain": chain}
    if entry:
        node = Resolver(registry).node(
            name, entry.place, "features" if entry.section == "features" else "estimator"
        )
        stages = {each.name: _parameters(each, registry) for each in node.walk()}
        return {
            "name": name,
            "kind": node.kind,
            "about": entry.about,
            "chain": node.chain(),
            "parameters": stages,
        }
    if not _components(name, registry) and name in registry.catalogue.promised(*KINDS):
        registry.catalogue.run_waiting_for(f"'{name}'")
    components = _components(name, registry)
    if not components:
        valid = [
            *registry.entries,
            *registry.weights,
            *registry.datasets,
            *(n for _, n in registry.catalogue.components),
        ]
        raise ZooError(unknown("name", name, valid) + registry.catalogue.absence_note())
    kinds = " and ".join(each.kind for each in components)
    rows = [_row(each, each.default) for each in components[0].parameters.values()]
    return {"name": name, "kind": kinds, "about": components[0].summary, "parameters": {name: rows}}


def _components(name: str, registry: Registry) -> list[Component]:
    return [each for (_, its), each in registry.catalogue.components.items() if its == name]


def _plain(body: Any) -> Any:
    return {key: _plain(value) for key, value in body.items()} if isinstance(body, dict) else body


def _parameters(node: Node, registry: Registry) -> list[dict[str, Any]]:
    if node.kind == SAVED:
        return []
    cls = Route if node.kind == "route" else registry.catalogue.get(node.kind, node.use).params
    return [_row(each, node.params[name]) for name, each in parameters_of(cls).items()]


def _row(parameter: Parameter, value: Any) -> dict[str, Any]:
    default = "(required)" if parameter.required else parameter.default
    return {
        "parameter": parameter.name,
        "value": value,
        "default": default,
        "meaning": parameter.meaning,
    }


def card_text(card: Any) -> str:
    return str(yaml.safe_dump(card, sort_keys=False, allow_unicode=True, width=100))


def schema(registry: Registry | None = None) -> dict[str, Any]:
    """Describes registry.yaml for an editor, with the parameters of every installed component.

    Args:
        registry: by default the bundled one, with the working folder's.

    Returns:
        A JSON Schema.

    Example:
        ```python
        import json

        Path("schema.json").write_text(json.dumps(zoo.schema()))
        ```
    """
    registry = registry or Registry()
    if registry.catalogue.waiting:
        log.warning("local components are left out%s", registry.catalogue.waiting_note())
    node, text = {"$ref": "#/$defs/node"}, {"type": "string"}
    names = {"type": "string", "examples": [name for name in registry.entries if "{" not in name]}
    several = {"anyOf": [node, {"type": "array", "items": node}]}
    components = {
        name: each
        for (kind, name), each in registry.catalogue.components.items()
        if kind in STAGE_KINDS
    }
    keys = {
        "use": {
            "type": "string",
            "examples": sorted({*components, *registry.names("models", "features")}),
        },
        "features": several,
        "crossfit": {"type": "integer", "minimum": 2},
        "about": text,
        "grid": {"type": "object"},
        "route": {
            "type": "object",
            "properties": {"by": node, **_properties(parameters_of(Route))},
        },
        "experts": {"anyOf": [several, {"type": "object", "additionalProperties": node}]},
        "fuse": {"type": "array", "items": node, "minItems": 2},
        "within_hours": {"type": "number", "minimum": 0},
        "smooth": node,
        "train": text,
        "targets": {
            "type": "array",
            "items": {"examples": list(registry.catalogue.targets), **text},
        },
        "with": node,
    }
    by_component = [
        {
            "if": {"properties": {"use": {"const": name}}, "required": ["use"]},
            "then": {
                "description": each.summary,
                "properties": dict.fromkeys(keys, True) | _properties(each.parameters),
                "additionalProperties": False,
            },
        }
        for name, each in components.items()
    ]
    definition = {"type": "object", "properties": keys, "allOf": by_component}
    entries = {"type": "object", "additionalProperties": node}
    members = {"type": "array", "items": names}
    suite = {
        "type": "object",
        "properties": {"members": members, "set": {"type": "object"}, "about": text},
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "type": "object",
        "additionalProperties": False,
        "properties": {
            "plugins": {"type": "array", "items": text},
            **dict.fromkeys(("features", "models", "strategies"), entries),
            "suites": {"type": "object", "additionalProperties": {"anyOf": [members, suite]}},
            **{section: {"type": "object"} for section in ("datasets", "weights")},
        },
        "$defs": {"node": {"anyOf": [names, definition]}},
    }


def _properties(parameters: dict[str, Parameter]) -> dict[str, Any]:
    axis = {"type": "string", "pattern": r"\{.+\}"}  # to be filled from a grid
    return {
        name: {
            "anyOf": [msgspec.json.schema(each.type), axis],
            "default": each.default,
            "description": each.meaning,
        }
        for name, each in parameters.items()
    }
