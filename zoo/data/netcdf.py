"""Small helpers over netCDF4, for readers. The library is not thread-safe, so they hold a lock."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from zoo.data.grid import Array
from zoo.data.times import to_seconds
from zoo.errors import ZooError

SIGNATURES = (b"\x89HDF", b"CDF\x01", b"CDF\x02", b"CDF\x05")
KELVIN = ("", "k", "kelvin", "degk", "deg_k", "degrees_k", "degree_k", "degrees kelvin", "kelvins")
_lock = threading.RLock()


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Raises OSError for a damaged file."""
    import netCDF4

    with _lock:
        try:
            with netCDF4.Dataset(path) as file:
                yield file
        except RuntimeError as error:  # how the library reports a damaged chunk
            raise OSError(str(error)) from error


def names_in(path: Path) -> frozenset[str]:
    """The variables and groups at the top of a file; none if it cannot be opened."""
    return _names(path, path.stat().st_mtime_ns)


@functools.lru_cache(maxsize=4)
def _names(path: Path, version: int) -> frozenset[str]:
    try:
        with opened(path) as file:
            return frozenset([*file.variables, *file.groups])
    except OSError:
        return frozenset()


def numbers(variable: Any, index: Any = ...) -> Array:
    """Unpacked, with fill values as NaN."""
    return np.asarray(np.ma.filled(np.ma.asarray(variable[index]).astype(float), np.nan))


def text(variable: Any) -> Array:
    """A character array as strings."""
    import netCDF4

    variable.set_auto_chartostring(False)
    return np.char.strip(netCDF4.chartostring(np.ma.filled(variable[:], b" ")))


def times(variable: Any, where: Any = ...) -> Array:
    """CF times to the second."""
    import netCDF4

    try:
        origin, next_unit = np.asarray(netCDF4.num2date([0, 1], variable.units))
    except (AttributeError, ValueError) as error:
        raise ZooError(f"the variable '{variable.name}' has no CF time units") from error
    # Counted from 1970, since some origins lie in another calendar.
    zero = netCDF4.date2num(pd.Timestamp(0).to_pydatetime(), variable.units)
    seconds = (np.ravel(numbers(variable)[where]) - zero) * (next_unit - origin).total_seconds()
    return np.asarray(to_seconds(pd.to_datetime(seconds, unit="s")))


def require_kelvin(name: str, units: str | bytes) -> None:
    units = (units.decode(errors="replace") if isinstance(units, bytes) else str(units)).strip()
    if units.lower() not in KELVIN:
        is_celsius = units.lower().endswith(("c", "celsius"))
        kind = "radiance" if "sr" in units else "Celsius" if is_celsius else "other units"
        raise ZooError(
            f"'{name}' is in {kind} ({units}); brightness temperature in kelvin is expected"
        )
