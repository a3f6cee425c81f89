"""The sections that show where the errors lie."""

import numpy as np
import pandas as pd

from zoo.evaluation.metrics import interval_scores
from zoo.evaluation.standings import Standings
from zoo.reporting import figures
from zoo.reporting.content import Section, Table
from zoo.reporting.sections.choosing import LEADERS, MOST_FIGURES, leaders_of, references_of


def scatter(standings: Standings) -> Section:
    comparison = standings.comparison
    charts = {
        f"scatter {name}": (
            figures.scatter,
            name,
            comparison.estimates[name].to_numpy(),
            comparison.truth,
        )
        for name in comparison.names[:MOST_FIGURES]
    }
    return Section("Estimate against best track", [], figures=charts)


def bias(standings: Standings) -> Section:
    comparison, category = standings.comparison, standings.groups["category"]
    charts = {
        f"bias {name}": (
            figures.bias_boxes,
            name,
            comparison.errors[:, comparison.names.index(name)],
            category,
        )
        for name in leaders_of(standings)[:LEADERS] + references_of(standings)
    }
    return Section("Bias by category", ["For the leading strategies."], figures=charts)


def breakdowns(standings: Standings) -> Section:
    tables = []
    for name, group in standings.groups.items():
        if group.isna().all():
            continue
        table = standings.comparison.breakdown(group)
        table = table.assign(
            cell=[
                f"{rmse:.1f} ({bias:+.1f})"
                for rmse, bias in zip(table["rmse"], table["bias"], strict=True)
            ],
            label=table["group"] + " (" + table["n"].astype(str) + ")",
        )
        shown = table.pivot(index="name", columns="label", values="cell")
        shown = shown.loc[standings.comparison.names, table["label"].unique()]
        shown = shown.T.rename_axis(name) if name == "storm" else shown.rename_axis("strategy")
        content = table.drop(columns=["cell", "label"])
        tables.append(Table(f"by {name}", content, shown.reset_index(), folded=name != "category"))
    text = [
        "RMSE, with bias in brackets; headings give the number of cases. Trend is the best track's"
        " change over the past 24 hours: weakening by 10 kt or more, intensifying by 10, and"
        " rapidly by 30. A storm is mature from first to last being within 5 kt of its peak."
    ]
    return Section("Breakdowns", text, tables)


def intervals(standings: Standings) -> Section:
    rows, charts, truth = [], {}, standings.comparison.truth
    for name in leaders_of(standings):
        table = standings.tables[name].loc[standings.comparison.cases.index]
        if not interval_scores(table, truth):
            continue
        for label in ("all", *standings.first.wind.categories):
            chosen = np.array((table["category"] == label) | (label == "all"))
            if chosen.any():
                counts = {"cases": int(chosen.sum()), "storms": table["storm_id"][chosen].nunique()}
                found = interval_scores(table[chosen], truth[chosen])
                rows.append({"name": name, "estimated category": label, **counts, **found})
        table = table.assign(true_category=standings.groups["category"].astype(str))
        charts[f"reliability {name}"] = (figures.reliability, name, table, truth)
    text = ["Coverage is the share of winds inside the 90% interval. Width and CRPS are in knots."]
    return Section(
        "Intervals", text, [Table("intervals", pd.DataFrame(rows))] if rows else [], charts
    )


def maps(standings: Standings) -> Section:
    comparison, best, charts = standings.comparison, leaders_of(standings)[0], {}
    cases = comparison.cases.reindex(columns=["lat", "lon", "storm_id"])
    if (known := cases["lat"].notna().to_numpy() & cases["lon"].notna().to_numpy()).any():
        lat, lon = (cases[name].to_numpy(float)[known] for name in ("lat", "lon"))
        errors = comparison.errors[known, comparison.names.index(best)]
        percent = 100 * np.abs(errors) / comparison.truth[known]
        charts = {
            "map rmse": (figures.error_map, f"RMSE of {best} (kt)", lat, lon, errors, "rms"),
            "map mape": (figures.error_map, f"MAPE of {best} (%)", lat, lon, percent, "mean"),
            "map storms": (
                figures.error_map,
                "Test storms passing",
                lat,
                lon,
                cases["storm_id"].to_numpy()[known],
                "distinct",
            ),
        }
    return Section(
        "Maps",
        ["Cells of 5 degrees. One that few storms pass is noisy."],
        figures=charts,
        wide=True,
    )
