"""One round of a watcher: from what the feed has to each storm's files and entry on the page."""

import logging
from dataclasses import replace

import pandas as pd

from zoo.base.errors import ZooError
from zoo.compose.model import Model
from zoo.dataset.dataset import Dataset
from zoo.registry import Registry
from zoo.reporting.cards import card_of
from zoo.reporting.live_page import Entry
from zoo.results.applying import Applied, Applier
from zoo.storms.plausibility import refuse_jumps
from zoo.workflows.board import Board, file_stem
from zoo.workflows.estimating import write_estimates
from zoo.workflows.feeds import Reading
from zoo.workflows.records import carries_on, is_invest, uses, with_forerunner, with_past

log = logging.getLogger(__name__)


class Publisher:
    """Estimates each changed storm's whole record again, so that its rows equal a batch run's.

    That is cheap, since the appliers remember their work on every frame.
    """

    def __init__(self, model: Model, beside: Model | None, registry: Registry, device: str) -> None:
        self.registry = registry
        self.applier = Applier(model, registry.catalogue, device=device)
        self.beside = beside if beside and beside.name != model.name else None
        self.published: dict[str, str] = {}  # the fingerprint of each storm's record

    def publish(self, reading: Reading, board: Board) -> None:
        records: dict[str, Dataset] = {}
        for storm, data in reading.storms.items():
            with reading.surviving(storm):
                records |= _whole_records(storm, data, board, reading.same_within_hours)
        successors = _successors(records, board)
        for storm in [each for each in records if each not in successors]:
            with reading.surviving(storm):
                keys = [old for old, new in successors.items() if new == storm]
                forerunners = [records.get(old) or board.record(old) for old in keys]
                self._publish(storm, records[storm], [*filter(None, forerunners)], reading, board)
                for old in keys:
                    board.forget(old)
                    reading.storm_notes.pop(old, None)
        for storm, entry in list(board.entries.items()):
            is_followed = storm in reading.storms or storm in reading.storm_notes
            if is_followed != entry.is_followed and (is_followed or reading.is_complete):
                board.show(storm, replace(entry, is_followed=is_followed))

    def _publish(
        self, storm: str, data: Dataset, forerunners: list[Dataset], reading: Reading, board: Board
    ) -> None:
        before = board.entries.get(storm)
        formerly = set(before.formerly if before else [])
        for earlier in forerunners:
            data = with_past(with_forerunner(reading.storms.get(storm, data), earlier), data)
            formerly.add(earlier.table["storm_id"][0])
        fingerprint = data.fingerprint() + repr(sorted(formerly))
        is_intact = before and all(map(board.vouched, before.files.values()))
        if is_intact and self.published.get(storm) == fingerprint:
            return
        refuse_jumps(data.table, "the storm's record")
        applied, beside, remarks = self.applier.apply(data), None, []
        board.keep(storm, data)
        try:
            beside = self._second_opinion(data, applied)
        except ZooError as error:
            remarks.append(f"No second opinion: {error}")
        targets = [*self.registry.catalogue.targets.values()]
        entry = Entry(card := card_of(applied, beside, targets), {}, remarks, sorted(formerly))
        refusals = self._write_files(storm, applied.table, entry, board)
        board.show(storm, entry)
        self.published[storm] = "" if refusals else fingerprint
        for refusal in refusals:
            reading.note(refusal, storm, is_mistake=True)
        outcome = f"no estimate: {card.reason}" if card.reason else f"{card.wind} kt"
        log.info("%s at %s UTC: %s", card.title, f"{card.latest:%Y-%m-%d %H:%M}", outcome)

    def _write_files(
        self, storm: str, table: pd.DataFrame, entry: Entry, board: Board
    ) -> list[str]:
        """Lists them in the entry. Returns why any could not be written."""
        stem, refusals = file_stem(storm), []
        names = {"CSV": ("csv", f"{stem}.csv"), "f-deck": ("atcf", f"f{stem.lower()}.dat")}
        for what, (form, name) in names.items():
            try:
                content = write_estimates(table, form=form, registry=self.registry)
            except ZooError as error:  # the format has no room for this storm
                entry.remarks.append(f"No {what}: {error}")
                continue
            try:
                board.write(name, content)
                entry.files[what] = name
            except ZooError as error:
                refusals.append(str(error))
        return refusals

    def _second_opinion(self, data: Dataset, applied: Applied) -> pd.DataFrame | None:
        """In the same averaging period, and from the same inspection."""
        if not self.beside:
            return None
        minutes = applied.wind.averaging_minutes
        return replace(self.applier, model=self.beside, averaging_minutes=minutes).apply(data).table


def _whole_records(
    storm: str, data: Dataset, board: Board, same_within_hours: float
) -> dict[str, Dataset]:
    """The latest storm to have an identifier keeps it. Earlier ones get their last day added."""
    *earlier, latest = uses(with_past(data, board.record(storm), same_within_hours))
    dated = {f"{storm}-{each.table['time'].iloc[-1]:%Y%m%d}": each for each in earlier}
    dated = {key: with_past(each, board.record(key)) for key, each in dated.items()}
    return dated | {storm: latest}


def _successors(records: dict[str, Dataset], board: Board) -> dict[str, str]:
    """For each invest or vanished storm that goes on under another identifier, that identifier."""
    tables = board.tables() | {storm: data.table for storm, data in records.items()}
    ends = {storm: table["time"].max() for storm, table in tables.items()}
    return {
        old: new
        for old in tables
        if is_invest(old) or old not in records
        for new in records
        if not is_invest(new) and ends[old] <= ends[new] and carries_on(tables[old], tables[new])
    }
