"""What a user types of pictures that cannot say it themselves: place, time, storm and scale."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd

from zoo.base.columns import text_column
from zoo.base.errors import ZooError, listed, unknown
from zoo.dataset.dataset import Dataset
from zoo.loading.centring import FARTHEST_MOVE_KM, moved
from zoo.storms.geography import offsets_km, wrap
from zoo.storms.source import Source
from zoo.storms.times import BadTime, parse_times
from zoo.storms.tracks import TYPED, Tracks

log = logging.getLogger(__name__)

Position = str | Sequence[float | str]
Time = str | datetime | np.datetime64

UNNAMED = "storm"
DEGREES = r"([+-]?\d+(?:\.\d*)?)\s*°?\s*"
POSITION = re.compile(rf"\s*{DEGREES}([NS]?)[\s,;/]+{DEGREES}([EW]?)\s*", re.IGNORECASE)
SAME_TIME = pd.Timedelta(hours=1)  # within which one position or time serves


def position_of(at: Position) -> tuple[float, float]:
    text = at if isinstance(at, str) else ",".join(map(_degrees, at))
    match = POSITION.fullmatch(text.replace("\N{MINUS SIGN}", "-"))
    if not match or any(match[n][0] == "-" and match[n + 1] for n in (1, 3)):
        raise ZooError(f"--at {text}: write LAT,LON in degrees, as in 15.2,-135 or 15.2N,135W")
    lat = float(match[1]) * (-1 if match[2].upper() == "S" else 1)
    lon = float(match[3]) * (-1 if match[4].upper() == "W" else 1)
    if abs(lat) > 90 or not -180 <= lon <= 360:
        raise ZooError(f"--at {text} is not on the globe: the latitude comes first")
    return lat, float(wrap(lon))


def _degrees(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:f}"


def times_of(values: object) -> pd.Series:
    """Naive UTC, from one or many of text, datetimes and datetime64."""
    times = pd.Series(np.atleast_1d(np.asarray(values)))
    if times.dtype.kind == "f" or times.isna().any():
        raise ZooError("every frame needs a time, as text or a datetime")
    try:
        return parse_times(times.astype(str).str.strip())
    except BadTime as error:
        raise ZooError(f"time: {error}") from error


@dataclass(frozen=True)
class Typed:
    at: tuple[float, float] | None = None
    time: pd.Timestamp | None = None
    storm: str | None = None
    km_per_pixel: float | None = None
    scale: str | Path | None = None

    @classmethod
    def of(
        cls,
        at: Position | None,
        time: Time | None,
        storm: str | None,
        km_per_pixel: float | None,
        scale: str | Path | None,
    ) -> "Typed":
        when = None if time is None else times_of(time)[0]
        return cls(None if at is None else position_of(at), when, storm, km_per_pixel, scale)

    @property
    def is_plain_picture(self) -> bool:
        return self.km_per_pixel is not None or self.scale is not None

    def before_tracks(self, sources: list[Source]) -> list[Source]:
        """Rows of the typed storm and time only, with a position for those that have none."""
        if self == NOTHING_TYPED or not any(len(each.table) for each in sources):
            return sources
        rows = pd.concat({n: each.table for n, each in enumerate(sources)})
        rows = self._at_the_time(self._of_the_storm(rows))
        if self.at:
            rows = self._placed(rows)
        return [
            replace(sources[n], table=table.dropna(axis=1, how="all").reset_index(drop=True))
            for n, table in rows.groupby(level=0)
        ]

    def among_placed(self, rows: pd.DataFrame, tracks: Tracks) -> pd.DataFrame:
        """The typed storm, among all that a track places in wide pictures."""
        if not self.storm or rows.empty:
            return rows
        is_it = is_called(rows, self.storm) | (rows["storm_id"] == tracks.named(self.storm))
        if not is_it.any():
            present = listed(rows["storm_id"].unique())
            raise ZooError(f"--storm: at that time the track has {present}, and no {self.storm}")
        return rows[is_it].reset_index(drop=True)

    def question_storm(self, rows: pd.DataFrame) -> None:
        if self.storm and not is_called(rows, self.storm).any():
            log.warning("by the track this is %s, not %s", rows["storm_id"].iloc[0], self.storm)

    def centred(self, data: Dataset) -> Dataset:
        """Pictures that came with a centre of their own are moved to the typed one."""
        if not self.at:
            return data
        if data.frames is None:
            raise ZooError("--at is the centre of a storm in a picture, and these are no pictures")
        moves = np.column_stack(offsets_km(data.column("lat"), data.column("lon"), *self.at))
        if (km := np.hypot(*moves.T).max()) > FARTHEST_MOVE_KM:
            lat, lon = data.table[["lat", "lon"]].iloc[0]
            raise ZooError(
                f"the picture is centred at {lat:.1f},{lon:.1f}, which is {km:.0f} km from --at;"
                " south and west are negative"
            )
        data = moved(data, moves)
        return replace(data, table=data.table.assign(centre=TYPED))

    def _of_the_storm(self, rows: pd.DataFrame) -> pd.DataFrame:
        if not self.storm or "storm_id" not in rows:
            return rows
        if (is_it := is_called(rows, self.storm)).any():
            return rows[is_it]
        storms = rows["storm_id"].dropna().unique()
        if len(storms) > 1:
            raise ZooError(f"--storm: {unknown('storm', self.storm, storms)}")
        own = text_column(rows, "name").iloc[0] or storms[0]
        log.warning("the input's storm is %s, and is renamed %s", own, self.storm)
        return rows.assign(storm_id=rows["storm_id"].mask(rows["storm_id"].notna(), self.storm))

    def _at_the_time(self, rows: pd.DataFrame) -> pd.DataFrame:
        """One picture takes the typed time. Of several, each storm's nearest is chosen."""
        if self.time is None:
            return rows
        apart = (rows["time"] - self.time).abs()
        if rows["time"].nunique() == 1:
            if apart.max() > SAME_TIME:
                log.warning("the file's own time, %s, is replaced", rows["time"].iloc[0])
            return rows.assign(time=self.time)
        if apart.min() > SAME_TIME:
            raise ZooError(
                f"--time: no picture lies within an hour of {self.time}; they run from"
                f" {rows['time'].min()} to {rows['time'].max()}"
            )
        nearest = apart.groupby(text_column(rows, "storm_id")).transform("min")
        chosen = rows[(apart == nearest) & (apart <= SAME_TIME)]
        first = chosen["time"].groupby(text_column(chosen, "storm_id")).transform("min")
        return chosen[chosen["time"] == first]  # of two that are equally near

    def _placed(self, rows: pd.DataFrame) -> pd.DataFrame:
        assert self.at
        storms = text_column(rows, "storm_id").replace("", self.storm or UNNAMED)
        if storms.nunique() > 1:
            raise ZooError(f"--at places one storm: give --storm one of {listed(storms.unique())}")
        if (span := rows["time"].max() - rows["time"].min()) > SAME_TIME:
            raise ZooError(
                f"--at is one position, and these pictures span {span / SAME_TIME:.3g} hours:"
                " choose one with --time, or give the storm's path with --track"
            )
        places = rows.reindex(columns=["lat", "lon"]).fillna({"lat": self.at[0], "lon": self.at[1]})
        return rows.assign(storm_id=storms, **places)


NOTHING_TYPED = Typed()


def is_called(rows: pd.DataFrame, storm: str) -> pd.Series:
    """By identifier or by name, which may have the storm's year after it."""
    wanted = " ".join(storm.upper().split())
    names = [text_column(rows, column).str.upper() for column in ("storm_id", "alias", "name")]
    names.append(names[-1] + " " + rows["time"].dt.year.astype(str))
    return pd.concat(names, axis=1).eq(wanted).any(axis=1)
