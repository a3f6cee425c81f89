"""The table that steps pass to each other. A DataFrame costs more to make than most steps do."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from zoo.base.columns import Array


class Table:
    """Named arrays of one length. No method changes them, so tables share them freely."""

    def __init__(self, columns: Mapping[str, Any], rows: int) -> None:
        self.columns, self.rows = dict(columns), rows

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        if set(frame.dtypes) in ({np.dtype("f4")}, {np.dtype("f8")}):  # one block, read at once
            return cls(dict(zip(frame.columns, frame.to_numpy().T, strict=True)), len(frame))
        return cls({name: _values(column) for name, column in frame.items()}, len(frame))

    def frame(self) -> pd.DataFrame:
        """A copy, as users and plugins get it."""
        return pd.DataFrame(self.columns, pd.RangeIndex(self.rows))

    def __len__(self) -> int:
        return self.rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __contains__(self, name: object) -> bool:
        return name in self.columns

    def __getitem__(self, name: str) -> Array:
        values: Array = self.columns[name]
        return values

    def numbers(self, name: str) -> Array:
        """A column as floats; all NaN if there is none."""
        if name not in self.columns:
            return np.full(self.rows, np.nan)
        values = self.columns[name]
        if not isinstance(values, np.ndarray) or values.dtype == object:
            values = pd.Series(values).to_numpy(float, na_value=np.nan)
        return np.asarray(values, float)

    def matrix(self, names: Iterable[str]) -> Array:
        """Those columns as floats, as (row, column)."""
        columns = [self.numbers(name) for name in names]
        return np.array(columns).reshape(len(columns), self.rows).T

    def names_of(self, kinds: str) -> list[str]:
        """Of the columns of these NumPy kinds, such as 'iuf' for numbers."""
        return [name for name, values in self.columns.items() if values.dtype.kind in kinds]

    def updated(self, columns: Mapping[str, Any]) -> "Table":
        return Table(self.columns | dict(columns), self.rows)

    def without(self, *names: str) -> "Table":
        return Table({n: v for n, v in self.columns.items() if n not in names}, self.rows)

    def only(self, new_names: Mapping[str, str]) -> "Table":
        """Those columns alone, under their new names."""
        return Table({new: self.columns[old] for old, new in new_names.items()}, self.rows)

    def take(self, rows: Array | slice) -> "Table":
        rows = np.arange(self.rows)[rows]
        return Table({name: values[rows] for name, values in self.columns.items()}, len(rows))

    def blanked(self, is_blank: Array) -> "Table":
        """With every value of those rows missing."""
        if not is_blank.any():
            return self
        return self._filled(np.where(is_blank, -1, np.arange(self.rows)))

    def spread(self, rows: Array, count: int) -> "Table":
        """As these ascending rows of a longer table, whose others are missing."""
        if count == self.rows:
            return self
        sources = np.full(count, -1)
        sources[rows] = np.arange(self.rows)
        return self._filled(sources)

    @classmethod
    def stacked(cls, tables: Sequence["Table"]) -> "Table":
        """Their rows in turn. The columns are in the order of the table that has most."""
        if len(tables) == 1:
            return tables[0]
        widest_first = sorted(tables, key=lambda table: -len(table.columns))
        names = dict.fromkeys(name for table in widest_first for name in table)
        columns = {
            name: _joined([each[name] if name in each else each.numbers(name) for each in tables])
            for name in names
        }
        return cls(columns, sum(map(len, tables)))

    def _filled(self, sources: Array) -> "Table":
        """A source of -1 gives a missing row."""
        take = pd.api.extensions.take
        columns = {n: take(values, sources, allow_fill=True) for n, values in self.columns.items()}
        return Table(columns, len(sources))


def _values(column: pd.Series) -> Any:
    """Text becomes objects. Categories and the like keep their own kind of array."""
    is_plain = isinstance(column.dtype, np.dtype | pd.StringDtype)
    return column.to_numpy() if is_plain else column.array


def _joined(parts: Sequence[Any]) -> Any:
    if all(isinstance(part, np.ndarray) for part in parts):
        return np.concatenate(parts)
    return _values(pd.concat([pd.Series(part) for part in parts]))


class FrameOnDemand:
    """A dataclass field that is read as a DataFrame, and may be given a `Table` in its place."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __set__(self, instance: object, value: pd.DataFrame | Table) -> None:
        vars(instance)[self.name] = value

    def __get__(self, instance: object, owner: type) -> pd.DataFrame:
        if instance is None:  # which tells the dataclass that the field has no default
            raise AttributeError(self.name)
        if isinstance(held := vars(instance)[self.name], Table):
            vars(instance)[self.name] = held.frame()
        return vars(instance)[self.name]


def table_in(instance: object, field: str) -> Table:
    """What such a field holds, with any change that was made to its DataFrame."""
    held = vars(instance)[field]
    return held if isinstance(held, Table) else Table.of(held)


def same_values(first: Array, second: Array) -> bool:
    return first is second or bool(pd.Series(first).equals(pd.Series(second)))


def texts(rows: int, text: str = "") -> Array:
    return np.full(rows, text, object)


def or_empty(values: Array) -> Array:
    """Text, with '' where it is missing."""
    return np.where(pd.isna(values), "", np.asarray(values, object))
