"""Fills a folder with the pieces of an archive that is too large to fetch whole."""

import logging
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from zoo.base.errors import ZooError, listed
from zoo.base.files import atomic
from zoo.interfaces import Piece
from zoo.loading.hosts import amount, in_parallel

log = logging.getLogger(__name__)

MOST_FAULTS = 25  # after which the rest is not tried


def extract(pieces: Sequence[Piece], folder: Path) -> list[str]:
    """Fetches those that the folder lacks, and replaces nothing. Returns what went wrong."""
    for piece in pieces:
        name = PureWindowsPath(piece.name)  # which knows both kinds of slash
        if name.anchor or ".." in name.parts:
            raise ZooError(f"the archive's file '{piece.name}' would lie outside {folder}")
    new = [piece for piece in pieces if not (folder / piece.name).exists()]
    size, held = amount(piece.size for piece in new), len(pieces) - len(new)
    log.info("fetching %s files, about %s; %s are here already", f"{len(new):,}", size, f"{held:,}")

    def save(piece: Piece) -> str:
        try:
            content = piece.fetch()
        except ZooError as error:
            return str(error)
        with atomic(folder / piece.name) as draft:
            draft.write_bytes(content)
        return ""

    faults = []
    for fault in filter(None, in_parallel(save, new, "fetching", "file")):
        faults.append(fault)
        if len(faults) == MOST_FAULTS:
            return [f"gave up after {MOST_FAULTS} failures: {listed(faults, 2)}"]
    return [f"{len(faults)} of {len(new):,} files failed: {listed(faults, 2)}"] if faults else []
