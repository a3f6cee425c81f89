"""Turns arrays, DataFrames and xarray objects into what the loader reads: a source, or a file."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array, plain_name
from zoo.base.errors import ZooError, listed
from zoo.imagery.grid import Target
from zoo.imagery.preparation import Picture
from zoo.loading.typed import UNNAMED, times_of
from zoo.parsing.pictures import cut_centred
from zoo.parsing.tables import RANGES
from zoo.registry.descriptor import require_pixel_size
from zoo.storms.source import Source
from zoo.storms.tracks import TYPED

KM = ("km", "kilometer", "kilometers", "kilometre", "kilometres")
PIXELS = "kelvin"  # a table's column of pictures


def is_in_memory(data: object) -> bool:
    return isinstance(data, Source | pd.DataFrame | np.ndarray) or hasattr(data, "to_netcdf")


@contextmanager
def scratch_folder() -> Iterator[str]:
    """For the files of `readable`. Errors call those "data" and "track", as the user did."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            yield folder
        except ZooError as error:
            if Path(folder).name not in str(error):
                raise
            path = rf"\S*{re.escape(Path(folder).name)}.(data|track)\.\w+"
            raise ZooError(re.sub(path, r"\1", str(error))) from error


def readable(data: Any, stem: Path) -> Source | Path:
    """Tables and georeferenced arrays are saved as `stem`, so that the readers check them."""
    if isinstance(data, Source):
        return data
    if isinstance(data, np.ndarray):
        raise ZooError("a bare array has no time or pixel size: give them with zoo.from_arrays")
    if isinstance(data, pd.DataFrame):
        table = data.reset_index(drop=not any(data.index.names))
        plain = table.rename(columns=lambda name: plain_name(str(name)))
        if PIXELS in plain:
            return _table_source(plain)
        table.to_csv(stem.with_suffix(".csv"), index=False)
        return stem.with_suffix(".csv")
    if "km_per_pixel" in data.attrs or _is_in_km(data):
        return _centred_source(data)
    dataset = data.to_dataset(name=data.name or "Tb") if hasattr(data, "to_dataset") else data
    dataset.drop_encoding().to_netcdf(stem.with_suffix(".nc"))  # its packing may no longer fit
    return stem.with_suffix(".nc")


def array_source(
    kelvin: Any, time: Any, km_per_pixel: Any, lat: Any, lon: Any, storm_id: Any
) -> Source:
    frames = _pixels(kelvin)
    frames = frames[None] if frames.ndim == 2 else frames
    if frames.ndim != 3 or not frames.size:
        raise ZooError(f"kelvin has the shape {frames.shape}; it must be (frame, y, x) or (y, x)")
    if len(times := times_of(time)) != len(frames):
        raise ZooError(f"there are {len(frames)} frames and {len(times)} times")
    table = pd.DataFrame({"time": times})
    for name, given in (("storm_id", storm_id), ("lat", lat), ("lon", lon)):
        if len(values := np.ravel(given)) not in (1, len(frames)):
            raise ZooError(f"there are {len(frames)} frames and {len(values)} values of {name}")
        table[name] = np.resize(values, len(frames))
    return _source(table, frames, [km_per_pixel] * len(frames))


def _table_source(table: pd.DataFrame) -> Source:
    if lacking := [name for name in ("time", "km_per_pixel") if name not in table]:
        raise ZooError(f"a table with pixels in '{PIXELS}' also needs {listed(lacking)}")
    if table.empty:
        raise ZooError("the table has no rows")
    rest = table.drop(columns=[PIXELS, "km_per_pixel"]).assign(time=times_of(table["time"]))
    if "sid" in rest and "storm_id" not in rest:
        rest = rest.rename(columns={"sid": "storm_id"})
    return _source(rest, table[PIXELS], table["km_per_pixel"])


def _source(table: pd.DataFrame, frames: Iterable[Any], sizes: Iterable[Any]) -> Source:
    try:
        places = table.reindex(columns=["lat", "lon"]).astype(float)
    except (TypeError, ValueError) as error:
        raise ZooError(f"lat and lon must be numbers of degrees: {error}") from error
    for name, values in places.items():
        if not values.dropna().between(*RANGES[name]).all():
            raise ZooError(f"{name} must lie from {RANGES[name][0]} to {RANGES[name][1]} degrees")
    if (places["lat"].isna() != places["lon"].isna()).any():
        raise ZooError("give both lat and lon, or neither")
    storms = table.reindex(columns=["storm_id"])["storm_id"].astype(object).fillna(UNNAMED)
    labels = [f"the frame of {s} at {t}" for s, t in zip(storms, table["time"], strict=True)]
    pictures = [_picture(*each) for each in zip(labels, frames, sizes, strict=True)]
    table = table.assign(storm_id=storms.astype(str), centre=TYPED, picture=pictures, **places)
    if (again := table.duplicated(["storm_id", "time"])).any():
        raise ZooError(f"two frames of one storm have the time {table['time'][again].iloc[0]}")
    return Source(table)


def _pixels(values: Any) -> Array:
    if getattr(values, "dtype", None) == np.uint8:
        raise ZooError("these are 8-bit grey levels; brightness temperature in kelvin is expected")
    try:
        return np.asarray(np.ma.filled(np.ma.asarray(values, np.float32), np.nan))
    except (TypeError, ValueError) as error:
        raise ZooError("kelvin must be rows of numbers, all of one length") from error


def _picture(label: str, values: Any, km_per_pixel: Any) -> Picture:
    kelvin = _pixels(values)
    if kelvin.ndim != 2 or not kelvin.size:
        raise ZooError(f"{label} has the shape {kelvin.shape}; it must be (y, x)")
    try:
        km_north, km_east = np.broadcast_to(np.asarray(km_per_pixel, float), 2).tolist()
    except (TypeError, ValueError) as error:
        raise ZooError("km_per_pixel is one number, or two: north-south and east-west") from error
    require_pixel_size(km_north)
    require_pixel_size(km_east)

    def cut(target: Target) -> dict[str, Array]:
        return {"ir": cut_centred(kelvin, km_north, km_east, target)}

    return Picture(label, cut)


def _is_in_km(data: Any) -> bool:
    return all(axis in data.coords and data[axis].attrs.get("units") in KM for axis in "xy")


def _centred_source(data: Any) -> Source:
    """Of an xarray object that has kilometres from the storm, or its pixel size, and no map."""
    if hasattr(data, "data_vars"):
        images = [name for name, each in data.data_vars.items() if each.ndim >= 2]
        if len(images) != 1:
            raise ZooError(f"pass the infrared window alone; this has {listed(images)}")
        others = [name for name in data.data_vars if name not in images]
        data = data.set_coords(others)[images[0]].assign_attrs(data.attrs)
    if "time" not in data.coords or not {"x", "y"} <= set(data.dims):
        raise ZooError("a storm-centred xarray object needs a time, and the dimensions y and x")
    data = data.rename(
        {name: plain_name(name) for name in {"latitude", "longitude"} & {*data.coords}}
    )
    size = data.attrs.get("km_per_pixel")
    if _is_in_km(data):
        if max(abs(float(data[axis].mean())) for axis in "xy") > 25:
            raise ZooError("x and y in km must count from the storm, at the picture's middle")
        data = data.sortby("x").sortby("y", ascending=False)
        size = [abs(float(data[axis].diff(axis).mean())) for axis in "yx"]
    elif "y" in data.coords and data["y"][0] < data["y"][-1]:
        raise ZooError(
            "y ascends, so north may be at the bottom: give x and y the attribute units='km', or"
            " drop y if the first row is the northernmost"
        )
    told = [data[n].values if n in data.coords else None for n in ("lat", "lon", "storm_id")]
    return array_source(data.transpose(..., "y", "x").values, data["time"].values, size, *told)
