"""Which techniques and storms get figures of their own."""

from collections.abc import Collection

import pandas as pd

from zoo.evaluation.standings import Standings
from zoo.evaluation.verdicts import LOOKS_AHEAD, REFERENCE
from zoo.reporting.frames import worst_rows
from zoo.results.folder import WORST, Result
from zoo.results.wording import storm_title
from zoo.storms.targets import ESTIMATE, TRUTH

LEADERS = 6  # strategies that get figures of their own beyond a scatter plot
MOST_FIGURES = 80  # in one section


def leaders_of(standings: Standings) -> list[str]:
    """The strategies, best first. Those that look ahead come last."""
    names = [name for name in standings.comparison.names if name in standings.results]
    return sorted(names, key=lambda name: name.endswith(LOOKS_AHEAD))


def references_of(standings: Standings) -> list[str]:
    return [name for name in standings.comparison.names if name.endswith(REFERENCE)]


def pictured_leaders(standings: Standings) -> list[str]:
    """Those whose worst frames were drawn."""
    results = standings.results
    return [name for name in leaders_of(standings) if (results[name].folder / WORST).exists()]


def worst_frames_of(result: Result) -> pd.DataFrame:
    """The rows on a result's sheet of worst frames."""
    cases = result.cases(result.held_out, "test")
    return worst_rows(cases, cases[ESTIMATE] - cases[TRUTH])


class Storms:
    """The test storms, by identifier."""

    def __init__(self, standings: Standings) -> None:
        self.rows = dict(list(standings.rows.groupby("storm_id")))
        self.titles = _titles(standings)
        self.peaks = standings.rows.groupby("storm_id")[TRUTH].max()
        comparison = standings.comparison
        squares = pd.DataFrame(comparison.errors**2, columns=comparison.names)
        self.rmse = squares.groupby(comparison.cases["storm_id"].to_numpy()).mean() ** 0.5
        self.cases = comparison.cases["storm_id"].value_counts()
        self.leader = leaders_of(standings)[0]
        by_error = self.rmse[self.leader].reindex(self.peaks.index)
        self.worst_first = list(by_error.sort_values(ascending=False, kind="stable").index)
        drawn = self._to_draw(standings)
        self.anchors = {
            storm: f"storm-{rank}"
            for rank, storm in enumerate(self.worst_first, 1)
            if storm in drawn
        }

    def title(self, storm: str) -> str:
        return self.titles.get(storm, storm)

    def _to_draw(self, standings: Standings) -> Collection[str]:
        """Each technique's worst, whatever the limit; then the next worst, and the strongest."""
        drawn = set(self.rmse.idxmax())
        for name in pictured_leaders(standings)[:LEADERS]:
            drawn.update(worst_frames_of(standings.results[name])["storm_id"])
        strongest = self.peaks.sort_values(ascending=False, kind="stable").index
        for storm in [*self.worst_first[: MOST_FIGURES // 2], *strongest]:
            if len(drawn) < MOST_FIGURES:
                drawn.add(storm)
        return drawn


def _titles(standings: Standings) -> dict[str, str]:
    """From whichever run knows the storms' names."""
    named = (table for table in standings.tables.values() if "name" in table)
    table = next(named, pd.DataFrame(columns=["storm_id", "name"]))[["storm_id", "name"]]
    return {storm: storm_title(rows) for storm, rows in table.groupby("storm_id")}
