"""The Dvorak analysis as feature sources."""

import functools
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_adt import DvorakParams, MeasurementsParams, picture
from zoo_adt.basins import home_basins
from zoo_adt.measure import FARTHEST_KM, Geometry, measure
from zoo_adt.rules import RAPID, RESTART_HOURS, History, Record
from zoo_adt.scene import (
    CLOUD_NAMES,
    EYE_NAMES,
    NO_EYE,
    SHEAR,
    UNIFORM,
    Memory,
    Scene,
    centre_temperature,
    classify,
    raw_t,
)  # fmt: skip
from zoo_adt.start import GIVEN, START_LASTS_HOURS, first_t, track_t_numbers

GRID_KM = (3.5, 8.5)
LISTED = [
    "raw_t",
    "centre_temp_c",
    "cloud_temp_c",
    "rmw_km",
    "mw_score",
    "vza",
    "et_flag",
    "st_flag",
]
REVISABLE = ["adjusted_raw_t", "final_t", "ci", "mslp_hpa"]
# An edited archive of listings lost every '/' and 'IR'.
SPELLINGS = {"EYEP": "EYE/P", "EYEL": "EYE/L", "RCDO": "IRRCDO"}
SCENES = {name: Scene(code, UNIFORM) for code, name in enumerate(EYE_NAMES)}
SCENES |= {name: Scene(NO_EYE, code) for code, name in enumerate(CLOUD_NAMES)}
FIELDS = [
    "scene",
    "eye_scene",
    "cloud_scene",
    "adjusted_raw_t",
    "final_t",
    "ci",
    "rule_8",
    "rule_9",
    "rapid_weakening",
]
OVER_LAND = "centre over land"


class Measurements(MeasurementsParams):
    frame_by_frame = True

    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        if data.frames is None and "raw_t" in data.table:  # ADT's own records are already measured
            return pd.DataFrame(index=range(len(data)))
        frames, southern = inputs.centred(data.pictures()), data.southern
        margin, geometry = _geometry(frames.grid)

        def measured(start: int) -> dict[str, Array]:
            rows = slice(start, start + 64)
            kelvin = frames.take(rows).kelvin(margin=margin)
            kelvin[southern[rows]] = kelvin[southern[rows], ::-1]
            return measure(kelvin, geometry)

        parts = zoo.in_threads(measured, range(0, len(data), 64))
        return pd.DataFrame(
            {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        )


@functools.cache
def _geometry(grid: zoo.Grid) -> tuple[int, Geometry]:
    margin = grid.pixels // 2 - int(FARTHEST_KM / grid.km_per_pixel) - 1
    if margin < 0 or not GRID_KM[0] <= grid.km_per_pixel <= GRID_KM[1]:
        raise zoo.ZooError("the Dvorak analysis needs a grid of 4 to 8 km pixels, over 600 km wide")
    window = slice(margin, grid.pixels - margin)
    # The grid is the same wherever the storm is, so one typical place serves for all.
    offsets = (axis[window, window].astype(float) for axis in grid.offsets)
    return margin, Geometry(*zoo.geography.displace(20.0, 0.0, *offsets), (20.0, 0.0))


class Dvorak(DvorakParams):
    draw = staticmethod(picture.draw)

    def reads_revised(self, data: zoo.Dataset) -> bool:
        """Listed values on rows marked MW may have been rewritten after a later microwave pass."""
        return not self.replay and data.frames is None and bool(_is_microwave(data).any())

    def compute(self, data: zoo.Dataset, inputs: zoo.Features) -> pd.DataFrame:
        table = (
            self._analysed(data, inputs.columns)
            if "spiral_2" in inputs.columns
            else self._listed(data)
        )
        return table.assign(pacific=np.isin(home_basins(data), ["WP", "IO"]).astype(float))

    def _analysed(self, data: zoo.Dataset, measured: pd.DataFrame) -> pd.DataFrame:
        over_land = zoo.land.is_land(data.column("lat"), data.column("lon")) & (not self.over_land)
        names, rows = list(measured), {}
        images = [
            dict(zip(names, values, strict=True)) for values in measured.to_numpy(float).tolist()
        ]
        track_t, start, starts = track_t_numbers(data), "", np.full(len(data), "", object)
        for row, now, its_basin, history, is_first in _walk(data, over_land):
            image, given = images[row], self.initial_t if is_first else None
            memory = (
                history.memory(now)
                if history.records
                else Memory.without_history(image, given or 1.0)
            )
            scene = classify(image, memory)
            t = raw_t(image, scene, its_basin in ("WP", "IO"), memory.ci)
            if scene.cloud == SHEAR and now - (history.hours or [now])[0] < 48:
                t = min(t, 2.5)
            if not history.records:
                given, start = (given, GIVEN) if given else first_t(t, scene, track_t[row])
            record = history.add(now, scene, given or t, its_basin == "EP")
            starts[row] = start if now - history.hours[0] < START_LASTS_HOURS else ""
            rows[row] = (
                t,
                centre_temperature(image, scene),
                scene.band_step,
                scene.band_points,
                *_fields(record),
            )
        columns = ["raw_t", "centre_temp_c", "band_step", "band_points", *FIELDS]
        cells = np.full((len(data), len(columns)), np.nan, object)
        cells[list(rows)] = np.array(list(rows.values()), object).reshape(-1, len(columns))
        table = {
            name: pd.Series(values, dtype=str) if name == "scene" else values.astype(float)
            for name, values in zip(columns, cells.T, strict=True)
        }
        others = [name for name in names if name not in table and not name.startswith("spiral_")]
        table |= {name: measured[name].to_numpy() for name in others}
        table["rmw_km"] = np.where(table["eye_scene"] < NO_EYE, table["rmw_km"], np.nan)
        return pd.DataFrame(table | {"start": starts, "reason": np.where(over_land, OVER_LAND, "")})

    def _listed(self, data: zoo.Dataset) -> pd.DataFrame:
        needed = ["raw_t", "scene"] if self.replay else ["raw_t", "scene", "final_t", "ci"]
        if lacking := [name for name in needed if name not in data.table]:
            raise zoo.ZooError(
                f"it needs pictures or ADT's records, and {data.name} has no '{lacking[0]}'"
            )
        names = data.table["scene"].astype(str).str.upper().replace(SPELLINGS).fillna("")
        names = names.mask(names.str.startswith("EYE") & ~names.isin(SCENES), "EYE")
        is_whole = names.isin(SCENES).to_numpy() & (data.column("raw_t") > 0)
        table = _numbers(data, LISTED)
        if self.replay:
            scenes, raw, rows = names.tolist(), data.column("raw_t").tolist(), {}
            for row, now, its_basin, history, is_first in _walk(data, ~is_whole):
                t = (self.initial_t if is_first else None) or raw[row]
                rows[row] = _fields(history.add(now, SCENES[scenes[row]], t, its_basin == "EP"))
            table = table.join(
                pd.DataFrame(list(rows.values()), list(rows), FIELDS).astype(
                    {"rule_8": float, "rule_9": float}
                )
            )
        else:
            is_whole = is_whole & (data.column("ci") > 0)
            table = table.join(_numbers(data, REVISABLE)).assign(
                scene=names,
                eye_scene=names.map({name: scene.eye for name, scene in SCENES.items()}),
                cloud_scene=names.map({name: scene.cloud for name, scene in SCENES.items()}),
            )
            for flag, column in (
                ("rule_9", "weakening_flag"),
                ("rapid_weakening", "rapid_weakening_flag"),
            ):
                if column in data.table:
                    table[flag] = (data.table[column] == "ON").astype(float)
            if "constraint" in data.table:
                table["rule_8"] = (
                    data.table["constraint"].astype(str).str.match(r"\d", na=False).astype(float)
                )
                table["microwave"] = _is_microwave(data).astype(float)
        reason = np.where(names == "LAND", OVER_LAND, "the ADT record has no scene or T-number")
        return table.assign(reason=np.where(is_whole, "", reason))


def _is_microwave(data: zoo.Dataset) -> pd.Series:
    return zoo.tables.text_column(data.table, "constraint").str.upper().str.startswith("MW")


def _numbers(data: zoo.Dataset, names: list[str]) -> pd.DataFrame:
    return pd.DataFrame({name: data.column(name) for name in names if name in data.table})


def _fields(record: Record) -> tuple[Any, ...]:
    scene, flags = record.scene, (record.rule_8, record.rule_9, record.rapid >= RAPID)
    return (
        scene.name,
        scene.eye,
        scene.cloud,
        record.adjusted_t,
        record.final_t,
        record.ci,
        *map(float, flags),
    )


def _walk(data: zoo.Dataset, skipped: Array) -> Iterator[tuple[int, float, str, History, bool]]:
    """Each row that is not skipped: its time, basin and history, and whether it opens its storm."""
    history, current, is_first = History(), -1, True
    rows = zip(
        data.storm.tolist(), data.hours.tolist(), home_basins(data), skipped.tolist(), strict=True
    )
    for row, (storm, now, its_basin, skip) in enumerate(rows):
        if storm != current or (history.hours and now - history.hours[-1] > RESTART_HOURS):
            history, current, is_first = History(), storm, storm != current
        if skip:
            history.pass_over_land(now)
        else:
            yield row, now, its_basin, history, is_first
            is_first = False
