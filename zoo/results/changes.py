"""How much an estimate has changed over past hours."""

import numpy as np

from zoo.base.columns import Array
from zoo.storms.timeline import Timeline

CHANGES = {"change_6h_kt": 6, "change_24h_kt": 24}
NEAR = 1 / 3  # of those hours: how far the earlier time may be from the nearest estimate
SAME_TIME_HOURS = 0.25  # scans of the same nominal time


def change_over(span_hours: float, wind: Array, storm: Array, hours: Array) -> Array:
    """Each wind less that of `span_hours` before, read off the line between two estimates.

    NaN if no estimate is near that time, or the storm's record had not begun.
    """
    change, rows = np.full(len(wind), np.nan), np.flatnonzero(~np.isnan(wind))
    wind, timeline = wind[rows], Timeline(storm[rows], hours[rows])
    after = timeline.window_start(span_hours)
    before = np.maximum(after - 1, timeline.first)
    then = timeline.hours - span_hours
    since, until = then - timeline.hours[before], timeline.hours[after] - then
    share = np.divide(since, since + until, out=np.zeros(len(rows)), where=after > before)
    earlier = wind[before] + share * (wind[after] - wind[before])
    is_known = (then >= -SAME_TIME_HOURS) & (np.minimum(since, until) <= NEAR * span_hours)
    change[rows] = np.where(is_known, wind - earlier, np.nan)
    return change
