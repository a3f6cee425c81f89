"""Says why runs differ, from what each recorded in its run.json."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

import pandas as pd

from zoo.registry.nodes import Node
from zoo.results.folder import Result
from zoo.storms.wind import WindStandard

KINDS = ("part", "parameter", "seed", "data", "code", "device")
UNUSED = ""  # by a run that has no such part
NO_PART, NOT_SET, NOT_RECORDED = "none", "not set", "not recorded"
DIGEST_LENGTH = 8

Facts = dict[tuple[str, str], str]  # values, by kind and by what they are of


def differences(runs: Mapping[str, Result | str | Path]) -> pd.DataFrame:
    """Why runs differ: one row for each thing on which they do not all agree.

    Args:
        runs: result folders, or results that were read from them, by the label to show.

    Returns:
        The columns `kind` and `what`, and then one column of text for each label. It has no rows
        if nothing differs. A cell is blank where the run has no such part. The kinds, in order:

        - `part`: a model, smoother or feature source that is not the same in every run.
        - `parameter`: named as for `--set`, such as `quick.trees`. Parts that are one component
          under different names go by the component, as in `lightgbm.trees`.
        - `seed`.
        - `data`: its name, content, wind standard or split.
        - `code`: of a plugin's component, of zoo's own fitting, or a library's version.
        - `device`.

    Raises:
        ZooError: if a folder holds no results.
    """
    infos = [
        (each if isinstance(each, Result) else Result.read(Path(each))).info
        for each in runs.values()
    ]
    parts = _matched([Node.from_resolved(info["resolved"]) for info in infos])
    facts = [
        _structure(own, parts) | _circumstances(info) | _code(info, infos)
        for info, own in zip(infos, parts, strict=True)
    ]
    if _has_unexplained_fits(infos, facts):
        facts = [own | _fits(info) for info, own in zip(infos, facts, strict=True)]
    subjects = dict.fromkeys(subject for own in facts for subject in own)
    rows = []
    for subject in sorted(subjects, key=lambda subject: KINDS.index(subject[0])):
        values = [own.get(subject, UNUSED) for own in facts]
        if len(set(values) - {UNUSED}) > 1:
            rows.append([*subject, *values])
    return pd.DataFrame(rows, columns=["kind", "what", *runs], dtype=str)


def _matched(roots: list[Node]) -> list[dict[str, Node]]:
    """Each run's parts, under names that are the same for the parts to be compared."""
    runs = [_parts(root) for root in roots]
    names: dict[str, set[str]] = defaultdict(set)  # by component
    repeated: set[str] = set()
    for parts in runs:
        counts = Counter(map(_component, parts.values()))
        repeated |= {component for component, count in counts.items() if count > 1}
        for name, node in parts.items():
            names[_component(node)].add(name)

    def shown(name: str, node: Node, parts: dict[str, Node]) -> str:
        is_renamed = len(names[_component(node)]) > 1 and _component(node) not in repeated
        return node.use if is_renamed and node.use not in parts else name

    return [{shown(name, node, parts): node for name, node in parts.items()} for parts in runs]


def _parts(root: Node) -> dict[str, Node]:
    """By name, with a number where one name stands for parts that were set differently."""
    namesakes: dict[str, dict[str, Node]] = defaultdict(dict)
    for node in root.walk():
        namesakes[node.name].setdefault(repr(node.resolved()), node)
    return {
        name if number == 1 else f"{name} #{number}": node
        for name, nodes in namesakes.items()
        for number, node in enumerate(nodes.values(), 1)
    }


def _component(node: Node) -> str:
    return node.kind if node.kind == node.use else f"{node.kind} {node.use}"


def _structure(own: dict[str, Node], every: list[dict[str, Node]]) -> Facts:
    facts = {("part", name): NO_PART for parts in every for name in parts}
    for name, node in own.items():
        facts["part", name] = _component(node)
        for parts in every:
            if name in parts and _component(parts[name]) == _component(node):
                keys = _settings(parts[name], parts)
                facts |= {("parameter", f"{name}.{key}"): NOT_SET for key in keys}
        facts |= {("parameter", f"{name}.{k}"): v for k, v in _settings(node, own).items()}
    return facts


def _settings(node: Node, parts: dict[str, Node]) -> dict[str, str]:
    """Its parameters, and how it is joined to the other parts."""

    def name_of(child: Node) -> str:
        return next(name for name, each in parts.items() if each.resolved() == child.resolved())

    members = [
        name_of(each) if role == each.name else f"{role}: {name_of(each)}"
        for role, each in node.members.items()
    ]
    joints = {
        "features": ", ".join(map(name_of, node.features)),
        "members": ", ".join(members),
        "targets": ", ".join(node.targets),
        "crossfit": node.crossfit,
        "within_hours": node.within_hours,
    }
    return dict(_flattened({**node.params, **{k: v for k, v in joints.items() if v}}))


def _flattened(values: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for key, value in values.items():
        if isinstance(value, Mapping):
            yield from ((f"{key}.{inner}", text) for inner, text in _flattened(value))
        else:
            yield key, NOT_SET if value is None else str(value) or "''"


def _circumstances(info: Mapping[str, Any]) -> Facts:
    data = info["data"]
    devices = {fit["device"] for stage in info["stages"] for fit in stage["fits"]}
    split = ", ".join(f"{key} {text}" for key, text in _flattened(info["request"]["split"] or {}))
    return {
        ("seed", "seed"): str(info["request"]["seed"]),
        ("data", "name"): data["name"],
        ("data", "content (checksum)"): data["fingerprint"][:DIGEST_LENGTH],
        ("data", "wind"): str(WindStandard(**data["wind"])),
        ("data", "min_wind_kt"): f"{data['min_wind_kt']:g}",
        ("data", "split"): split or "the data's own",
        **{
            ("data", f"{name} storms"): f"{storms} ({data['rows'][name]:,} rows)"
            for name, storms in data["storms"].items()
        },
        ("device", "device"): "+".join(sorted(devices)),
    }


def _code(info: Mapping[str, Any], every: list[dict[str, Any]]) -> Facts:
    """Folders of release 0.1.0 do not say which plugins they used."""
    used = set(map(_component, Node.from_resolved(info["resolved"]).walk()))
    facts = {}
    for other in every:
        for component, origin in other.get("components", {}).items():
            if own := info.get("components", {}).get(component):
                code = own["code"][:DIGEST_LENGTH]
            else:
                code = NOT_RECORDED if component in used and "components" not in info else UNUSED
            facts["code", f"plugin {origin['plugin']}: {component}"] = code
    for name, version in info["versions"].items():
        if name == "fitting code":
            facts["code", "zoo's own fitting"] = version[:DIGEST_LENGTH]
        else:
            facts["code", f"version of {name}"] = version
    return facts


def _has_unexplained_fits(infos: list[dict[str, Any]], facts: list[Facts]) -> bool:
    """Whether two runs agree in everything else, and yet were not fitted alike."""
    runs = zip(facts, map(_fits, infos), strict=True)
    return any(a == b and a_fits != b_fits for (a, a_fits), (b, b_fits) in combinations(runs, 2))


def _fits(info: Mapping[str, Any]) -> Facts:
    """A stage's key covers all that decides its fit."""
    return {
        ("code", f"{stage['name']}: a plugin, or a file that it reads"): stage["key"][
            :DIGEST_LENGTH
        ]
        for stage in info["stages"]
    }
