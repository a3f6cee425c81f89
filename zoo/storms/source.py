"""What a reader hands to the core."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from zoo.storms.wind import WindStandard

EARLIER_WIND = "_earlier_wind_kt"  # of the track's last fix before a row
# In a table of estimates: the column for storms that its model learned from, and a warning.
LEARNED_FROM, LOOKS_AHEAD_MARK = "learned_from", "looks ahead"


@dataclass
class Source:
    """What a reader found.

    Attributes:
        table: has `storm_id` and `time`, any of `lat`, `lon` and the targets' labels, and for
            imagery a `picture` column of `Picture` objects. Wide pictures have no storm yet. A
            `reason` marks a row that can have no estimate, and `alias` gives a storm's identifier
            in another system.
        kind: a `track` has labels, a `forecast` has `issued` times, and `fixes` hold only
            references.
        wind: the standard of `wind_kt`.
        labels: further columns that no model may see.
        references: columns with a technique's estimates, each with its standard if that is known.
        min_wind_kt: weaker rows are neither fitted nor scored.
        skipped: for each bad row or file that was left out, where it is and what is wrong.
        model: the one that made the references, where a column may hold several models' estimates.
        looks_ahead: whether that model does.
        is_typed: true for a track whose positions are not known to be an agency's.
    """

    table: pd.DataFrame
    kind: Literal["observations", "track", "forecast", "fixes"] = "observations"
    wind: WindStandard | None = None
    labels: tuple[str, ...] = ()
    references: dict[str, WindStandard | None] = field(default_factory=dict)
    min_wind_kt: float = 0
    skipped: list[str] = field(default_factory=list)
    model: str = ""
    looks_ahead: bool = False
    is_typed: bool = False
    # The core sets the rest.
    known_at_the_time: tuple[str, ...] = ()
    other_winds: tuple[WindStandard, ...] = ()  # of corpora with another averaging period
    origin: Path = Path()  # the folder that it was read from
    reader_code: str = ""  # so that editing a reader prepares its frames again

    @property
    def has_winds(self) -> bool:
        return "wind_kt" in self.table and bool(self.table["wind_kt"].notna().any())
