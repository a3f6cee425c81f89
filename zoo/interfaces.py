"""What a plugin implements, and what the core hands to it.

A component is a class whose dataclass fields are its parameters. `fit` keeps what it learns in
attributes, which the core saves: plain data, NumPy arrays, torch modules or scikit-learn objects.
A component with no `fit` learns nothing. The protocols of the last section are optional extras.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, Protocol, Self, runtime_checkable

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.errors import ZooError, listed
from zoo.dataset.dataset import Dataset
from zoo.imagery.augmentation import Augmentation
from zoo.imagery.frames import Frames
from zoo.imagery.grid import Grid
from zoo.imagery.views import Images
from zoo.storms.source import Source
from zoo.storms.targets import ESTIMATE, WIND, Quantity
from zoo.storms.wind import WindStandard


@dataclass(frozen=True)
class Features:
    """A model's input: what its feature sources name, and nothing else."""

    columns: pd.DataFrame
    pictures: Images | None = None
    standard: WindStandard = field(default_factory=WindStandard)
    device: str = "cpu"
    target: Quantity = WIND  # what `y` and `estimate_kt` hold, in that target's own unit

    def __len__(self) -> int:
        return len(self.columns)

    @property
    def images(self) -> Images:
        if self.pictures is None:
            raise ZooError("this model needs images: list a source such as ir-128 as a feature")
        return self.pictures

    @property
    def names(self) -> list[str]:
        """The numeric columns."""
        return list(self.columns.select_dtypes(["number", "bool"]).columns)

    def matrix(self, names: Sequence[str] | None = None) -> Array:
        """Numeric columns as float32, matched by name. Missing values are NaN."""
        names = self.names if names is None else list(names)
        if lacking := [name for name in names if name not in self.columns]:
            raise ZooError(f"the input lacks features the model needs: {listed(lacking, 26)}")
        return np.array(self.columns[names].to_numpy(np.float32, na_value=np.nan), order="C")

    def centred(self, frames: Frames) -> Frames:
        """Frames around the centres that a source such as `eye` found, if one is among these."""
        if "centre_east_km" not in self.columns:
            return frames
        return frames.centred_on(*self.matrix(["centre_east_km", "centre_north_km"]).T)

    def take(self, rows: Array) -> Self:
        return replace(
            self,
            columns=self.columns.iloc[rows].reset_index(drop=True),
            pictures=None if self.pictures is None else self.pictures.take(rows),
        )


@dataclass(frozen=True, kw_only=True)
class Sequences(Features):
    """Storms one after another, each in time order. For a smoother, or see `ReadsSequences`."""

    earlier: pd.DataFrame  # every column of the strategy being smoothed, if there is one
    storm: Array  # an integer for each storm
    hours: Array  # only differences within a storm have meaning

    @property
    def wind(self) -> Array:
        """The estimates to smooth."""
        return np.array(self.earlier[ESTIMATE], dtype=float)

    def take(self, rows: Array) -> Self:
        return replace(
            super().take(rows),
            earlier=self.earlier.iloc[rows].reset_index(drop=True),
            storm=self.storm[rows],
            hours=self.hours[rows],
        )


@dataclass(frozen=True)
class Context:
    """The circumstances of one fit."""

    name: str = "model"
    seed: int = 0
    cadence_hours: float = 6.0  # the usual time between the training data's rows
    classes: int | None = None  # for a classifier
    validation: tuple[Features, Array] | None = None  # see `UsesValidation`
    scratch: Path | None = None  # survives an interrupted fit: the place for checkpoints
    log: Callable[[int, Mapping[str, float]], None] = lambda epoch, values: None
    targets: tuple[Quantity, ...] = (WIND,)  # several only for one that `LearnsTogether`
    augmentations: Mapping[str, Augmentation] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)  # for the fit's record, such as "device"


class FeatureSource(Protocol):
    def compute(self, data: Dataset, inputs: Features) -> pd.DataFrame | Images:
        """Columns or images for each row of `data`, whose labels have been removed."""


class Estimator(Protocol):
    def fit(self, x: Features, y: Array, context: Context) -> None:
        """Learn the winds `y`, in knots."""

    def predict(self, x: Features) -> Array | pd.DataFrame:
        """Winds, or a table with `estimate_kt` and any other columns."""


class Classifier(Protocol):
    def fit(self, x: Features, y: Array, context: Context) -> None:
        """Learn the classes `y`, from 0 to `context.classes - 1`."""

    def predict(self, x: Features) -> Array:
        """Probabilities, as (row, class)."""


class Smoother(Protocol):
    def fit(self, x: Sequences, y: Array, context: Context) -> None:
        """Learn the winds `y`. Rows where `y` is NaN serve as history only."""

    def predict(self, x: Sequences) -> Array | pd.DataFrame:
        """Winds, or a table with `estimate_kt` and, say, `low_kt` and `high_kt`."""


class Reader(Protocol):
    def recognises(self, path: Path, head: bytes) -> bool:
        """`head` is the first 8 kB of a file, or empty for a folder."""

    def read(self, paths: Sequence[Path]) -> Source | list[Source]:
        """The content of all the paths that this reader recognised."""


class Writer(Protocol):
    suffixes: tuple[str, ...]

    def write(self, estimates: pd.DataFrame) -> bytes:
        """A file's content."""


class CentreFinder(Protocol):
    def find(self, kelvin: Array, grid: Grid, lat: float) -> tuple[float, float]:
        """Kilometres (east, north) from the picture's centre to the storm's."""


class Inspector(Protocol):
    def inspect(self, frames: Frames, southern: Array) -> pd.DataFrame:
        """A row for each frame, with a `reason` if it shows no centred cyclone, or else ''.

        `east_km` and `north_km` lead to the storm where it is clearly not at the middle, and are 0
        elsewhere.
        """


class Site(Protocol):
    def listing(self, path: str) -> list[str]:
        """The names that a folder's index page links to."""


@runtime_checkable
class DownloadSource(Protocol):
    """A registered download without these gives its docstring as the steps to take by hand."""

    folder: str  # an address

    def files(self, site: Site, seasons: Sequence[int], storms: Sequence[str]) -> list[str]:
        """Paths under that address."""


class RemoteFile(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int: ...

    def read(self, start: int = 0, end: int | None = None) -> bytes:
        """All of these bytes, or else `ZooError`."""


class Hosts(Protocol):
    """The way to the network, or to the user's mirror of it."""

    notes: list[str]  # what the user should know, such as a dead or stale feed

    def objects(self, bucket: str, prefix: str) -> Sequence[RemoteFile]:
        """Those of a public S3 bucket whose keys start so, in order. A failure is noted."""

    def listing(self, url: str) -> list[str]:
        """The names that a folder's index page links to. A failure is noted."""

    def file(
        self, url: str, check: Callable[[Path], object] | None = None, final: bool = False
    ) -> Path | None:
        """The cached copy, brought up to date unless it is `final`. A failure is noted.

        A new edition on which `check` raises `ZooError` does not replace the last good one.
        """

    def large_file(self, url: str) -> RemoteFile:
        """One on a web server, to read parts of. Raises `ZooError` if it cannot be had."""

    def save(self, name: str, content: bytes) -> Path:
        """Puts a file of the feed's own making in the cache."""


@dataclass(frozen=True)
class ActiveStorm:
    storm_id: str
    name: str  # blank if it has none
    time: pd.Timestamp  # of this position, in UTC
    lat: float
    lon: float


class TrackFeed(Protocol):
    """Files that a reader knows. Each iterator is followed only as far as it is needed."""

    def active(self, hosts: Hosts) -> list[ActiveStorm]: ...

    def seasons(self, hosts: Hosts, year: int) -> Iterator[list[Path]]:
        """Sets of tracks in which to look for a name, each covering every basin if it can."""

    def tracks(self, hosts: Hosts, storm_id: str) -> Iterator[Path]:
        """Those that may hold the storm, best first."""

    def forecast(self, hosts: Hosts, storm_id: str) -> Path | None: ...


@dataclass(frozen=True)
class Wanted:
    """The square round a storm, from a scan that starts within `minutes` of `time`."""

    storm_id: str
    time: pd.Timestamp
    lat: float
    lon: float
    is_recent: bool = False  # so its files may still be arriving
    minutes: ClassVar[int] = 10
    half_width_km: ClassVar[float] = 800


@dataclass(frozen=True)
class Piece:
    """A small file that can be made from parts of remote ones."""

    name: str
    size: float  # about how many bytes have to be fetched for it
    fetch: Callable[[], bytes]
    is_whole: bool = True  # if not, a better one is looked for next time


@runtime_checkable
class ExtractSource(Protocol):
    """A download of parts of an archive. Asked for no season or storm, it gives its docstring."""

    def pieces(self, hosts: Hosts, seasons: Sequence[int], storms: Sequence[str]) -> list[Piece]:
        """Each is named by its path in the folder."""


@runtime_checkable
class TrainingData(Protocol):
    """A download that leaves a dataset.yaml in its folder."""

    holds: str  # a pattern for what it puts at the top of that folder
    tracks: tuple[str, ...]  # other downloads, of which the first that can be had gives labels
    has_labels: bool  # even without any of those


class ImageryFeed(Protocol):
    def rank(self, wanted: Wanted) -> float | None:
        """Feeds are tried lowest first: say, by view zenith angle. None if it has no such scan."""

    def find(self, hosts: Hosts, wanted: Wanted) -> Piece | None:
        """Its reader must give the piece's row that `storm_id`, and leave the centre to a track."""


class ComparisonTable(Protocol):
    """A further table of the report, where the data have a reference technique."""

    about: str

    def compare(self, errors: Array, reference: int, cadence_hours: float) -> pd.DataFrame:
        """A row for each technique, from errors as (case, technique)."""


# Optional extras.


class Parameters(Protocol):
    """Class attributes of a component's dataclass, each optional, read without building it."""

    takes: ClassVar[Literal["images", "columns"]]  # of a model, so that `zoo check` sees a mismatch
    gives: ClassVar[Literal["images", "columns"]]  # of a feature source
    locations: ClassVar[tuple[str, ...]]  # paths, for whose content `fingerprint` answers
    searched: ClassVar[tuple[str, ...]]  # by `zoo tune`, when it is given no space


@runtime_checkable
class Fingerprinted(Protocol):
    def fingerprint(self, device: str) -> object:
        """Whatever decides a fit besides code, parameters and data. Called before any training."""


@runtime_checkable
class Versioned(Protocol):
    state_version: ClassVar[int]  # 1 until the meaning of a saved attribute first changes

    def migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        """The saved attributes of that version, as the next version has them."""


@runtime_checkable
class UsesValidation(Protocol):
    @property
    def uses_validation(self) -> Literal["watch", "choose"] | None:
        """Asks for `context.validation`: for curves alone, or to choose an epoch by.

        One that chooses gets none when a later stage learns from its estimates on those storms.
        """


@runtime_checkable
class LearnsTogether(Protocol):
    @property
    def learns_together(self) -> bool:
        """If so, an estimator with several `context.targets` gets `y` as (row, target).

        A missing label is NaN. It returns a table with each target's own columns.
        """


@runtime_checkable
class ReadsSequences(Protocol):
    """An estimator or classifier that gets `Sequences`, and learns from cut pieces of records.

    As for a smoother, `y` is NaN on rows that are only history.
    """

    reads_sequences: bool


@runtime_checkable
class Refits(Protocol):
    refit: bool  # after cross-fitting, one more fit on all the storms serves new ones, and is saved


@runtime_checkable
class FitsFurther(Protocol):
    def fit_further(self, x: Features, y: Array, context: Context) -> None:
        """Go on from the loaded state, gently: there may be only a few storms."""


@runtime_checkable
class LooksAhead(Protocol):
    looks_ahead: bool  # a smoother that reads later rows must say so


@runtime_checkable
class ReadsRevised(Protocol):
    def reads_revised(self, data: Dataset) -> bool:
        """Whether a feature source takes values that were rewritten later, and so looks ahead."""


@runtime_checkable
class ReadsTable(Protocol):
    reads_table: bool  # false for a source over fitted models that takes no column of the data


@runtime_checkable
class Draws(Protocol):
    def draw(
        self, axes: Any, kelvin: Array, half_width_km: float, analysis: pd.Series, southern: bool
    ) -> None:
        """A feature source's view of one frame, on matplotlib axes, from its own output row."""


@runtime_checkable
class GenericReader(Protocol):
    generic: bool  # true for a reader of something general, such as any CSV, which is asked last


@runtime_checkable
class OneStandardWriter(Protocol):
    averaging_minutes: int  # the only period that it holds; a model's head for that then leads


@runtime_checkable
class BinaryWriter(Protocol):
    binary: bool  # true for a format that must not go to a terminal
