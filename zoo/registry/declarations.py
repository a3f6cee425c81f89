"""What a plugin tells the core as plain data, besides its targets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """A column that a plugin's readers or components use."""

    name: str  # with wildcards, for `missing` and `about`
    missing: tuple[float, ...] = ()  # fill values, in any table
    shown: bool = False  # worth printing at a terminal
    groups: bool = False  # kept beside the estimates, and scores are broken down by it
    # In reasons and warnings, such as "the eye's temperature". It also serves for columns made from
    # this one, whose names add an ending after an underscore.
    about: str = ""


@dataclass(frozen=True)
class Scale:
    """A grey scale that `--scale` knows by name. Between its greys it is linear."""

    name: str
    greys: tuple[int, ...] = ()
    kelvin: tuple[float, ...] = ()
    fault: str = ""  # in their place: why its pictures cannot be read
