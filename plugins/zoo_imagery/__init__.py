"""Readers of satellite imagery, storm-centred and wide, and where to get it."""

from dataclasses import dataclass

import zoo

READERS = {
    "nasa-competition": "nasa:Nasa",
    "hursat-b1": "hursat:Hursat",
    "digital-typhoon": "digital_typhoon:Images",
    "digital-typhoon-track": "digital_typhoon_track:Track",
    "tcir": "tcir:Tcir",
    "tc-primed": "primed:Primed",
    "kochi": "kochi:Kochi",
    "goes-abi": "goes:Abi",
    "level-1b": "level1b:Level1b",
    "fetched-piece": "pieces:Pieces",
}
DOWNLOADS = {
    "hursat-b1": "downloads:Hursat",
    "digital-typhoon": "digital_typhoon_download:WestPacific",
    "digital-typhoon-au": "digital_typhoon_download:Australian",
    "tc-primed": "primed_download:Primed",
    "tcir": "downloads:Tcir",
    "nasa-competition": "downloads:Nasa",
    "mergir": "downloads:Mergir",
    "kochi": "downloads:Kochi",
}
FEEDS = {
    "goes-east": "goes_feed:East",
    "goes-west": "goes_feed:West",
    "himawari": "himawari_feed:Himawari",
    "gridsat": "gridsat_feed:GridSat",
    "out-of-view": "satellites:OutOfView",
}
NASA_WARMEST, NASA_STEP = 299.6, 0.461  # kelvin at grey 0, and less for each grey
SCALES = (
    # Half a kelvin a grey down to 242 K, and one below that.
    *(zoo.Scale(name, (0, 176, 255), (330, 242, 163)) for name in ("mcidas", "awips", "gini")),
    zoo.Scale("nasa", (0, 255), (NASA_WARMEST, NASA_WARMEST - NASA_STEP * 255)),
    *(
        zoo.Scale(name, fault="it draws cold cloud in the same greys as warm cloud and sea")
        for name in ("bd", "dvorak")
    ),
)


@dataclass
class GriddedParams:
    """Any grid of brightness temperature in CF netCDF."""

    time: str | None = zoo.param(None, "of a picture that has none of its own")


@zoo.hookimpl
def register_components(register: zoo.Register) -> None:
    for name, target in READERS.items():
        register.reader(name, f"zoo_imagery.{target}")
    register.reader("cf-netcdf", "zoo_imagery.gridded:Gridded", GriddedParams)
    for name, target in DOWNLOADS.items():
        register.download(name, f"zoo_imagery.{target}")
    for name, target in FEEDS.items():
        register.imagery_feed(name, f"zoo_imagery.{target}")
    for scale in SCALES:
        register.scale(scale)
