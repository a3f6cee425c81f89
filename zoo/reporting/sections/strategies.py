"""The sections that look inside the strategies."""

from functools import partial

import numpy as np
import pandas as pd

from zoo.evaluation.diagnostics import MOST_FEATURES
from zoo.evaluation.standings import Standings
from zoo.reporting import figures
from zoo.reporting.content import Chart, Section, Table
from zoo.reporting.sections.choosing import LEADERS, MOST_FIGURES, leaders_of
from zoo.reporting.sections.explaining import categories, counted, left_out


def chains(standings: Standings) -> Section:
    listings = []
    for label in leaders_of(standings):
        result = standings.results[label]
        listings.append("\n".join(result.info["chain"]).replace(result.name, label, 1))
    text = ["What each is made of. A part takes its input from those beneath it."]
    return Section("Strategies", text, listings=listings)


def curves(standings: Standings) -> Section:
    stages = {s["key"]: s for result in standings.results.values() for s in result.info["stages"]}
    networks = {
        key: [pd.DataFrame(fit["curves"]).set_index("epoch") for fit in fits if fit["curves"]]
        for key, stage in stages.items()
        if (fits := stage["fits"])[0]["curves"]
    }
    text = [
        "The plots share a scale, but each network has a loss of its own kind, without a unit."
        " A cross-fitted network has a curve for each fit. Models with no epochs have none."
    ]
    section = Section("Learning curves", text)
    if not networks:
        return section
    limits = _loss_limits([table for tables in networks.values() for table in tables])
    for key, tables in list(networks.items())[:MOST_FIGURES]:
        name = stages[key]["name"]
        draw = partial(figures.learning_curves, name, tables, limits)
        caption = f"{name}: {counted(len(tables), 'fit')}."
        section.charts.append(Chart(f"curve {name} {key[:4]}", caption, draw))
    if len(networks) > MOST_FIGURES:
        text.append(f"These are the first {MOST_FIGURES} of {len(networks)} networks.")
    return section


def _loss_limits(tables: list[pd.DataFrame]) -> figures.Limits:
    """For a logarithmic scale, if every loss is positive."""
    losses = np.concatenate([table.to_numpy(float).ravel() for table in tables])
    if np.nanmin(losses) <= 0:
        return figures.limits_of(losses)
    low, high = figures.limits_of(np.log(losses))
    return np.exp(low - 0.3), np.exp(high + 0.3)


def classifiers(standings: Standings) -> Section:
    found = {
        c["key"]: c for result in standings.results.values() for c in result.metrics["classifiers"]
    }
    caption = (
        "Each row is a class that the classifier chose on test storms. Precision, recall, F1 and"
        " accuracy are shares; the other columns count cases by their true category. "
    ) + categories(standings.first.wind)
    tables, names = [], [each["name"] for each in found.values()]
    for key, each in found.items():
        skill = pd.DataFrame(each["classes"]).assign(accuracy=each["accuracy"])
        confusion = pd.DataFrame(each["confusion"]).add_prefix("true ")
        name = each["name"] + (f" {key[:4]}" if names.count(each["name"]) > 1 else "")
        table = pd.concat([skill, confusion], axis=1)
        tables.append(Table(name, caption, table, table))
    return Section("Classifiers", [], tables)


def importance(standings: Standings) -> Section:
    names = leaders_of(standings)
    rises = {n: found for n in names if (found := standings.results[n].metrics["importance"])}
    section = Section("Feature importance", [])
    if not rises:
        return section
    drawn = list(rises)[:LEADERS]
    section.text = [
        "Features that repeat each other share their importance out. The plots share a scale.",
        *left_out(names, rises, f"for not being one model of 2 to {MOST_FEATURES} named columns"),
        *left_out(rises, drawn, "to save room (they are in the table)"),
    ]
    caption = "The rise in validation RMSE, in knots, when one feature is shuffled."
    table = pd.DataFrame(rises).rename_axis("feature").reset_index(allow_duplicates=True)
    section.tables.append(Table("importance", caption, table, table, folded=True))
    limits = figures.limits_of(0, *(list(rises[name].values()) for name in drawn))
    for name in drawn:
        draw = partial(figures.importance, name, rises[name], limits)
        section.charts.append(Chart(f"importance {name}", f"{name}. {caption}", draw))
    return section
