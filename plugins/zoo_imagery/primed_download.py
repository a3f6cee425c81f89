"""TC PRIMED's infrared images, read by range out of files that are mostly microwave data."""

import functools
import re
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import netCDF4
import numpy as np

import zoo
from zoo import Array
from zoo_imagery import archive, remote_netcdf
from zoo_imagery.primed import CENTRE, LABELS, OVERPASS

BUCKET, VERSION = "noaa-nesdis-tcprimed-pds", "v01r01"
ATCF_ID = re.compile(r"([A-Z]{2})(\d\d)(\d{4})")
# Besides the infrared group, the few numbers that the reader needs.
METADATA = {
    "overpass_metadata": ["time"],
    "overpass_storm_metadata": [*CENTRE.values(), *LABELS.values()],
}
ONLY_A_DIMENSION = b"This is a netCDF dimension but not a netCDF variable"
INFRARED_BYTES = 1.5e6  # a guess at what is read of one file
_writing = threading.Lock()  # the netCDF library is not thread-safe


class Variable(NamedTuple):
    dimensions: list[str]
    stored: Array
    attributes: dict[str, Any]


class Primed:
    """TC PRIMED's infrared images from 1987, by season or storm, with best tracks.

    1. Add --season 2018, or --storm AL142018. Only each file's infrared group is fetched.
    2. Give the folder to --data.
    """

    holds, tracks, has_labels = "[12][0-9][0-9][0-9]", ("ibtracs",), True

    def pieces(
        self, hosts: zoo.Hosts, seasons: Sequence[int], storms: Sequence[str]
    ) -> list[zoo.Piece]:
        storms = [storm.upper() for storm in storms]
        by_storm: dict[str, list[zoo.RemoteFile]] = {}
        for folder in [_folder_of(storm) for storm in storms] or [f"{year}/" for year in seasons]:
            by_storm |= _overpasses(hosts, "preliminary", folder)
            by_storm |= _overpasses(hosts, "final", folder)
        if not by_storm:
            return []
        return [
            zoo.Piece(
                f"{storm[4:]}/{storm}/{remote.name}",
                min(remote.size, INFRARED_BYTES),
                functools.partial(_infrared_file, remote),
            )
            for storm in archive.chosen(by_storm, lambda storm: int(storm[4:]), seasons, storms)
            for remote in by_storm[storm]
        ]


def _folder_of(storm: str) -> str:
    if not (named := ATCF_ID.fullmatch(storm)):
        raise zoo.ZooError(f"TC PRIMED knows storms by identifiers like AL142018, not as '{storm}'")
    return f"{named[3]}/{named[1]}/{named[2]}/"


def _overpasses(hosts: zoo.Hosts, edition: str, folder: str) -> dict[str, list[zoo.RemoteFile]]:
    by_storm: dict[str, list[zoo.RemoteFile]] = {}
    for remote in hosts.objects(BUCKET, f"{VERSION}/{edition}/{folder}"):
        if named := OVERPASS.fullmatch(remote.name):
            by_storm.setdefault(named[1], []).append(remote)
    return by_storm


def _infrared_file(remote: zoo.RemoteFile) -> bytes:
    with archive.faults_of(remote.name):
        groups = remote_netcdf.read(remote, _groups)
    with tempfile.TemporaryDirectory() as folder:
        with _writing, netCDF4.Dataset(path := Path(folder, "infrared.nc"), "w") as file:
            file.history = f"The infrared group of {remote.name}"
            for name, variables in groups.items():
                _write(file.createGroup(name), variables)
        return path.read_bytes()


def _groups(file: remote_netcdf.File) -> dict[str, dict[str, Variable]]:
    wanted = {"infrared": list(file.root["infrared"])} | METADATA
    datasets = {
        group: {name: file.root[group][name] for name in names if name in file.root[group]}
        for group, names in wanted.items()
        if group in file.root
    }
    numeric = [each for group in datasets.values() for each in group.values() if _has_numbers(each)]
    file.require(*((each, ()) for each in numeric))
    return {
        group: {name: _variable(each, members) for name, each in members.items() if each in numeric}
        for group, members in datasets.items()
    }


def _has_numbers(member: Any) -> bool:
    if not isinstance(member, h5py.Dataset) or member.dtype.kind not in "iuf":
        return False
    return not np.bytes_(member.attrs.get("NAME", b"")).startswith(ONLY_A_DIMENSION)


def _variable(dataset: Any, members: dict[str, Any]) -> Variable:
    """Asking a dimension for its own name would search the whole file."""
    names = {member: name for name, member in members.items()}
    dimensions: list[str] = []
    for axis, length in zip(dataset.dims, dataset.shape, strict=True):
        scale = axis[0] if len(axis) else dataset
        fallback = f"axis_{len(dimensions)}_{length}"
        dimensions.append(names.get(scale, fallback) if scale.is_scale else fallback)
    return Variable(dimensions, np.asarray(dataset[()]), remote_netcdf.attributes(dataset))


def _write(group: Any, variables: dict[str, Variable]) -> None:
    sizes = (zip(each.dimensions, each.stored.shape, strict=True) for each in variables.values())
    for dimension, length in dict(pair for pairs in sizes for pair in pairs).items():
        group.createDimension(dimension, length)
    for name, (dimensions, stored, attributes) in variables.items():
        fill = attributes.pop("_FillValue", None)
        variable = group.createVariable(
            name, stored.dtype, dimensions, zlib=stored.ndim > 1, fill_value=fill
        )
        variable.setncatts(attributes)
        variable.set_auto_maskandscale(False)
        variable[...] = stored
