"""What a plugin tells the core as plain data, besides its targets."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Column:
    """A column that a plugin's readers or components use. Declare one with `register.column`.

    Attributes:
        name: the column's name. For `missing` and `about` it may have wildcards.
        missing: its fill values, in any table.
        shown: whether it is worth printing at a terminal.
        groups: whether it is kept beside the estimates, and scores are broken down by it.
        about: its name in reasons and warnings, such as "the eye's temperature". This also serves
            for columns made from it, whose names add an ending after an underscore.
        codes: for one that `groups`, a sentence that explains its values in the report.
    """

    name: str
    missing: tuple[float, ...] = ()
    shown: bool = False
    groups: bool = False
    about: str = ""
    codes: str = ""


@dataclass(frozen=True)
class Scale:
    """A grey scale that `--scale` knows by name. Declare one with `register.scale`.

    Attributes:
        name: that name.
        greys: grey levels, between which it is linear.
        kelvin: their temperatures.
        fault: in place of those two, why its pictures cannot be read.
    """

    name: str
    greys: tuple[int, ...] = ()
    kelvin: tuple[float, ...] = ()
    fault: str = ""
