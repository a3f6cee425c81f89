"""One strategy's results as a folder. Tracking and the report read nothing else."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd

from zoo.base.errors import ZooError
from zoo.base.files import digest, read_json
from zoo.compose.manifest import PREDICTIONS as PREDICTIONS
from zoo.compose.outputs import as_wind
from zoo.dataset.dataset import belongs_to
from zoo.parsing.tables import from_csv
from zoo.storms.targets import ESTIMATE, TRUTH, WIND, Quantity
from zoo.storms.wind import WindStandard

FORMAT = 2
METRICS, INFO, MODEL, WORST = "metrics.json", "run.json", "model", "worst-frames.jpg"
CONTENTS = (PREDICTIONS, METRICS, INFO, MODEL, WORST)


@dataclass(frozen=True)
class Aspect:
    """What is scored: one target, or the wind of one corpus by that corpus's own labels."""

    target: Quantity = WIND
    corpus: str = ""
    standard: str = ""  # of the corpus's wind

    @property
    def name(self) -> str:
        return self.corpus or self.target.name


@dataclass
class Result:
    folder: Path
    info: dict[str, Any]
    metrics: dict[str, Any]
    run_id: str | None = None

    @classmethod
    def read(cls, folder: Path) -> "Result":
        info = read_json(folder / INFO)
        if info.get("format", 0) > FORMAT:
            raise ZooError(f"{folder} was written by a newer version; upgrade cyclone-zoo")
        return cls(folder, info, read_json(folder / METRICS))

    @property
    def name(self) -> str:
        return str(self.info["name"])

    @property
    def wind(self) -> WindStandard:
        return WindStandard(**self.info["data"]["wind"])

    def checksum(self) -> str:
        """Of all that a report shows."""
        files = (self.folder / name for name in (PREDICTIONS, WORST))
        return digest(self.info, self.metrics, *(f.read_bytes() for f in files if f.is_file()))

    @cached_property
    def held_out(self) -> pd.DataFrame:
        """The estimates on test storms, and on validation storms."""
        return held_out_rows(from_csv(self.folder / PREDICTIONS))

    @property
    def aspects(self) -> list[Aspect]:
        """Besides the wind of all the data."""
        targets = msgspec.convert(self.info.get("targets", []), list[Quantity])
        aspects = [Aspect(each) for each in targets if not each.is_wind and not each.part_of]
        for corpus in self.info["data"].get("corpora", []):
            wind = WindStandard(**corpus["wind"])
            is_leading = wind.averaging_minutes == self.wind.averaging_minutes
            target = WIND if is_leading else WIND.version(wind.averaging_minutes)
            aspects.append(Aspect(target, corpus["name"], str(wind)))
        return aspects

    def cases(self, table: pd.DataFrame, split: str, aspect: Aspect | None = None) -> pd.DataFrame:
        """An aspect's columns under the wind's names. A row that is not scored has no label."""
        aspect = aspect or Aspect()
        cases = table if aspect.target == WIND else as_wind(table, aspect.target)
        cases = cases.reindex(columns=cases.columns.union([ESTIMATE, TRUTH], sort=False))
        is_scored = (table["split"] == split) & ~self._is_too_weak(table, aspect)
        if aspect.corpus:
            is_scored &= belongs_to(table["corpus"].fillna(""), aspect.corpus)
        return cases.assign(storm_id=table["storm_id"], **{TRUTH: cases[TRUTH].where(is_scored)})

    def _is_too_weak(self, table: pd.DataFrame, aspect: Aspect) -> pd.Series:
        """By the floor of the aspect's corpus, or else of each row's first."""
        floors = {
            each["name"]: each["min_wind_kt"] for each in self.info["data"].get("corpora", [])
        }
        floor = floors.get(aspect.corpus, self.info["data"]["min_wind_kt"])
        if floors and not aspect.corpus:
            floor = table["corpus"].str.partition("+")[0].map(floors)
        minutes = aspect.target.averaging_minutes
        truth = WIND.version(minutes).truth if minutes else TRUTH
        return table.reindex(columns=[truth])[truth] < floor


def held_out_rows(table: pd.DataFrame) -> pd.DataFrame:
    return table[table["split"].isin(["validation", "test"])].reset_index(drop=True)
