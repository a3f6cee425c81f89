"""What a report is made of."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass
class Table:
    name: str
    content: pd.DataFrame  # saved as CSV
    shown: pd.DataFrame | None = None  # a compact form for the page
    folded: bool = False


@dataclass
class Section:
    title: str
    text: list[str]
    tables: list[Table] = field(default_factory=list)
    # By name: a matplotlib figure's recipe, or the bytes of a JPEG.
    figures: dict[str, Any] = field(default_factory=dict)
    listings: list[str] = field(default_factory=list)
    wide: bool = False
