"""Remembers what was found for single frames, so that a storm's past is not worked on again."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from zoo.base.columns import Array


class Memory:
    def __init__(self) -> None:
        self._found: dict[str, pd.DataFrame] = {}

    def recall(
        self, topic: str, identities: pd.DataFrame, find: Callable[[Array], pd.DataFrame]
    ) -> pd.DataFrame:
        """A result for each row of `identities`, which hold all that decides it.

        `find` gets the numbers of the rows that are new, and returns a row for each.
        """
        keys = pd.Index(pd.util.hash_pandas_object(identities, index=False))
        known = self._found.get(topic)
        is_new = ~keys.duplicated() & ~keys.isin([] if known is None else known.index)
        if known is None or is_new.any():
            new = find(np.flatnonzero(is_new)).set_axis(keys[is_new])
            known = self._found[topic] = new if known is None else pd.concat([known, new])
        return known.loc[keys].reset_index(drop=True)
