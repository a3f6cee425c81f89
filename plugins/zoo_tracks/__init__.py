"""Readers of best tracks, ATCF decks and plain tables, and where to download best tracks."""

from dataclasses import dataclass

import zoo
from zoo import param


@dataclass
class IbtracsParams:
    """IBTrACS v4, as CSV or netCDF."""

    agency: str = param("usa", "whose winds to take; each agency has its own averaging period")


@zoo.hookimpl
def register_components(register: zoo.Register) -> None:
    register.reader("jma", "zoo_tracks.jma:Jma")
    register.reader("cma", "zoo_tracks.cma:Cma")
    register.reader("hurdat2", "zoo_tracks.hurdat:Hurdat2")
    register.reader("ibtracs", "zoo_tracks.ibtracs:Ibtracs", IbtracsParams)
    register.reader("atcf", "zoo_tracks.atcf:Deck")
    register.reader("f-deck", "zoo_tracks.fdeck:FDeck")
    register.reader("tcvitals", "zoo_tracks.tcvitals:TcVitals")
    register.reader("table", "zoo_tracks.table:Table")
    register.track_feed("atcf", "zoo_tracks.feed:Agencies")
    register.download("jma", "zoo_tracks.downloads:Jma")
    register.download("hurdat2", "zoo_tracks.downloads:Hurdat2")
    register.download("ibtracs", "zoo_tracks.downloads:Ibtracs")
    register.download("jtwc", "zoo_tracks.downloads:Jtwc")
    register.download("cma", "zoo_tracks.downloads:Cma")
