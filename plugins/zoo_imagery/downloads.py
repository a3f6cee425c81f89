"""HURSAT-B1 is fetched. For archives behind terms or a login, the steps are printed."""

from collections.abc import Sequence

import zoo


class Hursat:
    """HURSAT-B1 v06, 1978 to 2016, by season or storm, with best tracks."""

    folder = "https://www.ncei.noaa.gov/data/hurricane-satellite-hursat-b1/archive/v06/"
    holds, tracks, has_labels = "HURSAT_b1_*[0-9]", ("ibtracs", "hurdat2"), False

    def files(self, site: zoo.Site, seasons: Sequence[int], storms: Sequence[str]) -> list[str]:
        if not seasons:  # an IBTrACS identifier starts with its year
            seasons = sorted({int(storm[:4]) for storm in storms if storm[:4].isdigit()})
        if not seasons:
            raise zoo.ZooError(
                "say which seasons with --season, or give a storm's IBTrACS identifier"
            )
        found = [
            f"{season}/{name}"
            for season in seasons
            for name in site.listing(f"{season}/")
            if name.endswith(".tar.gz")
        ]
        if not storms:
            return found
        wanted = {name for storm in storms for name in _archives_of(storm, found)}
        return [name for name in found if name in wanted]


def _archives_of(storm: str, archives: Sequence[str]) -> list[str]:
    own = [name for name in archives if f"_{storm.upper()}_" in name]
    if not own:
        raise zoo.ZooError(zoo.unknown("storm", storm, [name.split("_")[-2] for name in archives]))
    return own


class Tcir:
    """TCIR, 2003 to 2017 (steps only).

    1. Follow the links at https://www.csie.ntu.edu.tw/~htlin/program/TCIR/
    2. Unpack the archives, and give the .h5 files to --data.
    """


class Nasa:
    """The NASA IMPACT tropical storm wind competition (steps only).

    1. Read the terms (CC BY 4.0) at https://source.coop/nasa/tropical-storm-competition
    2. Download train/, test/ and the four CSV files into one folder.
    3. Give that folder to --data.
    """


class Mergir:
    """MERGIR, which needs an Earthdata login (steps only).

    1. Register for NASA Earthdata, and authorise the GES DISC archive.
    2. Download from https://data.gesdisc.earthdata.nasa.gov/data/MERGED_IR/GPM_MERGIR.1/
    3. Give the .nc4 files to --data, with a best track as --track.
    """


class Kochi:
    """Kochi University's images, for research and education only (steps only).

    1. Read the terms at http://weather.is.kochi-u.ac.jp/archive-e.html; the site refuses robots.
    2. Save each hour's IR1 .pgm.gz from /sat/GAME/, and its CAL.dat.gz from /sat/CAL/ beside it.
    3. Give the folder to --data, with a best track as --track.
    """
