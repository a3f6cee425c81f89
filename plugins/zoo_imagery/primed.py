"""TC PRIMED: the infrared image that comes with each microwave overpass."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import zoo
from zoo import Array, netcdf


class Primed:
    def recognises(self, path: Path, head: bytes) -> bool:
        return head.startswith(b"\x89HDF") and "overpass_storm_metadata" in netcdf.names_in(path)

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        return zoo.Source(pd.DataFrame(map(_row, paths)), wind=zoo.WindStandard("JTWC+NHC", 1))


def _row(path: Path) -> dict[str, Any]:
    def number(name: str) -> float:
        return float(np.ravel(netcdf.numbers(file[name]))[0])

    try:
        with netcdf.opened(path) as file:
            basin = file["overpass_metadata/basin"]
            code = "".join(np.ravel(netcdf.text(basin) if basin.dtype == "S1" else basin[...]))
            numbers = [
                int(number(f"overpass_metadata/{name}")) for name in ("cyclone_number", "season")
            ]
            wind = number("overpass_storm_metadata/intensity")
            has_image = (
                "infrared" in file.groups and number("infrared/infrared_availability_flag") > 0
            )
            return {
                "storm_id": f"{code}{numbers[0]:02}{numbers[1]}",
                "time": pd.Timestamp(round(number("overpass_metadata/time")), unit="s"),
                "lat": round(number("overpass_storm_metadata/storm_latitude"), 4),
                "lon": round(number("overpass_storm_metadata/storm_longitude"), 4),
                "wind_kt": wind if wind > 0 else np.nan,
                "image": path.name,
                "picture": zoo.Picture(path, functools.partial(_cut, path)) if has_image else None,
            }
    except (IndexError, KeyError) as error:
        raise zoo.ZooError(f"{path} is not laid out as a TC PRIMED overpass: {error}") from error


def _cut(path: Path, target: zoo.Target) -> dict[str, Array]:
    with netcdf.opened(path) as file:
        group = file["infrared"]
        netcdf.require_kelvin("IRWIN", getattr(group["IRWIN"], "units", ""))
        kelvin, lats, lons = (
            np.squeeze(netcdf.numbers(group[n])) for n in ("IRWIN", "latitude", "longitude")
        )
    if lats.ndim == 1:
        return {"ir": target.from_lat_lon(kelvin, lats, lons)}
    return {"ir": target.from_swath(kelvin, lats, lons)}
