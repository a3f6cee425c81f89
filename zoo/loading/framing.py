"""Gives a table's rows their frames, from the cache of the folder that each picture comes from."""

import logging
from dataclasses import replace

import numpy as np
import pandas as pd

from zoo.imagery.frames import Frames
from zoo.imagery.grid import Grid
from zoo.imagery.preparation import prepare, prepare_in_memory
from zoo.storms.source import Source

log = logging.getLogger(__name__)

ORIGIN, READER = "_origin", "_reader_code"


def with_origin(source: Source) -> Source:
    """Notes in each row which cache its picture belongs in, since sources get stacked."""
    if "picture" not in source.table or ORIGIN in source.table:
        return source
    noted = {ORIGIN: str(source.origin), READER: source.reader_code}
    return replace(source, table=source.table.assign(**noted))


def with_frames(
    table: pd.DataFrame, grid: Grid, is_cached: bool
) -> tuple[pd.DataFrame, Frames | None]:
    """The table without its pictures, and with a `reason` where a row has no usable frame."""
    lacking, parts, new = table["picture"].isna(), [], 0
    table.loc[lacking & (table["reason"] == ""), "reason"] = "no picture"
    for (origin, code), group in table[~lacking].groupby([ORIGIN, READER], sort=False):
        rows, lat, lon = group.index.to_numpy(), group["lat"].to_numpy(), group["lon"].to_numpy()
        pictures, count = group["picture"].tolist(), len(group)
        if is_cached:
            frames, reasons, count = prepare(pictures, lat, lon, grid, origin, code)
        else:
            frames, reasons = prepare_in_memory(pictures, lat, lon, grid)
        table.loc[rows, "reason"] = np.where(group["reason"] == "", reasons, group["reason"])
        parts.append((rows, frames))
        new += count
    table = table.drop(columns=["picture", ORIGIN, READER])
    if not parts:
        return table, None
    log.info("prepared %s new frames; %s were cached", f"{new:,}", f"{(~lacking).sum() - new:,}")
    return table, Frames.gathered(len(table), parts)
