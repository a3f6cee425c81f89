"""The sections on single storms."""

from functools import partial

import pandas as pd

from zoo.evaluation.standings import Standings
from zoo.reporting.content import Chart, Section, Table, Tile
from zoo.reporting.figures import limits_of
from zoo.reporting.frames import BLACK_KELVIN, HALF_WIDTH_KM, WHITE_KELVIN
from zoo.reporting.sections.choosing import (
    LEADERS,
    Storms,
    leaders_of,
    pictured_leaders,
    references_of,
    worst_frames_of,
)
from zoo.reporting.sections.explaining import counted, left_out
from zoo.reporting.sections.groups import CELLS, rmse_and_bias
from zoo.reporting.series import StormCharts
from zoo.reporting.worst import frames_on_sheet, sheet_for_print
from zoo.results.folder import WORST
from zoo.storms.targets import INTERVAL, TRUTH
from zoo.storms.wind import to_whole


def time_series(standings: Standings, storms: Storms) -> Section:
    names = leaders_of(standings)[:2] + references_of(standings)[:3]
    series = {name: standings.series[name] for name in names}
    band = standings.tables[storms.leader].filter(INTERVAL)
    highest = limits_of(standings.rows[TRUTH], band, *series.values())[1]
    charts = StormCharts(series, band, highest)
    text = [f"Worst first, by the RMSE of {storms.leader}. The plots share a scale of wind."]
    if not band.columns.empty:
        text[0] += f" The band is the 90% interval of {storms.leader}."
    if len(storms.anchors) < len(storms.rows):
        text.append(
            f"Of {len(storms.rows)} test storms, {len(storms.anchors)} are drawn: the worst and"
            " the strongest. The table has every one that was scored."
        )
    text += left_out(standings.comparison.names, names, "to keep the plots clear (see the table)")
    section = Section("Storms", text, [_by_storm(standings, storms)], charts_in_view=6)
    for storm, anchor in storms.anchors.items():
        draw = partial(charts.draw, storms.title(storm), storms.rows[storm])
        section.charts.append(Chart(f"storm {storm}", _caption(storm, storms), draw, anchor))
    return section


def _caption(storm: str, storms: Storms) -> str:
    if storm not in storms.rmse.index:
        return f"{storms.title(storm)}: it has no shared case, and is not scored."
    peak, rmse = to_whole(storms.peaks[storm]), storms.rmse[storms.leader][storm]
    cases = counted(storms.cases[storm], "case")
    return f"{storms.title(storm)}: peak {peak:.0f} kt, RMSE {rmse:.1f} kt over {cases}."


def _by_storm(standings: Standings, storms: Storms) -> Table:
    scores = standings.comparison.breakdown(standings.groups["storm"])
    order = pd.Index([storm for storm in storms.worst_first if storm in storms.rmse.index])
    facts = {
        "peak (kt)": to_whole(storms.peaks[order]).astype(int),
        "cases": storms.cases[order],
    }
    cells = rmse_and_bias(scores, standings.comparison.names).loc[order]
    titles = pd.Series(order.map(storms.title), order, name="storm")
    shown = pd.concat([titles, cells, pd.DataFrame(facts)], axis="columns")
    caption = f"{CELLS}, for {counted(len(order), 'test storm')}. The peak is the best track's."
    links = {storms.title(storm): anchor for storm, anchor in storms.anchors.items()}
    content = scores.assign(storm=scores["group"].map(storms.title))
    return Table("by storm", caption, content, shown, links=links, folded=True)


def worst_frames(standings: Standings, storms: Storms) -> Section:
    pictured = pictured_leaders(standings)
    text = [
        "The largest error in each of the storms with the largest errors. Frames are infrared and"
        f" {2 * HALF_WIDTH_KM} km wide. White is {WHITE_KELVIN} K, black is {BLACK_KELVIN} K, and"
        " pink is missing. A strategy that makes an analysis, such as Dvorak's, draws that in its"
        " own shades and width.",
        *left_out(leaders_of(standings), pictured, "for want of frames"),
        *left_out(pictured, pictured[:LEADERS], "to save room"),
    ]
    section = Section("Worst frames", text, charts_in_view=1)
    for name in pictured[:LEADERS]:
        result = standings.results[name]
        rows = worst_frames_of(result)
        frames = frames_on_sheet(result.folder / WORST, len(rows))
        tiles = []
        for row, jpeg in zip(rows.itertuples(), frames, strict=True):
            estimate, truth = to_whole(row.estimate_kt), to_whole(row.best_track_kt)
            winds = f"estimate {estimate:.0f} kt, best track {truth:.0f} kt"
            lines = [f"{row.time:%Y-%m-%d %H:%M} UTC", winds]
            link = storms.anchors.get(row.storm_id, "")
            tiles.append(Tile(jpeg, storms.title(row.storm_id), lines, link))
        title = f"Worst frames of {name}"
        draw = partial(sheet_for_print, title, tiles)
        section.charts.append(Chart(f"worst frames {name}", title, draw, tiles=tiles))
    return section
