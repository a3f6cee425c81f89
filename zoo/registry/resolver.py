"""Turns registry entries into nodes, and reports each mistake with its file, line and key."""

import logging
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Annotated, Any

import msgspec

from zoo.base.errors import ZooError, unknown
from zoo.base.parameters import Parameter, complete, parameters_of
from zoo.base.yaml_files import Located
from zoo.registry.catalogue import STAGE_KINDS
from zoo.registry.entries import Registry
from zoo.registry.nodes import BY, EVERY, FALLBACK, SAVED, Folds, Node, Route, class_names
from zoo.registry.places import is_bundled, is_typed
from zoo.registry.settings import Setting

log = logging.getLogger(__name__)

MAX_DEPTH = 32
COMMON_KEYS = ("features", "crossfit", "targets", "about")
FORMS = {"route": ("experts",), "fuse": ("with", "within_hours"), "smooth": ("with",), "train": ()}
_WITHIN = Parameter("within_hours", Annotated[float, msgspec.Meta(ge=0, le=240)], False, 0, "")
_CROSSFIT = Parameter("crossfit", Folds | None, False, None, "")


class NeedsLocalCode(ZooError):
    """Only running a waiting plugin could tell what a name means."""


class Resolver:
    def __init__(
        self, registry: Registry, settings: Iterable[Setting] = (), may_run_code: bool = True
    ) -> None:
        self.may_run_code = may_run_code
        self.registry, self.catalogue = registry, registry.catalogue
        # Weakest first, and a whole value before its parts, so that the later may overwrite.
        self.settings = sorted(settings, key=lambda each: (each.rank, each.key.count(".")))
        self._ranks = {each.place: each.rank for each in self.settings}
        self.used: set[str] = set()
        self._trail: list[str] = []
        self._done: dict[tuple[str, str, bool], Node] = {}

    def node(self, reference: Any, place: str, kind: str = "estimator", name: str = "") -> Node:
        """A name or an inline definition. `kind` is what a plain model should be here."""
        if isinstance(reference, Mapping):
            return self._build(name, _located(reference, place), place, kind)
        if not isinstance(reference, str):
            raise ZooError(f"{place}: expected a name or a definition, not {reference!r}")
        if self._is_saved(reference, place):
            return Node.saved(reference, reference, self.registry.weights_folder(reference))
        meaning = (reference, kind, self.registry.entry(reference, place) is None)
        if meaning in self._done:
            return self._done[meaning]
        self._enter(reference, place)
        try:
            body, where = self._definition(reference, place, kind)
            node = self._done[meaning] = self._build(reference, body, where, kind)
        finally:
            self._trail.pop()
        return node

    def _is_saved(self, name: str, place: str) -> bool:
        """An entry or a component of that name comes first."""
        if name not in self.registry.weights:
            return False
        is_component = any((each, name) in self.catalogue.components for each in STAGE_KINDS)
        if not (is_component or self.registry.entry(name, place)):
            return True
        if not is_bundled(place):
            log.warning("'%s' is both a strategy and a fitted model; this is the strategy", name)
        return False

    def targets(self, names: Any, place: str) -> tuple[str, ...]:
        """Checked, and with the wind, which every strategy estimates."""
        names = [
            str(name).lower() for name in (names if isinstance(names, list | tuple) else [names])
        ]
        strange = [name for name in names if name not in self.catalogue.targets]
        if strange and self.catalogue.waiting and not is_typed(place):
            if not self.may_run_code:
                raise NeedsLocalCode(strange[0])
            self.catalogue.run_waiting_for(f"the target '{strange[0]}'")
            return self.targets(names, place)
        if strange:
            known = self.catalogue.targets
            raise ZooError(
                f"{place}: {unknown('target', strange[0], known)}{self.catalogue.absence_note()}"
            )
        return tuple(dict.fromkeys(["wind", *names]))

    def _enter(self, name: str, place: str) -> None:
        if name in self._trail:
            cycle = " -> ".join([*self._trail[self._trail.index(name) :], name])
            raise ZooError(f"{place}: these definitions form a cycle: {cycle}")
        if len(self._trail) >= MAX_DEPTH:
            raise ZooError(f"{place}: strategies nest deeper than the limit of {MAX_DEPTH}")
        self._trail.append(name)

    def _definition(self, name: str, place: str, kind: str) -> tuple[Located, str]:
        """An entry's body with its settings applied. A component's bare name stands for itself."""
        entry = self.registry.entry(name, place)
        if entry and entry.section == "suites":
            raise ZooError(f"{place}: '{name}' is a suite, and a strategy is needed here")
        if entry:
            place = entry.place
            if self.may_run_code and not is_bundled(place) and self.catalogue.promised("target"):
                self.catalogue.run_waiting_for("its targets, whose labels must be withheld")
            body = {"use": entry.body} if isinstance(entry.body, str) else entry.body
            if not isinstance(body, Mapping):
                raise ZooError(f"{place}: '{name}' needs one of use, route, fuse, smooth or train")
        elif self._kind_of(name, kind, place):
            body = {"use": name}
        else:
            raise self._unknown(place, "name", name, kind)
        located = _located(body, place)
        for each in self.settings:
            if each.key.startswith(f"{name}.") and not self._names_longer_entry(each.key, name):
                path = each.key.removeprefix(f"{name}.").split(".")
                _assign(located, path, each.value, each.place)
                self.used.add(each.key)
        return located, place

    def _names_longer_entry(self, key: str, name: str) -> bool:
        longer = (each for each in self.registry.entries if len(each) > len(name))
        return any(key.startswith(f"{each}.") for each in longer)

    def _build(self, name: str, body: Located, place: str, kind: str) -> Node:
        forms = [key for key in ("use", *FORMS) if key in body]
        if len(forms) != 1:
            hint = "".join(f"; {unknown('key', key, ['use', *FORMS])}" for key in list(body)[:1])
            raise ZooError(
                f"{place}: '{name}' needs exactly one of use, route, fuse, smooth or train"
                + ("" if forms else hint)
            )
        form = forms[0]
        if form not in ("use", "train"):
            _refuse_unknown(body, [form, *FORMS[form], *COMMON_KEYS], "key")
        builders = {
            "route": self._route,
            "fuse": self._fuse,
            "smooth": self._smooth,
            "train": self._train,
        }
        node = builders[form](name, body) if form in builders else self._model(name, body, kind)
        if "features" in body and node.kind == SAVED:
            raise ZooError(f"{body.places['features']}: a fitted model keeps its own features")
        if "features" in body:
            features = self._features(name, body["features"], body.places["features"])
            if form == "use":
                node = self._with_value(node, "features", features, body.places["features"])
            else:
                node = replace(node, features=node.features + features)
        if "crossfit" in body:
            folds = _accept(_CROSSFIT, body, "crossfit")
            node = self._with_value(node, "crossfit", folds, body.places["crossfit"])
        if "targets" in body:
            if node.kind == "features":
                raise ZooError(f"{body.places['targets']}: a feature source has no targets")
            targets = self.targets(body["targets"], body.places["targets"])
            node = self._with_value(node, "targets", targets, body.places["targets"])
        if node.features:
            self._check_inputs(node, place)
        return node

    def _with_value(self, node: Node, key: str, value: Any, place: str) -> Node:
        """A definition replaces what it inherits; a setting, unless a stronger one decided that."""
        ranks = dict(node.ranks)
        if place not in self._ranks:
            ranks.pop(key, None)
        elif key in ranks and ranks[key] > self._ranks[place]:
            return node
        else:
            ranks[key] = self._ranks[place]
        if key in COMMON_KEYS:
            return replace(node, ranks=ranks, **{key: value})
        return replace(node, ranks=ranks, params={**node.params, key: value})

    def _check_inputs(self, node: Node, place: str) -> None:
        """A parameter class may declare that it `takes`, or `gives`, 'images' or 'columns'."""

        def declared(node: Node, what: str) -> str | None:
            if node.kind in ("route", SAVED) or (what == "gives" and node.kind != "features"):
                return "columns" if what == "gives" else None
            return getattr(self.catalogue.get(node.kind, node.use).params, what, None)

        if not (takes := declared(node, "takes")):
            return
        example = "ir-128" if takes == "images" else "rings"
        if not (node.features or node.members):
            raise ZooError(f"{place}: '{node.name}' needs 'features', such as {example}")
        sources = (*node.features, *node.members.values())
        if takes == "images" and any(declared(each, "gives") != "columns" for each in sources):
            return  # columns may come beside them
        for each in sources:
            if (gives := declared(each, "gives")) not in (None, takes):
                raise ZooError(
                    f"{place}: '{node.name}' takes {takes}, such as {example},"
                    f" but '{each.name}' gives {gives}"
                )

    def _features(self, owner: str, references: Any, place: str) -> tuple[Node, ...]:
        references = references if isinstance(references, list) else [references]
        return tuple(
            self.node(reference, place, "features", f"{owner}-{number}")
            for number, reference in enumerate(references, 1)
        )

    def _model(self, name: str, body: Located, kind: str) -> Node:
        use, place = body["use"], body.places["use"]
        given = [key for key in body if key not in ("use", *COMMON_KEYS)]
        if not isinstance(use, str):
            raise ZooError(f"{place}: 'use' names a component or another entry")
        is_own_component = use == name and self._kind_of(use, kind, place)
        if not is_own_component and (self.registry.entry(use, place) or self._is_saved(use, place)):
            base = self.node(use, place, kind)  # start from that entry
            if base.kind in ("route", SAVED) or base.members:
                _refuse_unknown(body, ["use", *COMMON_KEYS], "key")
                return replace(base, name=name)
        elif its_kind := self._kind_of(use, kind, place):
            base = Node(use, its_kind, use, {})
        else:
            raise self._unknown(place, "component", use, kind)
        component = self.catalogue.get(base.kind, base.use)
        parameters = component.parameters
        _refuse_unknown(body, ["use", *COMMON_KEYS, *parameters], f"parameter of {base.use}")
        for key in given:
            value = _accept(parameters[key], body, key)
            base = self._with_value(base, key, value, body.places[key])
        for each in self.settings:
            if each.key in parameters:
                line = _located({each.key: each.value}, each.place)
                value = _accept(parameters[each.key], line, each.key)
                base = self._with_value(base, each.key, value, each.place)
                self.used.add(each.key)
        try:
            params = complete(component.params, base.params)
        except ZooError as error:
            raise ZooError(f"{place}: {name}: {error}") from error
        return replace(base, name=name, params=params)

    def _fuse(self, name: str, body: Located) -> Node:
        place = body.places["fuse"]
        if not isinstance(body["fuse"], list) or len(body["fuse"]) < 2:
            raise ZooError(f"{place}: 'fuse' lists at least two strategies")
        members = [
            self.strategy(each, place, f"{name}-{number}")
            for number, each in enumerate(body["fuse"], 1)
        ]
        fuser = self._with(name, body, "estimator", place)
        if len({member.name for member in members}) < len(members):
            raise ZooError(f"{place}: 'fuse' lists a strategy twice")
        within = _accept(_WITHIN, body, "within_hours") if "within_hours" in body else 0
        return replace(fuser, members={each.name: each for each in members}, within_hours=within)

    def _smooth(self, name: str, body: Located) -> Node:
        place = body.places["smooth"]
        member = self.strategy(body["smooth"], place, f"{name}-input")
        return replace(self._with(name, body, "smoother", place), members={member.name: member})

    def _train(self, name: str, body: Located) -> Node:
        """Its other keys are parameters of whichever stages have them."""
        saved, place = str(body["train"]), body.places["train"]
        if saved not in self.registry.weights:
            raise ZooError(f"{place}: {unknown('weights', saved, self.registry.weights)}")
        settings = {key: body[key] for key in body if key not in ("train", *COMMON_KEYS)}
        return Node.saved(name, saved, self.registry.weights_folder(saved), settings)

    def _with(self, name: str, body: Located, kind: str, place: str) -> Node:
        if "with" not in body:
            raise ZooError(f"{place}: '{name}' needs 'with', naming its {kind}")
        node = self.node(body["with"], body.places["with"], kind, name)
        if node.kind != kind or node.members:
            raise ZooError(f"{body.places['with']}: '{node.name}' is not a plain {kind}")
        return replace(node, name=name)

    def _route(self, name: str, body: Located) -> Node:
        place = body.places["route"]
        if not isinstance(body["route"], Mapping) or "experts" not in body:
            raise ZooError(f"{place}: write route: {{by: MODEL, at_kt: [64]}} and experts: MODEL")
        rule, parameters = _located(body["route"], place), parameters_of(Route)
        _refuse_unknown(rule, [BY, *parameters], "key of a route")
        if isinstance(rule.get("at_kt"), int | float):
            rule["at_kt"] = [rule["at_kt"]]
        params = complete(Route, {k: _accept(parameters[k], rule, k) for k in rule if k != BY})
        experts, where, at_kt = body["experts"], body.places["experts"], params["at_kt"]
        is_definition = isinstance(experts, Mapping) and bool({"use", *FORMS} & set(experts))
        is_one = is_definition or not isinstance(experts, list | Mapping)
        members: dict[str, Node] = {}
        if params["column"]:
            if BY in rule or at_kt or params["soft"] or params["overlap_kt"]:
                raise ZooError(f"{place}: a route goes by a column or by a model, not both")
            experts = {EVERY: experts} if is_one else experts
            if not isinstance(experts, Mapping) or not {EVERY, FALLBACK} & set(experts):
                raise ZooError(
                    f"{where}: give one strategy, or 'value: strategy' pairs with a '{FALLBACK}'"
                )
        else:
            if BY not in rule or not at_kt or at_kt != sorted(set(at_kt)):
                raise ZooError(f"{place}: a route needs 'column', or 'by' and a rising 'at_kt'")
            experts = [experts] * (len(at_kt) + 1) if is_one else experts
            if not isinstance(experts, list) or len(experts) != len(at_kt) + 1:
                raise ZooError(f"{where}: give one expert, or a list of {len(at_kt) + 1}")
            experts = dict(zip(class_names(at_kt), experts, strict=True))
            members[BY] = self.node(rule[BY], rule.places[BY], "classifier", f"{name}-by")
            if members[BY].kind in ("features", "smoother") and not members[BY].members:
                raise ZooError(f"{rule.places[BY]}: '{members[BY].name}' cannot choose a class")
            if params["soft"] and members[BY].kind != "classifier":
                raise ZooError(f"{place}: a soft route needs a classifier's probabilities")
        for role, expert in experts.items():
            members[role] = self.strategy(expert, where, f"{name}-expert")
        return Node(name, "route", "route", params, members=members)

    def strategy(self, reference: Any, place: str, name: str = "") -> Node:
        """A node that gives a wind."""
        node = self.node(reference, place, "estimator", name)
        if node.kind not in ("estimator", "route", SAVED) and not node.members:
            raise ZooError(f"{place}: '{node.name}' is of the kind {node.kind}, and gives no wind")
        self._check_inputs(node, place)
        return node

    def _kind_of(self, component: str, wanted: str, place: str) -> str | None:
        if self._needs_waiting_code(component, wanted, place):
            if not self.may_run_code:
                raise NeedsLocalCode(component)
            self.catalogue.run_waiting_for(f"'{component}'")
        kinds = (wanted, "estimator", "features", "smoother", "classifier")
        return next(
            (kind for kind in kinds if (kind, component) in self.catalogue.components), None
        )

    def _needs_waiting_code(self, component: str, wanted: str, place: str) -> bool:
        known = [kind for kind in STAGE_KINDS if (kind, component) in self.catalogue.components]
        if not self.catalogue.waiting or wanted in known or is_bundled(place):
            return False
        if known:  # such as a local estimator that has an installed smoother's name
            return not is_typed(place) and component in self.catalogue.promised(wanted)
        # A typed name that the files do not spell out is taken for a slip.
        return not is_typed(place) or component in self.catalogue.promised(*STAGE_KINDS)

    def _unknown(self, place: str, what: str, name: str, kind: str) -> ZooError:
        sections = ["models"] if kind == "smoother" else ["models", "strategies", "suites"]
        valid = [
            *self.catalogue.of_kind(kind),
            *self.registry.names(*sections, kind),
            *self.registry.weights,
        ]
        return ZooError(f"{place}: {unknown(what, name, valid)}{self.catalogue.absence_note()}")


def _located(body: Mapping[str, Any], place: str) -> Located:
    """A copy in which every key has a place."""
    located = Located(body)
    located.places = dict.fromkeys(body, place) | getattr(body, "places", {})
    return located


def _assign(body: Located, path: list[str], value: Any, place: str) -> None:
    key, *deeper = path
    if deeper:
        inner = body.get(key)
        if isinstance(inner, str):
            inner = _located({"use": inner}, body.places[key])
        inner = _located(inner if isinstance(inner, Mapping) else {}, place)
        _assign(inner, deeper, value, place)
        value = inner
    body.put(key, value, place)


def _refuse_unknown(body: Located, valid: Collection[str], what: str) -> None:
    if faults := [f"{body.places[k]}: {unknown(what, k, valid)}" for k in body if k not in valid]:
        raise ZooError("\n".join(faults))


def _accept(parameter: Parameter, body: Located, key: str) -> Any:
    try:
        return parameter.accept(body[key])
    except ZooError as error:
        raise ZooError(f"{body.places[key]}: {error}") from error
