"""Fingerprints of the code that decides a fit."""

import functools
import importlib.metadata
import inspect
import sys
from pathlib import Path
from types import CodeType

from zoo.files import digest

LIBRARIES = ("numpy", "pandas", "scipy", "scikit-learn", "lightgbm", "torch", "timm")
FITTING_CODE = ("interfaces.py", "compose/*.py", "training/*.py", *(
    f"data/{name}.py"
    for name in ("dataset", "frames", "geography", "images", "land", "timeline", "wind")
))  # fmt: skip


@functools.cache
def library_versions() -> dict[str, str]:
    return {name: importlib.metadata.version(name) for name in ("cyclone-zoo", *LIBRARIES)}


@functools.cache
def core_code() -> str:
    core = Path(__file__).parent
    files = sorted(file for pattern in FITTING_CODE for file in core.glob(pattern))
    return digest(library_versions(), *(file.read_bytes() for file in files))


@functools.cache
def plugin_code(cls: type) -> str:
    """Of the packages that define a class and its parents; in a notebook, of its methods."""
    parts: list[object] = []
    for base in cls.__mro__:
        package = base.__module__.partition(".")[0]
        if package in ("zoo", *sys.stdlib_module_names):
            continue
        file = getattr(sys.modules.get(package), "__file__", None)
        if file and Path(file).is_file():
            is_package = Path(file).name == "__init__.py"
            files = sorted(Path(file).parent.rglob("*.py")) if is_package else [Path(file)]
            parts += [each.read_bytes() for each in files]
        else:
            parts += [
                _live(value, set())
                for name, value in sorted(vars(base).items())
                if name[:2] != "__"
            ]
    return digest(*parts)


def _live(value: object, seen: set[int]) -> object:
    """A function's bytecode, with the notebook's functions and constants that it refers to."""
    if isinstance(value, CodeType):
        return [value.co_code.hex(), value.co_names, [_live(c, seen) for c in value.co_consts]]
    if not inspect.isfunction(value):
        return repr(value) if isinstance(value, int | float | str | tuple | list | dict) else None
    if id(value) in seen:
        return None
    seen.add(id(value))
    used = [value.__globals__.get(name) for name in value.__code__.co_names]
    used += [cell.cell_contents for cell in value.__closure__ or ()]
    own = [
        each for each in used if getattr(each, "__module__", value.__module__) == value.__module__
    ]
    return [_live(value.__code__, seen), [_live(each, seen) for each in own]]
