"""Any CSV with storm_id and time: observations, a best track, or our own estimates."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

import zoo


class Table:
    generic = True

    def recognises(self, path: Path, head: bytes) -> bool:
        text = head.decode("utf-8-sig", "replace")
        return b"\0" not in head and bool(zoo.tables.find_header(text, ("storm_id", "time")))

    def read(self, paths: Sequence[Path]) -> list[zoo.Source]:
        return [self._source(path) for path in paths]

    def _source(self, path: Path) -> zoo.Source:
        """The columns `agency` and `averaging_minutes` state the winds' standard."""
        table = zoo.tables.read_observations(path)
        stated = table.reindex(columns=["agency", "averaging_minutes"])
        minutes = pd.to_numeric(stated["averaging_minutes"], errors="coerce").dropna().unique()
        if len(minutes) > 1:
            raise zoo.ZooError(f"{path} mixes averaging periods: {', '.join(map(str, minutes))}")
        agency = "+".join(stated["agency"].dropna().astype(str).unique())
        wind = zoo.WindStandard(agency, int(minutes[0]) if len(minutes) else None)
        table = table.drop(columns=list(stated), errors="ignore")
        if "estimate_kt" in table:
            return zoo.Source(table, "fixes", references={"estimate_kt": wind})
        return zoo.Source(table, wind=wind)
