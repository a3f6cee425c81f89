"""Fingerprints of the code that decides a fit: as it is loaded, and without comments or layout."""

import ast
import dis
import functools
import importlib.metadata
import importlib.util
import inspect
import io
import logging
import pickle
import sys
import sysconfig
import threading
import uuid
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from zoo.base.files import digest

log = logging.getLogger(__name__)

LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "lightgbm", "torch", "timm")
FITTING_CODE = (
    "interfaces.py",
    "base/table.py",
    "training/*.py",
    "compose/state.py",
    "dataset/dataset.py",
    *(f"compose/{name}.py" for name in ("causality", "composer", "domain", "engine")),
    *(f"compose/{name}.py" for name in ("fusing", "outputs", "periods")),
    *(f"imagery/{name}.py" for name in ("degrading", "filling", "frames", "sampling", "views")),
    *(f"storms/{name}.py" for name in ("geography", "land", "targets", "timeline", "wind")),
)
# What Python, dataclasses and abc put on a class or a module, and which decides nothing.
INCIDENTAL = {
    *("__doc__", "__dict__", "__weakref__", "__module__", "__firstlineno__", "__annotations__"),
    *("__dataclass_fields__", "__dataclass_params__", "__static_attributes__", "__repr__"),
    *("__orig_bases__", "__parameters__", "__slotnames__", "__warningregistry__", "_abc_impl"),
    *("__builtins__", "__cached__", "__file__", "__loader__", "__path__", "__spec__"),
}
LOCKS = (type(threading.Lock()), type(threading.RLock()))

FILLING_METHODS = ("append", "extend", "insert", "add", "update", "setdefault")

# Containers that were empty when first seen. Those that the code itself fills are logs and caches.
_accumulators: dict[int, object] = {}


@functools.cache
def library_versions() -> dict[str, str]:
    return {name: importlib.metadata.version(name) for name in ("cyclone-zoo", *LIBRARIES)}


@functools.cache
def core_code() -> str:
    """Of the part of the core that fits and estimates, and of the libraries' versions."""
    return digest(library_versions(), code_of(*FITTING_CODE))


@functools.cache
def code_of(*patterns: str) -> str:
    """Of these files of the core, less their comments and docstrings."""
    core = Path(__file__).parents[1]
    files = sorted(file for pattern in patterns for file in core.glob(pattern))
    trees = (_without_docstrings(ast.parse(file.read_bytes())) for file in files)
    return digest([_instructions(compile(tree, "", "exec")) for tree in trees])


def _without_docstrings(node: Any) -> Any:
    """Of a module, a class or a function, and of those that it defines."""
    if ast.get_docstring(node, clean=False) is not None:
        node.body = node.body[1:] or [ast.copy_location(ast.Pass(), node.body[0])]
    for each in node.body:
        if isinstance(each, ast.ClassDef | ast.FunctionDef):
            _without_docstrings(each)
    return node


def plugin_code(cls: type) -> str:
    """Of a class, and of every function, class, constant and module of the user's that it reaches.

    If some part cannot be identified the answer is new each time, so that nothing is cached.
    """
    try:
        walk = _Walk(cls.__module__.partition(".")[0])
        return digest(walk.digest_of(cls), walk.digest_of(walk.filled_from_outside()))
    except Exception as error:
        log.warning(
            "%s is not cached, since it uses what cannot be identified: %s", cls.__name__, error
        )
        return uuid.uuid4().hex


def _instructions(code: Any, has_docstring: bool = False) -> object:
    if isinstance(code, CodeType):
        constants = [_instructions(each) for each in code.co_consts[has_docstring:]]
        return [code.co_code.hex(), code.co_exceptiontable.hex(), code.co_names, constants]
    return sorted(map(repr, code)) if isinstance(code, frozenset) else repr(code)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _names_filled_by(code: CodeType) -> set[str]:
    """Such as `seen` in `seen.append(x)` or `seen[key] = x`: both start where the name does."""
    names: dict[object, set[str]] = {}
    filled: set[str] = set()
    for step in dis.get_instructions(code):
        start = step.positions and (step.positions.lineno, step.positions.col_offset)
        if step.opname == "STORE_SUBSCR" or step.argval in FILLING_METHODS:
            filled |= names.get(start, set())
        elif step.opname.startswith("LOAD_") and isinstance(step.argval, str):
            names.setdefault(start, set()).add(step.argval)
    return filled


@functools.cache
def _library_folders() -> tuple[str, ...]:
    return tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})


class _Walk:
    """Data is identified by its pickle, which is only hashed. Code is followed to what it names."""

    def __init__(self, package: str) -> None:
        self.package = package
        self.seen: dict[int, object] = {}
        self.passed_over: list[tuple[str, object]] = []  # accumulators that now hold something

    def filled_from_outside(self) -> list[tuple[str, object]]:
        """Such as settings that began as an empty dictionary."""
        if not self.passed_over:
            return []
        functions = [each for each in self.seen.values() if isinstance(each, FunctionType)]
        codes = [code for function in functions for code in _nested(function.__code__)]
        filled = {name for code in codes for name in _names_filled_by(code)}
        return [(name, value) for name, value in self.passed_over if name not in filled]

    def digest_of(self, value: object) -> str:
        buffer = io.BytesIO()
        pickler = pickle.Pickler(buffer)
        pickler.fast = True  # so that the bytes do not depend on which equal strings are one
        pickler.persistent_id = self._identify  # type: ignore[method-assign]
        pickler.dump(value)
        return digest(buffer.getvalue())

    def _identify(self, value: Any) -> str | None:
        """None leaves a value to pickle."""
        if isinstance(value, set | frozenset):
            return digest(sorted(map(self.digest_of, value)))
        if isinstance(value, MappingProxyType):
            return self.digest_of(dict(value))
        if isinstance(value, property):
            return self.digest_of([value.fget, value.fset])
        if isinstance(value, functools.cached_property):
            return self.digest_of(value.func)
        if isinstance(value, (*LOCKS, logging.Logger, io.IOBase)) or inspect.ismemberdescriptor(
            value
        ):
            return str(value.__class__)
        if not isinstance(value, type | ModuleType) and "__wrapped__" in dir(value):  # decorated
            own = self._code(value) if isinstance(value, FunctionType) else None
            overloads = getattr(value, "registry", None)  # of functools.singledispatch
            return digest(own, self.digest_of([value.__wrapped__, overloads]))
        if isinstance(value, FunctionType | type | ModuleType):
            return self._code(value)
        if _is_tensor(value):
            return self.digest_of(value.detach().cpu().numpy())
        return None

    def _code(self, value: Any) -> str:
        module = value.__name__ if isinstance(value, ModuleType) else str(value.__module__)
        if not self._is_own(module):
            package = sys.modules.get(module.partition(".")[0])
            version = vars(package).get("__version__") if package else None
            return f"{module} {getattr(value, '__qualname__', '')} {version}"
        if id(value) in self.seen:
            return f"seen as number {list(self.seen).index(id(value))}"
        self.seen[id(value)] = value
        if isinstance(value, FunctionType):
            return self._function(value)
        members = {name: each for name, each in vars(value).items() if name not in INCIDENTAL}
        bases = value.__bases__ if isinstance(value, type) else ()
        return digest(self.digest_of(bases), self._values(members))

    def _function(self, function: FunctionType) -> str:
        codes = list(_nested(function.__code__))
        names = {name for code in codes for name in code.co_names} - INCIDENTAL
        used = {name: function.__globals__[name] for name in names & function.__globals__.keys()}
        cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
        used |= {name: cell.cell_contents for name, cell in cells}
        imported = [each for code in codes for each in self._imports(code, function.__globals__)]
        return digest(
            _instructions(
                function.__code__, function.__code__.co_consts[:1] == (function.__doc__,)
            ),
            self._values(used),
            self.digest_of([function.__defaults__, function.__kwdefaults__, imported]),
        )

    def _values(self, named: dict[str, Any]) -> list[tuple[str, str]]:
        for name, value in sorted(named.items()):
            if isinstance(value, list | dict | set) and not value:
                _accumulators[id(value)] = value
            elif id(value) in _accumulators:
                self.passed_over.append((name, value))
        return [
            (name, "" if id(named[name]) in _accumulators else self.digest_of(named[name]))
            for name in sorted(named)
        ]

    def _imports(self, code: CodeType, scope: dict[str, Any]) -> Iterator[ModuleType]:
        """The user's own modules that a function imports when it runs."""
        if dis.opmap["IMPORT_NAME"] not in code.co_code[::2]:
            return
        steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
        for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME" and (level.argval or self._is_own(step.argval)):
                yield __import__(
                    step.argval, scope, None, names.argval or ["__name__"], level.argval
                )

    def _is_own(self, module: str) -> bool:
        """The component's package, a notebook, or anything that is not an installed library."""
        package = module.partition(".")[0]
        if package == "zoo" or package in sys.stdlib_module_names:
            return False
        if package == self.package:
            return True
        if package in sys.modules:
            file = getattr(sys.modules[package], "__file__", None)
            return not (file and file.startswith(_library_folders()))
        spec = importlib.util.find_spec(package)
        return bool(spec and not str(spec.origin).startswith(_library_folders()))


def _is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)
