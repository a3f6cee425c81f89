"""The latest fixes of active storms: NHC's list for its basins, and TCVitals for all."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

import zoo
from zoo_tracks.names import with_names
from zoo_tracks.tcvitals import TcVitals

NHC_LIST = "https://www.nhc.noaa.gov/CurrentStorms.json"
VITALS = (
    "https://nomads.ncep.noaa.gov/pub/data/nccf/com/gfs/prod"
    "/gfs.{0:%Y%m%d}/{0:%H}/{1}/gfs.t{0:%H}z.syndata.tcvitals.tm00"
)
VITALS_FOLDERS = ("atmos", "obs")  # it is due to move
CYCLE, STALE = pd.Timedelta(hours=6), pd.Timedelta(hours=12)
CYCLES = 8  # how far back to look
EXERCISE = re.compile(r"\w+\W+8\d[A-Z]\b")
ATCF_ID = re.compile(r"(AL|EP|CP|WP|IO|SH|SL)(\d\d)(\d{4})(-\d)?")
COLUMNS = ["storm_id", "name", "time", "lat", "lon", "wind_kt", "pressure_hpa"]
RENUMBERED_KM = 300


def now() -> pd.Timestamp:
    return pd.Timestamp.now("UTC").tz_localize(None)


def is_invest(storm_id: str) -> bool:
    return storm_id[2] == "9"


def storms(hosts: zoo.Hosts) -> list[zoo.ActiveStorm]:
    fixes = _joined([_noting_age(hosts, "NHC's list", _listed(hosts)), _newest_vitals(hosts)])
    latest = fixes.groupby("storm_id").last().reset_index().fillna({"name": ""})
    found = [zoo.ActiveStorm(*row) for row in latest[COLUMNS[:5]].itertuples(index=False)]
    return [storm for storm in found if not any(_became(storm, other) for other in found)]


def recent_fixes(hosts: zoo.Hosts, storm_id: str) -> pd.DataFrame:
    """One storm's, of the last two days and in order."""
    tables = [_vitals_in(path) for _, path in _cycles(hosts)]
    if storm_id[:2] in ("AL", "EP", "CP"):
        tables.append(_listed(hosts))
    fixes = _joined(tables)
    return fixes[fixes["storm_id"] == storm_id].drop_duplicates("time")


def _became(storm: zoo.ActiveStorm, other: zoo.ActiveStorm) -> bool:
    """One feed may still list the invest that the other has renumbered."""
    km = zoo.geography.distance_km(storm.lat, storm.lon, other.lat, other.lon)
    return is_invest(storm.storm_id) and not is_invest(other.storm_id) and km < RENUMBERED_KM


def _joined(tables: list[pd.DataFrame]) -> pd.DataFrame:
    held = [table.reindex(columns=COLUMNS) for table in tables if len(table)]
    if not held:
        return pd.DataFrame(columns=COLUMNS)
    fixes = pd.concat(held, ignore_index=True).astype({"name": object})
    return fixes.sort_values("time", kind="stable")


def _noting_age(hosts: zoo.Hosts, feed: str, fixes: pd.DataFrame) -> pd.DataFrame:
    if len(fixes) and now() - (newest := fixes["time"].max()) > STALE:
        hosts.notes.append(f"{feed} is stale: its newest fix is of {newest:%Y-%m-%d %H:%M} UTC")
    return fixes


def _listed(hosts: zoo.Hosts) -> pd.DataFrame:
    if path := hosts.file(NHC_LIST, _list_in):
        return _list_in(path, hosts.notes)
    hosts.notes.append("NHC's list of active storms cannot be had")
    return _joined([])


def _list_in(path: Path, notes: list[str] | None = None) -> pd.DataFrame:
    try:
        entries = json.loads(zoo.read_text(path))["activeStorms"] + []
    except (ValueError, KeyError, TypeError) as error:
        raise zoo.ZooError(f"{path} is no list of storms") from error
    rows = [row for entry in entries if (row := _entry(entry))]
    if notes is not None and len(rows) < len(entries):
        notes.append(f"NHC's list has {len(entries) - len(rows)} storms that cannot be read")
    return with_names(pd.DataFrame(rows, columns=COLUMNS))


def _entry(entry: dict[str, str]) -> tuple[object, ...] | None:
    try:
        storm_id, time = entry["id"].upper(), pd.to_datetime(entry["lastUpdate"], utc=True)
        lat, lon = float(entry["latitudeNumeric"]), float(entry["longitudeNumeric"])
        time = time.tz_localize(None).floor("min")
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    if not (ATCF_ID.fullmatch(storm_id) and abs(lat) <= 90 and abs(lon) <= 360) or pd.isna(time):
        return None
    texts = [str(entry.get(name)) for name in ("intensity", "pressure")]
    wind, pressure = pd.to_numeric(texts, errors="coerce")
    return storm_id, entry.get("name"), time, lat, zoo.geography.wrap(lon), wind, pressure


def _newest_vitals(hosts: zoo.Hosts) -> pd.DataFrame:
    for cycle, path in _cycles(hosts):
        fixes = _noting_age(hosts, "TCVitals", _vitals_in(path))
        if fixes.empty and now() - cycle > STALE:
            hosts.notes.append(f"TCVitals is stale: its newest file is of {cycle:%Y-%m-%d %H} UTC")
        return fixes
    hosts.notes.append("TCVitals cannot be had, so storms outside NHC's basins are unknown")
    return _joined([])


def _cycles(hosts: zoo.Hosts) -> Iterator[tuple[pd.Timestamp, Path]]:
    """The files that exist, newest first."""
    for back in range(CYCLES):
        cycle = now().floor(CYCLE) - back * CYCLE
        urls = (VITALS.format(cycle, folder) for folder in VITALS_FOLDERS)
        paths = (hosts.file(url, _vitals_in, final=back > 2) for url in urls)
        if path := next(filter(None, paths), None):
            yield cycle, path


def _vitals_in(path: Path) -> pd.DataFrame:
    lines = zoo.read_text(path).splitlines()
    if all(EXERCISE.match(line) or not line.strip() for line in lines):
        return _joined([])
    return _joined([source.table for source in TcVitals().read([path])])
