"""The sections that look inside the strategies."""

import pandas as pd

from zoo.evaluation.standings import Standings
from zoo.reporting import figures
from zoo.reporting.content import Section, Table
from zoo.reporting.sections.choosing import LEADERS, MOST_FIGURES, leaders_of


def chains(standings: Standings) -> Section:
    chains = ["\n".join(standings.results[name].info["chain"]) for name in leaders_of(standings)]
    return Section("Strategies", [], listings=chains)


def curves(standings: Standings) -> Section:
    stages = {s["key"]: s for result in standings.results.values() for s in result.info["stages"]}
    charts = {
        f"curve {stage['name']} {key[:4]}": (figures.learning_curves, stage["name"], stage["fits"])
        for key, stage in stages.items()
        if stage["fits"][0]["curves"]
    }
    text = [
        "Losses are in each network's own scale. A cross-fitted network has a curve for each fit."
    ]
    return Section("Learning curves", text, figures=dict(list(charts.items())[:MOST_FIGURES]))


def classifiers(standings: Standings) -> Section:
    found = {
        c["key"]: c for result in standings.results.values() for c in result.metrics["classifiers"]
    }
    tables, names = [], [each["name"] for each in found.values()]
    for key, each in found.items():
        skill = pd.DataFrame(each["classes"]).assign(accuracy=each["accuracy"])
        confusion = pd.DataFrame(each["confusion"]).add_prefix("true ")
        name = each["name"] + (f" {key[:4]}" if names.count(each["name"]) > 1 else "")
        tables.append(Table(name, pd.concat([skill, confusion], axis=1)))
    text = ["Each row is a class that the classifier chose; the counts are by true category."]
    return Section("Classifiers", text, tables)


def importance(standings: Standings) -> Section:
    rises = {
        n: found
        for n in leaders_of(standings)
        if (found := standings.results[n].metrics["importance"])
    }
    charts = {
        f"importance {n}": (figures.importance, n, found)
        for n, found in list(rises.items())[:LEADERS]
    }
    table = pd.DataFrame(rises).rename_axis("feature").reset_index()
    text = ["Permutation importance. Features that repeat each other share it out between them."]
    return Section(
        "Feature importance",
        text,
        [Table("importance", table, folded=True)] if rises else [],
        charts,
    )
