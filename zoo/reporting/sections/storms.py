"""The sections on single storms."""

import numpy as np

from zoo.evaluation.standings import Standings
from zoo.reporting import figures
from zoo.reporting.content import Section
from zoo.reporting.sections.choosing import LEADERS, MOST_FIGURES, leaders_of, references_of
from zoo.results.folder import WORST


def time_series(standings: Standings) -> Section:
    names, charts = leaders_of(standings)[:2] + references_of(standings)[:3], {}
    storms = dict(list(standings.rows.groupby("storm_id")))
    strongest = sorted(
        storms, key=lambda storm: -np.nan_to_num(storms[storm]["best_track_kt"].max())
    )
    for storm in strongest[:MOST_FIGURES]:
        rows = storms[storm]
        series = {name: standings.series[name][rows.index] for name in names}
        band = standings.tables[names[0]].loc[rows.index]
        charts[f"storm {storm}"] = (figures.storm_series, storm, rows, series, band)
    text = [
        f"The {len(charts)} strongest of {len(storms)} test storms."
        if len(storms) > len(charts)
        else "Strongest first."
    ]
    return Section("Storms", text, figures=charts)


def worst_frames(standings: Standings) -> Section:
    files = {name: standings.results[name].folder / WORST for name in leaders_of(standings)}
    pictures = {
        f"Worst frames of {name}": file.read_bytes()
        for name, file in files.items()
        if file.exists()
    }
    text = ["The largest error in each of the storms with the largest errors."]
    return Section("Worst frames", text, figures=dict(list(pictures.items())[:LEADERS]), wide=True)
