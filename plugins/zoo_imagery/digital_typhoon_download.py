"""Some seasons of Digital Typhoon, read by range out of its one large zip file."""

import functools
import re
import threading
import zipfile
from collections.abc import Sequence

import zoo
from zoo_imagery import archive
from zoo_imagery.ranges import Patchwork

ARCHIVE = (
    "https://agora.ex.nii.ac.jp/digital-typhoon/dataset/archive/standard"
    "/V3-2025.R2/V3-2025.R2-{}-1.zip"
)
MEMBER = re.compile(r"(?:.*/)?(image/(\d{6})/\d[\w-]+\.h5|metadata/(\d{6})\.csv)")


class WestPacific:
    """Digital Typhoon's West Pacific storms from 1978, by season or storm, with JMA's track.

    1. Read the terms (CC BY 4.0) at https://agora.ex.nii.ac.jp/digital-typhoon/dataset/
    2. Add --season 2018, or --storm 201822. A season is about 1.2 GB, and all are 59 GB.
    3. Give the folder to --data.
    """

    holds, tracks, has_labels = "WP", (), True

    def pieces(
        self, hosts: zoo.Hosts, seasons: Sequence[int], storms: Sequence[str]
    ) -> list[zoo.Piece]:
        patchwork = Patchwork(hosts.large_file(ARCHIVE.format(self.holds)))
        with archive.faults_of(patchwork.remote.name):
            packed = patchwork.patiently(lambda: zipfile.ZipFile(patchwork))
        members = sorted(packed.infolist(), key=lambda member: member.header_offset)
        ends = [*(member.header_offset for member in members[1:]), packed.start_dir]
        reading = threading.Lock()  # all members share one position in the file

        def unpacked(member: zipfile.ZipInfo, end: int) -> bytes:
            with (
                archive.faults_of(member.filename),
                patchwork.holding(member.header_offset, end),
                reading,
            ):
                return packed.read(member)

        by_storm: dict[str, list[zoo.Piece]] = {}
        for member, end in zip(members, ends, strict=True):
            if named := MEMBER.fullmatch(member.filename):
                fetch = functools.partial(unpacked, member, end)
                piece = zoo.Piece(f"{self.holds}/{named[1]}", member.compress_size, fetch)
                by_storm.setdefault(named[2] or named[3], []).append(piece)
        numbers = [storm.upper().removeprefix(self.holds) for storm in storms]
        chosen = archive.chosen(by_storm, lambda number: int(number[:4]), seasons, numbers)
        return [piece for number in chosen for piece in by_storm[number]]


class Australian(WestPacific):
    """Digital Typhoon's Australian storms, by season or storm, with the Bureau's track.

    1. Read the terms (CC BY 4.0) at https://agora.ex.nii.ac.jp/digital-typhoon/dataset/
    2. Add --season 2018, or --storm 201805. All seasons are 23 GB.
    3. Give the folder to --data.
    """

    holds = "AU"
