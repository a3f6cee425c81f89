"""IBTrACS v4. One agency's winds are read, because WMO_WIND mixes averaging periods."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

import zoo
from zoo_tracks import IbtracsParams

MINUTES = {"usa": 1, "cma": 2, "newdelhi": 3}
MINUTES |= dict.fromkeys(["tokyo", "hko", "kma", "reunion", "bom", "nadi", "wellington"], 10)
OTHER_NAMES = {"jma": "tokyo", "nhc": "usa", "jtwc": "usa", "imd": "newdelhi"}
REQUIRED = ("sid", "iso_time", "lat", "lon")


class Ibtracs(IbtracsParams):
    def recognises(self, path: Path, head: bytes) -> bool:
        if head.startswith(zoo.netcdf.SIGNATURES):
            return {"sid", "numobs", "wmo_wind"} <= zoo.netcdf.names_in(path)
        return bool(zoo.tables.find_header(head.decode("utf-8-sig", "replace"), REQUIRED))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        agency = OTHER_NAMES.get(self.agency.lower(), self.agency.lower())
        if agency not in MINUTES:
            raise zoo.ZooError(zoo.unknown("IBTrACS agency", self.agency, [*MINUTES, *OTHER_NAMES]))
        wanted = [
            *REQUIRED,
            "name",
            "track_type",
            "usa_atcf_id",
            f"{agency}_wind",
            f"{agency}_pres",
        ]
        table = pd.concat([_columns(path, wanted) for path in paths], ignore_index=True)
        table = table.reindex(columns=[*wanted, "time"])
        table = table[~table["track_type"].astype(str).str.lower().str.contains("spur")]
        wind, pressure = (
            table[f"{agency}_{n}"].astype(float).where(lambda v: v > 0) for n in ("wind", "pres")
        )
        if wind.isna().all():
            raise zoo.ZooError(
                f"{paths[0]} has no winds from '{agency}'; choose another with --agency"
            )
        atcf = table["usa_atcf_id"].replace("", None).groupby(table["sid"]).transform("first")
        is_shared = table["sid"].groupby(atcf).transform("nunique") > 1
        track = table[["time", "lat", "name"]].assign(
            storm_id=np.where(is_shared | atcf.isna(), table["sid"], atcf),
            alias=table["sid"],
            lon=zoo.geography.wrap(table["lon"]),
            wind_kt=wind,
            pressure_hpa=pressure,
        )
        return zoo.Source(track, "track", zoo.WindStandard(agency.upper(), MINUTES[agency]))


def _columns(path: Path, wanted: list[str]) -> pd.DataFrame:
    with path.open("rb") as file:
        is_netcdf = file.read(8).startswith(zoo.netcdf.SIGNATURES)
    return _from_netcdf(path, wanted) if is_netcdf else _from_csv(path, wanted)


def _from_csv(path: Path, wanted: list[str]) -> pd.DataFrame:
    """Only the wanted columns are parsed: the whole archive has 174, and 700,000 rows."""
    text = zoo.read_text(path)
    line, separator, names = zoo.tables.find_header(text, REQUIRED) or (0, ",", [])
    columns = [names.index(name) for name in wanted if name in names]
    table = pd.read_csv(
        io.StringIO(text), sep=separator, skiprows=line + 1, header=None, names=range(len(names)),
        usecols=columns, index_col=False, dtype=str, keep_default_na=False, na_values=["", " "],
        skip_blank_lines=False,
    ).rename(columns=dict(enumerate(names)))  # fmt: skip
    table.index += line + 2
    table = table.dropna(subset="sid").rename(columns={"iso_time": "time"})  # drops the units row
    numbers = [name for name in wanted if name.endswith(("_wind", "_pres"))]
    return zoo.tables.parse_columns(path, table, ["time"], numbers)


def _from_netcdf(path: Path, wanted: list[str]) -> pd.DataFrame:
    with zoo.netcdf.opened(path) as file:
        counts = np.asarray(file["numobs"][:])
        real = np.arange(file["time"].shape[1]) < counts[:, None]
        columns = {"time": zoo.netcdf.times(file["time"], real)}
        for name in set(wanted) & file.variables.keys() - {"iso_time"}:
            values = (
                zoo.netcdf.text(file[name])
                if file[name].dtype.kind == "S"
                else zoo.netcdf.numbers(file[name])
            )
            columns[name] = np.repeat(values, counts) if values.ndim == 1 else values[real]
    return pd.DataFrame(columns).round({"lat": 4, "lon": 4})
