"""What a column of estimates holds, told from its name."""

import re
from collections.abc import Sequence
from typing import NamedTuple

# By the end of a name.
UNITS = {"kt": "kt", "hpa": "hPa", "nmi": "nmi", "km": "km", "mm": "mm", "c": "degC", "k": "K"}
WIND, PRESSURE, RMW = "estimate", "mslp", "rmw"
SUBJECTS = {
    WIND: "maximum sustained wind",
    PRESSURE: "central pressure",
    RMW: "radius of maximum wind",
}
OTHER_STANDARD = re.compile(r"(.+)_(\d+)min")
RADIUS = re.compile(r"r(\d+)(?:_(ne|se|sw|nw))?")
# Changes of the estimate, and other techniques' winds, are in the table's standard too.
CHANGE = re.compile(r"change_(\d+)h")
RELATED_WIND = re.compile(rf"{CHANGE.pattern}|.+_wind")
STATISTICS = {
    "low": "lower end of the 90% interval",
    "high": "upper end of the 90% interval",
    "sd": "standard deviation",
    **{f"q{level}": f"{level}th percentile" for level in range(10, 100, 10)},
}


class Measure(NamedTuple):
    """A column with a unit: `r34_low_nmi` has the stem `r34` and the statistic `low`."""

    unit: str
    stem: str
    statistic: str
    is_truth: bool

    @property
    def has_table_standard(self) -> bool:
        """Whether it is a wind of the table's own agency and averaging period."""
        return self.unit == "kt" and (self.stem == WIND or bool(RELATED_WIND.fullmatch(self.stem)))

    @property
    def own_averaging_minutes(self) -> int | None:
        named = OTHER_STANDARD.fullmatch(self.stem)
        return int(named[2]) if named else None

    @property
    def subject(self) -> str | None:
        """In words, for the standard targets."""
        if other := OTHER_STANDARD.fullmatch(self.stem):
            stem, minutes = other.groups()
            if stem == "wind":
                return f"maximum {minutes}-minute wind"
            return f"{SUBJECTS.get(stem, stem)} that goes with {minutes}-minute winds"
        if not (radius := RADIUS.fullmatch(self.stem)):
            return SUBJECTS.get(self.stem)
        knots, quadrant = radius.groups()
        if quadrant:
            return f"radius of {knots} kt winds in the {quadrant.upper()} quadrant"
        return f"mean radius of {knots} kt winds"

    @property
    def description(self) -> str:
        if change := CHANGE.fullmatch(self.stem):
            return f"change of the estimated {SUBJECTS[WIND]} over the past {change[1]} hours"
        subject = self.subject or self.stem.replace("_", " ")
        if self.statistic:
            return f"{STATISTICS[self.statistic]} of the {subject}"
        if self.is_truth:
            return f"best-track {subject}"
        return f"estimated {subject}" if self.subject else subject


def measure(name: str, target_units: Sequence[str] = ()) -> Measure | None:
    """None for a column whose name ends in no usual unit, and in none of these."""
    units = {unit.lower(): unit for unit in target_units} | UNITS
    start, _, ending = name.rpartition("_")
    if not start or ending not in units:
        return None
    is_truth = name.startswith("best_track_")
    words = name.removeprefix("best_track_").split("_")[:-1]
    statistic = words.pop() if words and words[-1] in STATISTICS else ""
    unnamed = PRESSURE if ending == "hpa" else WIND  # as in low_kt and best_track_hpa
    return Measure(units[ending], "_".join(words) or unnamed, statistic, is_truth)
