"""Sets finished runs, and the data's reference techniques, side by side."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from zoo.base.errors import ZooError, listed
from zoo.evaluation.comparison import LEAST_COVERAGE, Comparison
from zoo.evaluation.groups import groups_of
from zoo.evaluation.metrics import interval_scores
from zoo.evaluation.verdicts import LOOKS_AHEAD, REFERENCE, verdicts
from zoo.registry.catalogue import Catalogue
from zoo.registry.declarations import Column
from zoo.results.folder import Aspect, Result
from zoo.storms.targets import ESTIMATE, TRUTH

KEY = ["storm_id", "time"]


class Standings:
    def __init__(self, results: Sequence[Result], catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        if len({result.wind.averaging_minutes for result in results}) > 1:
            standards = listed({str(result.wind) for result in results})
            raise ZooError(f"these runs have different averaging periods ({standards})")
        self.first, self.results = results[0], _labelled(results)
        self.data = self.first.info["data"]
        self.simulated = any(result.info["data"]["simulated"] for result in results)
        # Whole storms, for time series; and each run's rows in the same order.
        self.rows = self.first.held_out.query("split == 'test'").reset_index(drop=True)
        self.tables = {name: self._aligned(result) for name, result in self.results.items()}
        self.series = {name: table[ESTIMATE] for name, table in self.tables.items()}
        cases = self.first.cases(self.rows, "test")
        scored = cases[TRUTH].notna()
        self.too_sparse: list[str] = []  # references that would leave too few shared cases
        shared = scored
        references = self.rows.reindex(columns=self.data["references"])
        for name in references.count().sort_values(ascending=False, kind="stable").index:
            still_shared = shared & references[name].notna()
            if still_shared.sum() >= LEAST_COVERAGE * scored.sum():
                self.series[name + REFERENCE], shared = self.rows[name], still_shared
            else:
                self.too_sparse.append(name)
        self.comparison = Comparison.shared(cases, pd.DataFrame(self.series))

    @cached_property
    def further(self) -> dict[Aspect, Comparison]:
        """For each other target and each corpus, the runs that have it, on the cases they share."""
        found = {}
        for aspect in dict.fromkeys(a for each in self.results.values() for a in each.aspects):
            own = {
                name: result.cases(self.tables[name], "test", aspect)
                for name, result in self.results.items()
                if aspect in result.aspects
            }
            own = {name: c for name, c in own.items() if (c[ESTIMATE] + c[TRUTH]).notna().any()}
            estimates = pd.DataFrame({name: cases[ESTIMATE] for name, cases in own.items()})
            if own and estimates.notna().all(axis=1).any():
                found[aspect] = Comparison.shared(next(iter(own.values())), estimates)
        return found

    def further_leaderboard(self, aspect: Aspect) -> pd.DataFrame:
        """With the coverage and width of the 90% intervals, where there are any."""
        comparison, rows = self.further[aspect], []
        for name in comparison.names:
            cases = self.results[name].cases(self.tables[name], "test", aspect)
            rows.append(interval_scores(cases.loc[comparison.cases.index], comparison.truth))
        return comparison.leaderboard().join(pd.DataFrame(rows))

    def further_caption(self, aspect: Aspect) -> str:
        comparison, target = self.further[aspect], aspect.target
        what = f"Wind of {aspect.corpus}" if aspect.corpus else target.words.capitalize()
        unit = f"knots ({aspect.standard})" if aspect.corpus else target.unit
        return f"{what}: {len(comparison.cases):,} cases from {comparison.storms} storms, in {unit}"

    def further_verdicts(self, aspect: Aspect) -> list[str]:
        return verdicts(
            self.further[aspect].by_storm, fitted=self._is_fitted, unit=aspect.target.unit
        )

    @property
    def _is_fitted(self) -> bool:
        return any(result.info["stages"] for result in self.results.values())

    def _aligned(self, result: Result) -> pd.DataFrame:
        own = result.held_out[result.held_out["split"] == "test"]
        table = self.rows[KEY].merge(own, on=KEY, how="left")
        if table["split"].isna().all():
            raise ZooError(f"{result.name} and {self.first.name} were tested on different storms")
        if ((table["best_track_kt"] - self.rows["best_track_kt"]).abs() > 0.05).any():
            raise ZooError(
                f"{result.name} and {self.first.name} were scored against different labels"
            )
        return table

    @cached_property
    def groups(self) -> pd.DataFrame:
        declared = [name for name, each in self.catalogue.declared(Column).items() if each.groups]
        rows = self.rows
        for table in self.tables.values():
            rows = rows.assign(**{n: table[n] for n in declared if n in table and n not in rows})
        return groups_of(rows, self.first.wind, declared).loc[self.comparison.cases.index]

    def leaderboard(self) -> pd.DataFrame:
        board = self.comparison.leaderboard()
        validation = {
            name: (result.metrics.get("validation") or {}).get("rmse")
            for name, result in self.results.items()
        }
        board["validation_rmse"] = board["name"].map(validation).astype(float)
        for aspect, comparison in self.further.items():
            rmse = dict(zip(comparison.names, comparison.by_storm.rmse, strict=True))
            board[f"{aspect.name}_rmse"] = board["name"].map(rmse).astype(float)
        return board

    @property
    def caption(self) -> str:
        what = self.data["name"]
        if self.simulated:
            what = "SIMULATED data, which proves plumbing and not accuracy"
        return (
            f"Test storms of {what}: {len(self.comparison.cases):,} shared cases from"
            f" {self.comparison.storms} storms, in knots ({self.first.wind})"
        )

    def verdicts(self) -> list[str]:
        said = verdicts(self.comparison.by_storm, fitted=self._is_fitted)
        if self.too_sparse:
            said.append(
                f"Not scored, having too few of these cases: {listed(self.too_sparse, 12)}."
            )
        return said


def _labelled(results: Sequence[Result]) -> dict[str, Result]:
    counts, labelled = Counter(result.name for result in results), {}
    for number, result in enumerate(results, 1):
        label = result.name
        if counts[label] > 1:
            label += f" #{result.run_id[:6] if result.run_id else number}"
        if result.info["looks_ahead"]:
            label += LOOKS_AHEAD
        labelled[label] = result
    return labelled
