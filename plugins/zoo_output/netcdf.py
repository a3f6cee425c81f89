"""CF netCDF, as a table of points."""

import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from zoo_output import columns

ATTRIBUTES = {
    "time": {
        "standard_name": "time",
        "units": "seconds since 1970-01-01 00:00:00",
        "calendar": "standard",
    },
    "lat": {"standard_name": "latitude", "units": "degrees_north"},
    "lon": {"standard_name": "longitude", "units": "degrees_east"},
    "reason": {"long_name": "why there is no estimate"},
    "corpus": {"long_name": "corpus that the observation is from"},
    "learned_from": {"long_name": "whether the model was trained on this storm"},
}
STANDARD_NAMES = {
    columns.WIND: "tropical_cyclone_maximum_sustained_wind_speed",
    columns.PRESSURE: "air_pressure_at_mean_sea_level",
    columns.RMW: "radius_of_tropical_cyclone_maximum_sustained_wind_speed",
}
CF_SPELLINGS = {"kt": "knot", "nmi": "nautical_mile", "degC": "degree_Celsius"}
STANDARD = ["agency", "averaging_minutes", "conversion"]
FLAG = {"flag_values": np.array([0, 1], np.int8), "flag_meanings": "false true"}
NO_FLAG = -1


class NetCdf:
    suffixes = (".nc", ".nc4")
    binary = True

    def write(self, estimates: pd.DataFrame) -> bytes:
        import netCDF4  # every writer is loaded to learn its suffixes

        table, standard = _without_standard(estimates)
        table["time"] = table["time"].to_numpy("datetime64[s]").astype(np.int64)
        coordinates = [name for name in ("time", "lat", "lon") if name in table]
        about = {
            "Conventions": "CF-1.10",
            "title": "Tropical cyclone intensity estimates",
            "source": f"cyclone-zoo, {estimates.attrs.get('model', '')}",
            "comment": "Research guidance, not an official warning",
        }
        if "lat" in table:
            about["featureType"] = "point"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "estimates.nc"
            with netCDF4.Dataset(path, "w") as file:
                file.setncatts(about | standard)
                file.createDimension("obs", len(table))
                for name, column in table.items():
                    variable = _store(file, re.sub(r"\W", "_", name), column)
                    measure = columns.measure(name, estimates.attrs.get("units", ()))
                    variable.setncatts(_attributes(name, measure, standard))
                    if name not in coordinates:
                        variable.coordinates = " ".join(coordinates)
            return path.read_bytes()


def _without_standard(estimates: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, Any]]:
    """What all rows say of their wind standard becomes attributes. What varies stays a column."""
    table, standard = estimates.copy(), {}
    for name in estimates.columns.intersection(STANDARD):
        values = estimates[name].drop_duplicates().tolist()
        if len(values) > 1:
            continue
        del table[name]
        if values and pd.notna(values[0]) and values[0] != "":
            standard[name] = values[0]
    return table, standard


def _store(file: Any, name: str, column: pd.Series) -> Any:
    if pd.api.types.infer_dtype(column) == "boolean":
        return _store_flags(file, name, column.astype("boolean"))
    if column.dtype.kind in "if":
        values = column.to_numpy()
        fill = np.nan if values.dtype.kind == "f" else None
        variable = file.createVariable(name, values.dtype, "obs", fill_value=fill)
        variable[:] = values
    else:
        variable = file.createVariable(name, str, "obs")
        variable[:] = column.astype(object).fillna("").astype(str).to_numpy(object)
    return variable


def _store_flags(file: Any, name: str, flags: pd.Series) -> Any:
    """netCDF has no booleans, so these are bytes with CF's flag attributes."""
    has_gaps = flags.isna().any()
    variable = file.createVariable(name, np.int8, "obs", fill_value=NO_FLAG if has_gaps else None)
    variable[:] = flags.to_numpy(np.int8, na_value=NO_FLAG)
    variable.setncatts(FLAG)
    if not has_gaps:
        variable.setncattr("dtype", "bool")  # by which xarray gives booleans back
    return variable


def _attributes(
    name: str, measure: columns.Measure | None, standard: dict[str, Any]
) -> dict[str, Any]:
    if not measure:
        return ATTRIBUTES.get(name, {"long_name": name.replace("_", " ")})
    attributes: dict[str, Any] = {
        "long_name": measure.description,
        "units": CF_SPELLINGS.get(measure.unit, measure.unit),
    }
    stem = measure.stem
    if measure.own_averaging_minutes:
        attributes["averaging_minutes"] = measure.own_averaging_minutes
        stem = columns.WIND if measure.unit == "kt" else stem.rpartition("_")[0]
    elif measure.has_table_standard:
        attributes |= standard
    if stem in STANDARD_NAMES and not measure.statistic:
        attributes["standard_name"] = STANDARD_NAMES[stem]
    return attributes
