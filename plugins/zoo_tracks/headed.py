"""Best tracks that give each storm a header, followed by its records."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise, product, repeat, starmap
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import zoo
from zoo_tracks import dates
from zoo_tracks.documents import Document, Line, Sign, numbered_lines
from zoo_tracks.layout import Layout
from zoo_tracks.names import with_names
from zoo_tracks.records import MISTYPED, Records, log
from zoo_tracks.sizes import with_sizes

# YYYYMMDDHHMM, lat, lon, knots, hPa, and the text that holds the sizes
Fix = tuple[int, float, float, float, float, str]


class Header(NamedTuple):
    storm: str
    name: str
    announced: int | None  # the count of records; None if it is illegible


@dataclass
class Block:
    """The lines from one header to the next."""

    line: int
    header: re.Match[str] | None  # None if it is absent, or names no storm
    lines: list[int] = field(default_factory=list)  # of the fixes
    fixes: list[Fix] = field(default_factory=list)
    bad: list[tuple[int, str]] = field(default_factory=list)  # line and fault

    def __len__(self) -> int:
        return len(self.fixes) + len(self.bad)

    def cut(self, index: int) -> "Block":
        """Remove the fixes from `index` on, and return them as a block with no header."""
        rest = Block(0, None, self.lines[index:], self.fixes[index:])
        rest.bad = [each for each in self.bad if each[0] > self.lines[index - 1]]
        self.bad = self.bad[: len(self.bad) - len(rest.bad)]
        del self.lines[index:], self.fixes[index:]
        return rest


class HeadedTrack(ABC):
    what: str
    wind: zoo.WindStandard
    sign: Sign
    header: re.Pattern[str]  # a header that still names its storm
    header_remains: re.Pattern[str]  # one that does not

    @abstractmethod
    def layout(self, lines: Sequence[Line]) -> Layout:
        """Of the records among these lines."""

    @abstractmethod
    def fix(self, fields: tuple[str, ...]) -> Fix: ...

    @abstractmethod
    def describe(self, header: re.Match[str], fixes: Sequence[Fix]) -> Header: ...

    def sizes(self, texts: pd.Series) -> pd.DataFrame:
        return pd.DataFrame(index=texts.index)

    def lines(self, text: str) -> list[Line]:
        return numbered_lines(text)

    def recognises(self, path: Path, head: bytes) -> bool:
        return self.sign.opens(path, head)

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        records = Records(self.what, ["sizes", "name"])
        for document, text in records.texts(paths, self.sign):
            self._add(records, document, self._blocks(self.lines(text)))
        table = records.table()
        table, skipped = records.finish(records.without(table, dates.out_of_order(table), MISTYPED))
        if table.empty:
            raise zoo.ZooError(f"{paths[0]} holds no {self.what} record")
        sizes = self.sizes(table.pop("sizes"))
        return zoo.Source(with_sizes(with_names(table), sizes), "track", self.wind, skipped=skipped)

    def _blocks(self, lines: Sequence[Line]) -> list[Block]:
        layout, block = self.layout(lines), Block(0, None)
        blocks = [block]
        for number, line in lines:
            if fields := layout.read(line):
                block.lines.append(number)
                block.fixes.append(self.fix(fields))
            elif header := self.header.search(line):
                # A record comes first where files were joined without a newline.
                if header.start() and (fields := layout.read(line[: header.start()])):
                    block.lines.append(number)
                    block.fixes.append(self.fix(fields))
                block = Block(number, header)
                blocks.append(block)
            elif self.header_remains.match(line):
                block = Block(number, None)
                blocks.append(block)
            else:
                block.bad.append((number, layout.fault(line)))
        return blocks

    def _add(self, records: Records, document: Document, blocks: list[Block]) -> None:
        document.records = sum(map(len, blocks))
        storms: dict[str, list[tuple[Block, Header]]] = {}
        miscounted = []
        for block in blocks:
            if not block.header:
                _reject_all(records, document, block, "follows no legible header")
                continue
            header = self.describe(block.header, block.fixes)
            if len(block) != header.announced:
                start = _start_of_another(block, header.announced)
                if start is not None:
                    _reject_all(records, document, block.cut(start), "follows no legible header")
                    header = self.describe(block.header, block.fixes)
            if len(block) != header.announced:
                miscounted.append((block, header))
            storms.setdefault(header.storm, []).append((block, header))
        for storm, parts in storms.items():
            firsts = [block.fixes[0] for block, _ in parts if block.fixes]
            is_one_storm = all(starmap(_are_near, pairwise(firsts)))
            for block, header in parts:
                if not is_one_storm:
                    _reject_all(records, document, block, f"is of one of two storms called {storm}")
                    continue
                for line, fault in block.bad:
                    records.reject(document, line, storm, fault)
                # Column by column, which is faster than row by row.
                columns = repeat(document.number), block.lines, repeat(storm)
                values = zip(*block.fixes, strict=True)
                records.rows += zip(*columns, *values, repeat(header.name), strict=False)
        if miscounted:
            _note_counts(document, miscounted)


def _start_of_another(block: Block, count: int | None) -> int | None:
    """Where a header was lost: a break in the track, at a bad line or at the announced end."""
    bad_lines = [line for line, _ in block.bad]
    for index, (last, line) in enumerate(pairwise(block.lines), 1):
        bad_before = sum(bad < line for bad in bad_lines)
        if index + bad_before == count or any(last < bad < line for bad in bad_lines):
            # Two fixes on each side, so that one mistyped fix does not look like a break.
            sides = block.fixes[max(index - 2, 0) : index], block.fixes[index : index + 2]
            if not any(starmap(_continues, product(*sides))):
                return index
    return None


def _apart(fix: Fix, other: Fix) -> tuple[float, float]:
    """Hours from one fix to the other, and kilometres."""
    start, end = dates.times_of(np.array([fix[0], other[0]]))
    hours = (end - start) / np.timedelta64(1, "h")
    return float(hours), float(zoo.geography.distance_km(*fix[1:3], *other[1:3]))


def _continues(fix: Fix, later: Fix) -> bool:
    hours, km = _apart(fix, later)
    return 0 < hours <= 24 and km <= 200 + 100 * min(hours, 12)


def _are_near(fix: Fix, other: Fix) -> bool:
    hours, km = _apart(fix, other)
    return abs(hours) <= 48 and km <= 1000


def _reject_all(records: Records, document: Document, block: Block, fault: str) -> None:
    if block.line and not block.header:
        records.reject(document, block.line, "", "is a header that names no storm", is_own=False)
    for line, own_fault in block.bad:
        records.reject(document, line, "", own_fault)
    for line in block.lines:
        records.reject(document, line, "", fault, is_own=False)


def _note_counts(document: Document, miscounted: list[tuple[Block, Header]]) -> None:
    block, header = miscounted[0]
    announced = "no legible number of" if header.announced is None else header.announced
    others = f", like {len(miscounted) - 1:,} more" if len(miscounted) > 1 else ""
    log.warning(
        "%s:%s: storm %s announces %s records and has %s%s; the file was edited or cut short",
        document, block.line, header.storm, announced, len(block), others,
    )  # fmt: skip
