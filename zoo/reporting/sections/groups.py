"""The section that breaks scores down by category, trend, basin and the like."""

import pandas as pd

from zoo.evaluation.standings import Standings
from zoo.registry.declarations import Column
from zoo.reporting.content import Section, Table
from zoo.reporting.sections.explaining import basins, categories, counted

CELLS = "RMSE in knots, with bias (estimate minus best track) in brackets"
MEANINGS = {
    "trend": "Trend is the best track's change over the past 24 hours: weakening by 10 kt or more,"
    " intensifying by 10, and rapidly by 30.",
    "life stage": "A storm is mature from first to last being within 5 kt of its peak.",
}


def breakdowns(standings: Standings) -> Section:
    groups = standings.groups.drop(columns="storm").dropna(axis="columns", how="all")
    tables = [_breakdown(standings, name, group) for name, group in groups.items()]
    text = ["A storm counts in every group that it has a case in."]
    return Section("Breakdowns", text, tables)


def rmse_and_bias(scores: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    """From `Comparison.breakdown`, a row of text for each group and a column for each technique."""
    cells = scores["rmse"].map("{:.1f}".format) + scores["bias"].map(" ({:+z.1f})".format)
    table = scores.assign(cell=cells).pivot(index="group", columns="name", values="cell")
    return table.loc[scores["group"].unique(), names]


def _breakdown(standings: Standings, name: str, group: pd.Series) -> Table:
    scores = standings.comparison.breakdown(group)
    shown = rmse_and_bias(scores, standings.comparison.names).T
    counts = (
        scores.groupby("group", sort=False)[["n", "storms"]].first().rename(columns={"n": "cases"})
    )
    meanings = MEANINGS | {"category": categories(standings.first.wind), "basin": basins(shown)}
    declared = standings.catalogue.declared(Column).values()
    meanings |= {each.name: each.codes for each in declared if each.codes}
    caption = f"{CELLS}, by {name}. {meanings.get(name, '')}".strip()
    if unknown := int(group.isna().sum()):
        caption += f" It is unknown for {counted(unknown, 'case')}."
    shown, counts = (
        each.rename_axis("strategy").reset_index(allow_duplicates=True)
        for each in (shown, counts.T)
    )
    return Table(f"by {name}", caption, scores, shown, counts, folded=name != "category")
