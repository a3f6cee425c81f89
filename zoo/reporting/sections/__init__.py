"""The report's sections, in order."""

from zoo.evaluation.standings import Standings
from zoo.reporting.content import Section
from zoo.reporting.sections import causes, errors, groups, scores, strategies
from zoo.reporting.sections.choosing import Storms
from zoo.reporting.sections.storms import time_series, worst_frames


def sections(standings: Standings, storms: Storms) -> list[Section]:
    """Those that have something to show."""
    every = [
        scores.leaderboard(standings),
        scores.leads(standings),
        causes.causes(standings),
        scores.targets(standings),
        scores.corpora(standings),
        strategies.chains(standings),
        strategies.curves(standings),
        strategies.classifiers(standings),
        errors.scatter(standings),
        errors.bias(standings),
        groups.breakdowns(standings),
        errors.intervals(standings),
        strategies.importance(standings),
        errors.maps(standings),
        worst_frames(standings, storms),
        time_series(standings, storms),
    ]
    return [each for each in every if each.tables or each.charts or each.listings]
