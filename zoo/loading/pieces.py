"""Keeps the small pieces of imagery round one storm in the cache, and fetches those it lacks."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from zoo.base.errors import ZooError, listed
from zoo.base.files import atomic, digest
from zoo.interfaces import Hosts, ImageryFeed, Piece, Wanted
from zoo.loading.hosts import amount, in_parallel
from zoo.storage.cache import cache_entry
from zoo.storms.geography import distance_km

log = logging.getLogger(__name__)

MARGIN_KM = 120  # a revised track may move so far before its piece has to be fetched again
WHOLE = "whole"
# The scan's feed and time, the piece's centre, which parts it was made from, and its own size.
NAME = re.compile(r"(\d{8}T\d{4}_[^_]+)_(-?[\d.]+)_(-?[\d.]+)_([a-z\d]+)_(\d+)\..*")


@dataclass(frozen=True)
class Order:
    """A piece to fetch, and how its file's name starts."""

    piece: Piece
    stem: str


class Pieces:
    def __init__(self, storm_id: str, feeds: Mapping[str, ImageryFeed], hosts: Hosts) -> None:
        self.storm_id, self.feeds, self.hosts = storm_id, feeds, hosts
        self.folder = cache_entry("pieces", storm_id)
        self.cached: dict[str, list[re.Match[str]]] = {}
        for path in sorted(self.folder.iterdir(), key=lambda each: each.name):
            if (named := NAME.fullmatch(path.name)) and path.stat().st_size == int(named[5]):
                self.cached.setdefault(named[1], []).append(named)

    def gather(self, slots: Sequence[Sequence[Wanted]]) -> list[Path]:
        """A piece for each slot that has one. A slot is the scans that would do, best first."""
        plans = list(in_parallel(self._plan, slots, "listing", "time"))
        if orders := [plan for plan in plans if isinstance(plan, Order)]:
            log.info(
                "fetching %s of %s, about %s; %d cached",
                "1 picture" if len(orders) == 1 else f"{len(orders)} pictures",
                self.storm_id,
                amount(order.piece.size for order in orders),
                sum(isinstance(plan, Path) for plan in plans),
            )
        fetched = list(in_parallel(self._fetch, orders, "fetching", "picture"))
        if faults := [each for each in fetched if isinstance(each, str)]:
            self.hosts.notes.append(
                f"{len(faults)} of {len(orders)} pictures could not be fetched: {listed(faults, 2)}"
            )
        missing = [slot[0] for slot, plan in zip(slots, plans, strict=True) if plan is None]
        if times := [f"{each.time:%Y-%m-%d %H:%M}" for each in missing if not each.is_recent]:
            self.hosts.notes.append(
                f"no picture was found for {len(times)} of {len(slots)} times: {listed(times, 3)}"
            )
        return sorted(each for each in (*plans, *fetched) if isinstance(each, Path))

    def _plan(self, slot: Sequence[Wanted]) -> Path | Order | None:
        """A stand-in serves only while the better scan is missing, whatever is cached."""
        for name, wanted in self._choices(slot):
            scan = f"{wanted.time:%Y%m%dT%H%M}_{re.sub(r'[^a-z0-9]', '-', name.lower())}"
            held = self._held(scan, wanted)
            if WHOLE in held:
                return held[WHOLE]
            if piece := self.feeds[name].find(self.hosts, wanted):
                parts = WHOLE if piece.is_whole else digest(piece.size)[:8]
                stem = f"{scan}_{wanted.lat:.2f}_{wanted.lon:.2f}_{parts}"
                return held.get(parts) or Order(piece, stem)
            if held:
                return max(held.values(), key=lambda path: path.stat().st_mtime)
        return None

    def _choices(self, slot: Sequence[Wanted]) -> Iterator[tuple[str, Wanted]]:
        """The best feed's scans in order of time, then the next feed's."""
        offers = []
        for name, feed in self.feeds.items():
            ranks = [(rank, each) for each in slot if (rank := feed.rank(each)) is not None]
            offers += [(ranks[0][0], name, each) for _, each in ranks]
        offers.sort(key=lambda offer: offer[0])
        for _, name, wanted in offers:
            if name == offers[0][1] or not wanted.is_recent:  # the best may merely be late
                yield name, wanted

    def _held(self, scan: str, wanted: Wanted) -> dict[str, Path]:
        return {
            named[4]: self.folder / named[0]
            for named in self.cached.get(scan, [])
            if distance_km(float(named[2]), float(named[3]), wanted.lat, wanted.lon) <= MARGIN_KM
        }

    def _fetch(self, order: Order) -> Path | str:
        """Its file, or what went wrong."""
        try:
            content = order.piece.fetch()
        except ZooError as error:
            return str(error)
        path = self.folder / f"{order.stem}_{len(content)}{Path(order.piece.name).suffix}"
        with atomic(path) as draft:
            draft.write_bytes(content)
        return path
