"""A strategy with every name resolved and every parameter filled in."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from zoo.base.parameters import Count, NonNegative, Positive, param

BY, EVERY, FALLBACK = "by", "each", "default"  # roles in a route
SAVED = "saved"  # the kind of a node that is a fitted model
Folds = Annotated[int, msgspec.Meta(ge=2, le=20)]


@dataclass
class Route:
    """How a route chooses among its experts."""

    at_kt: list[Positive] = param([], "class boundaries; a boundary belongs to the class above")
    soft: bool = param(False, "weight every expert by its class's probability")
    overlap_kt: NonNegative = param(0.0, "experts also learn from this far beyond their class")
    column: str | None = param(None, "switch by this column instead of a classifier")
    min_rows: Count = param(200, "a column's value with fewer training rows gets the fallback")


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    kind: str  # features, estimator, classifier, smoother, route or saved
    use: str
    params: Mapping[str, Any]
    features: tuple["Node", ...] = ()
    # By role: the strategies fused, the one smoothed, or a route's experts and its "by".
    members: Mapping[str, "Node"] = field(default_factory=dict)
    crossfit: int | None = None
    targets: tuple[str, ...] = ()  # as stated; by default those needed of it, or its members'
    within_hours: float = 0  # of a fuse: how old a member's latest estimate may be
    # For each key that a setting decided, that setting's rank.
    ranks: Mapping[str, tuple[int, bool]] = field(default_factory=dict)

    @classmethod
    def saved(
        cls, name: str, label: str, folder: Path, settings: Mapping[str, Any] | None = None
    ) -> "Node":
        """A fitted model. With `settings`, even none, it is trained further."""
        params = {
            "folder": str(folder),
            "train": settings is not None,
            "settings": dict(settings or {}),
        }
        return cls(name, SAVED, label, params)

    def members_targets(self) -> tuple[str, ...]:
        """Those that all of its members state."""
        members = [each for role, each in self.members.items() if role != BY]
        stated = [each.targets or each.members_targets() for each in members]
        if not stated:
            return ()
        return tuple(name for name in stated[0] if all(name in each for each in stated))

    def with_targets(self, targets: tuple[str, ...]) -> "Node":
        """For it and all its members, whatever they state."""
        members = {
            role: each if role == BY else each.with_targets(targets)
            for role, each in self.members.items()
        }
        return replace(self, targets=targets, members=members)

    def walk(self) -> Iterator["Node"]:
        """This node and everything beneath it, each once."""
        seen, waiting = {id(self)}, [self]
        while waiting:
            node = waiting.pop()
            yield node
            fresh = [n for n in (*node.members.values(), *node.features) if id(n) not in seen]
            seen.update(map(id, fresh))
            waiting += fresh

    def resolved(self) -> dict[str, Any]:
        """As plain data, for YAML and for comparing."""
        parts = {
            "name": self.name,
            "kind": self.kind,
            "use": self.use,
            "params": dict(self.params),
            "crossfit": self.crossfit,
            "targets": list(self.targets),
            "within_hours": self.within_hours,
            "members": {role: node.resolved() for role, node in self.members.items()},
            "features": [node.resolved() for node in self.features],
        }
        return {key: value for key, value in parts.items() if value}

    @classmethod
    def from_resolved(cls, parts: Mapping[str, Any]) -> "Node":
        features = tuple(map(cls.from_resolved, parts.get("features", ())))
        members = {role: cls.from_resolved(each) for role, each in parts.get("members", {}).items()}
        nested = {
            "features": features,
            "members": members,
            "targets": tuple(parts.get("targets", ())),
        }
        return cls(**{"params": {}, **parts, **nested})

    def chain(self, role: str = "") -> list[str]:
        """The tree as lines of text."""
        what = f"{self.kind} {self.use}"
        if self.kind == "route":
            column, at_kt = self.params["column"], self.params["at_kt"]
            what = (
                f"route by {column}"
                if column
                else f"route at {', '.join(f'{k:g}' for k in at_kt)} kt"
            )
            what += ", soft" if self.params["soft"] else ""
        if self.kind == SAVED and self.params["train"]:
            what += ", trained further"
        if self.within_hours:
            what += f", of estimates up to {self.within_hours:g} hours old"
        if self.targets:
            what += f", for {', '.join(self.targets)}"
        folds = f", cross-fitted {self.crossfit} times" if self.crossfit else ""
        shown_role = f"{role}: " if role and role != self.name else ""
        lines = [f"{shown_role}{self.name} ({what}{folds})"]
        children = [*self.members.items(), *(("", node) for node in self.features)]
        for index, (its_role, child) in enumerate(children, 1):
            first, *rest = child.chain(its_role)
            corner, stem = ("└─ ", "   ") if index == len(children) else ("├─ ", "│  ")
            lines += [corner + first, *(stem + line for line in rest)]
        return lines


def class_names(at_kt: Iterable[float]) -> list[str]:
    edges = [f"{edge:g}" for edge in at_kt]
    between = [f"{low}-{high} kt" for low, high in itertools.pairwise(edges)]
    return [f"below {edges[0]} kt", *between, f"from {edges[-1]} kt"]
