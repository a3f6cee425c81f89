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
from zoo.base.table import FrameOnDemand, table_in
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
    """A model's input: what its feature sources give, and nothing else.

    Attributes:
        columns: a row for each observation, with NaN for missing values.
        pictures: the views, if a source gives any. Read them through `images`.
        standard: the standard of the winds being estimated.
        device: the device to compute on.
        target: what `y` and `estimate_kt` hold, in that target's own unit.
    """

    columns: pd.DataFrame = FrameOnDemand()
    pictures: Images | None = None
    standard: WindStandard = field(default_factory=WindStandard)
    device: str = "cpu"
    target: Quantity = WIND

    def __len__(self) -> int:
        return len(vars(self)["columns"])

    @property
    def images(self) -> Images:
        """The views. Raises `ZooError` if no feature source gives any."""
        if self.pictures is None:
            raise ZooError("this model needs images: list a source such as ir-128 as a feature")
        return self.pictures

    @property
    def names(self) -> list[str]:
        """The names of the numeric columns."""
        return table_in(self, "columns").names_of("biuf")

    def matrix(self, names: Sequence[str] | None = None, dtype: type = np.float32) -> Array:
        """Gives columns as an array.

        Args:
            names: the columns wanted, in order; by default all the numeric ones.
            dtype: `np.float32` or `float`.

        Returns:
            The values as (row, column), with NaN for missing ones.

        Raises:
            ZooError: if a column is lacking.

        Example:
            ```python
            x = zoo.testing.sample_features()
            values = x.matrix(x.names[:2])
            ```
        """
        table = table_in(self, "columns")
        names = self.names if names is None else list(names)
        if lacking := [name for name in names if name not in table]:
            raise ZooError(f"the input lacks features the model needs: {listed(lacking, 26)}")
        return np.array(table.matrix(names), dtype, order="C")

    def centred(self, frames: Frames) -> Frames:
        """Moves frames to the centres that a source such as `eye` found, if one is among these.

        Args:
            frames: one for each row.

        Returns:
            The frames around those centres; or as they were, if there are none.

        Example:
            ```python
            frames = zoo.testing.sample_features().centred(zoo.testing.sample_data().pictures())
            ```
        """
        if "centre_east_km" not in self.names:
            return frames
        return frames.centred_on(*self.matrix(["centre_east_km", "centre_north_km"]).T)

    def take(self, rows: Array) -> Self:
        """Selects rows.

        Args:
            rows: row numbers or a boolean mask.

        Returns:
            The columns and views of those rows.

        Example:
            ```python
            print(len(zoo.testing.sample_features().take(np.arange(5))))  # 5
            ```
        """
        return replace(self, **self._taken(rows))

    def _taken(self, rows: Array) -> dict[str, Any]:
        pictures = None if self.pictures is None else self.pictures.take(rows)
        return {"columns": table_in(self, "columns").take(rows), "pictures": pictures}


@dataclass(frozen=True, kw_only=True)
class Sequences(Features):
    """`Features` of storms one after another, each in time order. A smoother gets these.

    Attributes:
        earlier: every column of the strategy being smoothed, if there is one.
        storm: an integer for each row's storm.
        hours: each row's time. Only differences within a storm have meaning.
    """

    earlier: pd.DataFrame = FrameOnDemand()
    storm: Array
    hours: Array

    @property
    def wind(self) -> Array:
        """The estimates to smooth."""
        return np.array(table_in(self, "earlier")[ESTIMATE], dtype=float)

    def _taken(self, rows: Array) -> dict[str, Any]:
        own = {"storm": self.storm[rows], "hours": self.hours[rows]}
        return super()._taken(rows) | own | {"earlier": table_in(self, "earlier").take(rows)}


@dataclass(frozen=True)
class Context:
    """The circumstances of one fit.

    Attributes:
        name: the name of the node being fitted.
        seed: for anything random.
        cadence_hours: the usual time between the training data's rows.
        classes: how many there are, for a classifier.
        validation: held-out `(x, y)`, for a component that `UsesValidation`.
        scratch: a folder that survives an interrupted fit, for checkpoints.
        log: records a point of the learning curves, as in `log(epoch, {"loss": 0.3})`.
        targets: what is being learned; several only for a component that `LearnsTogether`.
        augmentations: those that plugins have declared, by name.
        facts: text to add to the fit's record, such as its "device".
    """

    name: str = "model"
    seed: int = 0
    cadence_hours: float = 6.0
    classes: int | None = None
    validation: tuple[Features, Array] | None = None
    scratch: Path | None = None
    log: Callable[[int, Mapping[str, float]], None] = lambda epoch, values: None
    targets: tuple[Quantity, ...] = (WIND,)
    augmentations: Mapping[str, Augmentation] = field(default_factory=dict)
    facts: dict[str, str] = field(default_factory=dict)


class FeatureSource(Protocol):
    """Computes a model's input from a data set.

    Example:
        ```python
        class Latitude:
            def compute(self, data, inputs):
                return pd.DataFrame({"from_equator": np.abs(data.column("lat"))})

        zoo.testing.check_features(Latitude)
        ```
    """

    def compute(self, data: Dataset, inputs: Features) -> pd.DataFrame | Images:
        """Computes features. A row's may not depend on later rows or on other storms.

        Args:
            data: the observations, without their labels.
            inputs: the output of this source's own `features`, if it lists any.

        Returns:
            Columns or images, with a row for each of `data`'s.
        """


class Estimator(Protocol):
    """Learns to estimate a target.

    Example:
        ```python
        class Mean:
            def fit(self, x, y, context):
                self.mean = float(y.mean())

            def predict(self, x):
                return np.full(len(x), self.mean)

        zoo.testing.check_estimator(Mean)
        ```
    """

    def fit(self, x: Features, y: Array, context: Context) -> None:
        """Learns, and keeps the result in attributes. Optional.

        Args:
            x: the training rows.
            y: their labels, such as winds in knots.
            context: the seed and other circumstances.
        """

    def predict(self, x: Features) -> Array | pd.DataFrame:
        """Estimates.

        Args:
            x: any rows.

        Returns:
            An estimate for each, or a table with `estimate_kt` and any other columns.
        """


class Classifier(Protocol):
    """Learns to tell classes of wind apart, for a `route`.

    Example:
        ```python
        class Even:
            def fit(self, x, y, context):
                self.classes = context.classes

            def predict(self, x):
                return np.full((len(x), self.classes), 1 / self.classes)

        zoo.testing.check_classifier(Even)
        ```
    """

    def fit(self, x: Features, y: Array, context: Context) -> None:
        """Learns, and keeps the result in attributes.

        Args:
            x: the training rows.
            y: their classes, from 0 to `context.classes - 1`.
            context: the seed and other circumstances.
        """

    def predict(self, x: Features) -> Array:
        """Classifies.

        Args:
            x: any rows.

        Returns:
            Probabilities, as (row, class).
        """


class Smoother(Protocol):
    """Improves another strategy's estimates with each storm's past.

    Example:
        ```python
        class Unbiased:
            def fit(self, x, y, context):
                self.bias = float(np.nanmean(x.wind - y))

            def predict(self, x):
                return zoo.Timeline(x.storm, x.hours).decayed_mean(x.wind, 6) - self.bias

        zoo.testing.check_smoother(Unbiased)
        ```
    """

    def fit(self, x: Sequences, y: Array, context: Context) -> None:
        """Learns, and keeps the result in attributes. Optional.

        Args:
            x: the training storms, with the estimates to smooth in `x.wind`.
            y: their labels. Rows where it is NaN serve as history only.
            context: the seed and other circumstances.
        """

    def predict(self, x: Sequences) -> Array | pd.DataFrame:
        """Smooths.

        Args:
            x: any storms.

        Returns:
            An estimate for each row, or a table with `estimate_kt` and, say, `low_kt` and
            `high_kt`.
        """


class Reader(Protocol):
    """Reads a file format.

    Example:
        ```python
        class JsonTrack:
            def recognises(self, path, head):
                return head.startswith(b'[{"storm_id"')

            def read(self, paths):
                rows = [pd.read_json(path, convert_dates=["time"]) for path in paths]
                return zoo.Source(pd.concat(rows, ignore_index=True), kind="track")
        ```
    """

    def recognises(self, path: Path, head: bytes) -> bool:
        """Looks briefly at a file or folder.

        Args:
            path: its place.
            head: the first 8 kB of a file; empty for a folder.

        Returns:
            Whether this reader should read it.
        """

    def read(self, paths: Sequence[Path]) -> Source | list[Source]:
        """Reads tables, and describes pictures without decoding them.

        Args:
            paths: all that this reader recognised.

        Returns:
            Their content.

        Raises:
            ZooError: for a fault that the user can put right.
        """


class Writer(Protocol):
    """Writes estimates in a file format.

    Attributes:
        suffixes: the endings of file names that choose it.

    Example:
        ```python
        class Html:
            suffixes = (".html",)

            def write(self, estimates):
                return estimates.to_html(index=False).encode()
        ```
    """

    suffixes: tuple[str, ...]

    def write(self, estimates: pd.DataFrame) -> bytes:
        """Formats estimates.

        Args:
            estimates: what `zoo.estimate` returned.

        Returns:
            A file's content.
        """


class CentreFinder(Protocol):
    """Finds a storm's centre in a picture.

    Example:
        ```python
        class Warmest:
            def find(self, kelvin, grid, lat):
                pixel = np.nanargmax(np.where(grid.radius < 75, kelvin, np.nan))
                return tuple(float(km.flat[pixel]) for km in grid.offsets)
        ```
    """

    def find(self, kelvin: Array, grid: Grid, lat: float) -> tuple[float, float]:
        """Looks at one frame.

        Args:
            kelvin: the frame, as (y, x).
            grid: its grid.
            lat: the latitude of its middle.

        Returns:
            Kilometres east and north from the frame's middle to the storm's.
        """


class Inspector(Protocol):
    """Judges whether pictures show a centred cyclone.

    Example:
        ```python
        class NeedsCloud:
            def inspect(self, frames, southern):
                clear = np.nanmin(frames.kelvin(), axis=(1, 2)) > 270
                reason = np.where(clear, "no cloud", "")
                return pd.DataFrame({"reason": reason, "east_km": 0.0, "north_km": 0.0})
        ```
    """

    def inspect(self, frames: Frames, southern: Array) -> pd.DataFrame:
        """Looks at frames before a model does.

        Args:
            frames: the frames.
            southern: for each, whether it lies south of the equator.

        Returns:
            A row for each frame. Its `reason` is '' if it shows a centred cyclone. `east_km` and
            `north_km` lead to a storm that is clearly not at the middle, and are 0 elsewhere.
        """


class Site(Protocol):
    """The web folder of a `DownloadSource`."""

    def listing(self, path: str) -> list[str]:
        """Reads an index page.

        Args:
            path: a folder under the source's address.

        Returns:
            The names that the page links to.

        Raises:
            ZooError: if the page cannot be had.

        Example:
            ```python
            def seasons_on(site):
                return [name for name in site.listing("") if name[:4].isdigit()]
            ```
        """


@runtime_checkable
class DownloadSource(Protocol):
    """Whole files for `zoo data download`.

    A registered download without these members gives its docstring as the steps to take by hand.

    Attributes:
        folder: the address under which the files lie.

    Example:
        ```python
        class Archive:
            folder = "https://example.org/archive/"

            def files(self, site, seasons, storms):
                return [f"{year}/{name}" for year in seasons for name in site.listing(f"{year}/")]
        ```
    """

    folder: str

    def files(self, site: Site, seasons: Sequence[int], storms: Sequence[str]) -> list[str]:
        """Chooses files.

        Args:
            site: for listing folders.
            seasons: the years that the user asked for.
            storms: the storms that the user asked for.

        Returns:
            Paths under `folder`.
        """


class RemoteFile(Protocol):
    """A file on a server, of which parts can be read. It has a `name`, and a `size` in bytes.

    Example:
        ```python
        def is_hdf5(file):
            return file.read(1, 4) == b"HDF"
        ```
    """

    @property
    def name(self) -> str: ...

    @property
    def size(self) -> int: ...

    def read(self, start: int = 0, end: int | None = None) -> bytes:
        """Fetches a range of bytes.

        Args:
            start: the first.
            end: the one after the last; by default the file's end.

        Returns:
            All of those bytes.

        Raises:
            ZooError: if they cannot be had.
        """


class Hosts(Protocol):
    """A feed's way to the network, or to the user's mirror of it.

    Attributes:
        notes: what the user should know, such as a dead or stale feed. Failures are added here.

    Example:
        ```python
        def gather(hosts, url="https://example.org/storms/"):
            tracks = [hosts.file(url + name) for name in hosts.listing(url)]
            scans = hosts.objects("noaa-goes16", "ABI-L2-CMIPF/2021/241/12/")
            head = hosts.save("head.bin", hosts.large_file(url + "all.nc").read(0, 1024))
            return tracks, scans, head
        ```
    """

    notes: list[str]

    def objects(self, bucket: str, prefix: str) -> Sequence[RemoteFile]:
        """Lists a public S3 bucket. A failure is noted.

        Args:
            bucket: its name.
            prefix: the start of the keys wanted.

        Returns:
            Those objects, in order.
        """

    def listing(self, url: str) -> list[str]:
        """Reads a folder's index page. A failure is noted.

        Args:
            url: the folder's address.

        Returns:
            The names that the page links to.
        """

    def file(
        self, url: str, check: Callable[[Path], object] | None = None, final: bool = False
    ) -> Path | None:
        """Fetches a whole file into the cache, or brings that copy up to date. A failure is noted.

        Args:
            url: its address.
            check: if this raises `ZooError` on a new edition, the last good one is kept.
            final: true if it never changes, so that a cached copy will do.

        Returns:
            The cached copy, or None if there is none.
        """

    def large_file(self, url: str) -> RemoteFile:
        """Opens a file on a web server, to read parts of.

        Args:
            url: its address.

        Returns:
            The file.

        Raises:
            ZooError: if it cannot be had.
        """

    def save(self, name: str, content: bytes) -> Path:
        """Puts a file of the feed's own making in the cache.

        Args:
            name: its name there.
            content: its bytes.

        Returns:
            Its path.
        """


@dataclass(frozen=True)
class ActiveStorm:
    """A storm in progress, and its latest position.

    Attributes:
        storm_id: its identifier, such as AL092021.
        name: blank if it has none.
        time: of this position, in UTC.
        lat: degrees north.
        lon: degrees east.
    """

    storm_id: str
    name: str
    time: pd.Timestamp
    lat: float
    lon: float


class TrackFeed(Protocol):
    """Fetches tracks, as files that a reader knows. An iterator is followed only as far as needed.

    Example:
        ```python
        class Agency:
            url = "https://example.org/tracks/"

            def active(self, hosts):
                return []

            def seasons(self, hosts, year):
                if file := hosts.file(f"{self.url}{year}.csv"):
                    yield [file]

            def tracks(self, hosts, storm_id):
                if file := hosts.file(f"{self.url}{storm_id}.csv"):
                    yield file

            def forecast(self, hosts, storm_id):
                return None
        ```
    """

    def active(self, hosts: Hosts) -> list[ActiveStorm]:
        """Lists the storms in progress.

        Args:
            hosts: the way to the network.

        Returns:
            Those that this feed knows of.
        """

    def seasons(self, hosts: Hosts, year: int) -> Iterator[list[Path]]:
        """Offers tracks in which to look for a storm's name.

        Args:
            hosts: the way to the network.
            year: the storm's year.

        Yields:
            Sets of files, each covering every basin if it can.
        """

    def tracks(self, hosts: Hosts, storm_id: str) -> Iterator[Path]:
        """Offers tracks of one storm.

        Args:
            hosts: the way to the network.
            storm_id: its identifier.

        Yields:
            Files that may hold it, best first.
        """

    def forecast(self, hosts: Hosts, storm_id: str) -> Path | None:
        """Fetches a forecast, which places pictures that are newer than the track.

        Args:
            hosts: the way to the network.
            storm_id: the storm's identifier.

        Returns:
            The file, or None.
        """


@dataclass(frozen=True)
class Wanted:
    """What an `ImageryFeed` is asked for: the square round a storm, from a scan near one time.

    Attributes:
        storm_id: the storm's identifier.
        time: in UTC.
        lat: the centre's latitude.
        lon: its longitude.
        is_recent: true if the scan's files may still be arriving.
        minutes: the scan must start within so many of `time`.
        half_width_km: how far the square reaches from the centre.
    """

    storm_id: str
    time: pd.Timestamp
    lat: float
    lon: float
    is_recent: bool = False
    minutes: ClassVar[int] = 10
    half_width_km: ClassVar[float] = 800


@dataclass(frozen=True)
class Piece:
    """A small file that can be made from parts of remote ones.

    Attributes:
        name: its file name.
        size: about how many bytes have to be fetched for it.
        fetch: makes its content.
        is_whole: if not, a better one is looked for next time.
    """

    name: str
    size: float
    fetch: Callable[[], bytes]
    is_whole: bool = True


@runtime_checkable
class ExtractSource(Protocol):
    """A download of parts of an archive. Asked for no season or storm, it gives its docstring.

    Example:
        ```python
        class Summaries:
            def pieces(self, hosts, seasons, storms):
                files = [hosts.large_file(f"https://example.org/{year}.csv") for year in seasons]
                return [zoo.Piece(file.name, file.size, file.read) for file in files]
        ```
    """

    def pieces(self, hosts: Hosts, seasons: Sequence[int], storms: Sequence[str]) -> list[Piece]:
        """Plans the download.

        Args:
            hosts: the way to the network.
            seasons: the years that the user asked for.
            storms: the storms that the user asked for.

        Returns:
            The pieces, each named by its path in the folder.
        """


@runtime_checkable
class TrainingData(Protocol):
    """A download that leaves a dataset.yaml in its folder.

    Attributes:
        holds: a pattern for what it puts at the top of that folder.
        tracks: other downloads, of which the first that can be had gives labels.
        has_labels: true if it has labels even without any of those.
    """

    holds: str
    tracks: tuple[str, ...]
    has_labels: bool


class ImageryFeed(Protocol):
    """Fetches the picture of a storm at one time.

    Example:
        ```python
        class Sectors:
            def rank(self, wanted):
                return abs(wanted.lon - 140.7) if wanted.lon > 80 else None

            def find(self, hosts, wanted):
                prefix = f"{wanted.storm_id}/{wanted.time:%Y%m%d%H%M}"
                files = hosts.objects("our-sectors", prefix)
                return zoo.Piece(files[0].name, files[0].size, files[0].read) if files else None
        ```
    """

    def rank(self, wanted: Wanted) -> float | None:
        """Says how well this feed sees the storm, without using the network.

        Args:
            wanted: the place and time.

        Returns:
            A number such as the view zenith angle; the lowest is tried first. None if it has no
            scan.
        """

    def find(self, hosts: Hosts, wanted: Wanted) -> Piece | None:
        """Looks for the scan.

        Args:
            hosts: the way to the network.
            wanted: the place and time.

        Returns:
            A piece, or None. Its reader must give it that `storm_id`, and leave the centre to a
            track.
        """


class ComparisonTable(Protocol):
    """A further table of the report, where the data have a reference technique.

    Attributes:
        about: the table's explanation.

    Example:
        ```python
        class Wins:
            about = "The share of cases in which each is nearer than the reference."

            def compare(self, errors, reference, cadence_hours):
                nearer = np.abs(errors) < np.abs(errors[:, [reference]])
                return pd.DataFrame({"wins": nearer.mean(axis=0)})
        ```
    """

    about: str

    def compare(self, errors: Array, reference: int, cadence_hours: float) -> pd.DataFrame:
        """Compares techniques with the reference.

        Args:
            errors: as (case, technique).
            reference: the reference technique's column.
            cadence_hours: the usual time between cases.

        Returns:
            A row for each technique.
        """


# Optional extras.


class Parameters(Protocol):
    """Class attributes of a component's dataclass, each optional, read without building it.

    Attributes:
        takes: what a model takes, so that `zoo check` sees a mismatch.
        gives: what a feature source gives.
        locations: parameters that are paths. They are left out of a fit's key, so `fingerprint`
            must answer for the files' content.
        searched: the parameters that `zoo tune` searches when it is given no space.
    """

    takes: ClassVar[Literal["images", "columns"]]
    gives: ClassVar[Literal["images", "columns"]]
    locations: ClassVar[tuple[str, ...]]
    searched: ClassVar[tuple[str, ...]]


@runtime_checkable
class Fingerprinted(Protocol):
    """A component whose fit depends on something besides its code, parameters and data.

    Example:
        ```python
        class Pretrained:
            def fingerprint(self, device):
                return Path("weights.sha256").read_text()
        ```
    """

    def fingerprint(self, device: str) -> object:
        """Adds to the key under which the fit is cached. Called before any training.

        Args:
            device: the device that the user asked for.

        Returns:
            Plain data that changes whenever the fit would.
        """


@runtime_checkable
class Versioned(Protocol):
    """A component that can open what its earlier versions saved.

    Attributes:
        state_version: 1 until the meaning of a saved attribute first changes.

    Example:
        ```python
        class Offset:
            state_version = 2

            def migrate(self, state, version):
                return {"offset_kt": state["offset_ms"] / 0.514444}
        ```
    """

    state_version: ClassVar[int]

    def migrate(self, state: dict[str, Any], version: int) -> dict[str, Any]:
        """Brings saved attributes forward by one version.

        Args:
            state: the attributes, by name.
            version: the version that they belong to.

        Returns:
            The attributes as the next version has them.
        """


@runtime_checkable
class UsesValidation(Protocol):
    """A model that wants held-out storms while it learns."""

    @property
    def uses_validation(self) -> Literal["watch", "choose"] | None:
        """Asks for `context.validation`: for curves alone, or to choose an epoch by.

        One that chooses gets none when a later stage learns from its estimates on those storms.
        """


@runtime_checkable
class LearnsTogether(Protocol):
    """An estimator that learns all its targets in one fit."""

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
    """A model that can be saved as one fit in place of the folds' fits.

    Attributes:
        refit: if true, one more fit on all the storms follows cross-fitting, and serves new storms.
    """

    refit: bool


@runtime_checkable
class FitsFurther(Protocol):
    """A model that `train:` can teach further storms.

    Example:
        ```python
        class Mean:
            def fit_further(self, x, y, context):
                self.mean += 0.1 * (y.mean() - self.mean)
        ```
    """

    def fit_further(self, x: Features, y: Array, context: Context) -> None:
        """Goes on from the loaded state, gently: there may be only a few storms.

        Args:
            x: the further rows.
            y: their labels.
            context: the seed and other circumstances.
        """


@runtime_checkable
class LooksAhead(Protocol):
    """A smoother that reads later rows.

    Attributes:
        looks_ahead: it must set this, or it is refused. Its results are then marked.
    """

    looks_ahead: bool


@runtime_checkable
class ReadsRevised(Protocol):
    """A feature source that may take values which were rewritten after their time.

    Example:
        ```python
        class Reanalysis:
            def reads_revised(self, data):
                return "final_sst_c" in data.table
        ```
    """

    def reads_revised(self, data: Dataset) -> bool:
        """Says whether the source looks ahead in this way.

        Args:
            data: the data set.

        Returns:
            True if it does on these data.
        """


@runtime_checkable
class FrameByFrame(Protocol):
    """A feature source of columns that measures pictures.

    Attributes:
        frame_by_frame: true if a row's columns depend only on its frame, its hemisphere and its
            own inputs. A storm that is followed live then has each frame measured once.
    """

    frame_by_frame: bool


@runtime_checkable
class ReadsTable(Protocol):
    """A feature source over fitted models.

    Attributes:
        reads_table: false if it takes no column of the data, which keeps those out of its key.
    """

    reads_table: bool


@runtime_checkable
class Draws(Protocol):
    """A feature source with its own picture of a frame, for `--plot`.

    Example:
        ```python
        class Cold:
            def draw(self, axes, kelvin, half_width_km, analysis, southern):
                extent = [-half_width_km, half_width_km] * 2
                axes.imshow(kelvin, extent=extent, vmax=240, label="kelvin")
        ```
    """

    def draw(
        self, axes: Any, kelvin: Array, half_width_km: float, analysis: pd.Series, southern: bool
    ) -> None:
        """Draws one frame. An image with a `label` gets a colour key.

        Args:
            axes: matplotlib axes, in kilometres from the centre.
            kelvin: the frame.
            half_width_km: how far it reaches from the centre.
            analysis: this source's own output row for it.
            southern: whether it lies south of the equator.
        """


@runtime_checkable
class GenericReader(Protocol):
    """A reader of something general, such as any CSV.

    Attributes:
        generic: if true, it is asked after the other readers.
    """

    generic: bool


@runtime_checkable
class OneStandardWriter(Protocol):
    """A writer whose format holds winds of one averaging period.

    Attributes:
        averaging_minutes: that period. A model's own wind of that period is then the one written.
    """

    averaging_minutes: int


@runtime_checkable
class BinaryWriter(Protocol):
    """A writer whose output is not text.

    Attributes:
        binary: if true, its output never goes to a terminal.
    """

    binary: bool
