"""The array type of every signature, and plain handling of a table's names and text."""

import re
from typing import Any

import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]

OTHER_NAMES = {
    spelling: name
    for name, spellings in {
        "storm_id": "stormid",
        "time": "time_utc datetime date_time",
        "lat": "latitude lat_n lat_deg",
        "lon": "longitude long lon_e lon_deg",
        "wind_kt": "wind_kts wind_knots wind_kn",
        "grey": "gray",
    }.items()
    for spelling in spellings.split()
}


def plain_name(header: str) -> str:
    """Spells a column's header as the core does.

    Args:
        header: as a file has it.

    Returns:
        The name in lower case, with underscores for spaces and punctuation.

    Example:
        ```python
        print(zoo.tables.plain_name("Wind (kt)"))  # wind_kt
        ```
    """
    name = re.sub(r"[\W_]+", "_", header.strip().lower()).strip("_")
    return OTHER_NAMES.get(name, name)


def text_column(table: pd.DataFrame, name: str) -> pd.Series:
    """Reads a column as text.

    Args:
        table: any table.
        name: the column's name.

    Returns:
        Its values, with '' where one is missing or the column is absent.

    Example:
        ```python
        table = pd.DataFrame({"name": ["Ida", None]})
        print(list(zoo.tables.text_column(table, "name")))  # ['Ida', '']
        ```
    """
    if name not in table:
        return pd.Series("", table.index, str, name)
    values = table[name]
    if isinstance(values.dtype, pd.StringDtype):
        return values.fillna("").astype(str)
    return values.astype(object).where(values.notna(), "").astype(str)
