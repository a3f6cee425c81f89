"""ADT history listings, in the layouts of 2012, of version 8 and of version 9."""

import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import zoo

MONTHS = ["JAN", "FEB", "MAR", "APR", "MAY", "JUN", "JUL", "AUG", "SEP", "OCT", "NOV", "DEC"]
DATED = re.compile(r"(?m)^\s*(\d{4})([A-Za-z]{3})(\d\d)(?:\s|$)")
BASINS = {"L": "AL", "E": "EP", "C": "CP", "W": "WP", "A": "IO", "B": "IO", "S": "SH", "P": "SH"}
FLAGS = {"ON", "OFF", "N/A", "NA", "FLG", "WKN"}
METHODS = {"FCST", "SPRL", "COMBO", "EXTRP", "ARCHER", "MAN", "LAPL", "WARM", "NETCDF"}
SCENES = ("EYE", "UNIFRM", "EMBC", "IRRCDO", "RCDO", "CRVBND", "SHEAR", "LAND")
NOT_ON_LAND = [
    "ci",
    "mslp_hpa",
    "adt_wind_kt",
    "final_t",
    "adjusted_raw_t",
    "raw_t",
    "centre_temp_c",
    "cloud_temp_c",
]


class Listing:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(re.search(rb"(?m)^\s*\d{4}[A-Za-z]{3}\d\d +\d{6} +\d\.\d ", head))

    def read(self, paths: Sequence[Path]) -> list[zoo.Source]:
        return [_source(path) for path in paths]


def _source(path: Path) -> zoo.Source:
    text, rows = zoo.read_text(path), []
    for number, line in enumerate(text.splitlines(), 1):
        if DATED.match(line):
            try:
                rows.append(_row(line.split()))
            except (ValueError, IndexError, StopIteration) as error:
                raise zoo.ZooError(
                    f"{path}:{number}: this ADT row does not parse: {line.strip()[:60]}"
                ) from error
    table = pd.DataFrame(rows).drop_duplicates("time", keep="last")
    over_land = table["scene"] == "LAND"
    table.loc[over_land, NOT_ON_LAND] = np.nan
    table = table.assign(
        storm_id=_storm(path, text, table), reason=np.where(over_land, "centre over land", "")
    )
    # Vmax10 is ADT's 1-minute wind times 0.88.
    standard = (
        zoo.WindStandard("", 10, "traditional") if "Vmax10" in text else zoo.WindStandard("", 1)
    )
    return zoo.Source(table, references={"adt_wind_kt": standard}, min_wind_kt=30)


def _storm(path: Path, text: str, table: pd.DataFrame) -> str:
    """A listing names its storm as 18E, in its header, its trailer or its file name."""
    named = re.search(r"\b(\d\d)([A-Z])\.ODT", text) or re.search(
        r"(?<!\d)(\d\d)([A-Z])(?![A-Za-z])", path.name
    )
    if not named or named[2] not in BASINS:
        return path.stem
    basin, start = BASINS[named[2]], table["time"].min()
    return f"{basin}{named[1]}{start.year + (basin == 'SH' and start.month > 6)}"


def _row(tokens: list[str]) -> dict[str, Any]:
    """Widths vary and columns come and go, so the scene and the fix method serve as anchors."""
    date, clock = tokens[:2]
    if len(clock) != 6:
        raise ValueError(clock)
    month = MONTHS.index(date[4:7].upper()) + 1
    time = datetime.fromisoformat(f"{date[:4]}{month:02}{date[7:]}T{clock}")
    scene = next(index for index, token in enumerate(tokens) if token.startswith(SCENES))
    method = next(index for index in range(scene, len(tokens)) if tokens[index] in METHODS)
    end = next(
        index for index in range(2, scene) if not re.fullmatch(r"[+-]?\d+(\.\d+)?", tokens[index])
    )
    numbers, words = [float(token) for token in tokens[2:end]], tokens[end : scene - 2]
    if len(numbers) == 7:  # a pressure bias, which the pressure already includes
        del numbers[2]
    ci, pressure, wind, final_t, adjusted_t, raw_t = numbers
    count = 4 if len(words) >= 4 and set(words[-4:]) <= FLAGS else 2
    constraint, flags = " ".join(words[:-count]), words[-count:]
    rmw, *score = (token for token in tokens[scene + 1 : method - 2] if token != "IR")
    lat, west = float(tokens[method - 2]), float(tokens[method - 1])
    in_range = max(ci, final_t, adjusted_t, raw_t) <= 9 and abs(lat) <= 90 and abs(west) <= 360
    if not in_range or len(flags) < 2 or set(flags) - FLAGS or len(score) > 1:
        raise ValueError(tokens)
    zenith = tokens[method + 2 : method + 3]
    row = {
        "time": time,
        "ci": ci,
        "mslp_hpa": pressure,
        "adt_wind_kt": wind,
        "final_t": final_t,
        "adjusted_raw_t": adjusted_t,
        "raw_t": raw_t,
        "constraint": constraint,
        "weakening_flag": flags[0],
        "rapid_weakening_flag": flags[1],
        "centre_temp_c": _number(tokens[scene - 2], 99.5),
        "cloud_temp_c": _number(tokens[scene - 1], 99.5),
        "scene": tokens[scene],
        "rmw_km": _number(rmw, -99, -99.5),
        "mw_score": _number(score[0], -99, -99.5) if score else np.nan,
        "lat": lat,
        "lon": zoo.geography.wrap(-west),
        "fix_method": tokens[method],
    }
    if zenith and re.fullmatch(r"\d+\.\d", zenith[0]):
        row["vza"] = float(zenith[0])
    return row | {
        name: float(flag == "ON")
        for name, flag in zip(("et_flag", "st_flag"), flags[2:], strict=False)
    }


def _number(token: str, *missing: float) -> float:
    return np.nan if token in ("N/A", "NA") or float(token) in missing else float(token)
