"""What a report is made of."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd


@dataclass
class Table:
    name: str
    caption: str  # it goes with the table into a paper, so it explains units and codes
    content: pd.DataFrame  # tidy, for CSV
    shown: pd.DataFrame  # for the page, LaTeX and Markdown
    counts: pd.DataFrame | None = None  # rows beneath `shown`, which take no part in sorting
    links: dict[str, str] = field(default_factory=dict)  # anchors, by the text of a row's heading
    folded: bool = False
    holds_words: bool = False  # and not numbers


@dataclass
class Tile:
    """A satellite frame, whose caption is text beside it."""

    jpeg: bytes
    title: str
    lines: list[str]
    link: str = ""


@dataclass
class Chart:
    name: str  # of its files
    caption: str
    draw: Callable[[], Any]  # returns a matplotlib figure
    anchor: str = ""
    tiles: list[Tile] = field(default_factory=list)  # the page shows these in the figure's place


@dataclass
class Section:
    title: str
    text: list[str]
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    listings: list[str] = field(default_factory=list)
    charts_in_view: int = 12  # the rest are folded
