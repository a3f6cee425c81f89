"""IBTrACS v4. One agency's winds are read, because WMO_WIND mixes averaging periods."""

from collections.abc import Collection, Sequence
from pathlib import Path

import pandas as pd

import zoo
from zoo_tracks import IbtracsParams, dates, ibtracs_csv, ibtracs_netcdf, sizes
from zoo_tracks.documents import Document
from zoo_tracks.names import with_names
from zoo_tracks.records import MISTYPED, Records

MINUTES = {"usa": 1, "cma": 2, "newdelhi": 3}
MINUTES |= dict.fromkeys(["tokyo", "hko", "kma", "reunion", "bom", "nadi", "wellington"], 10)
OTHER_NAMES = {"jma": "tokyo", "nhc": "usa", "jtwc": "usa", "imd": "newdelhi"}
WINDS = {f"{agency}_wind" for agency in [*MINUTES, "wmo"]}
LONGEST_R50, SHORTEST_R50 = "r50_long_nmi", "r50_short_nmi"
ONLY_POSITIONS = {"sid", "time", "lat", "lon", "name", "numobs", "storm", "date_time"}


def _is_ibtracs(names: Collection[str]) -> bool:
    if "sid" not in names and "usa_atcf_id" not in names:
        return False
    if "iso_time" in names:
        return True
    if "time" not in names or "storm_id" in names:
        return False
    return not WINDS.isdisjoint(names) or ONLY_POSITIONS.issuperset(names)


def _names(path: Path, head: bytes) -> Collection[str]:
    if head.startswith(zoo.netcdf.SIGNATURES):
        return zoo.netcdf.names_in(path)
    return ibtracs_csv.header(head.decode("utf-8-sig", "replace")).names


class Ibtracs(IbtracsParams):
    def recognises(self, path: Path, head: bytes) -> bool:
        return _is_ibtracs(_names(path, head))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        agency = OTHER_NAMES.get(self.agency.lower(), self.agency.lower())
        if agency not in MINUTES:
            raise zoo.ZooError(zoo.unknown("IBTrACS agency", self.agency, [*MINUTES, *OTHER_NAMES]))
        records = Records("IBTrACS")
        tables = [_table(records, records.add_document(path), agency) for path in paths]
        table = pd.concat(tables, ignore_index=True)
        has_wind_column = "wind_kt" in table
        table = table.reindex(columns=[*_columns((), agency), "document", "line"])
        table = records.without(table, table["storm_id"].isna(), "names no storm")
        table = records.possible(table)
        table, skipped = records.finish(records.without(table, dates.out_of_order(table), MISTYPED))
        table = table[~zoo.tables.text_column(table, "track_type").str.contains("spur", case=False)]
        labels = table[["wind_kt", "pressure_hpa"]].astype(float)
        if has_wind_column and not (labels["wind_kt"] > 0).any():
            raise zoo.ZooError(
                f"{paths[0]} has no winds from '{agency}'; choose another with --agency"
            )
        track = table[["time", "lat", "name", "lon"]].assign(
            storm_id=_identifiers(table), alias=table["storm_id"], **labels.where(labels > 0)
        )
        track = sizes.with_sizes(with_names(track), _sizes(table))
        wind = zoo.WindStandard(agency.upper(), MINUTES[agency])
        return zoo.Source(track, "track", wind, skipped=skipped)


def _columns(names: Collection[str], agency: str) -> dict[str, str]:
    """For each of our columns, the first of IBTrACS's that a file still has; or ''."""
    choices = {
        "storm_id": ["sid", "usa_atcf_id"],
        "time": ["time", "iso_time"],
        "lat": ["lat", f"{agency}_lat"],
        "lon": ["lon", f"{agency}_lon"],
        "wind_kt": [f"{agency}_wind"],
        "pressure_hpa": [f"{agency}_pres"],
        "name": ["name"],
        "track_type": ["track_type"],
        "atcf_id": ["usa_atcf_id"],
        sizes.RMW: [f"{agency}_rmw"],
        LONGEST_R50: [f"{agency}_r50_long"],
        SHORTEST_R50: [f"{agency}_r50_short"],
    }
    for ours in sizes.WIND_RADII:  # the netCDF form holds the four quadrants in one variable
        threshold, quadrant, _ = ours.split("_")
        choices[ours] = [f"{agency}_{threshold}_{quadrant}", f"{agency}_{threshold}"]
    columns = {}
    for ours, theirs in choices.items():
        present = [name for name in theirs if name in names]
        columns[ours] = present[0] if present else ""
    return columns


def _sizes(table: pd.DataFrame) -> pd.DataFrame:
    found = table[[sizes.RMW, *sizes.WIND_RADII, LONGEST_R50, SHORTEST_R50]].astype(float)
    found = found.where(found >= 0)
    found[sizes.MEAN_R50] = (found.pop(LONGEST_R50) + found.pop(SHORTEST_R50)) / 2
    return found


def _table(records: Records, document: Document, agency: str) -> pd.DataFrame:
    with document.path.open("rb") as file:
        head = file.read(2**16)
    names = _names(document.path, head)
    columns = {ours: theirs for ours, theirs in _columns(names, agency).items() if theirs}
    if "wind_kt" not in columns and not WINDS.isdisjoint(names):
        others = [each for each in MINUTES if f"{each}_wind" in names]
        advice = "WMO_WIND mixes averaging periods, so keep one agency's column"
        if others:
            advice = f"choose another with --agency: {', '.join(others)}"
        raise zoo.ZooError(f"{document} has no winds from '{agency}'; {advice}")
    if head.startswith(zoo.netcdf.SIGNATURES):
        return ibtracs_netcdf.read(document, columns)
    # In a table that was made from the netCDF form, such a column holds each quadrant in turn.
    all_quadrants = [f"{agency}_r{knots}" for knots in sizes.THRESHOLDS_KT]
    columns = {ours: theirs for ours, theirs in columns.items() if theirs not in all_quadrants}
    return ibtracs_csv.read(records, document, columns)


def _identifiers(table: pd.DataFrame) -> pd.Series:
    """A storm's ATCF identifier where it has one to itself, and otherwise its SID."""
    sid = table["storm_id"]
    atcf = table["atcf_id"].groupby(sid).transform("first")
    # An SID that only one row has is more likely mistyped than another storm's.
    is_shared = sid.where(sid.duplicated(keep=False)).groupby(atcf).transform("nunique") > 1
    return sid.where(is_shared | atcf.isna(), atcf)
