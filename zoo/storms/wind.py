"""Wind standards, their categories, and the named conversions between them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from zoo.base.columns import Array
from zoo.base.errors import ZooError, unknown
from zoo.storms.targets import MAX_WIND_KT as MAX_WIND_KT

KNOTS_PER_METRE_A_SECOND = 1 / 0.514444

# Current-intensity numbers and their winds, after Dvorak (1984) and Koba et al. (1990).
CI_NUMBERS = np.arange(1.0, 9.01, 0.5)
DVORAK_KT = np.array([25, 25, 30, 35, 45, 55, 65, 77, 90, 102, 115, 127, 140, 155, 170, 185, 200])
KOBA_KT = np.array([22, 29, 36, 43, 50, 57, 64, 71, 78, 85, 93, 100, 107, 115, 122])

# Winds (1-minute, 10-minute) to interpolate between. 25 kt is two CI numbers: the higher is used.
CONVERSIONS = {
    "wmo": ([0, 1000], [0, 930]),
    "traditional": ([0, 1000], [0, 880]),
    "koba": ([0, *DVORAK_KT[1:15], 1000], [0, *KOBA_KT[1:], 122 + 830 * 7 / 15]),
}
SAME_INTENSITY_NUMBER = "koba"  # the conversion that keeps the current-intensity number

SAFFIR_SIMPSON = {"TD": 0, "TS": 34, "H1": 64, "H2": 83, "H3": 96, "H4": 113, "H5": 137}
TEN_MINUTE_SCALE = {"TD": 0, "TS": 34, "STS": 48, "TY": 64, "VSTY": 85, "VTY": 105}


@dataclass(frozen=True)
class WindStandard:
    """Whose winds these are, and over how long they are averaged.

    Attributes:
        agency: such as NHC or JMA.
        averaging_minutes: such as 1 or 10; None if unstated.
        conversion: the one applied to reach this standard, if any.
    """

    agency: str = ""
    averaging_minutes: int | None = None
    conversion: str | None = None

    def __str__(self) -> str:
        period = f"{self.averaging_minutes}-minute" if self.averaging_minutes else "unstated period"
        converted = f", converted by '{self.conversion}'" if self.conversion else ""
        return f"{self.agency} {period}{converted}".strip()

    @property
    def categories(self) -> dict[str, int]:
        """Each category's lowest wind. Saffir-Simpson is defined for 1-minute winds."""
        return SAFFIR_SIMPSON if self.averaging_minutes in (1, None) else TEN_MINUTE_SCALE

    def categorise(self, wind: Array) -> Array:
        """Names each wind's category on this standard's scale, after rounding to whole knots.

        Args:
            wind: in knots.

        Returns:
            Codes such as TS or H3; '' where the wind is missing.

        Example:
            ```python
            print(zoo.WindStandard("NHC", 1).categorise(np.array([40, 100])))  # ['TS' 'H3']
            ```
        """
        index = np.searchsorted(list(self.categories.values()), to_whole(wind), "right") - 1
        return np.where(np.isnan(wind), "", np.array(list(self.categories))[index.clip(0)])


def to_whole(values: Any) -> Any:
    """Rounds halves up. Categories, radii and whatever prints whole numbers must round alike.

    Args:
        values: a number or an array.

    Returns:
        Whole numbers, as floats.

    Example:
        ```python
        print(zoo.wind.to_whole(62.5))  # 63.0
        ```
    """
    return np.floor(values + 0.5)


def convert(wind: Array, source: WindStandard, target: WindStandard, name: str | None) -> Array:
    """Converts winds between averaging periods.

    Args:
        wind: in knots.
        source: their standard.
        target: the standard wanted.
        name: `wmo`, `traditional` or `koba`. None will do if the periods are the same.

    Returns:
        The winds in the target's period.

    Raises:
        ZooError: if the periods differ and are not 1 and 10 minutes, or no known name is given.

    Example:
        ```python
        nhc, jma = zoo.WindStandard("NHC", 1), zoo.WindStandard("JMA", 10)
        print(zoo.wind.convert(np.array([100]), nhc, jma, "wmo"))  # [93.]
        ```
    """
    if name is not None and name not in CONVERSIONS:
        raise ZooError(unknown("conversion", name, CONVERSIONS))
    periods = source.averaging_minutes, target.averaging_minutes
    if periods[0] == periods[1]:
        return wind
    if set(periods) != {1, 10}:
        raise ZooError(
            f"cannot mix {source} winds with {target} winds: conversions exist only between"
            " stated averaging periods of 1 and 10 minutes"
        )
    if name is None:
        raise ZooError(
            f"cannot mix {source} winds with {target} winds without a named conversion between"
            f" averaging periods: set 'convert' (or --convert) to one of {', '.join(CONVERSIONS)}"
        )
    one_minute, ten_minute = CONVERSIONS[name]
    table = (one_minute, ten_minute) if periods[0] == 1 else (ten_minute, one_minute)
    return np.asarray(np.interp(wind, *table))


def common_standard(
    standards: Sequence[WindStandard], wanted: WindStandard | None, conversion: str | None
) -> WindStandard:
    """The standard in which several sources' winds can stand together: `wanted`, or the first."""
    target = wanted or next(iter(standards), WindStandard())
    if wanted:  # it also states the period of sources that don't
        standards = [standard for standard in standards if standard.averaging_minutes]
    for standard in standards:
        convert(np.empty(0), standard, target, conversion)
    crossed = any(each.averaging_minutes != target.averaging_minutes for each in standards)
    names = (name for each in [target, *standards] for name in each.agency.split("+"))
    agencies = dict.fromkeys(filter(None, names))
    applied = [each.conversion for each in standards if each.conversion]
    return WindStandard(
        "+".join(agencies),
        target.averaging_minutes,
        conversion if crossed else next(iter(applied), None),
    )


def for_comparison(
    wind: Array, source: WindStandard | None, target: WindStandard, name: str | None
) -> Array:
    """Like `convert`, but winds of unstated period are taken to be in the other's."""
    if source is None or not (source.averaging_minutes and target.averaging_minutes):
        return wind
    return convert(wind, source, target, name)
