"""The one error type for a user's mistake, and helpers that word it."""

import difflib
import importlib
from collections.abc import Iterable
from types import ModuleType


class ZooError(Exception):
    """Something the user can put right. The command prints it and exits 2."""


def unknown(what: str, name: object, valid: Iterable[str]) -> str:
    """Words the message for an unknown name.

    Args:
        what: the kind of thing.
        name: the name that was given.
        valid: the names that would do.

    Returns:
        A message that offers the nearest valid name, or lists them.

    Example:
        ```python
        print(zoo.unknown("band", "irr", ["ir"]))  # unknown band 'irr'; did you mean 'ir'?
        ```
    """
    spellings = {each.lower(): each for each in valid}
    nearest = difflib.get_close_matches(str(name).lower(), spellings, n=1, cutoff=0.5)
    if nearest:
        return f"unknown {what} '{name}'; did you mean '{spellings[nearest[0]]}'?"
    return f"unknown {what} '{name}'; choose from {listed(sorted(spellings.values()), 12)}"


def listed(items: Iterable[object], most: int = 5) -> str:
    """The first few items, and a count of the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest or "none"


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports a library that one of cyclone-zoo's extras installs.

    Args:
        module: the library's name.
        extra: the extra's name.

    Returns:
        The module.

    Raises:
        ZooError: if it is not installed, with the command that installs it.

    Example:
        ```python
        optuna = zoo.import_extra("optuna", "tune")
        ```
    """
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise ZooError(
            f"this needs {module}: run pip install '.[{extra}]' in a clone of cyclone-zoo"
        ) from error
