"""Explanations that several sections give."""

from collections.abc import Collection, Iterable

from zoo.base.errors import listed
from zoo.evaluation.comparison import Comparison
from zoo.evaluation.verdicts import LOOKS_AHEAD, REFERENCE
from zoo.storms.geography import BASIN_NAMES
from zoo.storms.wind import WindStandard

CATEGORY_NAMES = {
    "TD": "tropical depression",
    "TS": "tropical storm",
    "STS": "severe tropical storm",
    "TY": "typhoon",
    "VSTY": "very strong typhoon",
    "VTY": "violent typhoon",
    **{f"H{number}": f"category {number}" for number in range(1, 6)},
}
MARKS = {
    REFERENCE: "came with the data, and was not fitted here",
    LOOKS_AHEAD: "uses later data, so it cannot run in real time",
}
MOST_NAMES = 30


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def cases_in(comparison: Comparison) -> str:
    cases, storms = len(comparison.cases), comparison.storms
    return f"{counted(cases, 'case')} from {counted(storms, 'test storm')}"


def categories(wind: WindStandard) -> str:
    lowest = list(wind.categories.values())
    spans = [f"below {lowest[1]} kt", *(f"from {knots} kt" for knots in lowest[1:])]
    each = [
        f"{code} = {CATEGORY_NAMES[code]} ({span})"
        for code, span in zip(wind.categories, spans, strict=True)
    ]
    return f"Categories ({wind}): {', '.join(each)}."


def basins(codes: Iterable[str]) -> str:
    known = [f"{code} = {BASIN_NAMES[code]}" for code in codes if code in BASIN_NAMES]
    return ", ".join(known) + "." if known else ""


def marks(names: Collection[str]) -> list[str]:
    """What the marks at the ends of these names mean."""
    return [
        f"A technique marked{mark} {meaning}."
        for mark, meaning in MARKS.items()
        if any(name.endswith(mark) for name in names)
    ]


def left_out(names: Iterable[str], shown: Collection[str], why: str) -> list[str]:
    """A sentence, unless all of `names` are shown."""
    others = [name for name in names if name not in shown]
    return [f"Left out {why}: {listed(others, MOST_NAMES)}."] if others else []
