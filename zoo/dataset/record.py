"""One storm's record, as it grows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from zoo.base.errors import ZooError
from zoo.dataset.dataset import Dataset


def extended(record: Dataset | None, new: Dataset) -> Dataset:
    """In order of time, with its own copy of the frames. A usable new row replaces an old one."""
    frames = new.frames and new.frames.copied()
    if record is None:
        return replace(new, frames=frames)
    if (record.frames and record.frames.grid) != (frames and frames.grid):
        raise ZooError("these rows' frames are not on the grid of the storm's earlier ones")
    whole = replace(
        new,
        table=pd.concat([new.table, record.table], ignore_index=True),
        frames=frames and frames.followed_by(record.pictures()),
        labels=new.labels | record.labels,
    )
    rows = whole.table[["time"]].assign(is_bad=whole.table["reason"] != "", order=range(len(whole)))
    kept = rows.sort_values(["time", "is_bad", "order"]).drop_duplicates("time")
    return whole.take(np.asarray(kept.index))
