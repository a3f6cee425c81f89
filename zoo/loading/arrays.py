"""Data sets from pixels in memory."""

from typing import Any, Literal

from zoo.base.errors import ZooError
from zoo.dataset.dataset import Dataset
from zoo.imagery.grid import Grid
from zoo.loading.in_memory import array_source
from zoo.loading.load import load_data
from zoo.registry import Registry


def from_arrays(
    kelvin: Any,
    *,
    time: Any,
    km_per_pixel: float | tuple[float, float],
    lat: Any = None,
    lon: Any = None,
    storm_id: Any = "storm",
    centres: Literal["typed", "best-track"] = "typed",
    grid: Grid | None = None,
    registry: Registry | None = None,
) -> Dataset:
    """Makes a data set of pixels in memory. They are copied, and never written to disk.

    Args:
        kelvin: infrared window temperatures as (frame, y, x) or (y, x), north up and with the storm
            at the middle. Missing pixels are NaN or masked.
        time: each frame's, as text or datetimes; UTC unless a zone is given.
        km_per_pixel: one size, or the sizes (north-south, east-west).
        lat: the middle's latitude. Give one value, or one for each frame.
        lon: its longitude in degrees east, likewise.
        storm_id: one, or one for each frame.
        centres: `typed` centres are refined when a model is applied; a `best-track`'s are kept.
        grid: the grid to resample to, for a model that has its own.
        registry: by default the bundled one, with the working folder's.

    Returns:
        A data set for `estimate` or `Live.update`. A frame that cannot be used gets a `reason`.

    Raises:
        ZooError: for a mistake in the input.

    Example:
        ```python
        kelvin = zoo.testing.sample_data().pictures().take(slice(1)).kelvin()
        data = zoo.from_arrays(kelvin, time="2021-08-29T12:00Z", km_per_pixel=5.08)
        print(len(data))  # 1
        ```
    """
    if centres not in ("typed", "best-track"):
        raise ZooError(f"centres is typed or best-track, not {centres!r}")
    source = array_source(kelvin, time, km_per_pixel, lat, lon, storm_id)
    if centres == "best-track":
        source.table["centre"] = "track"
    return load_data(source, grid=grid, registry=registry)
