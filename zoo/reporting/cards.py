"""What the live page says of one storm, as text and pictures that can be kept between runs."""

import base64
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

import pandas as pd

from zoo.compose.outputs import REASON, WARNING
from zoo.dataset.dataset import Dataset
from zoo.reporting import panels
from zoo.reporting.canvas import new_axes, rendered, styled
from zoo.reporting.frames import draw_with_key, last_pictured
from zoo.results import wording
from zoo.results.applying import Applied
from zoo.storms.source import LEARNED_FROM
from zoo.storms.targets import ESTIMATE, TRUTH, WIND, Quantity

RECENT_FIX = pd.Timedelta(hours=9)
DISAGREEMENT_KT = 15
DOTS_PER_INCH = 170  # for a phone's screen


@dataclass(frozen=True)
class Line:
    """One target: the model's estimate and interval, and the second opinion's estimate."""

    words: str
    value: str
    interval: str
    parts: str
    beside: str


@dataclass(frozen=True)
class Card:
    storm_id: str
    title: str
    model: str
    beside: str  # the second opinion's name
    standard: str
    cadence_hours: float
    latest: datetime  # the time of the last row
    reason: str  # why that has no estimate
    warnings: list[str]
    # These belong to the last row that has an estimate, or else to the last of all.
    time: datetime
    place: str
    wind: str
    interval: str
    category: str
    trend: list[str]
    lines: list[Line]
    # Of the whole record.
    earlier_notes: list[str]
    chart: str  # PNG, in base 64
    picture: str  # JPEG, likewise; empty if there is none
    picture_time: datetime | None


def card_of(applied: Applied, beside: pd.DataFrame | None, targets: Iterable[Quantity]) -> Card:
    """From one storm's estimates, and those of a second opinion for the same rows."""
    rows, data = applied.table, applied.data
    shown = rows[ESTIMATE].last_valid_index()
    shown = rows.index[-1] if shown is None else shown
    row, other = rows.loc[shown], pd.Series() if beside is None else beside.loc[shown]
    other_name = "" if beside is None else beside.attrs["model"]
    lines = [_line(row, other, target) for target in targets]
    pictured = last_pictured(rows, data)
    with styled():
        chart = _chart(applied, beside)
        picture = "" if pictured is None else _picture(data, pictured)
    return Card(
        storm_id=row["storm_id"],
        title=wording.storm_title(rows),
        model=rows.attrs["model"],
        beside=other_name,
        standard=str(applied.wind),
        cadence_hours=data.cadence_hours,
        latest=_utc(rows["time"].iloc[-1]),
        reason=rows[REASON].iloc[-1],
        warnings=[
            *_disagreements(rows.loc[:shown], other, other_name),
            *_warnings(row, other, other_name),
        ],
        time=_utc(row["time"]),
        place=_place(row),
        wind=wording.number(row[ESTIMATE], WIND),
        interval=wording.interval(row, WIND),
        category=row["category"],
        trend=wording.changes(row),
        lines=[line for line in lines if line.value or line.beside],
        earlier_notes=[text for text, _ in panels.notes_of(rows[:-1], letters=1000)],
        chart=chart,
        picture=picture,
        picture_time=None if pictured is None else _utc(rows["time"][pictured]),
    )


def _utc(time: pd.Timestamp) -> datetime:
    return datetime.combine(time.date(), time.time(), UTC)


def _line(row: pd.Series, other: pd.Series, target: Quantity) -> Line:
    def value(of: pd.Series) -> str:
        number = wording.number(of.get(target.estimate), target)
        return number and f"{number} {target.unit}"

    if target.zero_below_kt and row.get(target.estimate) == 0:
        return Line(target.words, "none", "", "", value(other))
    details = wording.interval(row, target), wording.parts(row, target)
    return Line(target.words, value(row), *details, value(other))


def _disagreements(rows: pd.DataFrame, other: pd.Series, other_name: str) -> list[str]:
    """Of the last row. A live picture is later than the track, so its latest wind serves."""
    row, opinions, found = rows.iloc[-1], {other_name: other.get(ESTIMATE)}, []
    recent = (
        rows[rows["time"] >= row["time"] - RECENT_FIX].reindex(columns=["time", TRUTH]).dropna()
    )
    for time, wind in recent.to_numpy()[-1:]:
        opinions["the track" if time == row["time"] else f"the track at {time:%H:%M}"] = wind
    for name, wind in opinions.items():
        if pd.notna(wind) and pd.notna(row[ESTIMATE]):
            theirs, ours = (int(wording.number(each, WIND)) for each in (wind, row[ESTIMATE]))
            if abs(theirs - ours) >= DISAGREEMENT_KT:
                gap = f"{abs(theirs - ours)} kt {'higher' if theirs > ours else 'lower'}"
                found.append(f"Disagreement: {name} gives {theirs} kt, which is {gap}")
    return found


def _warnings(row: pd.Series, other: pd.Series, other_name: str) -> list[str]:
    own = [text for text in row[WARNING].split("; ") if text]
    if row.get(LEARNED_FROM):
        own.append("the model learned from this storm")
    theirs = [text for text in other.get(WARNING, "").split("; ") if text and text not in own]
    found = [f"Warning: {text}" for text in own] + [f"{other_name}: {text}" for text in theirs]
    if other.get(REASON, "") not in ("", row[REASON]):
        found.append(f"{other_name} has no estimate: {other[REASON]}")
    return found


def _place(row: pd.Series) -> str:
    lat, lon = row.get("lat"), row.get("lon")
    if pd.isna(lat) or pd.isna(lon):
        return ""
    place = f"{abs(lat):.1f}°{'S' if lat < 0 else 'N'} {abs(lon):.1f}°{'W' if lon < 0 else 'E'}"
    origin = row.get("centre")
    return f"{place} ({origin})" if pd.notna(origin) and origin else place


def _chart(applied: Applied, beside: pd.DataFrame | None) -> str:
    rows, others = applied.table, list(applied.data.references)
    if beside is not None:
        others.insert(0, beside.attrs["model"])
        rows = rows.assign(**{others[0]: beside[ESTIMATE]})
    axes = new_axes(y="kt", size=(3.9, 2.9), left=0.55)
    panels.draw_wind(axes, rows, others, applied.table.attrs["model"])
    for part in (axes, axes.figure):  # the page gives it a light or a dark ground
        part.patch.set_alpha(0)
    return _encoded(axes.figure, "png")


def _picture(data: Dataset, row: int) -> str:
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context("dark_background"):
        figure = Figure((3.4, 4.1))
        draw_with_key(figure.add_axes((0, 0.7 / 4.1, 1, 3.4 / 4.1)), data, row)
        return _encoded(figure, "jpg")


def _encoded(figure: Any, form: str) -> str:
    return base64.b64encode(rendered(figure, form, DOTS_PER_INCH)).decode()
