"""Remembers what was found for single frames, so that a storm's past is not worked on again."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from zoo.base.columns import Array
from zoo.base.table import Table


class Memory:
    def __init__(self) -> None:
        self._found: dict[str, Table] = {}
        self._places: dict[str, dict[tuple[object, ...], int]] = {}  # each one's row there

    def recall(self, topic: str, identities: Table, find: Callable[[Array], Table]) -> Table:
        """A result for each row of `identities`, which hold all that decides it.

        `find` gets the numbers of the rows that are new, and returns a row for each.
        """
        keys = list(zip(*(_comparable(identities[name]) for name in identities), strict=True))
        places = self._places.setdefault(topic, {})
        new = {key: row for row, key in enumerate(keys) if key not in places}
        if new or topic not in self._found:
            found = find(np.array(list(new.values()), int))
            self._found[topic] = Table.stacked([self._found[topic], found]) if places else found
            places |= {key: place for place, key in enumerate(new, len(places))}
        return self._found[topic].take(np.array([places[key] for key in keys], int))


def _comparable(values: Array) -> list[object]:
    """A missing value differs even from itself."""
    cells = np.array(values, object)
    cells[pd.isna(values)] = None
    return list(cells)
