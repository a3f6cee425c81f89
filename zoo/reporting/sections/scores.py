"""The sections that rank the techniques."""

from functools import partial

import numpy as np
import pandas as pd

from zoo.evaluation.standings import Standings
from zoo.evaluation.uncertainty import FEWEST_STORMS
from zoo.evaluation.verdicts import ONE_SEED
from zoo.interfaces import ComparisonTable
from zoo.reporting import figures
from zoo.reporting.content import Chart, Section, Table
from zoo.reporting.sections.causes import causes_in_words
from zoo.reporting.sections.choosing import leaders_of, references_of
from zoo.reporting.sections.explaining import cases_in, left_out, marks
from zoo.results.folder import Aspect

SCORES = (
    "A case is one storm at one time. RMSE is the root-mean-square error against the best track,"
    " MAE the mean absolute error, MAPE that as a percentage, bias the mean of estimate minus best"
    " track, and R their correlation."
)


def leaderboard(standings: Standings) -> Section:
    board, comparison = standings.leaderboard(), standings.comparison
    shown = _readable(board, "kt").assign(**{"validation RMSE (kt)": board["validation_rmse"]})
    notes = dict.fromkeys(
        note for each in standings.results.values() for note in each.info["notes"]
    )
    text = [*standings.verdicts(), *causes_in_words(standings), *notes]
    text += [f"Skipped {count:,} rows: {why}." for why, count in standings.data["skipped"].items()]
    caption = [f"{standings.caption}.", SCORES, *marks(comparison.names)]
    if comparison.storms < FEWEST_STORMS:
        caption.append(f"An interval needs {FEWEST_STORMS} storms.")
    if board["validation_rmse"].isna().any():
        caption.append("Validation RMSE is blank where it was not measured on held-out storms.")
    section = Section("Leaderboard", text, [Table("leaderboard", " ".join(caption), board, shown)])
    if len(board) > 1:
        about = f"Dots are RMSE, and bars its 95% interval. {cases_in(comparison)}."
        section.charts.append(Chart("ranking", about, partial(figures.ranking, board)))
    return section


def _readable(board: pd.DataFrame, unit: str) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "strategy": board["name"],
            f"RMSE ({unit})": board["rmse"],
            "95% interval": _span(board["rmse_low"], board["rmse_high"]),
            f"MAE ({unit})": board["mae"],
            "MAPE (%)": board["mape"],
            f"bias ({unit})": board["bias"],
            "R": board["r"],
        }
    )


def _span(low: pd.Series, high: pd.Series) -> list[str]:
    return ["" if np.isnan(a) else f"{a:z.2f} to {b:z.2f}" for a, b in zip(low, high, strict=True)]


def leads(standings: Standings) -> Section:
    comparison = standings.comparison
    text = [
        "Uncertainty is counted in storms, not frames. A difference is called real when its 95%"
        " interval excludes zero and the lead is also steady from storm to storm, by a test that"
        " allows for the number of techniques. Among equally good techniques, any such claim is"
        " made at most one time in twenty."
    ]
    section = Section("Differences in score", text)
    if len(comparison.names) < 2:
        return section
    pairs, best = comparison.differences(), leaders_of(standings)[0]
    own = pairs[(pairs["better"] == best) | (pairs["worse"] == best)]
    is_ahead = own["better"] == best
    shown = pd.DataFrame(
        {
            "against": own["worse"].where(is_ahead, own["better"]),
            "lead (kt)": own["gain"].where(is_ahead, -own["gain"]),
            "95% interval": _span(
                own["gain_low"].where(is_ahead, -own["gain_high"]),
                own["gain_high"].where(is_ahead, -own["gain_low"]),
            ),
            "verdict": np.where(own["real"], "real", "could be chance"),
        }
    )
    caption = f"How much lower the RMSE of {best} is than each other's: {cases_in(comparison)}."
    if len(own) < len(pairs):
        text[0] += " The CSV has the other pairs too."
    section.tables.append(Table("paired differences", caption, pairs, shown, folded=len(own) > 8))
    if references := references_of(standings):
        reference, hours = comparison.names.index(references[0]), standings.data["cadence_hours"]
        for name, component in standings.catalogue.of_kind("comparison").items():
            maker: ComparisonTable = component.build()
            table = maker.compare(comparison.errors, reference, hours)
            table.insert(0, "name", comparison.names)
            caption = f"{maker.about} The reference is {references[0]}, and errors are in knots."
            section.tables.append(Table(name, caption, table, table, folded=True))
    return section


def targets(standings: Standings) -> Section:
    return _further("Other targets", standings, [a for a in standings.further if not a.corpus])


def corpora(standings: Standings) -> Section:
    return _further("Each corpus", standings, [a for a in standings.further if a.corpus])


def _further(title: str, standings: Standings, aspects: list[Aspect]) -> Section:
    about = (
        "Each plot is of the best strategy, and those of one quantity share a scale. A verdict"
        " compares these fits alone."
    )
    section = Section(title, [about])
    for aspect in aspects:
        comparison, target = standings.further[aspect], aspect.target
        if said := [each for each in standings.further_verdicts(aspect) if each != ONE_SEED]:
            section.text.append(f"For {aspect.corpus or target.words}, {' '.join(said)}")
        section.tables.append(_further_table(standings, aspect))
        alike = [standings.further[a] for a in aspects if a.target.base == target.base]
        limits = figures.limits_of(*(v for c in alike for v in (c.truth, c.estimates[c.names[0]])))
        best = comparison.names[0]
        points = comparison.estimates[best].to_numpy(), comparison.truth
        name, what = f"{best}: {aspect.name}", target.base.name
        draw = partial(figures.scatter, name, *points, limits, what, target.unit)
        caption = f"{standings.further_caption(aspect)}. The line marks a perfect estimate."
        section.charts.append(Chart(f"scatter of {aspect.name}", caption, draw))
    return section


def _further_table(standings: Standings, aspect: Aspect) -> Table:
    board, unit = standings.further_leaderboard(aspect), aspect.target.unit
    caption = [f"{standings.further_caption(aspect)}."]
    caption += left_out(leaders_of(standings), list(board["name"]), "for want of such estimates")
    shown = _readable(board, unit)
    if "coverage" in board:
        shown = shown.assign(coverage=board["coverage"], **{f"width ({unit})": board["width"]})
        caption.append("Coverage is the share of cases inside the 90% interval of that width.")
    return Table(f"scores of {aspect.name}", " ".join(caption), board, shown)
