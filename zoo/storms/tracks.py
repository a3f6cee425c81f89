"""Joins observations to best tracks: identity, position and labels."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from zoo.base.columns import Array, text_column
from zoo.base.errors import ZooError
from zoo.storms.geography import distance_km, wrap
from zoo.storms.source import EARLIER_WIND, Source
from zoo.storms.targets import STANDARD_TARGETS, Quantity, with_parts
from zoo.storms.times import hours_of
from zoo.storms.wind import WindStandard, common_standard, for_comparison

MATCH_KM = 150
EXTRAPOLATE_HOURS = 6
LONGEST_GAP_HOURS = 24
SAME_TIME_HOURS = 0.25  # a scan is named for a nominal time, up to this far from its own
RECENT_FIX_HOURS = 12
GUESSED = ("forecast", "extrapolated")
TYPED = "typed"  # a centre from no official best track


def interpolate(hours: Array, fix_hours: Array, values: Array) -> Array:
    """Linear between neighbouring fixes: NaN outside them, beside a missing one or in a gap."""
    after = np.searchsorted(fix_hours, hours).clip(max=len(fix_hours) - 1)
    before = np.where(fix_hours[after] == hours, after, after - 1)
    span = fix_hours[after] - fix_hours[before]
    share = (hours - fix_hours[before]) / np.where(span > 0, span, 1)
    inside = (before >= 0) & (hours <= fix_hours[-1]) & (span <= LONGEST_GAP_HOURS)
    return np.where(inside, values[before] + share * (values[after] - values[before]), np.nan)


def at_same_time(hours: Array, fix_hours: Array, values: Array) -> Array:
    """The value of a fix within minutes of each time; NaN if there is none."""
    first = np.searchsorted(fix_hours, hours - SAME_TIME_HOURS).clip(max=len(fix_hours) - 1)
    return np.where(np.abs(fix_hours[first] - hours) <= SAME_TIME_HOURS, values[first], np.nan)


class Tracks:
    """Best tracks in one wind standard, with any forecast positions."""

    def __init__(
        self,
        sources: Sequence[Source],
        wind: WindStandard | None = None,
        conversion: str | None = None,
        targets: Iterable[Quantity] = STANDARD_TARGETS,
    ) -> None:
        tracks = [source for source in sources if source.kind != "forecast"]
        present = {"wind_kt", "pressure_hpa"}.union(*(source.table.columns for source in tracks))
        self.label_names = [each.label for each in with_parts(targets) if each.label in present]
        labelled = [source.wind or WindStandard() for source in tracks if source.has_winds]
        self.wind = common_standard(labelled, wind, conversion)
        tables = [pd.DataFrame({"storm_id": [], "time": pd.to_datetime([]).as_unit("s")})]
        earlier: set[str] = set()
        self.typed: set[str] = set()  # the storms whose track is not official
        for source in tracks:
            table = source.table.reindex(
                columns=["storm_id", "time", "lat", "lon", "alias", "name", *self.label_names]
            )
            if source.has_winds:
                winds = table["wind_kt"].to_numpy(float)
                table["wind_kt"] = for_comparison(winds, source.wind, self.wind, conversion)
            tables.append(table[~table["storm_id"].isin(earlier)])  # the first file wins
            if source.is_typed:
                self.typed.update(tables[-1]["storm_id"].unique())
            earlier.update(table["storm_id"].unique())
        table = pd.concat(tables[1:] or tables).drop_duplicates(["storm_id", "time"])
        self.table = table.sort_values(["storm_id", "time"], ignore_index=True)
        self.hours = hours_of(self.table["time"])
        self.rows: dict[str, Array] = self.table.groupby("storm_id").indices
        self.forecasts = {
            storm: table
            for source in sources
            if source.kind == "forecast"
            for storm, table in source.table.groupby("storm_id")
        }
        self.has_labels = bool(labelled)

    def values(self, storm: str, name: str) -> tuple[Array, Array]:
        rows = self.rows[storm]
        return self.hours[rows], np.asarray(self.table[name].to_numpy(float)[rows])

    def labels(self, storm: str, hours: Array) -> Array:
        """(row, label) in the order of `label_names`."""
        if storm not in self.rows:
            return np.full((len(hours), len(self.label_names)), np.nan)
        columns = []
        for name in self.label_names:
            fixes = self.values(storm, name)
            between = interpolate(hours, *fixes)
            columns.append(np.where(np.isnan(between), at_same_time(hours, *fixes), between))
        return np.stack(columns, axis=1)

    def earlier_wind(self, storm: str, hours: Array) -> Array:
        """The wind of the last fix before each time, if that is recent."""
        if storm not in self.rows:
            return np.full(len(hours), np.nan)
        fix_hours, winds = self.values(storm, "wind_kt")
        last = np.searchsorted(fix_hours, hours - SAME_TIME_HOURS) - 1
        is_recent = (last >= 0) & (hours - fix_hours[last] <= RECENT_FIX_HOURS)
        return np.where(is_recent, winds[last], np.nan)

    def path(self, storm: str) -> tuple[Array, Array]:
        (hours, lat), (_, lon) = self.values(storm, "lat"), self.values(storm, "lon")
        return _path(hours, lat, lon)

    def centres(self, storm: str, hours: Array) -> tuple[Array, Array, Array]:
        """Latitude, longitude, and where each came from: track, typed, forecast or extrapolated."""
        position, origin = np.full((2, len(hours)), np.nan), np.full(len(hours), "", object)

        def fill(found: Array, name: str) -> None:
            new = np.isnan(position[0]) & ~np.isnan(found[0])
            position[:, new], origin[new] = found[:, new], name

        fix_hours, fixes = np.empty(0), np.empty((2, 0))
        track = TYPED if storm in self.typed else "track"
        if storm in self.rows:
            fix_hours, fixes = self.path(storm)
        if len(fix_hours):
            fill(np.stack([interpolate(hours, fix_hours, axis) for axis in fixes]), track)
            fill(np.stack([at_same_time(hours, fix_hours, axis) for axis in fixes]), track)
        if storm in self.forecasts:  # the newest issued by each time, unless a fix is much newer
            last_fix = np.r_[-np.inf, fix_hours][np.searchsorted(fix_hours, hours, "right")]
            for issued, forecast in reversed(list(self.forecasts[storm].groupby("issued"))):
                leads = forecast.sort_values("time")
                lat, lon = leads[["lat", "lon"]].to_numpy(float).T
                lead_hours, path = _path(hours_of(leads["time"]), lat, lon)
                start = hours_of(pd.Series([issued]))[0]
                is_current = (hours >= start) & (last_fix - start <= RECENT_FIX_HOURS)
                when = np.where(is_current, hours, np.nan)
                fill(np.stack([interpolate(when, lead_hours, axis) for axis in path]), "forecast")
        if len(fix_hours) > 1:
            fill(extrapolate(hours, fix_hours, fixes), "extrapolated")
        return position[0], wrap(position[1]), origin

    def active(self, hours: Array) -> list[tuple[str, Array]]:
        """Each storm that may have a centre at some of these times, with those times' indices."""
        spans = self._spans[
            (self._spans["end"] >= hours.min()) & (self._spans["start"] <= hours.max())
        ]
        found = (
            (storm, np.flatnonzero((hours >= start) & (hours <= end)))
            for storm, start, end in spans.itertuples()
        )
        return [(storm, rows) for storm, rows in found if len(rows)]

    def identify(self, names: Sequence[str], hours: Array, lat: Array, lon: Array) -> str | None:
        """The track of one storm's rows: by identifier, or else by time and position."""

        def apart(storm: str, rows: Array | slice = slice(None)) -> float:
            km = distance_km(lat[rows], lon[rows], *self.centres(storm, hours[rows])[:2])
            return np.nan if np.isnan(km).all() else float(np.nanmedian(km))

        # Agencies number storms differently, so an identifier alone can name the wrong one.
        for name in names:
            storm = self.named(name)
            if storm and self._overlaps(storm, hours) and not apart(storm) > 2 * MATCH_KM:
                return storm
        near = [(km, s) for s, rows in self.active(hours) if (km := apart(s, rows)) <= MATCH_KM]
        return min(near)[1] if near else None

    def named(self, name: str) -> str | None:
        return name if name in self._spans.index else self._aliases.get(name.upper())

    @cached_property
    def names(self) -> dict[str, str]:
        """Of the storms that have one, such as Ida."""
        names = text_column(self.table, "name")
        return dict(zip(self.table["storm_id"][names != ""], names[names != ""], strict=True))

    def span(self, storm: str) -> tuple[float, float]:
        """The hours of its first and last fix, or of its forecasts if it has no fix."""
        if storm in self.rows:
            hours = self.hours[self.rows[storm]]
        else:
            hours = hours_of(self.forecasts[storm]["time"])
        return float(hours.min()), float(hours.max())

    def _overlaps(self, storm: str, hours: Array) -> bool:
        start, end = self._spans.loc[storm]
        return bool(hours.max() >= start - 240 and hours.min() <= end + 240)

    @cached_property
    def _spans(self) -> pd.DataFrame:
        times = pd.concat([self.table, *self.forecasts.values()])[["storm_id", "time"]]
        hours = pd.Series(hours_of(times["time"])).groupby(times["storm_id"].to_numpy())
        start, end = hours.min() - SAME_TIME_HOURS, hours.max() + EXTRAPOLATE_HOURS
        return pd.DataFrame({"start": start, "end": end})

    @cached_property
    def _aliases(self) -> dict[str, str]:
        pairs = self.table.reindex(columns=["alias", "storm_id"]).dropna().drop_duplicates()
        own = {storm.upper(): storm for storm in self._spans.index}
        return {alias.upper(): storm for alias, storm in pairs.to_numpy()} | own


def extrapolate(hours: Array, fix_hours: Array, fixes: Array) -> Array:
    """(lat, lon) rows that continue the last six hours' motion, a little way past the last fix."""
    base = max(int(np.searchsorted(fix_hours, fix_hours[-1] - 6, "right")) - 1, 0)
    motion = (fixes[:, -1] - fixes[:, base]) / (fix_hours[-1] - fix_hours[base])
    ahead = hours - fix_hours[-1]
    ahead = np.where((ahead > 0) & (ahead <= EXTRAPOLATE_HOURS), ahead, np.nan)
    return np.asarray(fixes[:, -1:] + motion[:, None] * ahead)


def _path(hours: Array, lat: Array, lon: Array) -> tuple[Array, Array]:
    """Hours and (lat, lon) rows, with longitudes running on across 180 degrees."""
    known = ~np.isnan(lat + lon)
    return hours[known], np.stack([lat[known], np.unwrap(lon[known], period=360)])


def place_wide(table: pd.DataFrame, tracks: Tracks) -> pd.DataFrame:
    """A row for each storm that has a centre at the time of each wide picture."""
    hours, parts = hours_of(table["time"]), [table.iloc[:0].assign(storm_id="")]
    for storm, rows in tracks.active(hours):
        has_centre = tracks.centres(storm, hours[rows])[2] != ""
        parts.append(table.iloc[rows[has_centre]].assign(storm_id=storm))
    return pd.concat(parts)


def attach(table: pd.DataFrame, tracks: Tracks) -> tuple[pd.DataFrame, list[str]]:
    """Give rows their track's identifier, name and labels, and its position where they have none.

    Also returns the storms that match no track.
    """
    lat, lon = table.reindex(columns=["lat", "lon"]).to_numpy(float, copy=True).T
    labels = table.reindex(columns=tracks.label_names).to_numpy(float, copy=True)
    earlier_wind = np.full(len(table), np.nan)
    origin = text_column(table, "centre").to_numpy(object, copy=True)
    ids, hours = table["storm_id"].to_numpy(object, copy=True), hours_of(table["time"])
    aliases, unmatched = text_column(table, "alias").to_numpy(), []
    for own, rows in table.groupby("storm_id").indices.items():
        names = [name for name in (own, aliases[rows[0]]) if name]
        storm = tracks.identify(names, hours[rows], lat[rows], lon[rows])
        if (likely := storm or tracks.named(own)) in tracks.rows:
            _refuse_other_clock(own, hours[rows], lat[rows], lon[rows], *tracks.path(likely))
        if storm is None:
            unmatched.append(own)
            continue
        ids[rows] = storm
        if tracks.has_labels:
            labels[rows] = tracks.labels(storm, hours[rows])
            earlier_wind[rows] = tracks.earlier_wind(storm, hours[rows])
        if len(unplaced := rows[np.isnan(lat[rows])]):
            lat[unplaced], lon[unplaced], origin[unplaced] = tracks.centres(storm, hours[unplaced])
    found = dict(zip(tracks.label_names, labels.T, strict=True)) | {EARLIER_WIND: earlier_wind}
    table = table.assign(storm_id=ids, lat=lat, lon=lon, **found)
    if (known := table["storm_id"].map(tracks.names)).notna().any():
        table["name"] = known.fillna(table["name"]) if "name" in table else known
    return table.assign(centre=origin) if (origin != "").any() else table, unmatched


def _refuse_other_clock(
    storm: str, hours: Array, lat: Array, lon: Array, fix_hours: Array, fixes: Array
) -> None:
    """Refuse rows that follow the track closely, but hours late or early, as local time does."""
    placed = np.flatnonzero(~np.isnan(lat + lon))
    if len(placed) < 3 or len(fix_hours) < 2 or np.ptp(hours[placed]) < 12:
        return
    rows = placed[:: 1 + len(placed) // 60]
    shifts = np.arange(-24, 24.1, 0.5)
    when = hours[rows] + shifts[:, None]
    track_lat, track_lon = (interpolate(when, fix_hours, axis) for axis in fixes)
    km = distance_km(lat[rows], lon[rows], track_lat, track_lon)  # as (shift, row)
    on_track = (~np.isnan(km)).sum(axis=1)
    misses = np.where(on_track >= max(3, len(rows) / 2), np.nansum(km, axis=1), np.inf)
    misses /= on_track.clip(1)
    best, as_given = misses.argmin(), misses[shifts == 0][0]
    # Real fixes scatter by some 30 km, often along the track, so a loose fit needs a long shift.
    fits_exactly = misses[best] < 5 and as_given > 15
    fits_loosely = misses[best] < 50 and 3 * misses[best] < as_given < np.inf
    if fits_exactly or (fits_loosely and abs(shifts[best]) >= 3):
        side = "earlier" if shifts[best] < 0 else "later"
        raise ZooError(
            f"the positions of {storm} fit the track {abs(shifts[best]):g} hours {side} than their"
            f" times say, to {misses[best]:.0f} km. If those are local times, give them in UTC,"
            " or with their zone, as in 2023-09-06T03:00+09:00"
        )
