"""What a model has seen, so that input unlike it is marked, and land is refused if it saw none."""

import fnmatch
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from zoo.base.columns import Array
from zoo.base.table import Table, texts
from zoo.compose.fusing import LATEST
from zoo.compose.outputs import joined_warnings
from zoo.compose.steps import Step
from zoo.dataset.dataset import Dataset
from zoo.imagery.filling import filled, gap_shares
from zoo.imagery.frames import Frames
from zoo.imagery.views import Images
from zoo.registry.catalogue import Catalogue
from zoo.registry.declarations import Column
from zoo.storms.geography import BASIN_NAMES, basin_of
from zoo.storms.land import is_land, land_share

MARGIN = 0.25  # "far outside" is beyond the training range by this share of its width
SAMPLED_FRAMES = 1500
OVER_LAND = "centre over land, and the model was fitted over sea only"
PICTURE_WORDS = {
    "coldest pixel": "the temperature of the coldest cloud near the centre",
    "mean temperature": "the mean cloud-top temperature near the centre",
    "warmest pixel": "the temperature of the warmest spot near the centre",
}
SLIVER, SMALL_GAP, LARGE_GAP = 0.01, 0.1, 0.2  # shares of a storm's surroundings
TOO_SMALL = "the picture lacks the outer cloud, so size is a guess and a strong wind may read low"
OutputOf = Callable[[Step], Table | Images]
Summary = Callable[[Frames], Table]


@dataclass(frozen=True)
class Domain:
    storms: int = 0
    basins: list[str] = field(default_factory=list)
    most_land: float = 1.0  # the most land around any training centre that was itself on land
    ranges: dict[str, list[float]] = field(default_factory=dict)
    required: list[str] = field(default_factory=list)  # features that were never missing
    usual_gap: float | None = None  # the most of their surroundings that nine frames in ten lacked

    def review(
        self, data: Dataset, output_of: OutputOf, root: Step, catalogue: Catalogue, summary: Summary
    ) -> tuple[Array, Array]:
        """For each row, a reason to give no estimate and a warning, or ''."""
        reason = self.lacking(data, output_of, root, catalogue)
        if self.most_land < 1:
            reason[_land_around(data) > self.most_land] = OVER_LAND
        outside = texts(len(data))
        measures = _measures(output_of, root, np.arange(len(data)), summary) if self.ranges else {}
        if names := [name for name in measures if name in self.ranges]:
            low, high = np.array([self.ranges[name] for name in names]).T
            departures = np.abs(Table(measures, len(data)).matrix(names) - (low + high) / 2)
            is_far = departures > (0.5 + MARGIN) * (high - low) + 1e-6
            for column in np.flatnonzero(is_far.any(axis=0)):
                words = _in_words(names[column], data, catalogue)
                rows = is_far[:, column] & (outside == "")
                outside[rows] = f"{words} is far outside the training range"
        basins, unseen = _basins(data), texts(len(data))
        if self.basins:
            for basin in set(basins) - {"", *self.basins}:
                name = BASIN_NAMES.get(basin, basin)
                unseen[basins == basin] = f"{name} basin not seen in training"
        return reason, joined_warnings([unseen, outside])

    def lacking(
        self, data: Dataset, output_of: OutputOf, root: Step, catalogue: Catalogue
    ) -> Array:
        """For each row, the reason if a feature is missing that never was in training; or ''."""
        reason = texts(len(data))
        tables = map(output_of, _sources(_needed_by(root)) if self.required else [])
        for table in (each for each in tables if isinstance(each, Table)):
            names = [name for name in table if name in self.required]
            is_missing = np.isnan(table.matrix(names))
            for column in np.flatnonzero(is_missing.any(axis=0)):
                words = _in_words(names[column], data, catalogue)
                rows = is_missing[:, column] & (reason == "")
                reason[rows] = f"the model needs {words}, which is missing"
        return reason

    def widened(self, other: "Domain") -> "Domain":
        """Of a model that has seen both."""
        if not other.storms:
            return self
        ranges = other.ranges | self.ranges
        for name in self.ranges.keys() & other.ranges.keys():
            ends = self.ranges[name] + other.ranges[name]
            ranges[name] = [min(ends), max(ends)]
        gaps = [gap for gap in (self.usual_gap, other.usual_gap) if gap is not None]
        return Domain(
            self.storms + other.storms,
            sorted({*self.basins, *other.basins}),
            max(self.most_land, other.most_land),
            ranges,
            [name for name in self.required if name in other.required],
            max(gaps, default=None),
        )


def with_gaps_filled(data: Dataset, usual_gap: float | None) -> tuple[Dataset, Array]:
    """Unless a model learned from pictures with gaps. A large gap also gets a warning."""
    if data.frames is None or usual_gap is None or usual_gap > SMALL_GAP:
        return data, texts(len(data))
    gaps = np.where(data.frames.slots >= 0, gap_shares(data.frames), 0)
    lacking = np.flatnonzero(gaps > max(usual_gap, SLIVER))
    whole = replace(data, frames=filled(data.frames, lacking)) if len(lacking) else data
    return whole, np.where(gaps > LARGE_GAP, TOO_SMALL, texts(len(data)))


def _in_words(name: str, data: Dataset, catalogue: Catalogue) -> str:
    """A feature as a plugin describes it or what it is made from, or else as the user's column."""
    described = {pattern: each.about for pattern, each in catalogue.declared(Column).items()}
    described = PICTURE_WORDS | {pattern: about for pattern, about in described.items() if about}
    stems = [name.rsplit("_", endings)[0] for endings in range(name.count("_") + 1)]
    for stem in stems:
        if matches := [pattern for pattern in described if fnmatch.fnmatchcase(stem, pattern)]:
            return described[max(matches, key=len)]
    own = [stem for stem in stems if stem in data.table]
    return f"the data's '{own[0]}'" if own else "a measurement of the storm"


def _basins(data: Dataset) -> Array:
    """By position where there is one, since archives have different codes for basins."""
    placed = basin_of(data.column("lat"), data.column("lon"))
    return np.where(placed == "", data.table["basin"].to_numpy(object), placed)


def _land_around(data: Dataset) -> Array:
    """0 at sea. On land, the share of land within 150 km.

    Land masks disagree about coasts and islands, so records kept over sea have some such centres.
    """
    lat, lon = data.column("lat"), data.column("lon")
    share, on_land = np.zeros(len(data)), is_land(lat, lon)
    share[on_land] = np.maximum(land_share(lat[on_land], lon[on_land], 150), 0.01)
    return share


def observe_domain(output_of: OutputOf, root: Step, data: Dataset, trained: Array) -> Domain:
    rows = np.flatnonzero(trained)
    if not len(rows):
        return Domain()
    seen = data.take(rows)
    placed, land = ~np.isnan(seen.column("lat")), _land_around(seen)
    measures = _measures(output_of, root, rows, lambda frames: picture_summary(_sample(frames)))
    ranges = {
        name: [float(np.nanmin(values)), float(np.nanmax(values))]
        for name, values in measures.items()
        if not np.isnan(values).all()
    }
    return Domain(
        storms=seen.table["storm_id"].nunique(),
        basins=sorted(set(_basins(seen)) - {""}),
        most_land=float(land.max()) if placed.mean() > 0.5 and (land > 0).mean() < 0.01 else 1.0,
        ranges=ranges,
        required=[name for name, values in measures.items() if not np.isnan(values).any()],
        usual_gap=_usual_gap(seen.frames) if seen.frames else None,
    )


def _usual_gap(frames: Frames) -> float:
    return float(np.quantile(gap_shares(_sample(frames)), 0.9))


def _sample(frames: Frames) -> Frames:
    return frames.take(slice(None, None, 1 + len(frames) // SAMPLED_FRAMES))


def _measures(output_of: OutputOf, root: Step, rows: Array, summary: Summary) -> dict[str, Array]:
    """What fitted steps take from the data: feature columns, and a summary of the pictures."""
    measures: dict[str, Array] = {}
    for source in _sources(root.walk()):
        output = output_of(source)
        if isinstance(output, Table):
            measures |= {name: output.numbers(name)[rows] for name in output.names_of("iuf")}
        elif "mean temperature" not in measures:
            measures |= summary(output.frames.take(rows)).columns
    return measures


def _sources(steps: Iterable[Step]) -> list[Step]:
    """The feature sources that the fitted ones among these steps read, and that need no fit."""
    sources = {each.key: each for step in steps if step.folds for each in step.features.values()}
    return [s for s in sources.values() if all(each.kind == "features" for each in s.walk())]


def _needed_by(root: Step) -> Iterable[Step]:
    """As `walk`, but without the members that a fuse can do without."""
    return root.walk({step.key for step in root.walk() if step.kind == LATEST})


def picture_summary(frames: Frames) -> Table:
    rows, columns = (3 * index for index in np.nonzero(frames.grid.radius[::3, ::3] < 250))
    ways = (np.nanmin, np.nanmean, np.nanmax)
    batches = (batch.at(rows, columns) for batch in frames.batches())
    summaries = [[way(kelvin, axis=1) for way in ways] for kelvin in batches]
    return Table(dict(zip(PICTURE_WORDS, np.hstack(summaries), strict=True)), len(frames))
