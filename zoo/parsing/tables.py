"""Reads CSV tables as people really save them."""

import csv
import io
import re
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from zoo.base.columns import plain_name as plain_name
from zoo.base.columns import text_column as text_column
from zoo.base.errors import ZooError, listed, unknown
from zoo.base.files import read_text
from zoo.storms.plausibility import question_wind_units, refuse_jumps
from zoo.storms.targets import MAX_WIND_KT
from zoo.storms.times import BadTime, parse_times
from zoo.storms.units import in_standard_units, is_unit
from zoo.storms.wind import WindStandard

SEPARATORS = ",;\t|"
TITLE_LINES = 20
TEXT_COLUMNS = ("storm_id", "image", "image_id", "split", "name", "basin", "reason", "alias", "sid")
KNOWN_AT = "known_at"  # when a row became known, which may be long after its `time`
TIME_COLUMNS = ("time", "from", "until", "start_utc", KNOWN_AT)
NUMBER_COLUMNS = re.compile(r"lat|lon|grey|kelvin|.*_(kt|km|nmi|hpa|c)")
# In these alone a zero means missing. Elsewhere it may be a tendency or an anomaly.
INTENSITIES = ("wind_kt", "best_track_kt", "estimate_kt", "pressure_hpa")
RANGES = {"lat": (-90, 90), "lon": (-180, 360), "wind_kt": (0, MAX_WIND_KT)}
CLOCK = r"(?i)\s*\d\d?:\d\d(:\d\d)?\s*([AP]M|Z|UTC)?\s*"
TOO_LONG = "this row has more cells than the header"
BLANKS = ["", "na", "n/a", "nan", "null", "none", "#n/a", "-", "--"]


class BadRows(ZooError):
    """Rows with one fault. The message names the first."""

    def __init__(self, path: Path, bad: pd.Series, fault: str) -> None:
        self.lines, self.fault = bad.index[bad], fault
        super().__init__(f"{path}:{self.lines[0]}: {fault}")


def find_header(text: str, required: Collection[str]) -> tuple[int, str, list[str]] | None:
    """Looks for a table's header in the first 20 lines, for a reader's `recognises`.

    Args:
        text: the start of a file.
        required: the columns that it must have.

    Returns:
        The line's number from 0, its separator and its column names; None if there is none.

    Example:
        ```python
        print(zoo.tables.find_header("Time;Lat", ["lat"]))  # (0, ';', ['time', 'lat'])
        ```
    """
    for number, line in enumerate(text[:65536].splitlines()[:TITLE_LINES]):
        for separator in SEPARATORS:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            names = [plain_name(cell) for cell in cells]
            if set(required) <= set(names):
                return number, separator, names
    return None


def read_table(
    path: Path,
    required: Collection[str],
    numbers: Collection[str] = (),
    skipped: list[str] | None = None,
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """Reads a CSV file, whatever its separator, title lines and spelling of times and numbers.

    Args:
        path: the file.
        required: columns that must be there, with no empty cell.
        numbers: further columns that must hold numbers, besides those whose names end in a unit.
        skipped: a list in which to describe bad rows, which are then left out and not refused.
        units: the units of some columns. The header, or a row beneath it, may also state them.

    Returns:
        A table indexed by line, with plain column names, standard units and NaN for missing values.

    Raises:
        ZooError: for a missing header or a bad row, with its line.

    Example:
        ```python
        table = zoo.tables.read_table(Path("track.csv"), ["time", "lat", "lon"])
        ```
    """
    text = read_text(path)
    if not (header := find_header(text, required)):
        raise ZooError(
            f"{path}: no header with the columns {listed(required)} in its first"
            f" {TITLE_LINES} lines"
        )
    line, separator, names = header
    if twice := {name for name in names if name and names.count(name) > 1}:
        raise ZooError(f"{path}:{line + 1}: the column {listed(sorted(twice))} appears twice")
    body = text.split("\n", line + 1)[-1] if text.count("\n") > line else ""
    widest = max((row.count(separator) for row in body.split("\n")), default=0) + 1
    spare = [f" {index}" for index in range(len(names), min(widest, len(names) + 100))]
    names = [name or f" {index}" for index, name in enumerate(names)] + spare
    try:
        table = pd.read_csv(
            io.StringIO(body),
            sep=separator,
            names=names,
            index_col=False,
            dtype=dict.fromkeys(TEXT_COLUMNS + TIME_COLUMNS, str),
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        raise ZooError(f"{path}: counting from the header, {str(error).strip()}") from error
    table.index += line + 2
    table = table.dropna(how="all")
    stated = {}
    if len(table) and _holds_units(table.iloc[0], required):
        stated, table = table.iloc[0].dropna().astype(str).to_dict(), table[1:]
    too_long = table[spare].notna().any(axis=1)
    if too_long.any():
        table = _without(BadRows(path, too_long, TOO_LONG), path, table, skipped)
    if "date" in table and "time" in table and table["time"].str.fullmatch(CLOCK, na=True).all():
        table["time"] = table["date"].astype(str) + " " + table["time"]
    table = table[[name for name in names if not name.startswith(" ")]]
    if absent := [name for name in units or {} if name not in table]:
        raise ZooError(f"{path}: units: {unknown('column', absent[0], table.columns)}")
    try:
        table, factors = in_standard_units(table, stated | dict(units or {}), numbers)
    except ZooError as error:
        raise ZooError(f"{path}: {error}") from error
    return parse_columns(path, table, required, numbers, skipped, factors)


def _holds_units(row: pd.Series, required: Collection[str]) -> bool:
    values = row[list(required)].dropna().astype(str)
    if values.empty:
        return True
    return not values.str.contains(r"\d").any() and any(map(is_unit, row.dropna().astype(str)))


def parse_columns(
    path: Path,
    table: pd.DataFrame,
    required: Collection[str],
    numbers: Collection[str] = (),
    skipped: list[str] | None = None,
    factors: Mapping[str, float] | None = None,
) -> pd.DataFrame:
    """Parses times, numbers and missing-value codes, for a reader that splits its own lines.

    Args:
        path: the file, for messages.
        table: its cells, indexed by line.
        required: as for `read_table`.
        numbers: as for `read_table`.
        skipped: as for `read_table`.
        factors: what to multiply some columns by.

    Returns:
        The parsed table.

    Raises:
        ZooError: for a bad row, with its line.

    Example:
        ```python
        cells = pd.DataFrame({"time": ["2021082912"], "lon": ["89.6W"]}, index=[1])
        print(zoo.tables.parse_columns(Path("fixes.txt"), cells, ["time"])["lon"][1])  # -89.6
        ```
    """
    factors = factors or {}
    while True:
        try:
            parsed = {
                name: _column(path, table[name], name in numbers, factors.get(name, 1))
                for name in table
            }
            for name in required:
                refuse_rows(path, parsed[name].isna(), f"has no {name}")
            return pd.DataFrame(parsed)
        except BadRows as bad:
            table = _without(bad, path, table, skipped)


def _without(
    bad: BadRows, path: Path, table: pd.DataFrame, skipped: list[str] | None
) -> pd.DataFrame:
    """The table less its bad rows. A fault in most rows is the file's, and is refused."""
    if skipped is None or 2 * len(bad.lines) > len(table):
        raise bad
    storms = text_column(table, "sid" if "sid" in table else "storm_id")
    for line in bad.lines:
        storm = f" (storm {storms[line]})" if storms[line] else ""
        skipped.append(f"{path}:{line}{storm}: {bad.fault}")
    return table.drop(index=bad.lines)


def read_observations(
    path: Path, numbers: Collection[str] = (), units: Mapping[str, str] | None = None
) -> pd.DataFrame:
    """Reads a CSV file with `storm_id` and `time`. A repeated row is dropped.

    Args:
        path: the file.
        numbers: as for `read_table`.
        units: as for `read_table`.

    Returns:
        The table.

    Raises:
        ZooError: as `read_table` does, and for no rows, contradicting rows or an impossible jump.

    Example:
        ```python
        table = zoo.tables.read_observations(Path("track.csv"))
        ```
    """
    table = read_table(path, ("storm_id", "time"), numbers, units=units)
    ids = table["storm_id"]
    table["storm_id"] = ids.groupby(ids.str.upper()).transform("first")  # letter case is no matter
    key = ["storm_id", "time", *table.columns.intersection([KNOWN_AT])]  # a row may be revised
    if table.duplicated(key).any():
        table = table.drop_duplicates()
        again = table.duplicated(key)
        refuse_rows(path, again, "repeats an earlier row's storm and time, with other values")
    if table.empty:
        raise ZooError(f"{path} has no rows")
    refuse_jumps(table, str(path))
    question_wind_units(table, str(path))
    return table


def stated_standard(path: Path, table: pd.DataFrame) -> WindStandard:
    """Takes the columns `agency` and `averaging_minutes` out of a table.

    Args:
        path: the file, for messages.
        table: the table, which is changed.

    Returns:
        The wind standard that they stated.

    Raises:
        ZooError: unless there is at most one averaging period, and it is a number.

    Example:
        ```python
        table = pd.DataFrame({"agency": ["JMA"], "averaging_minutes": ["10"]})
        print(zoo.tables.stated_standard(Path("track.csv"), table))  # JMA 10-minute
        ```
    """
    agency, period = (text_column(table, name) for name in ("agency", "averaging_minutes"))
    for name in {agency.name, period.name} & set(table):
        del table[name]
    stated = [each for each in period.unique() if each]
    minutes = {re.sub(r"(?i)\.0$|[\s-]*min\w*\.?$", "", each) for each in stated}
    if len(minutes) > 1 or not all(map(str.isdigit, minutes)):
        raise ZooError(f"{path}: averaging_minutes must be one number, not {listed(stated)}")
    return WindStandard(
        "+".join(filter(None, agency.unique())), int(minutes.pop()) if minutes else None
    )


def refuse_rows(path: Path, bad: pd.Series, fault: str) -> None:
    if bad.any():
        raise BadRows(path, bad, f"this row {fault}")


def _column(path: Path, values: pd.Series, is_number: bool, factor: float) -> pd.Series:
    name = str(values.name)
    if not pd.api.types.is_numeric_dtype(values):
        values = values.astype("str").where(values.notna()).str.strip().replace("", np.nan)
    if name in TIME_COLUMNS:
        try:
            return parse_times(values)
        except BadTime as error:
            raise BadRows(path, error.bad, f"{name} {error}") from error
    if name == "storm_id":  # a spreadsheet may have taken it for a number
        values = (
            values.astype("str").str.replace(r"^(\d+)\.0$", r"\1", regex=True).where(values.notna())
        )
    if name in TEXT_COLUMNS:  # without the apostrophe that `as_text_cells` adds
        return (
            values.astype("str")
            .str.replace(r"^'([=+\-@])", r"\1", regex=True)
            .where(values.notna())
        )
    if not pd.api.types.is_numeric_dtype(values):
        values = _numbers(path, values, is_number or bool(NUMBER_COLUMNS.fullmatch(name)))
    if values.dtype.kind not in "if":
        return values
    values = _without_codes(values)
    if factor < 0:
        refuse_rows(
            path, values < 0, f"has a negative {name} in a column that counts south or west"
        )
    if factor != 1:
        values = (values * factor).round(1 if name.endswith("_kt") else 4)
    if name in RANGES:
        low, high = RANGES[name]
        refuse_rows(path, (values < low) | (values > high), f"has a {name} outside {low} to {high}")
    return values


def _numbers(path: Path, text: pd.Series, must: bool) -> pd.Series:
    """Numbers with decimal commas, blanks or hemisphere letters; other text is left as it is."""
    codes, spellings = pd.factorize(text)
    cells = pd.Series(spellings).str.replace("\u2212", "-")
    blank = cells.str.lower().isin(BLANKS)
    if text.name in ("lat", "lon"):
        cells = cells.str.replace(r"(?i)^([\d.,]+)°? ?[SW]$", r"-\1", regex=True)
        cells = cells.str.replace(r"(?i)°? ?[NE]?$", "", regex=True)
    values = pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
    if (bad := values.isna() & ~blank).any():
        if must:
            word = spellings[bad.idxmax()]
            refuse_rows(path, text == word, f"has {text.name} '{word}', which is not a number")
        return text
    commas = cells[cells.str.contains(",")]
    grouped = commas.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}")
    if len(commas) and grouped.all() and text.name not in RANGES:
        word = spellings[commas.index[0]]
        fault = f"has {text.name} '{word}': its comma could mark decimals or thousands"
        refuse_rows(path, text == word, fault)
    return pd.Series(np.append(values.to_numpy(float), np.nan)[codes], text.index, name=text.name)


def _without_codes(values: pd.Series) -> pd.Series:
    name = str(values.name)
    codes = [-999, -9999, -999.9, np.inf, -np.inf]
    if name == "lat" or name.endswith(("_kt", "_km", "_nmi", "_hpa")):
        codes += [-99, -99.5, -99.9]
    if name.endswith(("wind_kt", "estimate_kt", "_hpa")):
        codes += [9999] if name.endswith("_hpa") else [999, 9999]
    if name in INTENSITIES:
        codes += [0, -1]
    is_code = values.isin(codes)
    return values.mask(is_code) if is_code.any() else values


def as_text_cells(table: pd.DataFrame) -> pd.DataFrame:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    guarded: Mapping[str, pd.Series] = {
        name: table[name].mask(risky, "'" + table[name].where(risky, "").astype(str))
        for name in table.select_dtypes(["object", "string"])
        if (risky := table[name].astype(str).str.match(r"[=+\-@\t\r]", na=False)).any()
    }
    return table.assign(**guarded)


def to_csv(table: pd.DataFrame) -> bytes:
    """Writes CSV with ISO times, and with no text that a spreadsheet would run as a formula.

    Args:
        table: any table. Its index is left out.

    Returns:
        The file's content.

    Example:
        ```python
        content = zoo.tables.to_csv(pd.DataFrame({"estimate_kt": [65.0]}))
        ```
    """
    times = {name: iso_times(table[name]) for name in table.select_dtypes("datetime")}
    text: str = as_text_cells(table).assign(**times).to_csv(index=False, lineterminator="\n")
    return text.encode()


def from_csv(path: Path) -> pd.DataFrame:
    """Read back what `to_csv` wrote."""
    table = read_table(path, ("storm_id", "time")).reset_index(drop=True)
    return table.fillna(dict.fromkeys(table.select_dtypes(["object", "string"]), ""))


def iso_times(times: pd.Series) -> pd.Series:
    """Writes times as text.

    Args:
        times: in UTC.

    Returns:
        Each to the second, ending in Z.

    Example:
        ```python
        times = pd.Series([pd.Timestamp("2021-08-29 12:00")])
        print(zoo.tables.iso_times(times)[0])  # 2021-08-29T12:00:00Z
        ```
    """
    text = np.datetime_as_string(times.to_numpy("datetime64[s]"), timezone="UTC")
    return pd.Series(text, times.index)
