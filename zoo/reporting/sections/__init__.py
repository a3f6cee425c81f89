"""The report's sections, in order."""

from collections.abc import Iterator

from zoo.evaluation.standings import Standings
from zoo.reporting.content import Section
from zoo.reporting.sections.errors import bias, breakdowns, intervals, maps, scatter
from zoo.reporting.sections.scores import corpora, differences, leaderboard, targets
from zoo.reporting.sections.storms import time_series, worst_frames
from zoo.reporting.sections.strategies import chains, classifiers, curves, importance


def sections(standings: Standings) -> Iterator[Section]:
    parts = (
        leaderboard,
        differences,
        targets,
        corpora,
        chains,
        curves,
        classifiers,
        scatter,
        bias,
        breakdowns,
        intervals,
        importance,
        maps,
        time_series,
        worst_frames,
    )
    for part in parts:
        section = part(standings)
        if section.tables or section.figures or section.listings:
            yield section
