"""Any CSV with storm_id and time: observations, a best track, or our own estimates."""

from collections.abc import Sequence
from pathlib import Path

import zoo


class Table:
    generic = True

    def recognises(self, path: Path, head: bytes) -> bool:
        text = head.decode("utf-8-sig", "replace")
        return b"\0" not in head and bool(zoo.tables.find_header(text, ("storm_id", "time")))

    def read(self, paths: Sequence[Path]) -> list[zoo.Source]:
        return [self._source(path) for path in paths]

    def _source(self, path: Path) -> zoo.Source:
        table = zoo.tables.read_observations(path)
        wind = zoo.tables.stated_standard(path, table)
        if "estimate_kt" in table:
            return zoo.Source(table, "fixes", references={"estimate_kt": wind})
        return zoo.Source(table, wind=wind, is_typed=True)
