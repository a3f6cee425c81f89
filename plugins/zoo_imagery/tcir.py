"""TCIR. Its table is a pandas frame with pickled text, which is scanned and never unpickled."""

import functools
import pickletools
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd

import zoo
from zoo import Array

PIXEL_KM = 0.07 * zoo.geography.KM_PER_DEGREE
BASINS = {
    "L": "AL",
    "E": "EP",
    "C": "CP",
    "W": "WP",
    "A": "IO",
    "B": "IO",
    "I": "IO",
    "S": "SH",
    "P": "SH",
}
SAME_STORM = {"EP222016": "AL162016"}  # Otto crossed Central America, and is listed twice
TEXT_OPCODES = ("UNICODE", "STRING")


class Tcir:
    def recognises(self, path: Path, head: bytes) -> bool:
        if not head.startswith(b"\x89HDF"):
            return False
        try:
            with h5py.File(path) as file:
                return "matrix" in file and "info" in file
        except OSError:
            return False

    def read(self, paths: Sequence[Path]) -> zoo.Source:
        return zoo.Source(
            pd.concat(map(_table, paths), ignore_index=True), wind=zoo.WindStandard("JTWC+NHC", 1)
        )


def _table(path: Path) -> pd.DataFrame:
    try:
        with h5py.File(path) as file:
            count, info = len(file["matrix"]), _info(file["info"], len(file["matrix"]))
        ids = pd.Series(info["ID"]).astype(str)
        storm = (
            (ids.str[6:].map(BASINS) + ids.str[4:6] + ids.str[:4]).fillna(ids).replace(SAME_STORM)
        )
        table = pd.DataFrame(
            {
                "lat": info["lat"],
                "lon": info["lon"],
                "wind_kt": info["Vmax"],
                "pressure_hpa": info["MSLP"],
            }
        )
        time = pd.to_datetime(pd.Series(info["time"]).astype(str), format="%Y%m%d%H")
    except (KeyError, ValueError) as error:
        raise zoo.ZooError(
            f"{path}: its 'info' table is not laid out as TCIR's ({error})"
        ) from error
    for label in ("wind_kt", "pressure_hpa"):
        table[label] = table[label].astype(float).where(lambda values: values > 0)
    pictures = [
        zoo.Picture(path, functools.partial(_cut, path, n), str(n), channels=("ir", "wv"))
        for n in range(count)
    ]
    return table.assign(
        storm_id=storm,
        time=time,
        picture=pictures,
        image=[f"{path.name}#{n}" for n in range(count)],
    )


def _info(group: Any, rows: int) -> dict[str, Array]:
    """pandas stores a frame as blocks of columns, each block as (row, column)."""
    columns: dict[str, Array] = {}
    for key in (key for key in group if key.endswith("_items")):
        names, block = (
            [name.decode() for name in group[key][()]],
            group[key.replace("items", "values")],
        )
        values = (
            _pickled_values(block[0].tobytes(), (rows, len(names)))
            if block.dtype == object
            else block[()]
        )
        columns |= dict(zip(names, values.reshape(rows, len(names)).T, strict=True))
    return columns


def _pickled_values(pickled: bytes, shape: tuple[int, int]) -> Array:
    """The text and numbers in a pickled object array, read off its opcodes. Nothing is executed.

    NumPy writes the elements as the pickle's only list, in row order.
    """
    memo: dict[int, Any] = {}
    values: list[Any] | None = None
    last = None
    for opcode, argument, _ in pickletools.genops(pickled):
        name = opcode.name
        if name == "MEMOIZE" or name.endswith("PUT"):
            memo[len(memo) if name == "MEMOIZE" else int(str(argument))] = last
        elif name in ("EMPTY_LIST", "LIST"):
            values, last = [], None
        elif name.endswith(("GET", *TEXT_OPCODES)) or "INT" in name or "FLOAT" in name:
            last = memo.get(int(str(argument))) if name.endswith("GET") else argument
            if values is not None:
                values.append(last)
        elif name != "FRAME":
            last = None
    return np.array(values, object).reshape(shape)


def _cut(path: Path, index: int, target: zoo.Target) -> dict[str, Array]:
    with h5py.File(path) as file:
        frame = file["matrix"][index]
    # TCIR is cut from GridSat, whose first row is the southernmost.
    size = PIXEL_KM, PIXEL_KM * float(np.cos(np.radians(target.lat)))
    return {
        name: target.from_centred(frame[::-1, :, n], *size) for n, name in enumerate(("ir", "wv"))
    }
