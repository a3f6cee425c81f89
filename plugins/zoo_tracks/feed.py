"""Where a storm's track is published: the final one if it is out, and else the working one."""

import itertools
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import zoo
from zoo_tracks import active, downloads
from zoo_tracks.active import ATCF_ID, CYCLE, now
from zoo_tracks.atcf import NAME_FIELD, Deck
from zoo_tracks.documents import contents
from zoo_tracks.hurdat import newest_editions

NHC = "https://ftp.nhc.noaa.gov/atcf/"
# Two copies of JTWC's working decks.
UCAR = "https://hurricanes.ral.ucar.edu/repository/data/"
EMC = "https://www.emc.ncep.noaa.gov/gc_wmb/vxt/DECKS/"
NHC_BASINS = ("AL", "EP", "CP")
SERIAL_ID = re.compile(r"(\d{4})\d{3}[NS]\d{5}")  # IBTrACS's own
LONG_OVER, INVEST_REUSED = pd.Timedelta(days=14), pd.Timedelta(days=3)


class Agencies:
    """NHC's and JTWC's decks, then TCVitals, HURDAT2 and IBTrACS."""

    def active(self, hosts: zoo.Hosts) -> list[zoo.ActiveStorm]:
        return active.storms(hosts)

    def seasons(self, hosts: zoo.Hosts, year: int) -> Iterator[list[Path]]:
        yield _ibtracs(hosts, year)
        yield _hurdat(hosts) + _files(hosts, [_jtwc_zip(b, year) for b in ("wp", "io", "sh")])
        deck = re.compile(rf"b[a-z]{{2}}[0-4]\d{year}\.dat(\.gz)?")
        folders = f"{NHC}btk/", f"{NHC}archive/{year}/", f"{UCAR}bdecks_open/{year}/"
        urls = [
            url + name for url in folders for name in hosts.listing(url) if deck.fullmatch(name)
        ]
        yield _files(hosts, urls)

    def tracks(self, hosts: zoo.Hosts, storm_id: str) -> Iterator[Path]:
        if serial := SERIAL_ID.fullmatch(storm_id):
            yield from _ibtracs(hosts, int(serial[1]))
        if not (named := ATCF_ID.fullmatch(storm_id)):
            return
        is_nhc, year = named[1] in NHC_BASINS, int(named[3])
        is_archived = not active.is_invest(storm_id)
        if is_archived and year < now().year:
            url = _jtwc_zip(named[1].lower(), year)
            if is_nhc:
                url = f"{NHC}archive/{year}/b{storm_id.lower()}.dat.gz"
            yield from filter(None, [hosts.file(url, _read, final=True)])
        yield from filter(None, [_working_track(hosts, storm_id, year)])
        if is_archived and is_nhc:
            yield from _hurdat(hosts)
        if is_archived:
            yield from _ibtracs(hosts, year)

    def forecast(self, hosts: zoo.Hosts, storm_id: str) -> Path | None:
        name = f"a{storm_id.lower()}.dat"
        urls = [
            f"{UCAR}adecks_open/{storm_id[4:8]}/{name}",
            f"{UCAR}adecks_open/{name}",
            EMC + name,
        ]
        if storm_id[:2] in NHC_BASINS:
            urls = [f"{NHC}aid_public/{name}.gz"]
        return _freshest(hosts, urls, "issued")[0]


def _working_track(hosts: zoo.Hosts, storm_id: str, year: int) -> Path | None:
    name = f"b{storm_id.lower()}.dat"
    urls = [f"{UCAR}bdecks_open/{year}/{name}", EMC + name]
    if storm_id[:2] in NHC_BASINS:
        urls = [f"{NHC}btk/{name}"]
    deck, last = _freshest(hosts, urls, "time")
    is_over = deck and now() - last > LONG_OVER and not active.is_invest(storm_id)
    if is_over or year < (now() - 2 * LONG_OVER).year or now() - last <= CYCLE:
        return deck
    fixes = active.recent_fixes(hosts, storm_id)
    if (later := fixes[fixes["time"] > last]).empty:
        return deck
    if active.is_invest(storm_id) and later["time"].min() - last > INVEST_REUSED:
        deck = None
    hosts.notes.append(
        f"the deck of {storm_id} is {'stale' if deck else 'missing'}, so its track from"
        f" {later['time'].min():%Y-%m-%d %H:%M} on is taken from the lists of active storms"
    )
    earlier = b"".join(text or b"" for _, text in contents(deck)) if deck else b""
    lines = [_deck_line(fix).encode() for _, fix in later.iterrows()]
    return hosts.save(name, b"\n".join([*earlier.splitlines(), *lines, b""]))


def _deck_line(fix: pd.Series) -> str:
    lat = f"{abs(fix['lat']) * 10:.0f}{'S' if fix['lat'] < 0 else 'N'}"
    lon = f"{abs(fix['lon']) * 10:.0f}{'W' if fix['lon'] < 0 else 'E'}"
    wind, pressure = (f"{np.nan_to_num(fix[name]):.0f}" for name in ("wind_kt", "pressure_hpa"))
    storm, time = fix["storm_id"], fix["time"]
    fields = [storm[:2], storm[2:4], f"{time:%Y%m%d%H}", f"{time:%M}", "BEST", "0", lat, lon]
    fields += [wind, pressure, *[""] * NAME_FIELD]
    return ", ".join([*fields[: NAME_FIELD - 1], "" if pd.isna(fix["name"]) else fix["name"], ""])


def _freshest(hosts: zoo.Hosts, urls: list[str], column: str) -> tuple[Path | None, pd.Timestamp]:
    """Of copies of one deck, with its last time. No other is asked once one is up to date."""
    best, last = None, pd.Timestamp("1900")
    for url in urls:
        if path := hosts.file(url, _read):
            ends = [each.table[column].max() for each in _read(path) if column in each.table]
            if ends and (not best or max(ends) > last):
                best, last = path, max(ends)
        if now() - last < CYCLE:
            break
    return best, last


def _read(path: Path) -> list[zoo.Source]:
    return Deck().read([path])


def _files(hosts: zoo.Hosts, urls: Iterable[str]) -> list[Path]:
    return [path for url in urls if (path := hosts.file(url))]


def _jtwc_zip(basin: str, year: int) -> str:
    return downloads.Jtwc.folder + downloads.Jtwc.season(f"b{basin}", year)


def _hurdat(hosts: zoo.Hosts) -> list[Path]:
    folder = downloads.Hurdat2.folder
    return _files(hosts, [folder + name for name in newest_editions(hosts.listing(folder))])


def _ibtracs(hosts: zoo.Hosts, year: int) -> list[Path]:
    """The smallest file that holds that year."""
    subsets = ["ALL"]
    if year >= 1980:
        subsets.insert(0, "since1980")
    if year >= now().year - 2:
        subsets.insert(0, "last3years")
    folder = downloads.Ibtracs.folder.removesuffix("netcdf/")
    forms = "netcdf/IBTrACS.{}.v04r01.nc", "csv/ibtracs.{}.list.v04r01.csv"
    paths = (hosts.file(folder + form.format(subset)) for form in forms for subset in subsets)
    return list(itertools.islice(filter(None, paths), 1))
