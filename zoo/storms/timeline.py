"""Looks back through storms' records in hours, for all storms at once."""

from collections.abc import Iterator

import numpy as np

from zoo.base.columns import Array


class Timeline:
    """Looks back through storms' records. Nothing here returns a later row than the one asked.

    Rows must be sorted by storm and then by time, as those of `Dataset` and `Sequences` are.

    Args:
        storm: an integer for each row's storm.
        hours: each row's time.

    Example:
        ```python
        timeline = zoo.Timeline(np.array([0, 0, 0, 1]), np.array([0.0, 6, 12, 0]))
        wind = np.array([80.0, 70, 60, 35])
        print(timeline.window_start(6))  # [0 0 1 3]
        print(timeline.nearest_before(12, tolerance=1))  # [-1 -1  0 -1]
        print(timeline.window_max(wind, 6))  # [80. 80. 70. 35.]
        print(timeline.decayed_mean(wind, 6).round())  # [80. 73. 64. 35.]
        print([rows.tolist() for rows in timeline.steps()])  # [[0, 3], [1], [2]]
        print([older.tolist() for _, older in timeline.lagged(6)])  # [[0, 1, 2, 3], [0, 1]]
        ```
    """

    def __init__(self, storm: Array, hours: Array) -> None:
        self.rows = np.arange(len(storm))
        self.is_first = np.diff(storm, prepend=np.nan) != 0
        self.first = np.maximum.accumulate(np.where(self.is_first, self.rows, 0))
        # Whole seconds, so that a row's window is the same whichever other storms are present.
        self.seconds = np.rint(hours * 3600).astype(np.int64)
        self.hours = (self.seconds - self.seconds[self.first]) / 3600
        self._clock = np.cumsum(self.is_first) * 2**34 + self.seconds - self.seconds[self.first]

    @property
    def gaps(self) -> Array:
        """Hours since the storm's previous row; infinite at its first."""
        return np.where(self.is_first, np.inf, np.diff(self.seconds, prepend=0) / 3600)

    def window_start(self, hours: float) -> Array:
        """Finds where each row's window starts.

        Args:
            hours: the window's length.

        Returns:
            For each row, its storm's oldest row that is at most so much earlier.
        """
        return np.asarray(np.searchsorted(self._clock, self._clock - round(hours * 3600)))

    def nearest_before(self, hours: float, tolerance: float) -> Array:
        """Finds each row's predecessor of a given age.

        Args:
            hours: that age.
            tolerance: by how many hours it may miss.

        Returns:
            For each row, the earlier row nearest to that age; -1 if none is near enough.
        """
        after = np.minimum(self.window_start(hours), self.rows - 1)
        candidates = np.stack([after, after - 1])
        wanted = self._clock - round(hours * 3600)
        miss = np.where(
            candidates >= self.first, np.abs(self._clock[candidates.clip(0)] - wanted), np.inf
        )
        best = miss.argmin(axis=0), self.rows
        return np.where(miss[best] <= round(tolerance * 3600), candidates[best], -1)

    def steps(self) -> Iterator[Array]:
        """Walks through all storms at once, for a recursive filter.

        Returns:
            An iterator of row numbers: every storm's first row, then every storm's second, and so
            on.
        """
        position = self.rows - self.first
        order = np.argsort(position, kind="stable")
        return iter(np.split(order, np.cumsum(np.bincount(position))[:-1]))

    def lagged(self, hours: float) -> Iterator[tuple[Array, Array]]:
        """Walks back through every row's window at once.

        Args:
            hours: the window's length.

        Yields:
            For 0, 1, 2... rows back, the rows whose window reaches so far and the rows found there.
        """
        depth = self.rows - self.window_start(hours)
        for back in range(int(depth.max(initial=-1)) + 1):
            rows = np.flatnonzero(depth >= back)
            yield rows, rows - back

    def window_max(self, values: Array, hours: float) -> Array:
        """Takes a running maximum, ignoring NaN.

        Args:
            values: one for each row.
            hours: the window's length.

        Returns:
            For each row, the largest value in its window, its own included.
        """
        start, result, span = self.window_start(hours), values.copy(), 1
        length, highest = self.rows - start + 1, values  # `highest` covers `span` rows
        while (2 * span <= length).any():
            highest = np.concatenate([highest[:span], np.fmax(highest[span:], highest[:-span])])
            span *= 2
            rows = np.flatnonzero(length >= span)
            result[rows] = np.fmax(highest[rows], highest[start[rows] + span - 1])
        return result

    def decayed_mean(self, values: Array, hours: float) -> Array:
        """Takes a running mean, ignoring NaN.

        Args:
            values: one for each row, or (row, column).
            hours: the age at which a value's weight has fallen to 1/e.

        Returns:
            For each row, the mean of its storm's values so far, weighted by exp(-age / hours).
        """
        known = ~np.isnan(values)
        sums = np.stack([np.where(known, values, 0), known], axis=1).astype(float)
        decay = np.exp(-self.gaps / hours).reshape(-1, *[1] * values.ndim)
        for rows in self.steps():
            sums[rows] += decay[rows] * sums[rows - 1]
        with np.errstate(invalid="ignore"):
            return np.asarray(sums[:, 0] / sums[:, 1])
