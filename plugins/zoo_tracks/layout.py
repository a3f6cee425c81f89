"""The fields of a line of text, each with the form that it must have.

A lost or stray separator puts some field's text in another's place, where it does not fit.
"""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

SIGNS = {"N": 1, "E": 1, "S": -1, "W": -1}

Field = tuple[str, str]  # its name in words, and a pattern whose groups are the text to keep


class Separator(NamedTuple):
    between: str
    after_last: str
    cell: str


# pandas writes ".0" after the whole numbers of a column that has blanks.
COMMAS = Separator(r"(?:\.0)?\s*+,\s*+", r"(?=(?:\.0)?\s*+(?:,|$))", r"[^,]*,\s*([^,]*)")
SPACES = Separator(r"\s++", r"(?!\S)", r"\s*(\S*)")


class Layout:
    """A line may end after its first `required` fields, and go on after the last."""

    def __init__(self, fields: Sequence[Field], required: int, separator: Separator) -> None:
        self.fields, self.required, self.separator = fields, required, separator

    @functools.cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._pattern_of_first(len(self.fields)))

    def _pattern_of_first(self, count: int) -> str:
        rest = self.separator.after_last
        for index in range(count - 1, 0, -1):
            rest = f"{self.separator.between}(?:{self.fields[index][1]}){rest}"
            if index >= self.required:
                rest = rf"(?:{rest}|(?:\.0)?[\s,]*+$)"
        return rf"\s*+(?:{self.fields[0][1]}){rest}"

    def read(self, line: str) -> tuple[str, ...] | None:
        found = self.pattern.match(line)
        return found.groups("") if found else None

    def fault(self, line: str) -> str:
        """Why `read` gave nothing."""
        rest = "," + line if self.separator is COMMAS else line
        for count, (name, _) in enumerate(self.fields, 1):
            if found := re.match(self._pattern_of_first(count), line):
                rest = line[found.end() :]
            elif rest.strip(" ,\t") and (cell := re.match(self.separator.cell, rest)):
                text = " ".join(cell[1].split())[:30]
                return f"has {repr(text) if text else 'nothing'} where its {name} should be"
            else:
                return f"ends before its {name}"
        return "has too many fields"


@functools.lru_cache(maxsize=2**14)
def degrees(text: str, per_degree: int = 1) -> float:
    """'136S' with 10 a degree is -13.6. NaN without a hemisphere."""
    if sign := SIGNS.get(text[-1:].upper()):
        return sign * float(text[:-1]) / per_degree
    return np.nan


@functools.lru_cache(maxsize=2**12)
def tenths(text: str) -> float:
    return int(text) / 10


@functools.lru_cache(maxsize=2**12)
def positive(text: str) -> float:
    """Blank, zero and negative codes all mean missing."""
    if text and float(text) > 0:
        return float(text)
    return np.nan
