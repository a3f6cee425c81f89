"""Finds components through pluggy. Bundled and outside plugins take the same path."""

import ast
import functools
import importlib.metadata
import logging
import pkgutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import pluggy

from zoo.base.errors import ZooError, listed, unknown
from zoo.base.parameters import Parameter, complete, parameters_of
from zoo.imagery.augmentation import Augmentation
from zoo.registry.declarations import Column, Scale
from zoo.storms.targets import STANDARD_TARGETS, Quantity

log = logging.getLogger(__name__)

GROUP = "cyclone_zoo"
STAGE_KINDS = ("features", "estimator", "classifier", "smoother")
FETCHING_KINDS = ("download", "track_feed", "imagery_feed")
KINDS = (
    *STAGE_KINDS,
    *("reader", "writer", "centre_finder", "inspector", *FETCHING_KINDS, "comparison"),
)
UNNAMED_KINDS = ("centre_finder", "inspector", "track_feed", "imagery_feed")  # by any command

Declaration = Quantity | Column | Scale | Augmentation
Declared = TypeVar("Declared", Quantity, Column, Scale, Augmentation)

hookimpl = pluggy.HookimplMarker(GROUP)


class Hooks:
    @pluggy.HookspecMarker(GROUP)
    def register_components(self, register: "Register") -> None:
        """Call `register.estimator(name, cls)` and its siblings."""


@dataclass(frozen=True)
class Component:
    """A registered class. Given as 'module:Class', it is imported only when built."""

    kind: str
    name: str
    plugin: str
    target: type | str
    params: type

    @property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self.params)

    @property
    def summary(self) -> str:
        documented = self.load() if self.params is _NoParameters else self.params
        return (documented.__doc__ or "").strip().partition("\n")[0]

    def load(self) -> type:
        if not isinstance(self.target, str):
            return self.target
        try:
            cls: type = pkgutil.resolve_name(self.target)
        except (ImportError, AttributeError) as error:
            raise ZooError(f"the plugin '{self.plugin}' is broken: {error}") from error
        return cls

    def deciding(self, params: Mapping[str, Any]) -> dict[str, Any]:
        """Without the paths that `locations` names: `fingerprint` answers for their content."""
        locations = getattr(self.params, "locations", ())
        return {name: value for name, value in params.items() if name not in locations}

    def build(self, params: Mapping[str, Any] | None = None) -> Any:
        return self.load()(**complete(self.params, params or {}))


class Register:
    """What a plugin's hook is handed. In a notebook, use `zoo.register`.

    For each kind of component it has a shorthand for `add`: `features`, `estimator`, `classifier`,
    `smoother`, `reader`, `writer`, `centre_finder`, `inspector`, `download`, `track_feed`,
    `imagery_feed` and `comparison`.

    Args:
        plugin: the plugin's name.

    Example:
        ```python
        @zoo.hookimpl
        def register_components(register):
            register.estimator("line", "my_plugin.models:Line")
            register.add("smoother", "hold", "my_plugin.models:Hold")
            register.target(zoo.Quantity("gust", "kt", 0, 300))
            register.scale(zoo.Scale("ours", (0, 255), (310, 180)))
            register.column(zoo.Column("sst_c", missing=(-9,)))
            register.augmentation(zoo.Augmentation("flips", (zoo.Variant(flipped=True),)))
        ```
    """

    def __init__(self, plugin: str) -> None:
        self.plugin = plugin
        self.components: list[Component] = []
        self.features = functools.partial(self.add, "features")
        self.estimator = functools.partial(self.add, "estimator")
        self.classifier = functools.partial(self.add, "classifier")
        self.smoother = functools.partial(self.add, "smoother")
        self.reader = functools.partial(self.add, "reader")
        self.writer = functools.partial(self.add, "writer")
        self.centre_finder = functools.partial(self.add, "centre_finder")
        self.inspector = functools.partial(self.add, "inspector")
        self.download = functools.partial(self.add, "download")
        self.track_feed = functools.partial(self.add, "track_feed")
        self.imagery_feed = functools.partial(self.add, "imagery_feed")
        self.comparison = functools.partial(self.add, "comparison")
        self.declarations: list[Declaration] = []

    def target(self, quantity: Quantity) -> None:
        """Declares something more to estimate.

        Args:
            quantity: its name, unit and range.
        """
        self.declarations.append(quantity)

    def scale(self, scale: Scale) -> None:
        """Declares a grey scale for `--scale`.

        Args:
            scale: its name and temperatures.
        """
        self.declarations.append(scale)

    def column(self, column: Column) -> None:
        """Declares how a column is read and shown.

        Args:
            column: its name, fill values and so on.
        """
        self.declarations.append(column)

    def augmentation(self, augmentation: Augmentation) -> None:
        """Declares a value for image networks' `augment`.

        Args:
            augmentation: its name and variants.
        """
        self.declarations.append(augmentation)

    def add(self, kind: str, name: str, target: type | str, params: type | None = None) -> None:
        """Registers a component.

        Args:
            kind: such as `estimator`.
            name: what `use:` calls it.
            target: its class; or "module:Class", which is imported only when needed.
            params: the dataclass of its parameters, where `target` is text.
        """
        params = params or (_NoParameters if isinstance(target, str) else target)
        self.components.append(Component(kind, name, self.plugin, target, params))


class _NoParameters:
    pass


class _NotebookRegister(Register):
    def add(self, kind: str, name: str, target: type | str, params: type | None = None) -> None:
        """Running a cell again replaces what it registered before."""
        self.components = [c for c in self.components if (c.kind, c.name) != (kind, name)]
        super().add(kind, name, target, params)


register = _NotebookRegister("notebook")


@dataclass
class Plugin:
    name: str
    version: str
    components: list[Component] = field(default_factory=list)
    declarations: list[Declaration] = field(default_factory=list)
    error: str | None = None


class Catalogue:
    """All components: installed, from local files, and from the notebook.

    `files` run at once. `waiting` files, which nobody named, run only when something needs them.
    """

    def __init__(self, files: Iterable[Path] = (), waiting: Iterable[Path] = ()) -> None:
        self.plugins: list[Plugin] = []
        self.components: dict[tuple[str, str], Component] = {}
        self.clashes: list[str] = []
        self.files = list(dict.fromkeys(files))  # those that have run
        self.waiting = [path for path in dict.fromkeys(waiting) if path not in self.files]
        self._add([*_installed(), *map(_local, self.files)])
        if register.components or register.declarations:
            self._add([Plugin("notebook", "local", register.components, register.declarations)])

    def _add(self, plugins: list[Plugin]) -> None:
        self.plugins += plugins
        for plugin in plugins:
            for component in plugin.components:
                first = self.components.setdefault((component.kind, component.name), component)
                if first is not component:
                    self.clashes.append(
                        f"the plugins '{first.plugin}' and '{component.plugin}' both register"
                        f" the {component.kind} '{component.name}'; remove or rename one"
                    )

    def run_waiting(self) -> None:
        files, self.waiting = self.waiting, []
        self.files += files
        self._add([_local(path) for path in files])

    def run_waiting_for(self, need: str) -> None:
        if self.waiting:
            log.info("running %s for %s", listed(path.name for path in self.waiting), need)
            self.run_waiting()
            self.refuse_clashes()

    def promised(self, *kinds: str) -> set[str]:
        """The names of these kinds that the waiting files appear to register."""
        return {
            name for path in self.waiting for kind, name in _registrations(path) if kind in kinds
        }

    def declared(self, kind: type[Declared]) -> dict[str, Declared]:
        """By name. Of two with one name, the later plugin's stands."""
        every = (each for plugin in self.plugins for each in plugin.declarations)
        return {each.name: each for each in every if isinstance(each, kind)}

    @property
    def targets(self) -> dict[str, Quantity]:
        """The standard ones, which no plugin can redefine, and those that plugins declare."""
        standard = {each.name: each for each in STANDARD_TARGETS}
        return standard | self.declared(Quantity) | standard

    def refuse_clashes(self) -> None:
        if self.clashes:
            raise ZooError("\n".join(self.clashes))

    def of_kind(self, kind: str) -> dict[str, Component]:
        """Runs no waiting file."""
        if kind in UNNAMED_KINDS and self.promised(kind):
            log.warning("a local %s is not used%s", kind.replace("_", " "), self.waiting_note())
        return {name: each for (its, name), each in self.components.items() if its == kind}

    def get(self, kind: str, name: str) -> Component:
        # A stage's name comes from a strategy or a saved model. Any other may be a typing slip.
        if (kind, name) not in self.components and (
            kind in STAGE_KINDS or name in self.promised(kind)
        ):
            self.run_waiting_for(f"the {kind} '{name}'")
        if (kind, name) not in self.components:
            raise ZooError(unknown(kind, name, self.of_kind(kind)) + self.absence_note())
        return self.components[kind, name]

    def waiting_note(self) -> str:
        if not self.waiting:
            return ""
        names = listed(path.name for path in self.waiting)
        return f" (not run: {names}; to allow that, add --registry registry.yaml)"

    def absence_note(self) -> str:
        """Why a component may be missing."""
        return self.waiting_note() + "".join(
            f" (the plugin '{plugin.name}' is broken: {plugin.error})"
            for plugin in self.plugins
            if plugin.error
        )


@functools.cache
def _installed() -> list[Plugin]:
    points = sorted(importlib.metadata.entry_points(group=GROUP), key=lambda point: point.name)
    versions = {dist: dist.version for dist in {point.dist for point in points} if dist}
    return [
        _collect(point.name, versions[point.dist] if point.dist else "", point.load)
        for point in points
    ]


def _collect(name: str, version: str, load: Callable[[], object]) -> Plugin:
    """Each plugin gets a manager of its own, so that one's failure is its own."""
    manager, collected = pluggy.PluginManager(GROUP), Register(name)
    manager.add_hookspecs(Hooks)
    try:
        manager.register(load(), name)
        manager.check_pending()
        if not manager.hook.register_components.get_hookimpls():
            raise ZooError("it has no register_components function marked @zoo.hookimpl")
        manager.hook.register_components(register=collected)
    except (Exception, SystemExit) as error:
        return Plugin(name, version, error=f"{type(error).__name__}: {error}")
    return Plugin(name, version, collected.components, collected.declarations)


def _local(path: Path) -> Plugin:
    return _collect(str(path), "local", functools.partial(_import, path))


def _registrations(path: Path) -> Iterator[tuple[str, str]]:
    """The kind and name in each call like `register.reader("name", cls)`, read and not run."""
    try:
        tree = ast.parse(path.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        match node:
            case ast.Call(ast.Attribute(attr=kind), [ast.Constant(str(name)), _, *_]):
                yield kind, name
            case ast.Call(ast.Attribute(attr="target"), [_]):
                yield "target", ""


def _import(path: Path) -> ModuleType:
    """Compiled from the text each time: no bytecode goes stale or lands beside the file."""
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for its helpers; last, so that it hides no library
    module = ModuleType(f"zoo_local_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    exec(compile(path.read_bytes(), path, "exec"), module.__dict__)
    return module
