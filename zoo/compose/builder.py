"""Turns nodes into steps: one for each target, each with its key, and saved models grafted in.

It knows no labels, so alone it builds only what needs no fit. `Planner` adds the rest.
"""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from zoo.base.columns import Array
from zoo.base.errors import ZooError, listed, unknown
from zoo.base.files import digest
from zoo.base.identity import core_code, plugin_code
from zoo.compose.domain import Domain
from zoo.compose.fusing import latest_of
from zoo.compose.manifest import load_model_folder
from zoo.compose.model import Model
from zoo.compose.steps import GATHER, Step
from zoo.interfaces import Fingerprinted, LearnsTogether, LooksAhead
from zoo.registry.catalogue import Catalogue
from zoo.registry.nodes import BY, SAVED, Node
from zoo.storms.targets import WIND, Quantity
from zoo.storms.wind import WindStandard, for_comparison


@dataclass(frozen=True)
class Scope:
    """What an enclosing node hands down."""

    targets: tuple[str, ...] = ()  # that are needed of it
    rows: Array | None = None  # an expert's share of the rows
    label: str = ""
    crossfit: int | None = None
    at_kt: Sequence[float] = ()
    is_taught_from: bool = False  # a later stage learns from this one's estimates
    is_feature: bool = False  # then its wind may be of any standard


class Builder:
    def __init__(
        self,
        catalogue: Catalogue,
        device: str = "auto",
        wind: WindStandard | None = None,
        conversion: str | None = None,
    ) -> None:
        """With no `wind`, it takes the standard of the first saved model that it meets."""
        self.catalogue, self.device = catalogue, device
        self.wind, self.conversion = wind, conversion
        self.steps: dict[str, Step] = {}
        self._models: dict[str, Model] = {}  # that were grafted, by the key of their step
        self._codes: dict[type, str] = {}

    def plan(self, node: Node, scope: Scope | None = None) -> Step:
        scope = scope or Scope()
        scope = replace(
            scope, crossfit=node.crossfit or scope.crossfit, targets=_names(node, scope)
        )
        if node.kind == SAVED:
            return self._saved(node, scope)
        is_taught_from = scope.is_taught_from or self._has_fit(node)
        shared = Scope(crossfit=scope.crossfit, is_taught_from=is_taught_from, is_feature=True)
        step = Step("", node.name + scope.label, node.kind, node.use, dict(node.params))
        step.features = {each.name: self.plan(each, shared) for each in node.features}
        if node.kind == "route":
            identity = self.route(node, step, scope)
            experts = [each for role, each in step.members.items() if role != BY]
            step.targets = _shared_by(experts, experts[0].targets)
            return self.keyed(step, identity)
        inner = replace(scope, at_kt=(), is_taught_from=is_taught_from)
        step.members = {role: self.plan(each, inner) for role, each in node.members.items()}
        if node.kind in ("estimator", "smoother"):
            step.targets = _shared_by(list(step.members.values()), self.quantities(node, scope))

        def staged(step: Step) -> Step:
            if node.kind == "estimator":
                step.members = {
                    role: self.keyed(latest_of(member, role, step.targets, node.within_hours), [])
                    for role, member in step.members.items()
                }
            return self._stage(step, scope)

        if len(step.targets) == 1 or self._learns_together(step):
            return staged(step)
        parts = {each.name: staged(_for_target(step, each)) for each in step.targets}
        return self.keyed(Step("", step.name, GATHER, GATHER, {}, {}, parts, step.targets), [])

    def models_in(self, root: Step) -> list[Model]:
        return [self._models[step.key] for step in root.walk() if step.key in self._models]

    # A planner knows the data, and so can do more in these.

    def quantities(self, node: Node, scope: Scope) -> list[Quantity]:
        known = self.catalogue.targets
        if strange := [name for name in scope.targets if name not in known]:
            raise ZooError(f"{node.name}: {unknown('target', strange[0], known)}")
        return [each for name, each in known.items() if name in (WIND.name, *scope.targets)]

    def route(self, node: Node, step: Step, scope: Scope) -> list[object]:
        """Plan its members, and return what identifies it besides them."""
        raise NeedsFitting

    def bind(self, step: Step, component: Any, scope: Scope) -> list[object]:
        """Give a learner its rows and fits, and return what identifies those."""
        raise NeedsFitting

    def graft(self, node: Node, model: Model, scope: Scope) -> Step:
        if node.params["train"]:
            raise NeedsFitting
        return self.frozen(model.root, model)

    def adopted(
        self, old: Step, model: Model, features: dict[str, Step], members: dict[str, Step]
    ) -> Step:
        """A saved step over new inputs, and as yet without a key."""
        step = _over(old, model, features, members)
        return replace(step, key="", standard=old.standard or model.wind)

    def keyed(self, step: Step, identity: list[object]) -> Step:
        """The one step with this key. Names count only where they become a model's columns."""
        step.looks_ahead |= any(each.looks_ahead for each in step.inputs)
        inputs = [
            ("" if each.kind == "features" else name, each.key)
            for name, each in step.features.items()
        ]
        inputs += [
            ("" if step.kind == "smoother" else role, each.key)
            for role, each in step.members.items()
        ]
        params = step.params
        if step.has_component:
            component = self.catalogue.get(step.kind, step.use)
            params = component.deciding(params)
            identity = [self.code_of(component.load()), *identity]
        targets = [asdict(each) for each in step.targets]
        identity = [*identity, step.usual_gap]
        step.key = digest(core_code(), step.kind, step.use, params, targets, inputs, identity)
        return self.steps.setdefault(step.key, step)

    def frozen(self, old: Step, model: Model) -> Step:
        """A saved step as it is, under a key that follows today's code."""
        features = {name: self.frozen(each, model) for name, each in old.features.items()}
        members = {role: self.frozen(each, model) for role, each in old.members.items()}
        if old.kind == "features" and not old.learns:  # then other strategies can share it
            return self._stage(_over(old, model, features, members), Scope())
        return self.keyed(self.adopted(old, model, features, members), [model.checksum, old.key])

    def _stage(self, step: Step, scope: Scope) -> Step:
        component = self.catalogue.get(step.kind, step.use)
        try:
            built = component.build(step.params)
            own = built.fingerprint(self.device) if isinstance(built, Fingerprinted) else None
        except ZooError as error:
            raise ZooError(f"{step.name}: {error}") from error
        needed = "compute" if step.kind == "features" else "predict"
        if not hasattr(built, needed):
            raise ZooError(f"the {step.kind} '{step.use}' of {component.plugin} has no {needed}()")
        if step.kind == "smoother" and isinstance(built, LooksAhead):
            step.looks_ahead = built.looks_ahead
        step.at_kt = list(scope.at_kt) if step.kind == "classifier" else []
        identity = [own, step.at_kt]
        if step.kind != "features" and hasattr(built, "fit"):
            identity += self.bind(step, built, scope)
        return self.keyed(step, identity)

    def _saved(self, node: Node, scope: Scope) -> Step:
        model = load_model_folder(Path(node.params["folder"]), self.catalogue)
        model = replace(model, name=node.use)
        wanted = self._standard_for(model, scope)
        given = list(dict.fromkeys(each.base.name for each in model.root.targets))
        if lacking := [name for name in scope.targets if name not in given]:
            raise ZooError(f"{model.name} gives {listed(given)}, and no {lacking[0]}")
        params = {
            # One that is trained further gets a new domain, with the whole.
            "domain": asdict(Domain() if node.params["train"] else model.domain),
            "winds": [asdict(each) for each in model.winds],
            "conversion": self.conversion,
        }
        step = Step("", node.name + scope.label, SAVED, node.use, params, standard=wanted)
        step.members = {"model": self.graft(node, model, scope)}
        step.targets = model.targets_in(wanted)
        step = self.keyed(step, [wanted.averaging_minutes])
        self._models[step.key] = model
        return step

    def _standard_for(self, model: Model, scope: Scope) -> WindStandard:
        self.wind = self.wind or model.wind
        if self.wind.averaging_minutes in [each.averaging_minutes for each in model.winds]:
            return self.wind
        if scope.is_feature and not self.conversion:
            return model.wind
        try:
            for_comparison(np.empty(0), model.wind, self.wind, self.conversion)
        except ZooError as error:
            raise ZooError(f"{model.name}: {error}") from error
        return self.wind

    def _has_fit(self, node: Node) -> bool:
        if node.kind in ("route", "features"):
            return False
        return hasattr(self.catalogue.get(node.kind, node.use).load(), "fit")

    def _learns_together(self, step: Step) -> bool:
        built = step.build(self.catalogue)
        is_able = isinstance(built, LearnsTogether) and built.learns_together
        return step.kind == "estimator" and is_able

    def code_of(self, cls: type) -> str:
        if cls not in self._codes:
            self._codes[cls] = plugin_code(cls)
        return self._codes[cls]


class NeedsFitting(Exception):
    """The strategy cannot be built without labelled data."""


def _over(old: Step, model: Model, features: dict[str, Step], members: dict[str, Step]) -> Step:
    """A saved step over new inputs. It goes on seeing frames as its model did."""
    gap = model.domain.usual_gap if old.usual_gap is None else old.usual_gap
    return replace(old, features=features, members=members, usual_gap=gap)


def _names(node: Node, scope: Scope) -> tuple[str, ...]:
    """A node's targets: its own, those needed of it, or else those that its members share."""
    if lacking := [name for name in scope.targets if node.targets and name not in node.targets]:
        raise ZooError(f"{node.name} has no '{lacking[0]}' among its targets, and that is needed")
    return node.targets or scope.targets or node.members_targets()


def _shared_by(members: Sequence[Step], targets: Sequence[Quantity]) -> tuple[Quantity, ...]:
    return tuple(each for each in targets if all(each in member.targets for member in members))


def _for_target(step: Step, target: Quantity) -> Step:
    """Over its members' steps for that target alone, so that other targets do not refit it."""
    members = {
        role: member.members[target.name] if member.kind == GATHER else member
        for role, member in step.members.items()
    }
    name = step.name if target == WIND else f"{step.name} {target.name}"
    return replace(step, name=name, members=members, targets=(target,), notes=[])
