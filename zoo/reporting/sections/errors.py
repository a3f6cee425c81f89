"""The sections that show where the errors lie."""

from functools import partial

import numpy as np
import pandas as pd

from zoo.evaluation.metrics import interval_scores
from zoo.evaluation.standings import Standings
from zoo.reporting import figures
from zoo.reporting.content import Chart, Section, Table
from zoo.reporting.sections.choosing import LEADERS, MOST_FIGURES, leaders_of, references_of
from zoo.reporting.sections.explaining import cases_in, categories, counted, left_out


def scatter(standings: Standings) -> Section:
    comparison = standings.comparison
    names = comparison.names[:MOST_FIGURES]
    limits = figures.limits_of(comparison.truth, comparison.estimates[names])
    text = ["Each dot is a case, and the line marks a perfect estimate. The plots share a scale."]
    if len(comparison.cases) > figures.MOST_POINTS:
        text.append(f"Up to {figures.MOST_POINTS:,} cases are drawn, evenly spaced. RMSE has all.")
    text += left_out(comparison.names, names, "to save room")
    section = Section("Estimate against best track", text)
    for name in names:
        points = comparison.estimates[name].to_numpy(), comparison.truth
        draw = partial(figures.scatter, name, *points, limits)
        section.charts.append(Chart(f"scatter {name}", f"{name}: {cases_in(comparison)}.", draw))
    return section


def bias(standings: Standings) -> Section:
    comparison, category = standings.comparison, standings.groups["category"]
    names = leaders_of(standings)[:LEADERS] + references_of(standings)
    errors = pd.DataFrame(comparison.errors, category.index, comparison.names)[names]
    by_category = errors.groupby(category, observed=True)
    limits = figures.limits_of(0, by_category.quantile(0.05), by_category.quantile(0.95))
    storms = comparison.cases["storm_id"].groupby(category, observed=True).nunique()
    text = [
        "A box holds the middle half of the errors, and its orange line is their median. Whiskers"
        " hold the middle 90%. The plots share a scale.",
        categories(standings.first.wind),
        f"Storms with cases in each: {', '.join(f'{c} {n}' for c, n in storms.items())}.",
        *left_out(comparison.names, names, "to save room"),
    ]
    section = Section("Bias by category", text)
    for name in names:
        draw = partial(figures.bias_boxes, name, errors[name].to_numpy(), category, limits)
        section.charts.append(Chart(f"bias {name}", f"{name}: {cases_in(comparison)}.", draw))
    return section


def intervals(standings: Standings) -> Section:
    comparison, rows = standings.comparison, []
    section, truth = Section("Intervals", []), comparison.truth
    for name in leaders_of(standings):
        table = standings.tables[name].loc[comparison.cases.index]
        if not interval_scores(table, truth):
            continue
        for label in ("all", *standings.first.wind.categories):
            chosen = np.array((table["category"] == label) | (label == "all"))
            if chosen.any():
                counts = {"cases": int(chosen.sum()), "storms": table["storm_id"][chosen].nunique()}
                found = interval_scores(table[chosen], truth[chosen])
                rows.append({"name": name, "estimated category": label, **counts, **found})
        table = table.assign(true_category=standings.groups["category"].astype(str))
        caption = f"{name}: {cases_in(comparison)}. Honest probabilities lie on the diagonal."
        draw = partial(figures.reliability, name, table, truth)
        section.charts.append(Chart(f"reliability {name}", caption, draw))
    if rows:
        content = pd.DataFrame(rows)
        section.text = left_out(comparison.names, set(content["name"]), "for want of intervals")
        caption = (
            "Coverage is the share of best-track winds inside the 90% interval. CRPS, the"
            " continuous ranked probability score, judges the whole distribution: lower is better. "
        ) + categories(standings.first.wind)
        headings = {"name": "strategy", "width": "width (kt)", "crps": "CRPS (kt)"}
        section.tables.append(
            Table("intervals", caption, content, content.rename(columns=headings))
        )
    return section


def maps(standings: Standings) -> Section:
    comparison, best = standings.comparison, leaders_of(standings)[0]
    text = [
        f"Cells of {figures.MAP_CELL_DEGREES} degrees, blank where no test storm passed. One that"
        " few storms pass is noisy. Each map has its own key, and thin lines are coasts.",
        *left_out(comparison.names, [best], "to save room"),
    ]
    section = Section("Maps", text)
    cases = comparison.cases.reindex(columns=["lat", "lon", "storm_id"])
    known = cases["lat"].notna().to_numpy() & cases["lon"].notna().to_numpy()
    if not known.any():
        return section
    lat, lon = (cases[name].to_numpy(float)[known] for name in ("lat", "lon"))
    errors = comparison.errors[known, comparison.names.index(best)]
    percent = 100 * np.abs(errors) / comparison.truth[known]
    storms = cases["storm_id"].to_numpy()[known]
    counts = f"{counted(len(storms), 'case')} from {counted(len(set(storms)), 'test storm')}"
    for name, title, key, values, statistic in (
        ("map rmse", f"RMSE of {best}", "RMSE (kt)", errors, "rms"),
        ("map mape", f"MAPE of {best}", "mean absolute error (% of best track)", percent, "mean"),
        ("map storms", "Test storms passing", "storms", storms, "distinct"),
    ):
        draw = partial(figures.error_map, title, key, lat, lon, values, statistic)
        section.charts.append(Chart(name, f"{title}: {counts}.", draw))
    return section
