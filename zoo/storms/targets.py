"""What can be estimated, as data. Light enough for `zoo list`.

A component that learns one target at a time uses the wind's column names for all of them, such as
`estimate_kt` and `low_kt`. A `Quantity` translates between those and its own.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

ESTIMATE, TRUTH = "estimate_kt", "best_track_kt"
INTERVAL = ("low_kt", "high_kt")
STATISTICS = (*INTERVAL, "sd_kt", *(f"q{level}_kt" for level in range(10, 100, 10)))
MAX_WIND_KT = 250
QUADRANTS = ("ne", "se", "sw", "nw")
MIRRORED = {"ne": "se", "se": "ne", "sw": "nw", "nw": "sw"}  # north for south


@dataclass(frozen=True)
class Quantity:
    """A target: something to estimate. Declare one with `register.target`.

    Attributes:
        name: what `targets:` calls it.
        unit: in lower case, it ends the names of the columns.
        low: the least plausible value.
        high: the greatest.
        about: its name in words.
        stem: starts the names of the estimate's columns; by default the name.
        label_column: its label in a data set; by default the estimate's name.
        truth_column: its label beside the estimates; by default `best_track_` and the estimate's
            name.
        falls_with_strength: true if stronger storms have less of it.
        parts: such as quadrants. It is the mean of those that are not zero.
        zero_below_kt: a weaker storm has none of it.
        at_most: a target that it cannot exceed.
        inside: it is no larger than the largest part of any of these targets.
        by_standard: each wind standard has its own, as an agency has its own pressure.

    Example:
        ```python
        print(zoo.Quantity("gust", "kt", 0, 300).estimate)  # gust_kt
        ```
    """

    name: str
    unit: str
    low: float
    high: float
    about: str = ""
    stem: str = ""
    label_column: str = ""
    truth_column: str = ""
    falls_with_strength: bool = False
    parts: tuple[str, ...] = ()
    zero_below_kt: float = 0
    at_most: str = ""
    inside: tuple[str, ...] = ()
    by_standard: bool = False
    # The core sets the rest.
    part_of: str = ""
    version_of: "Quantity | None" = None  # for another standard than the data's leading one
    averaging_minutes: int | None = None  # of that standard

    @property
    def base(self) -> "Quantity":
        """The same target in the leading standard."""
        return self.version_of or self

    @property
    def words(self) -> str:
        return self.about or self.name

    @property
    def is_wind(self) -> bool:
        """Whether it is the maximum wind, in any standard."""
        return self.base.name == "wind"

    @property
    def estimate(self) -> str:
        """The name of its estimate's column."""
        return f"{self.stem or self.name}_{self.unit.lower()}"

    @property
    def label(self) -> str:
        """The name of its label's column in a data set."""
        return self.label_column or self.estimate

    @property
    def truth(self) -> str:
        return self.truth_column or f"best_track_{self.estimate}"

    def column(self, wind_column: str) -> str | None:
        """Its own name for one of the wind's columns; None if it has no such column."""
        stem = self.stem or self.name
        if self.name == "wind":
            return wind_column
        if wind_column in (ESTIMATE, TRUTH):
            return self.estimate if wind_column == ESTIMATE else self.truth
        if wind_column in STATISTICS:
            return f"{stem}_{wind_column.removesuffix('_kt')}_{self.unit.lower()}"
        if self.is_wind and wind_column.startswith("p_"):  # a category's probability
            return f"{stem}_{wind_column}"
        return None

    def wind_names(self, columns: Iterable[str]) -> dict[str, str]:
        """For each of these columns that is its own, the wind's name for it."""
        columns = list(columns)
        chances = [f"p_{name.rpartition('p_')[2]}" for name in columns if "p_" in name]
        names = {self.column(name): name for name in (ESTIMATE, TRUTH, *STATISTICS, *chances)}
        return {name: names[name] for name in columns if name in names}

    def version(self, minutes: int | None) -> "Quantity":
        """For another standard than the leading one, with columns such as `mslp_10min_hpa`."""
        base, period = self.base, f"{minutes or 0}min"
        name = f"{base.name}_{period}"
        if base.is_wind:
            stem, about = name, f"maximum {minutes}-minute wind"
        else:
            stem = f"{base.stem or base.name}_{period}"
            about = f"{base.words} that goes with {minutes}-minute winds"
        return replace(
            base,
            name=name,
            about=about,
            stem=stem,
            label_column=f"{name}_{base.unit.lower()}",
            truth_column="",
            version_of=base,
            averaging_minutes=minutes,
        )

    def led_by(self, leading: int | None, former: int | None) -> "Quantity":
        """What it becomes when the period `leading` takes the lead from `former`."""
        if not self.by_standard or leading == former:
            return self
        own = self.averaging_minutes or former
        return self.base if own == leading else self.version(own)

    @property
    def mirror_image(self) -> "Quantity":
        """The quadrant that this one becomes when a storm is flipped north to south; or itself."""
        part = self.name.rpartition("_")[2]
        if not self.part_of or part not in MIRRORED:
            return self
        name, stem = (text.removesuffix(part) + MIRRORED[part] for text in (self.name, self.stem))
        return replace(self, name=name, stem=stem)

    def each_part(self) -> list["Quantity"]:
        stem = self.stem or self.name
        plain = replace(self, stem="", label_column="", truth_column="", parts=(), at_most="")
        return [
            replace(plain, name=f"{self.name}_{part}", stem=f"{stem}_{part}", part_of=self.name)
            for part in self.parts
        ]


def _radius(knots: int, at_most: str = "") -> Quantity:
    about = f"radius of {knots} kt winds"
    return Quantity(
        f"r{knots}", "nmi", 0, 1200, about, parts=QUADRANTS, zero_below_kt=knots, at_most=at_most
    )


WIND = Quantity(
    "wind",
    "kt",
    0,
    MAX_WIND_KT,
    "maximum wind",
    stem="estimate",
    label_column="wind_kt",
    truth_column=TRUTH,
    by_standard=True,
)
PRESSURE = Quantity(
    "pressure",
    "hPa",
    850,
    1050,
    "central pressure",
    stem="mslp",
    label_column="pressure_hpa",
    truth_column="best_track_hpa",
    falls_with_strength=True,
    by_standard=True,
)
RMW = Quantity(
    "rmw",
    "nmi",
    1,
    600,
    "radius of maximum wind",
    falls_with_strength=True,
    inside=("r34", "r50", "r64"),
)
STANDARD_TARGETS = (WIND, PRESSURE, RMW, _radius(34), _radius(50, "r34"), _radius(64, "r50"))


def versions_of(targets: Iterable[Quantity], periods: Iterable[int | None]) -> list[Quantity]:
    """Those that each standard has its own of, for each of these averaging periods."""
    periods = list(periods)
    return [each.version(minutes) for each in targets if each.by_standard for minutes in periods]


def with_parts(targets: Iterable[Quantity]) -> list[Quantity]:
    return [each for target in targets for each in (target, *target.each_part())]
