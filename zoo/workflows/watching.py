"""Follows storms as their pictures come, and keeps a page and their files up to date."""

import functools
import logging
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path

from zoo.base.errors import ZooError
from zoo.compose.model import Model
from zoo.loading.fetching import active_storms, fetch_storm, interval_of
from zoo.loading.hosts import Network
from zoo.loading.load import Paths, as_list, load_data
from zoo.registry import Registry
from zoo.reporting.live_page import live_page
from zoo.storage.cache import cache_lease
from zoo.workflows.board import PAGE, Board, opened_board
from zoo.workflows.feeds import Feed, Reading
from zoo.workflows.folder_feed import FolderFeed
from zoo.workflows.models import load_model
from zoo.workflows.publishing import Publisher
from zoo.workflows.storm_feed import StormFeed

log = logging.getLogger(__name__)

PAGE_SECONDS = 60  # an unchanged page is written this often, to show that the watcher lives


def watch(
    folder: str | Path | None = None,
    *,
    out: str | Path,
    storms: str | Sequence[str] = (),
    model: str | Path | Model = "hurricane",
    beside: str | Path | Model | None = "adt",
    track: Paths | None = None,
    agency: str | None = None,
    every: str = "1h",
    mirror: str | None = None,
    once: bool = False,
    interval_seconds: float | None = None,
    registry: Registry | None = None,
    device: str = "auto",
) -> Path:
    """Follows a folder, named storms or all active ones, until interrupted.

    Writes `out/index.html`, and a table and fixes for each storm.

    Args:
        folder: pictures that another program adds to. Without it, they are fetched.
        out: the folder to write in, from which a later call carries on.
        storms: identifiers or names; by default all that are there.
        model: as for `estimate`.
        beside: a second opinion to show on the page.
        track: best tracks or forecasts, which are read again when they change.
        agency: whose winds to take from a track that has several.
        every: the time between fetched pictures, such as 3h or 30min.
        mirror: one address that stands in for all hosts.
        once: make one round, and return.
        interval_seconds: between rounds; by default 5 for a folder and 120 when fetching.
        registry: by default the bundled one, with the working folder's.
        device: auto, cpu, cuda, cuda:N or mps.

    Returns:
        The page's path.

    Raises:
        ZooError: for a mistake in the arguments. What is wrong with a feed, a file or a storm is
            said on the page instead.

    Example:
        ```python
        page = zoo.watch(storms="AL092021", out="site", once=True)
        ```
    """
    registry, out = registry or Registry(), Path(out).expanduser()
    folders = [Path(folder).expanduser().resolve()] if folder else []
    tracks = [Path(each).expanduser().resolve() for each in as_list(track)]
    _check_paths([*folders, *tracks], out)
    if tracks and not (folder or storms):
        raise ZooError("--track goes with a folder or with --storm")
    interval_of(every), Network(mirror)  # refused now, and not on the page at every round
    model = load_model(model, registry)
    publisher = Publisher(model, load_model(beside, registry) if beside else None, registry, device)
    load = functools.partial(load_data, agency=agency, grid=model.grid, registry=registry)
    feed: Feed
    if folders:
        feed = FolderFeed(folders[0], tracks, as_list(storms), load, registry.catalogue)
    else:
        active = functools.partial(active_storms, mirror=mirror, registry=registry)
        fetch = functools.partial(
            fetch_storm, every=every, mirror=mirror, track=tracks, registry=registry
        )
        feed = StormFeed(as_list(storms), fetch, active, load)
    with opened_board(out) as board:
        if not once:
            log.info("watching, until interrupted; the page is %s", out / PAGE)
        _follow(feed, board, publisher, interval_seconds or feed.interval_seconds, once)
    return out / PAGE


def _check_paths(inputs: Sequence[Path], out: Path) -> None:
    for path in inputs:
        if not path.exists():
            raise ZooError(f"{path}: no such file or folder")
        if out.resolve().is_relative_to(path):
            raise ZooError(f"--out must lie outside {path}, or the estimates would be read as data")


def _follow(feed: Feed, board: Board, publisher: Publisher, seconds: float, once: bool) -> None:
    reading, page_is_due = Reading(), 0.0
    while True:
        with cache_lease():
            if new := feed.read(board):
                with new.surviving():
                    publisher.publish(new, board)
                _log_news(reading, new)
                reading, page_is_due = new, 0.0
        if time.monotonic() >= page_is_due:
            now, wait = datetime.now(UTC).replace(microsecond=0), timedelta(seconds=seconds)
            page = live_page(board.entries, reading.notes, reading.storm_notes, now, wait)
            board.write(PAGE, page)
            page_is_due = time.monotonic() + PAGE_SECONDS
        if once and reading.mistakes:
            raise ZooError(reading.mistakes[0])
        if once:
            return
        time.sleep(seconds)


def _log_news(before: Reading, after: Reading) -> None:
    def said(reading: Reading) -> list[str]:
        own = [f"{storm}: {n}" for storm, notes in reading.storm_notes.items() for n in notes]
        return [*reading.notes, *own]

    known = set(said(before))
    for note in said(after):
        if note not in known:
            log.warning("%s", note)
