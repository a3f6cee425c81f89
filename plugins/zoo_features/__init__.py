"""General feature sources: images, table columns, position, ring statistics and history."""

from dataclasses import dataclass

import zoo
from zoo import Count, Positive, param


@dataclass
class ImageParams:
    """A square view of each frame, centred on the storm."""

    gives = "images"

    pixels: Count = param(128, "side of the view")
    width_km: Positive = param(800.0, "how much of the storm it spans")
    channels: list[str] = param(["ir"], "ir, and wv where the source has water vapour")
    magnify: Positive = param(1.0, "above 1, a disc with its core drawn this much larger")
    past_hours: list[Positive] = param([], "adds the frames of so long before, as channels")


@dataclass
class ColumnsParams:
    """Numeric columns of the data set's table. A label is refused."""

    gives = "columns"

    names: list[str]


@dataclass
class PositionParams:
    """Latitude, longitude, time of year, local time, nearby land and motion."""

    gives = "columns"

    motion: bool = param(True, "include the motion since about six hours earlier")


@dataclass
class LandAndMotionParams:
    """Latitude, motion, and land now and lately. Unlike `position`, it marks no basin."""

    gives = "columns"

    memory_hours: list[Positive] = param([8.0, 30.0], "time scales of the land lately crossed")


@dataclass
class RingsParams:
    """Mean, spread, extremes and low wavenumbers of temperature, ring by ring."""

    gives = "columns"

    edges_km: list[float] = param(
        [0, 10, 20, 30, 40, 55, 70, 90, 110, 135, 165, 200, 250, 310, 380, 460], "ring boundaries"
    )
    wavenumbers: int = param(2, "azimuthal amplitudes from 1 to this")
    channel: str = param("ir", "ir or wv")


@dataclass
class HistoryParams:
    """Adds the causal history of its own `features`, in hours."""

    gives = "columns"

    columns: list[str] = param(["*"], "which columns, with wildcards")
    means_hours: list[Positive] = param([6.0, 24.0], "exponential means with these time scales")
    lags_hours: list[Positive] = param([], "the value this long ago, or else the oldest since")
    max_hours: list[Positive] = param([], "the highest value over this long")


# These sources' columns as reasons and warnings call them.
WORDS = {
    "the storm's position": "abs_lat lon_sin lon_cos day_sin day_cos",
    "the time of year": "year_sin year_cos",
    "the storm's time near land": "land_*km land_past*",
    "the storm's motion": "poleward_kmh eastward_kmh speed_kmh",
    "the cloud pattern": "ring[0-9]* *_ring[0-9]* coldest_ring closed_ring core_* outer_*",
}


@zoo.hookimpl
def register_components(register: zoo.Register) -> None:
    register.features("image", "zoo_features.plain:Image", ImageParams)
    register.features("columns", "zoo_features.plain:Columns", ColumnsParams)
    register.features("position", "zoo_features.position:Position", PositionParams)
    register.features(
        "land-and-motion", "zoo_features.land_and_motion:LandAndMotion", LandAndMotionParams
    )
    register.features("rings", "zoo_features.rings:Rings", RingsParams)
    register.features("history", "zoo_features.history:History", HistoryParams)
    for about, names in WORDS.items():
        for name in names.split():
            register.column(zoo.Column(name, about=about))
