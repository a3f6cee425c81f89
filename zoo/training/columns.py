"""Turns a table's columns into a network's input: standardised, with their gaps marked."""

from collections.abc import Sequence

import numpy as np

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.interfaces import Features


class ScalesColumns:
    """Columns are matched by name. A missing value becomes the mean, and sets a flag."""

    marks_missing = True
    names: Sequence[str] = ()
    missing_together: Sequence[list[int]] = ()  # the columns behind each flag

    def learn_columns(self, x: Features) -> int:
        columns = x.columns[x.names].astype(float).dropna(axis=1, how="all")
        if columns.empty:
            raise ZooError("this network needs numeric columns among its features")
        self.names = list(columns)
        self.mean, spread = columns.mean().to_numpy(), columns.std(ddof=0).to_numpy()
        # A flag that is hardly ever set would otherwise become a value in the dozens when it is.
        span = (columns.max() - columns.min()).to_numpy()
        is_rare_flag = (columns.nunique().to_numpy() == 2) & (spread < 0.1 * span)
        spread = np.where(is_rare_flag, span, spread)
        self.scale = np.where(spread > 1e-9, spread, np.inf)  # what never varied is ignored
        self.missing_together = _same_gaps(columns.isna().to_numpy()) if self.marks_missing else []
        return self.column_count

    @property
    def column_count(self) -> int:
        """The width of `standardised`."""
        return len(self.names) + len(self.missing_together)

    def standardised(self, x: Features) -> Array:
        """The columns, and then the share that is missing of each group with gaps in training."""
        values = x.matrix(self.names)
        flags = [np.isnan(values[:, group]).mean(axis=1) for group in self.missing_together]
        scaled = np.nan_to_num((values - self.mean) / self.scale)
        return np.column_stack([scaled, *flags]).astype(np.float32)


def _same_gaps(is_missing: Array) -> list[list[int]]:
    groups: dict[bytes, list[int]] = {}
    for column in np.flatnonzero(is_missing.any(axis=0)):
        groups.setdefault(is_missing[:, column].tobytes(), []).append(int(column))
    return list(groups.values())
