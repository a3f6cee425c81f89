"""The page of `zoo watch`: one HTML file that needs nothing else, and reloads itself."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta

import jinja2

from zoo.base.credentials import without_credentials
from zoo.reporting.cards import Card
from zoo.results.wording import GUIDANCE

MOST_CARDS, MOST_NOTES = 20, 40
CARD_STAYS = timedelta(days=2)  # after the last picture of a storm that is no longer followed
SLOWEST_CADENCE_HOURS = 6
PICTURE_DELAY = timedelta(hours=1.5)  # how overdue the next picture is when a card turns stale
WATCHER_DELAY = timedelta(minutes=20)  # and the next page, when the watcher is said to have stopped


@dataclass
class Entry:
    """A storm on the page."""

    card: Card
    files: dict[str, str]  # names, by what they are
    remarks: list[str] = field(default_factory=list)
    formerly: list[str] = field(default_factory=list)  # its earlier identifiers
    is_followed: bool = True

    @property
    def stale_from(self) -> datetime:
        cadence = timedelta(hours=min(self.card.cadence_hours, SLOWEST_CADENCE_HOURS))
        return self.card.latest + cadence + PICTURE_DELAY


def live_page(
    entries: Mapping[str, Entry],
    notes: Sequence[str],
    storm_notes: Mapping[str, Sequence[str]],
    now: datetime,
    interval: timedelta,
) -> bytes:
    """`storm_notes` has the keys of `entries`. `interval` is the time until the next page."""
    newest = sorted(entries, key=lambda key: entries[key].card.latest, reverse=True)
    current = [
        key
        for key in newest
        if entries[key].is_followed or now - entries[key].card.latest < CARD_STAYS
    ][:MOST_CARDS]
    # In an order that stays put between reloads.
    cards = [(entries[key], storm_notes.get(key, ())) for key in sorted(current)]
    notes = [*notes, *_without_a_card(storm_notes, current)]
    if len(notes) > MOST_NOTES:
        notes = [*notes[:MOST_NOTES], f"and {len(notes) - MOST_NOTES} more: see the watcher's log"]
    loader = jinja2.PackageLoader("zoo.reporting", ".")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.filters["redacted"] = without_credentials  # notes quote a mirror's address
    script = loader.get_source(environment, "live_page.js")[0]
    html = environment.get_template("live_page.html").render(
        cards=cards,
        earlier=[entries[key] for key in newest if key not in current],
        notes=notes,
        now=now,
        overdue=now + interval + WATCHER_DELAY,
        guidance=GUIDANCE,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return html.encode(errors="replace")  # a note may quote a file's name that is not UTF-8


def _without_a_card(storm_notes: Mapping[str, Sequence[str]], shown: Sequence[str]) -> list[str]:
    unshown = {key: notes for key, notes in storm_notes.items() if key not in shown}
    return [f"{key}: {note}" for key, notes in unshown.items() for note in notes]
