"""A data set: one table of observations, sorted by storm and time, and their frames."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.base.files import digest
from zoo.imagery.frames import Frames
from zoo.storms.source import EARLIER_WIND
from zoo.storms.targets import STANDARD_TARGETS, WIND, Quantity, versions_of
from zoo.storms.times import hours_of
from zoo.storms.wind import WindStandard

SOUTHERN_BASINS = ("SH", "SI", "SP")
SPLITS = ("train", "validation", "test")
# Columns that come from the best track's intensity, whatever a data set says.
ALWAYS_LABELS = frozenset(
    {"wind_kt", "best_track_kt", "pressure_hpa", "category", "status", "grade"}
)
# Columns about the row, not the storm. Some archives put the wind in a file's name.
BOOKKEEPING = frozenset({"split", "image", "reason"})
# The core's own columns, which no table can name and no feature source sees.
CORPUS = "_corpus"  # where data sets were combined, the names of those that have the row, as a+b
OWN_SPLIT = "_own_split"  # the split that those give it
FAMILY = "_family"  # the same for all the identifiers of one storm
MOVED, SMALL = "_moved", "_small"  # warnings about a frame's centre, and about its size
PRIVATE = frozenset({CORPUS, OWN_SPLIT, FAMILY, MOVED, SMALL, EARLIER_WIND})


@dataclass(frozen=True, eq=False)
class Corpus:
    """One of the data sets that were combined. It keeps its own split, standard and floor."""

    name: str
    split: Mapping[str, Any] = field(default_factory=dict)
    wind: WindStandard = field(default_factory=WindStandard)
    min_wind_kt: float = 0


@dataclass(frozen=True)
class Dataset:
    """A table of observations, sorted by storm and time, and their pictures. See `load_data`.

    Attributes:
        table: a row for each observation, with `storm_id`, `time` and whatever else was read. A
            feature source gets it without the labels.
        frames: the pictures, or None.
        wind: the standard of `wind_kt`.
        name: the data set's name.
        labels: the names of the columns that no model may see.
        references: the columns that hold other techniques' estimates.
        simulated: whether its storms were simulated.
    """

    table: pd.DataFrame
    frames: Frames | None = None
    wind: WindStandard = field(default_factory=WindStandard)
    name: str = "data"
    labels: frozenset[str] = ALWAYS_LABELS
    targets: tuple[Quantity, ...] = STANDARD_TARGETS  # whose labels it may have
    references: tuple[str, ...] = ()
    known_at_the_time: tuple[str, ...] = ()  # columns that may equal a label
    min_wind_kt: float = 0
    simulated: bool = False
    split: Mapping[str, Any] = field(default_factory=dict)  # the rule, as in dataset.yaml
    dropped: Mapping[str, int] = field(default_factory=dict)  # what is not in the table, by cause
    conversion: str | None = None  # the one that the user named, between averaging periods
    corpora: tuple[Corpus, ...] = ()
    other_winds: tuple[WindStandard, ...] = ()  # each labelled in a column such as wind_1min_kt
    split_fault: str = ""  # why the corpora's own splits cannot be used

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def storm(self) -> Array:
        """An integer for each row's storm, counting up from 0."""
        return np.asarray(pd.factorize(self.table["storm_id"])[0])

    @cached_property
    def hours(self) -> Array:
        """Hours since 1970."""
        return hours_of(self.table["time"])

    @cached_property
    def cadence_hours(self) -> float:
        """The median time between a storm's rows, to the minute."""
        steps = np.diff(self.hours)[np.diff(self.storm) == 0]
        return max(round(float(np.median(steps)) * 60), 1) / 60 if len(steps) else 6.0

    @property
    def winds(self) -> Array:
        """The labels to fit and score: NaN where there is none or it is below `min_wind_kt`."""
        return np.where(self.is_too_weak, np.nan, self.column("wind_kt"))

    def labels_of(self, target: Quantity) -> Array:
        """As `winds`, for any target. A southern storm's quadrants are mirrored, like its views."""
        labels = self.column(target.label)
        if target.mirror_image != target:
            labels = np.where(self.southern, self.column(target.mirror_image.label), labels)
        return np.where(self.is_too_weak, np.nan, labels)

    @property
    def wind_targets(self) -> list[Quantity]:
        """One for each of `other_winds`."""
        return self.versions_of([WIND])

    def versions_of(self, targets: Iterable[Quantity]) -> list[Quantity]:
        """Their versions for `other_winds`."""
        return versions_of(targets, [each.averaging_minutes for each in self.other_winds])

    @property
    def any_wind(self) -> Array:
        """Each row's wind in the first standard that has one, whatever the floor."""
        wind = self.column("wind_kt")
        for target in self.wind_targets:
            wind = np.where(np.isnan(wind), self.column(target.label), wind)
        return wind

    @property
    def is_too_weak(self) -> Array:
        """Below the floor of the row's first corpus. Such rows serve as history only."""
        floor = np.full(len(self), float(self.min_wind_kt))
        for corpus in reversed(self.corpora):
            floor[self.in_corpus(corpus.name)] = corpus.min_wind_kt
        return np.asarray(self.any_wind < floor)

    @property
    def is_scored(self) -> Array:
        """Usable, and with a wind to fit or score in any standard."""
        has_wind = ~np.isnan(self.any_wind) & ~self.is_too_weak
        return np.asarray(has_wind & (self.table["reason"] == "").to_numpy())

    @property
    def labelled_targets(self) -> list[Quantity]:
        """Those of which it has a label."""
        every = (*self.targets, *self.versions_of(self.targets))
        return [each for each in every if not np.isnan(self.column(each.label)).all()]

    @property
    def southern(self) -> Array:
        """For each row, whether it is south of the equator. Without a position, the basin tells."""
        lat = self.column("lat")
        if "basin" not in self.table or not np.isnan(lat).any():
            return lat < 0
        return np.where(np.isnan(lat), self.table["basin"].isin(SOUTHERN_BASINS), lat < 0)

    def column(self, name: str) -> Array:
        """Reads a numeric column.

        Args:
            name: the column's name.

        Returns:
            Its values as floats; all NaN if the table lacks it.

        Raises:
            ZooError: if it holds text.

        Example:
            ```python
            latitude = zoo.testing.sample_data().column("lat")
            ```
        """
        if name not in self.table:
            return np.full(len(self), np.nan)
        if (values := self.table[name]).dtype in (np.float64, np.int64):
            return np.array(values, dtype=float)
        numbers = pd.to_numeric(values, errors="coerce")
        if (is_text := numbers.isna() & self.table[name].notna()).any():
            storm, time, value = self.table.loc[is_text.idxmax(), ["storm_id", "time", name]]
            raise ZooError(f"'{name}' must hold numbers, but is '{value}' for {storm} at {time}")
        return np.array(numbers, dtype=float)

    def pictures(self, *channels: str) -> Frames:
        """Gives the frames, for a feature source that cannot do without them.

        Args:
            *channels: the names of any channels that it needs.

        Returns:
            A frame for each row.

        Raises:
            ZooError: if the data set has no pictures, or lacks one of those channels.

        Example:
            ```python
            frames = zoo.testing.sample_data().pictures("ir")
            ```
        """
        if self.frames is None:
            raise ZooError(f"it needs pictures, and {self.name} has none")
        if lacking := [name for name in channels if name not in self.frames.channels]:
            raise ZooError(f"the pictures of {self.name} have no '{lacking[0]}' channel")
        return self.frames

    def in_split(self, *splits: str) -> Array:
        return np.array(self.table["split"].isin(splits))

    def in_corpus(self, name: str) -> Array:
        return belongs_to(self.table[CORPUS], name)

    def take(self, rows: Array) -> "Dataset":
        """Selects rows with their frames.

        Args:
            rows: row numbers in ascending order, or a boolean mask.

        Returns:
            A data set of those rows.

        Example:
            ```python
            data = zoo.testing.sample_data()
            first_storm = data.take(data.storm == 0)
            ```
        """
        return replace(
            self,
            table=self.table.iloc[rows].reset_index(drop=True),
            frames=None if self.frames is None else self.frames.take(rows),
        )

    def storms_in_parts(self, rows: int) -> Iterator["Dataset"]:
        """Whole storms, about so many rows at a time."""
        first_rows = np.searchsorted(self.storm, self.storm)
        for part in np.split(np.arange(len(self)), np.flatnonzero(np.diff(first_rows // rows)) + 1):
            yield self.take(part)

    def usable_rows(self) -> Array:
        return np.flatnonzero(self.table["reason"] == "")

    def unlabelled(self) -> "Dataset":
        """What feature sources may see."""
        hidden = list(self.labels | BOOKKEEPING | PRIVATE)
        return replace(self, table=self.table.drop(columns=hidden, errors="ignore"), corpora=())

    def led_by(self, minutes: int | None) -> "Dataset":
        """With the labels of that averaging period as `wind_kt` and so on, if it has them."""
        by_period = {each.averaging_minutes: each for each in self.other_winds}
        if minutes not in by_period:
            return self
        leading = by_period.pop(minutes)
        names = {
            each.label: each.led_by(minutes, self.wind.averaging_minutes).label
            for each in (*self.targets, *self.versions_of(self.targets))
        }
        return replace(
            self,
            table=self.table.rename(columns=names),
            wind=leading,
            other_winds=(self.wind, *by_period.values()),
            labels=self.labels | {new for old, new in names.items() if old in self.labels},
            references=(),  # they are in the former standard
        )

    def fingerprint(self) -> str:
        """Of the content, wherever the files lie."""
        table = self.table.drop(columns=["image", *PRIVATE], errors="ignore").sort_index(axis=1)
        return digest(
            list(table.columns),
            content_of(table),
            self.frames and [repr(self.frames.grid), digest(self.frames.digests.tobytes())],
            [self.wind.averaging_minutes, sorted(self.labels), self.min_wind_kt],
        )


def belongs_to(corpora: pd.Series, name: str) -> Array:
    """Which cells of a column such as 'a+b' list that corpus."""
    return np.array(corpora.isin([each for each in corpora.unique() if name in each.split("+")]))


def content_of(table: pd.DataFrame) -> bytes:
    return bytes(pd.util.hash_pandas_object(table, index=False).to_numpy().tobytes())
