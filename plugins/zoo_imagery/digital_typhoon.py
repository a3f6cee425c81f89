"""Digital Typhoon: HDF5 frames, and the hourly tracks that come with them."""

import functools
import re
from collections.abc import Sequence
from pathlib import Path

import h5py
import pandas as pd

import zoo
from zoo import Array

FRAME = re.compile(r"(\d{10})-(\d{6})-\w+-\d+\.h5")
KM_PER_PIXEL, PIXELS = 5.08, 512
CALENDAR = ["year", "month", "day", "hour"]
TSV_COLUMNS = [*CALENDAR, "grade", "lat", "lng", "pressure", "wind"]


class Images:
    def recognises(self, path: Path, head: bytes) -> bool:
        return bool(FRAME.fullmatch(path.name))

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        names = pd.Series([path.name for path in paths])
        parts = names.str.extract(FRAME)
        time = pd.to_datetime(parts[0], format="%Y%m%d%H", errors="coerce")
        if time.isna().any():
            raise zoo.ZooError(
                f"{paths[time.isna().idxmax()]}: its name does not start with a valid time"
            )
        pictures = [zoo.Picture(path, functools.partial(_cut, path)) for path in paths]
        return zoo.Source(
            pd.DataFrame({"storm_id": parts[1], "time": time, "image": names, "picture": pictures})
        )


def _cut(path: Path, target: zoo.Target) -> dict[str, Array]:
    with h5py.File(path) as file:
        frame = file.get("Infrared", file.get("infrared"))
        if frame is None or frame.shape != (PIXELS, PIXELS):
            raise zoo.Unusable(
                f"unreadable picture: it has no Infrared array of {PIXELS} pixels a side"
            )
        return {"ir": target.from_centred(frame[()], KM_PER_PIXEL)}


class Track:
    """The public metadata CSV, or the older TSV with no header. Each is named for its storm."""

    def recognises(self, path: Path, head: bytes) -> bool:
        if not re.fullmatch(r"\d{6}\.[ct]sv", path.name):
            return False
        text = head.decode("utf-8-sig", "replace")
        return bool(
            re.match(r"\d{4}(\t\d\d){3}\t", text)
            or zoo.tables.find_header(text, [*CALENDAR, "lng"])
        )

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        return zoo.Source(
            pd.concat(map(_track, paths), ignore_index=True), "track", zoo.WindStandard("JMA", 10)
        )


def _track(path: Path) -> pd.DataFrame:
    if path.suffix == ".tsv":
        table = pd.read_csv(path, sep="\t", names=TSV_COLUMNS, usecols=range(len(TSV_COLUMNS)))
        table = zoo.tables.parse_columns(
            path, table.set_axis(table.index + 1), TSV_COLUMNS, TSV_COLUMNS
        )
    else:
        table = zoo.tables.read_table(path, [*CALENDAR, "lat", "lng"], TSV_COLUMNS).reindex(
            columns=TSV_COLUMNS
        )
    time = pd.to_datetime(table[CALENDAR], errors="coerce")
    zoo.tables.refuse_rows(path, time.isna(), "has no valid date and time")
    # JMA analyses no wind below 35 kt, and hourly values are interpolated towards that zero. So a
    # wind counts only if the 6-hourly fixes on both sides of it have one.
    fixes = table["wind"].where(time.dt.hour % 6 == 0)
    wind = table["wind"].where((table["wind"] >= 35) & (fixes.ffill() != 0) & (fixes.bfill() != 0))
    return pd.DataFrame(
        {
            "storm_id": path.stem,
            "time": zoo.to_seconds(time),
            "lat": table["lat"],
            "lon": table["lng"],
            "wind_kt": wind,
            "pressure_hpa": table["pressure"].where(table["pressure"] > 0),
        }
    )
