"""Which variable of a netCDF file is the infrared window, and which is water vapour."""

import re
from typing import Any

import numpy as np

import zoo
from zoo import Array, netcdf
from zoo_imagery import cf

NAMES = {"ir": ("irwin_cdr", "tb", "irwin", "ir", "bt", "tbb"), "wv": ("irwvp", "wv")}
MICRONS = {"ir": (10.0, 11.6), "wv": (6.1, 7.2)}
# GridSat's and HURSAT's other images, some of which are described just as the window is.
OTHER_IMAGES = re.compile(r"(?i)ir(nir|spl|var)|ir(win|wvp)_(?!cdr)\w+")
OTHER_TITLES = re.compile(r"(?i)variability|adjustment|difference|microwave|GHz")
# Attributes that say which channel an image is.
DESCRIBING = re.compile(r"(?i)(long|standard)_name|title|description|band|channel|wavelength")
MICRONS_IN = {"m": 1e6, "nm": 1e-3}
wavelengths = zoo.pictures.wavelengths


def title(variable: Any) -> str:
    return " ".join(str(getattr(variable, n, "")) for n in ("name", "standard_name", "long_name"))


def is_brightness(variable: Any) -> bool:
    """Whether a variable's name or description makes it a brightness temperature."""
    is_known = any(variable.name.lower() in names for names in NAMES.values())
    return is_known or "brightness" in title(variable).lower()


def description(variable: Any) -> str:
    """All that it says of its channel, or else that its file says, if it is the only image."""
    own = f"{variable.name} {_describing(variable)}"
    group = variable.group()
    if wavelengths.names_a_band(own) or any(
        is_brightness(each) and each is not variable and "flag" not in title(each)
        for each in cf.planes(group)
    ):
        return own
    beside = [
        _in_microns(netcdf.numbers(each), str(getattr(each, "units", "")))
        for each in group.variables.values()
        if "wavelength" in title(each).lower() and each.size == 1 and not netcdf.is_text(each)
    ]
    return " ".join([own, *beside, _describing(group)])


def microns(variable: Any) -> float:
    """The wavelength that is stated for a variable; NaN if none is."""
    return next(iter(wavelengths.stated(description(variable))), np.nan)


def wrong_channel(variable: Any) -> str:
    """Why it is not the window, or ''."""
    band = wavelengths.other_band(description(variable))
    return band and wavelengths.not_the_window(band, f"'{variable.name}'")


def _describing(holder: Any) -> str:
    said = []
    for name, value in vars(holder).items():
        if "wavelength" in name.lower() and not isinstance(value, str):
            said.append(_in_microns(value, str(getattr(holder, f"{name}_units", ""))))
        elif "wavelength" in name.lower() and re.fullmatch(r"[\d.]+", value):
            said.append(f"{value} um")
        elif DESCRIBING.search(name):
            said.append(str(value))
    return " ".join(said)


def _in_microns(values: Any, units: str) -> str:
    """One wavelength, or the middle of a band's, as text."""
    if np.asarray(values).dtype.kind not in "iuf":
        return " ".join(map(str, values))
    return f"{float(np.median(values)) * MICRONS_IN.get(units, 1):g} um"


def find(group: Any) -> dict[str, str]:
    """The name of each channel's variable. There is always a window."""
    planes = cf.planes(group)
    windows = _candidates(planes, "ir")
    images = [each for each in planes if is_brightness(each)] or planes
    if not windows and len(images) == 1 and (fault := wrong_channel(images[0])):
        raise zoo.ZooError(fault)
    if not windows and len(planes) == 1:
        netcdf.require_kelvin(planes[0].name, getattr(planes[0], "units", ""))
    if len(windows) != 1:
        names = ", ".join(map(_with_band, windows or planes)) or "its variables"
        raise zoo.ZooError(
            f"cannot tell that any one of {names} is the 11-micron brightness temperature;"
            " if one is, name it Tb"
        )
    found = {"ir": windows[0]}
    if len(vapours := _candidates(planes, "wv")) == 1:
        found["wv"] = vapours[0]
    for variable in found.values():
        netcdf.require_kelvin(variable.name, getattr(variable, "units", ""))
    return {channel: variable.name for channel, variable in found.items()}


def cut(group: Any, frame: int, target: zoo.Target) -> dict[str, Array]:
    return {
        channel: cf.Image(group[name]).cut(frame, target) for channel, name in find(group).items()
    }


def _with_band(variable: Any) -> str:
    band = wavelengths.other_band(description(variable))
    return f"{variable.name} ({band})" if band else str(variable.name)


def _candidates(planes: list[Any], channel: str) -> list[Any]:
    """By name, or else by wavelength; a window may also just be a brightness temperature."""
    shortest, longest = MICRONS[channel]
    by_name = {each.name.lower(): each for each in planes}
    for name in NAMES[channel]:
        if name in by_name and not _is_another(by_name[name], channel):
            return [by_name[name]]
    bright = [
        each
        for each in planes
        if is_brightness(each)
        and not OTHER_IMAGES.fullmatch(each.name)
        and not OTHER_TITLES.search(title(each))
    ]
    in_band = [each for each in bright if shortest <= microns(each) <= longest]
    if in_band or channel == "wv":
        return in_band
    return [
        each
        for each in bright
        if np.isnan(microns(each))
        and each.name.lower() not in NAMES["wv"]
        and not _is_another(each, channel)
    ]


def _is_another(variable: Any, channel: str) -> bool:
    """Whether its description overrules its name."""
    if channel == "ir":
        return bool(wrong_channel(variable))
    return bool(abs(microns(variable) - np.mean(MICRONS[channel])) > 2)
