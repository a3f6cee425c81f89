"""One storm's record, as it grows."""

from dataclasses import replace

import numpy as np
import pandas as pd

from zoo.base.errors import ZooError
from zoo.dataset.dataset import Dataset


def extended(record: Dataset | None, new: Dataset) -> Dataset:
    """In order of time, with its own copy of the frames. A new row that is not refused wins."""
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
    is_refused = (new.table["reason"] != "").to_numpy()
    rank = np.r_[2 * is_refused, np.where(record.table["reason"] == "", 1, 3)]
    rows = whole.table[["time"]].assign(rank=rank)
    kept = rows.sort_values(["time", "rank"]).drop_duplicates("time")
    return whole.take(np.asarray(kept.index))
