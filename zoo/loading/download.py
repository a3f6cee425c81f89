"""Fetches public data and keeps it up to date, replacing only what an earlier download wrote."""

import inspect
import itertools
import logging
import shutil
import tarfile
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

import yaml
from filelock import FileLock

from zoo.base.errors import ZooError
from zoo.base.files import (
    PARTIAL,
    atomic,
    digest,
    file_checksum,
    read_json,
    store_folder,
    write_json,
)
from zoo.interfaces import DownloadSource, ExtractSource, TrainingData
from zoo.loading.extracts import extract
from zoo.loading.hosts import Network
from zoo.loading.transfer import Absent, Edition, Transfer, links
from zoo.registry import Registry
from zoo.registry.catalogue import Catalogue
from zoo.registry.descriptor import FILE_NAME
from zoo.storage.output_file import may_replace, refuse_non_folder, write_file

log = logging.getLogger(__name__)

PACKED, TRACKS = ".tar.gz", "tracks"
SET_ASIDE = ".replaced"  # hidden, so that it is not read with the rest of the folder


@dataclass(frozen=True)
class Download:
    """One folder on a web server.

    Attributes:
        folder: its address.

    Example:
        ```python
        site = zoo.Download("https://example.org/tracks/")
        for name in site.listing("2021/"):
            site.fetch(f"2021/{name}", Path("tracks") / name)
        ```
    """

    folder: str

    def listing(self, path: str) -> list[str]:
        """Reads an index page.

        Args:
            path: a folder under the address.

        Returns:
            The names that the page links to.

        Raises:
            ZooError: if the page cannot be had.
        """
        return links(self._url(path))

    def fetch(self, path: str, target: Path, unpack: bool = False) -> None:
        """Fetches a file, or brings an earlier copy up to date.

        Args:
            path: a file under the address.
            target: where to keep it.
            unpack: whether it is an archive, whose files go into the folder `target`.

        Raises:
            ZooError: if the file cannot be had.
        """
        records = store_folder() / "downloads"
        records.mkdir(parents=True, exist_ok=True)
        key = digest(target.parent.resolve() / target.name)
        with FileLock(records / f"{key}.lock"):
            _refresh(self._url(path), target, records / f"{key}.json", unpack)

    def _url(self, path: str) -> str:
        return f"{self.folder.rstrip('/')}/{path}"


def download(
    name: str,
    folder: str | Path | None = None,
    *,
    seasons: Sequence[int] = (),
    storms: Sequence[str] = (),
    mirror: str | None = None,
    registry: Registry | None = None,
) -> Path | str:
    """Downloads an archive. Imagery comes with its tracks and a dataset.yaml, ready for `run`.

    Args:
        name: the archive's, as `zoo plugins` lists it.
        folder: where to put it; by default `data/NAME` in the store.
        seasons: the years wanted.
        storms: the storms wanted.
        mirror: one address that stands in for all hosts, or a copy of the official folder.
        registry: by default the bundled one, with the working folder's.

    Returns:
        The folder; or, for data behind terms or a login, the steps to take by hand.

    Raises:
        ZooError: if nothing matches, or some of it cannot be had. Another call goes on from there.

    Example:
        ```python
        folder = zoo.download("digital-typhoon", "typhoons", seasons=[2018])
        ```
    """
    catalogue, hosts = (registry or Registry()).catalogue, Network(mirror)
    source = catalogue.get("download", name).build()
    folder, faults = Path(folder or store_folder() / "data" / name), []
    refuse_non_folder(folder)
    if isinstance(source, DownloadSource):
        _fetch_files(source, folder, seasons, storms, hosts)
    elif isinstance(source, ExtractSource) and (seasons or storms):
        if not (pieces := source.pieces(hosts, seasons, storms)):
            raise ZooError("\n".join([f"nothing in {name} matches", *hosts.notes]))
        faults = [*hosts.notes, *extract(pieces, folder)]
    else:
        return inspect.getdoc(source) or ""
    if isinstance(source, TrainingData) and any(folder.glob(source.holds)):
        _fetch_tracks(source, folder / TRACKS, seasons, hosts, catalogue)
        _describe(source, name, folder)
    if faults:
        raise ZooError("\n".join([*faults, f"the rest is in {folder}; run this again to go on"]))
    return folder


def _fetch_files(
    source: DownloadSource,
    folder: Path,
    seasons: Sequence[int],
    storms: Sequence[str],
    hosts: Network,
) -> None:
    def fetch_from(site: Download) -> None:
        if not (paths := source.files(site, seasons, storms)):
            raise Absent(f"nothing at {site.folder} matches")
        log.info("%d files to fetch or check at %s", len(paths), site.folder)
        for path in paths:
            target = folder / PurePosixPath(path).name.removesuffix(PACKED)
            site.fetch(path, target, unpack=path.endswith(PACKED))

    if not hosts.mirror:
        return fetch_from(Download(source.folder))
    try:
        fetch_from(Download(hosts.mirror))
    except Absent as in_copy:
        try:
            fetch_from(Download(hosts.address(source.folder)))
        except Absent as in_whole:
            raise Absent(f"{in_copy}; {in_whole}") from in_whole


def _fetch_tracks(
    source: TrainingData, folder: Path, seasons: Sequence[int], hosts: Network, catalogue: Catalogue
) -> None:
    for name in source.tracks:
        try:
            return _fetch_files(catalogue.get("download", name).build(), folder, seasons, (), hosts)
        except ZooError as error:
            log.warning("the tracks of %s could not be fetched: %s", name, error)
        if any(folder.glob("[!.]*")):  # those of an earlier download
            return None


def _describe(source: TrainingData, name: str, folder: Path) -> None:
    """Everything of this archive that the folder holds, from this download or earlier ones."""
    content = {"name": name, "files": sorted(path.name for path in folder.glob(source.holds))}
    if any((folder / TRACKS).glob("[!.]*")):
        content["tracks"] = [TRACKS]
    elif not source.has_labels:
        return log.warning("%s has no labels yet: give a best track with --track", folder)
    if not may_replace(path := folder / FILE_NAME):
        return log.warning("%s is yours, so it is NOT updated; move it away to get a new one", path)
    write_file(path, yaml.safe_dump(content, sort_keys=False).encode())


def _refresh(url: str, target: Path, record: Path, unpack: bool) -> None:
    """`record` says which edition was written at `target`, and holds its checksum."""
    written = read_json(record) if target.exists() and record.exists() else {}
    transfer = Transfer(url, record.with_suffix(".part"), Edition(**written.get("edition", {})))
    edition = transfer.run()
    present = _checksum(target)
    is_edited = bool(written and present) and written["checksum"] != present
    if edition is None:
        if is_edited:
            log.warning("%s was changed here; move it away to fetch the original again", target)
        else:
            log.info("%s is up to date", target.name)
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=PARTIAL, dir=target.parent) as scratch:
        draft = Path(scratch) / "new"
        _collect(transfer, draft, unpack)
        checksum = _checksum(draft)
        if checksum == present:
            log.info("%s is up to date", target.name)
        elif is_edited:
            log.warning("%s was changed here, so it is NOT updated; move it away first", target)
            return
        else:
            if present and not written:
                _set_aside(target)
            with atomic(target) as place:
                draft.rename(place)
            log.info("fetched %s", target.name)
        write_json(record, {"edition": asdict(edition), "checksum": checksum})


def _collect(transfer: Transfer, draft: Path, unpack: bool) -> None:
    """Move a finished transfer, or the files packed in it, to `draft`."""
    try:
        if unpack:
            shutil.unpack_archive(transfer.file, draft, "gztar", filter="data")
        else:
            shutil.move(transfer.file, draft)
    except (shutil.ReadError, tarfile.TarError, zlib.error, EOFError) as error:
        raise ZooError(f"{transfer.url} arrived damaged; run the command again") from error
    finally:
        transfer.discard()


def _checksum(path: Path) -> str:
    """Of a file, or of a folder's names and files. Blank if there is nothing."""
    if path.is_dir():
        return digest({child.name: _checksum(child) for child in path.iterdir()})
    return file_checksum(path) if path.exists() else ""


def _set_aside(target: Path) -> None:
    places = (target.parent / SET_ASIDE / str(n) / target.name for n in itertools.count(1))
    place = next(each for each in places if not each.exists())
    place.parent.mkdir(parents=True, exist_ok=True)
    target.rename(place)
    log.warning("%s was not on record as a download, so it is kept as %s", target, place)
