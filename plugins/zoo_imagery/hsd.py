"""Himawari Standard Data of an infrared band, after JMA's user's guide."""

import bz2
import io
import struct
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pandas as pd

import zoo
from zoo import Array
from zoo_imagery.patches import Patch

# The header is a row of blocks, each led by its number and length. These are the fields we use.
BLOCKS = {
    1: "<5xB64xI",  # byte order, length of the header
    2: "<3x3HB",  # bits, columns, lines, compression
    3: "<3xd2I2f3d",  # longitude, scales, offsets, orbit and Earth's radii in km
    5: "<5xd2x2H5d24x3d",  # microns, two missing counts, then the calibration
    7: "<5xH",  # the segment's first line
}
LONGEST_HEADER = 2**12  # up to the last block that we use
REPEAT = pd.Timedelta(seconds=150)  # the regional sectors are scanned four times a slot


def projection(lon: float, orbit_km: float, equator_km: float, pole_km: float) -> dict[str, Any]:
    return {
        "grid_mapping_name": "geostationary",
        "longitude_of_projection_origin": lon,
        "perspective_point_height": 1000 * (orbit_km - equator_km),
        "semi_major_axis": 1000 * equator_km,
        "semi_minor_axis": 1000 * pole_km,
        "sweep_angle_axis": "y",
    }


@dataclass(frozen=True)
class Header:
    length: int
    ys: Array
    xs: Array
    projection: dict[str, Any]
    calibration: tuple[float, ...]

    @property
    def microns(self) -> float:
        return self.calibration[0]

    def kelvin_of_counts(self) -> Array:
        """Planck's law inverted at the central wavelength, then corrected for the band's width."""
        microns, error, outside, gain, offset, c0, c1, c2, light, planck, boltzmann = (
            self.calibration
        )
        metres, counts = microns / 1e6, np.arange(2**16)
        radiance = 1e6 * (gain * counts + offset)  # for a metre of wavelength, not a micron
        radiance[(radiance <= 0) | (counts == error) | (counts == outside)] = np.nan
        spectral = 2 * planck * light**2 / (radiance * metres**5)
        effective = planck * light / (boltzmann * metres) / np.log1p(spectral)
        return np.asarray(c0 + c1 * effective + c2 * effective**2, np.float32)


def header(file: IO[bytes]) -> Header:
    """Raises OSError for a damaged one."""
    file.seek(0)
    fields, start, content = {}, 0, _read(file, LONGEST_HEADER)
    try:
        for number in range(1, max(BLOCKS) + 1):
            stated, length = struct.unpack_from("<BH", content, start)
            if stated != number:
                raise OSError("a block of the header is out of place")
            if number in BLOCKS:
                fields[number] = struct.unpack_from(BLOCKS[number], content, start)
            start += length
    except struct.error as error:
        raise OSError("the header is cut short") from error
    (big_endian, length), (bits, columns, lines, compression) = fields[1], fields[2]
    lon, column_scale, line_scale, column_offset, line_offset, *radii = fields[3]
    if big_endian or compression or bits != 16 or not min(columns, lines) > 1:
        raise OSError("its pixels are stored in an unknown way")
    if not (column_scale and line_scale):
        raise OSError("its pixels have no size")
    view = projection(lon, *radii)
    metres = np.radians(2**16) * view["perspective_point_height"]
    xs = (1 + np.arange(columns) - column_offset) * metres / column_scale
    ys = (line_offset - fields[7][0] - np.arange(lines)) * metres / line_scale
    return Header(length, ys, xs, view, fields[5])


def patch(file: IO[bytes]) -> Patch:
    head = header(file)
    shape = len(head.ys), len(head.xs)
    file.seek(head.length)
    content = _read(file, 2 * shape[0] * shape[1] + 1)  # to the end, where a checksum lies
    if len(content) < 2 * shape[0] * shape[1]:
        raise OSError("it is cut short")
    counts = np.frombuffer(content, "<u2", shape[0] * shape[1]).reshape(shape)
    return Patch(head.kelvin_of_counts()[counts], head.ys, head.xs, head.projection)


def opened(name: str, content: bytes) -> IO[bytes]:
    return bz2.open(io.BytesIO(content)) if name.endswith(".bz2") else io.BytesIO(content)


def require_window(head: Header) -> None:
    """By the header, since a file may have been renamed."""
    if band := zoo.pictures.wavelengths.other_band(f"{head.microns:.1f} um"):
        raise zoo.Unusable(zoo.pictures.wavelengths.not_the_window(band))


def _read(file: IO[bytes], size: int) -> bytes:
    try:
        return file.read(size)
    except EOFError as error:
        raise OSError("it is cut short") from error
