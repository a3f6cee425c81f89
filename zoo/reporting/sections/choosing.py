"""Which techniques get figures of their own."""

from zoo.evaluation.standings import Standings
from zoo.evaluation.verdicts import LOOKS_AHEAD, REFERENCE

LEADERS = 6  # strategies that get figures of their own beyond a scatter plot
MOST_FIGURES = 80  # in one section


def leaders_of(standings: Standings) -> list[str]:
    names = [name for name in standings.comparison.names if name in standings.results]
    return sorted(names, key=lambda name: name.endswith(LOOKS_AHEAD))


def references_of(standings: Standings) -> list[str]:
    return [name for name in standings.comparison.names if name.endswith(REFERENCE)]
