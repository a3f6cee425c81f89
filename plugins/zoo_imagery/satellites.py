"""Which satellite served where and when, and in which of NOAA's buckets its imagery lies."""

from dataclasses import dataclass
from datetime import datetime

import pandas as pd

import zoo
from zoo_imagery import geostationary, pieces
from zoo_imagery.geostationary import MOST_ZENITH

ONWARDS = "2200"


@dataclass(frozen=True)
class Post:
    """A place in orbit. A file states its own longitude; this one serves only for choosing."""

    lon: float
    periods: tuple[tuple[str, str, str], ...]  # bucket, from, until; best first where they overlap

    def buckets(self, time: pd.Timestamp) -> list[str]:
        day = f"{time:%Y-%m-%d}"
        return [bucket for bucket, start, end in self.periods if start <= day < end]

    def zenith(self, wanted: zoo.Wanted) -> float:
        return float(geostationary.zenith(wanted.lat, wanted.lon, self.lon))

    def rank(self, wanted: zoo.Wanted) -> float | None:
        slant = self.zenith(wanted)
        return slant if slant <= MOST_ZENITH and self.buckets(wanted.time) else None


GOES_EAST = Post(
    -75.2, (("noaa-goes19", "2025-04-07", ONWARDS), ("noaa-goes16", "2017-12-01", "2025-05-01"))
)
GOES_WEST = Post(
    -137,
    (
        ("noaa-goes18", "2023-01-04", ONWARDS),
        ("noaa-goes17", "2019-02-01", "2023-02-01"),
        ("noaa-goes18", "2022-08-01", "2023-01-04"),
    ),
)
HIMAWARI = Post(
    140.7,
    (
        ("noaa-himawari9", "2022-12-13", ONWARDS),
        ("noaa-himawari8", "2015-07-01", "2023-01-01"),
        ("noaa-himawari9", "2022-12-01", "2022-12-13"),
        ("noaa-himawari8", "2025-10-01", "2025-12-01"),  # while Himawari-9 was out of order
    ),
)
POSTS = (GOES_EAST, GOES_WEST, HIMAWARI)


def scan_start(name: str, wanted: zoo.Wanted) -> pd.Timestamp | None:
    """From a name such as ..._s20260010000226_..., if that is the scan wanted."""
    try:
        start = pd.Timestamp(datetime.strptime(name.partition("_s")[2][:13], "%Y%j%H%M%S"))
    except ValueError:
        return None
    return start if start.floor(f"{wanted.minutes}min") == wanted.time else None


class OutOfView:
    """The last resort, which fetches nothing: a row that says why no satellite will do."""

    def rank(self, wanted: zoo.Wanted) -> float | None:
        slants = _slants(wanted)
        # Before all of them flew, a place beyond their horizon was simply another source's.
        best = min(slants, default=180)
        return 180 if best > MOST_ZENITH and (best < 90 or len(slants) == len(POSTS)) else None

    def find(self, hosts: zoo.Hosts, wanted: zoo.Wanted) -> zoo.Piece:
        return pieces.without_picture(wanted, geostationary.too_slant(min(_slants(wanted))))


def _slants(wanted: zoo.Wanted) -> list[float]:
    return [post.zenith(wanted) for post in POSTS if post.buckets(wanted.time)]
