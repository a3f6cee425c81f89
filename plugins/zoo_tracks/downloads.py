"""Where the agencies publish their best tracks."""

from collections.abc import Sequence

import zoo
from zoo_tracks.hurdat import newest_editions


class Jma:
    """The JMA best track since 1951."""

    folder = "https://www.jma.go.jp/jma/jma-eng/jma-center/rsmc-hp-pub-eg/Besttracks/"

    def files(self, site: zoo.Site, seasons: Sequence[int], storms: Sequence[str]) -> list[str]:
        if not seasons:
            return ["bst_all.zip"]
        return [f"bst{season}.txt" for season in seasons]


class Hurdat2:
    """The newest HURDAT2 editions, Atlantic and East Pacific."""

    folder = "https://www.nhc.noaa.gov/data/hurdat/"

    def files(self, site: zoo.Site, seasons: Sequence[int], storms: Sequence[str]) -> list[str]:
        return newest_editions(site.listing(""))


class Ibtracs:
    """IBTrACS v04r01 since 1980, or all of it if an earlier season is asked for."""

    folder = (
        "https://www.ncei.noaa.gov/data/international-best-track-archive-for-climate-stewardship"
        "-ibtracs/v04r01/access/netcdf/"
    )

    def files(self, site: zoo.Site, seasons: Sequence[int], storms: Sequence[str]) -> list[str]:
        if any(season < 1980 for season in seasons):
            return ["IBTrACS.ALL.v04r01.nc"]
        return ["IBTrACS.since1980.v04r01.nc"]


class Jtwc:
    """JTWC's b-decks of the West Pacific, Indian Ocean and southern hemisphere, by season."""

    folder = "https://www.metoc.navy.mil/jtwc/products/best-tracks/"

    def files(self, site: zoo.Site, seasons: Sequence[int], storms: Sequence[str]) -> list[str]:
        if not seasons:
            raise zoo.ZooError("say which seasons with --season")
        return [self.season(decks, year) for year in seasons for decks in ("bwp", "bio", "bsh")]

    @staticmethod
    def season(decks: str, year: int) -> str:
        return f"{year}/{year}s-{decks}/{decks}{year}.zip"


class Cma:
    """The CMA best track (steps only).

    1. Open https://tcdata.typhoon.org.cn/ and download CMABSTdata.rar.
    2. Unpack it, and give a season's CH<year>BST.txt or the whole folder to --track.
    """
