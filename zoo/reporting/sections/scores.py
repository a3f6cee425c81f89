"""The sections that rank the techniques."""

import numpy as np
import pandas as pd

from zoo.evaluation.standings import Standings
from zoo.interfaces import ComparisonTable
from zoo.reporting import figures
from zoo.reporting.content import Section, Table
from zoo.reporting.sections.choosing import leaders_of, references_of
from zoo.results.folder import Aspect


def leaderboard(standings: Standings) -> Section:
    board = standings.leaderboard()
    shown = _readable(board).assign(**{"validation RMSE": board["validation_rmse"]})
    notes = dict.fromkeys(
        note for each in standings.results.values() for note in each.info["notes"]
    )
    text = [f"{standings.caption}.", *standings.verdicts(), *notes]
    text += [f"Skipped {count:,} rows: {why}." for why, count in standings.data["skipped"].items()]
    charts = {"ranking": (figures.ranking, board)} if len(board) > 1 else {}
    return Section("Leaderboard", text, [Table("leaderboard", board, shown)], charts, wide=True)


def _readable(board: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "strategy": board["name"],
            "RMSE": board["rmse"],
            "95% interval": _span(board["rmse_low"], board["rmse_high"]),
            "MAE": board["mae"],
            "MAPE %": board["mape"],
            "bias": board["bias"],
            "R": board["r"],
        }
    )


def _span(low: pd.Series, high: pd.Series) -> list[str]:
    return ["" if np.isnan(a) else f"{a:.2f} to {b:.2f}" for a, b in zip(low, high, strict=True)]


def differences(standings: Standings) -> Section:
    comparison = standings.comparison
    text = [
        "Uncertainty is counted in storms, not frames. A difference is called real when its 95%"
        " interval excludes zero and the lead is also steady from storm to storm, by a test that"
        " allows for the number of techniques. Among equally good techniques, any such claim is"
        " made at most one time in twenty."
    ]
    if len(comparison.names) < 2:
        return Section("Differences", text)
    pairs, best = comparison.differences(), leaders_of(standings)[0]
    own = pairs[(pairs["better"] == best) | (pairs["worse"] == best)]
    shown = own[["better", "worse"]].assign(
        **{"RMSE gain": own["gain"], "95% interval": _span(own["gain_low"], own["gain_high"])},
        verdict=np.where(own["real"], "real", "could be chance"),
    )
    tables = [Table("paired differences", pairs, shown, folded=len(shown) > 8)]
    if references := references_of(standings):
        reference, hours = comparison.names.index(references[0]), standings.data["cadence_hours"]
        for name, component in standings.catalogue.of_kind("comparison").items():
            maker: ComparisonTable = component.build()
            table = maker.compare(comparison.errors, reference, hours)
            table.insert(0, "name", comparison.names)
            tables.append(Table(name, table, folded=True))
            text.append(maker.about)
    return Section("Differences", text, tables)


def targets(standings: Standings) -> Section:
    return _further("Other targets", standings, [a for a in standings.further if not a.corpus])


def corpora(standings: Standings) -> Section:
    return _further("Each corpus", standings, [a for a in standings.further if a.corpus])


def _further(title: str, standings: Standings, aspects: list[Aspect]) -> Section:
    section = Section(title, [])
    for aspect in aspects:
        comparison, board = standings.further[aspect], standings.further_leaderboard(aspect)
        caption = f"{standings.further_caption(aspect)}."
        section.text.append(" ".join([caption, *standings.further_verdicts(aspect)]))
        shown = _readable(board).join(board.filter(["coverage", "width"]))
        section.tables.append(Table(f"scores of {aspect.name}", board, shown))
        best = comparison.names[0]
        points = comparison.estimates[best].to_numpy(), comparison.truth
        recipe = figures.scatter, f"{best}: {aspect.name}", *points, aspect.target.unit
        section.figures[f"scatter of {aspect.name}"] = recipe
    return section
