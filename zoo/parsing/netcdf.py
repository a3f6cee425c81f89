"""Small helpers over netCDF4, for readers. The library is not thread-safe, so they hold a lock."""

import functools
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.storms.times import to_seconds

SIGNATURES = (b"\x89HDF", b"CDF\x01", b"CDF\x02", b"CDF\x05")
KELVIN = ("", "k", "kelvin", "degk", "deg_k", "degrees_k", "degree_k", "degrees kelvin", "kelvins")
ORDINARY_KELVIN = (190, 300)  # any true valid range of a temperature includes these
MODEL_CALENDARS = ("noleap", "all_leap", "360_day", "365_day", "366_day")
_lock = threading.RLock()


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """Opens a netCDF file for reading, as a context manager that holds the library's lock.

    Args:
        path: the file.

    Yields:
        A `netCDF4.Dataset`.

    Raises:
        OSError: for a damaged file.

    Example:
        ```python
        with zoo.netcdf.opened(Path("storm.nc")) as file:
            list(file.variables)
        ```
    """
    import netCDF4

    with _lock:
        try:
            with netCDF4.Dataset(path) as file:
                yield file
        except RuntimeError as error:  # how the library reports a damaged chunk
            raise OSError(str(error)) from error


def names_in(path: Path) -> frozenset[str]:
    """Lists what is at the top of a file, for a reader's `recognises`.

    Args:
        path: the file.

    Returns:
        The names of its variables and groups; none if it cannot be opened.

    Example:
        ```python
        print("irwin" in zoo.netcdf.names_in(Path("storm.nc")))  # True
        ```
    """
    return _outline(path, path.stat().st_mtime_ns)[0]


def attributes_in(path: Path) -> Mapping[str, Any]:
    """Reads a file's global attributes.

    Args:
        path: the file.

    Returns:
        The attributes by name; none if it cannot be opened.

    Example:
        ```python
        title = zoo.netcdf.attributes_in(Path("storm.nc")).get("title")
        ```
    """
    return _outline(path, path.stat().st_mtime_ns)[1]


@functools.lru_cache(maxsize=4)
def _outline(path: Path, version: int) -> tuple[frozenset[str], Mapping[str, Any]]:
    try:
        with opened(path) as file:
            return frozenset([*file.variables, *file.groups]), vars(file)
    except OSError:
        return frozenset(), {}


def numbers(variable: Any, index: Any = ...) -> Array:
    """Reads a numeric variable.

    The library's own masking is not used: it applies `valid_range` to the stored values, though
    producers also state it unpacked, and a file that was saved again keeps its old one.

    Args:
        variable: one of an open file.
        index: the part to read; by default all.

    Returns:
        Unpacked values, with NaN for fill values and for temperatures outside their valid range.

    Example:
        ```python
        with zoo.netcdf.opened(Path("storm.nc")) as file:
            first = zoo.netcdf.numbers(file["irwin"], 0)
        ```
    """
    variable.set_auto_maskandscale(False)
    attributes, stored = vars(variable), np.asarray(variable[index])
    codes = _missing_codes(attributes, stored.dtype)
    missing = np.isin(stored, codes)
    stored = _with_true_sign(stored, attributes)
    values = _unpacked(stored, attributes)
    missing |= np.isin(stored, codes)
    if np.asarray(attributes.get("missing_value")).dtype.kind == "f":  # stated unpacked, perhaps
        missing |= np.isin(values.astype(np.float32), np.float32(attributes["missing_value"]))
    if str(attributes.get("units")).strip().lower() in KELVIN[1:]:
        coldest, warmest = _valid_kelvin(attributes)
        missing |= (values < coldest) | (values > warmest)
    return np.where(missing, np.nan, values)


def _missing_codes(attributes: Mapping[str, Any], dtype: np.dtype[Any]) -> list[Any]:
    import netCDF4

    codes = [*np.ravel(attributes.get("missing_value", []))]
    if "_FillValue" in attributes:
        codes.append(attributes["_FillValue"])
    elif dtype.itemsize > 1 and "_Unsigned" not in attributes:
        codes.append(netCDF4.default_fillvals[dtype.str[1:]])
    return [dtype.type(code) if dtype.kind == "f" else code for code in codes if np.isreal(code)]


def _with_true_sign(stored: Array, attributes: Mapping[str, Any]) -> Array:
    """netCDF-3 has only signed integers, so unsigned ones are marked by an attribute."""
    if stored.dtype.kind == "i" and str(attributes.get("_Unsigned")).lower() == "true":
        return stored.astype(f"u{stored.dtype.itemsize}")
    return stored


def _unpacked(stored: Array, attributes: Mapping[str, Any]) -> Array:
    scale, offset = attributes.get("scale_factor", 1), attributes.get("add_offset", 0)
    return np.asarray(stored.astype(float) * float(scale) + float(offset))


def _valid_kelvin(attributes: Mapping[str, Any]) -> tuple[float, float]:
    """The valid range, read as packed or else as kelvin; no limits if neither makes sense."""
    ends = attributes.get("valid_min", -np.inf), attributes.get("valid_max", np.inf)
    stated = np.ravel(attributes.get("valid_range", ends))
    if stated.size == 2 and stated.dtype.kind in "iuf":
        for limits in (_unpacked(_with_true_sign(stated, attributes), attributes), stated):
            if limits.min() <= ORDINARY_KELVIN[0] and limits.max() >= ORDINARY_KELVIN[1]:
                return limits.min(), limits.max()
    return -np.inf, np.inf


def is_text(variable: Any) -> bool:
    """Tells text from numbers.

    Args:
        variable: one of an open file.

    Returns:
        Whether it holds strings or characters.

    Example:
        ```python
        with zoo.netcdf.opened(Path("storm.nc")) as file:
            print(zoo.netcdf.is_text(file["name"]))  # True
        ```
    """
    return variable.dtype is str or variable.dtype.kind == "S"


def text(variable: Any) -> Array:
    """Reads strings, whether stored whole or as an array of characters.

    Args:
        variable: one of an open file.

    Returns:
        The strings, without surrounding spaces.

    Example:
        ```python
        with zoo.netcdf.opened(Path("storm.nc")) as file:
            names = zoo.netcdf.text(file["name"])
        ```
    """
    import netCDF4

    if variable.dtype is str:
        return np.char.strip(np.asarray(variable[...], str))
    variable.set_auto_chartostring(False)
    characters = np.ma.filled(variable[...], b" ")
    if variable.ndim > 2 and variable.dimensions[-1] == "string1":  # saved again undecoded
        characters = characters[..., 0]
    return np.char.strip(netCDF4.chartostring(characters))


def times(variable: Any, where: Any = ...) -> Array:
    """Reads CF times.

    Args:
        variable: one of an open file.
        where: an index or mask of the times wanted; by default all.

    Returns:
        A flat array of UTC times to the second, with NaT for missing ones.

    Raises:
        ZooError: if it has no CF time units, or is in a climate model's calendar.

    Example:
        ```python
        with zoo.netcdf.opened(Path("storm.nc")) as file:
            times = zoo.netcdf.times(file["time"])
        ```
    """
    import netCDF4

    calendar = str(getattr(variable, "calendar", "standard")).lower()
    if calendar in MODEL_CALENDARS:
        raise ZooError(f"the variable '{variable.name}' is in the {calendar} calendar, not in UTC")
    try:
        unit, origin = variable.units.split(" since ")
        # Counted from 1970, since some origins lie before the Gregorian calendar.
        zero = netCDF4.date2num(datetime(1970, 1, 1), f"seconds since {origin}", calendar)
        step = _seconds_in(unit.strip().lower())
    except (AttributeError, TypeError, ValueError) as error:
        raise ZooError(f"the variable '{variable.name}' has no CF time units") from error
    counts = np.ravel(numbers(variable)[where])
    counts[counts <= np.iinfo(np.int64).min] = np.nan  # how xarray writes a missing time
    seconds = counts * step - zero
    seconds[np.abs(seconds) > pd.Timestamp.max.timestamp()] = np.nan
    return np.asarray(to_seconds(pd.to_datetime(seconds, unit="s")))


def _seconds_in(unit: str) -> float:
    import netCDF4

    if unit == "nanoseconds":  # xarray writes them, and the library does not know them
        return 1e-9
    start, end = np.asarray(netCDF4.num2date([0, 1], f"{unit} since 1970-01-01"))
    return float((end - start).total_seconds())


def require_kelvin(name: str, units: str | bytes) -> None:
    """Checks a variable's units.

    Args:
        name: the variable's name, for the message.
        units: its `units` attribute. An empty one passes.

    Raises:
        ZooError: if they are not kelvin.

    Example:
        ```python
        zoo.netcdf.require_kelvin("irwin", "degK")
        ```
    """
    units = (units.decode(errors="replace") if isinstance(units, bytes) else str(units)).strip()
    if units.lower() in KELVIN:
        return
    kind = "other units"
    if "sr" in units:
        kind = "radiance"
    elif units.lower().endswith(("c", "celsius")):
        kind = "Celsius"
    raise ZooError(f"'{name}' is in {kind} ({units}); brightness temperature in kelvin is expected")
