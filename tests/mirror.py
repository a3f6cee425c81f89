"""One loopback server in place of every host: moto's S3, with web pages and faults beside it."""

import bz2
import logging
import struct
import tempfile
import threading
import zlib
from contextlib import contextmanager
from pathlib import Path

import netCDF4
import numpy as np
import pandas as pd
import requests
from moto.moto_server.werkzeug_app import create_backend_app
from werkzeug.serving import make_server
from werkzeug.wrappers import Request, Response

from helpers import storm_at
from zoo.storms.geography import displace, distance_km

HEIGHT, EQUATOR, POLE = 35786023.0, 6378137.0, 6356752.31414
PUBLIC = {"x-amz-acl": "public-read", "content-type": "application/octet-stream"}


class Mirror:
    """`pages` are web files by path. Each of `faults` spoils one request that has its text."""

    def __init__(self):
        self.s3, self.buckets, self.lock = create_backend_app("s3"), set(), threading.Lock()
        self.pages, self.faults, self.requests, self.sent = {}, [], [], 0
        self.keys_a_page, self.is_dead, self.takes_ranges = 1000, False, True

    def put(self, bucket, key, content):
        if bucket not in self.buckets:
            requests.put(f"{self.url}/{bucket}", headers=PUBLIC).raise_for_status()
            self.buckets.add(bucket)
        requests.put(f"{self.url}/{bucket}/{key}", content, headers=PUBLIC).raise_for_status()

    def asked(self, text):
        return [each for each in self.requests if text in each]

    def __call__(self, environ, start_response):
        with self.lock:
            return self._answer(Request(environ))(environ, start_response)

    def _answer(self, request):
        if request.method == "PUT":
            return Response.from_app(self.s3, request.environ, buffered=True)
        self.requests.append(request.full_path)
        fault = next((each for each in self.faults if each[0] in request.full_path), (None, None))
        if fault[1]:
            self.faults.remove(fault)
        if fault[1] == "busy" or self.is_dead:
            return Response("<Error><Code>SlowDown</Code></Error>", 503)
        if request.path.split("/")[1] in self.buckets:
            if "list-type" in request.args:
                request.environ["QUERY_STRING"] += f"&max-keys={self.keys_a_page}"
            response = Response.from_app(self.s3, request.environ, buffered=True)
        else:
            response = self._page(request)
        response.direct_passthrough = False
        body = response.get_data()
        if fault[1] == "cut":
            response.response = [body := body[: len(body) // 2]]
        self.sent += len(body)
        return response

    def _page(self, request):
        if request.path not in self.pages:
            return Response(status=404)
        body = self.pages[request.path]
        body = body.encode() if isinstance(body, str) else body
        response = Response(body, headers={"ETag": f'"{zlib.crc32(body)}"'})
        return response.make_conditional(request, self.takes_ranges, len(body))


@contextmanager
def serving():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    mirror = Mirror()
    server = make_server("127.0.0.1", 0, mirror, threaded=True)
    mirror.url = f"http://127.0.0.1:{server.port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    try:
        yield mirror
    finally:
        server.shutdown()
        server.server_close()
        from moto.s3.models import s3_backends

        s3_backends.reset()


def deck(storm, times, lat, lon, name="IDA", technique="BEST", leads=(0,)):
    """Of a storm that stands still. A forecast has it move north by 0.1 degrees an hour."""
    east = f"{abs(lon) * 10:.0f}{'W' if lon < 0 else 'E'}"
    return "".join(
        f"{storm[:2]}, {storm[2:4]}, {time:%Y%m%d%H},   , {technique}, {lead:3},"
        f" {abs(lat) * 10 + lead:.0f}{'S' if lat < 0 else 'N'}, {east},  80,  970, HU,"
        f"{'    0,' * 16} {name}, D,\n"
        for time in pd.to_datetime(times)
        for lead in leads
    )


def storm_near(lat, lon):
    """Kelvin by place. The eye is 60 km east and 30 km north of the track, which shows any flip."""
    return lambda lats, lons: storm_at(distance_km(*displace(lat, lon, 60, 30), lats, lons))


def places(x, y, origin, sweep="x", top=12_000):
    """Where scan angles meet cloud `top` metres up: a line of sight against an ellipsoid."""
    if sweep == "x":
        ray = np.cos(x) * np.cos(y), np.sin(x), np.cos(x) * np.sin(y)
    else:
        ray = np.cos(x) * np.cos(y), np.sin(x) * np.cos(y), np.sin(y)
    distance, flat = HEIGHT + EQUATOR, ((EQUATOR + top) / (POLE + top)) ** 2
    a, b = ray[0] ** 2 + ray[1] ** 2 + flat * ray[2] ** 2, distance * ray[0]
    reach = (b - np.sqrt(b**2 - a * (distance**2 - (EQUATOR + top) ** 2))) / a
    out, east, north = distance - reach * ray[0], reach * ray[1], reach * ray[2]
    lat = np.arctan(flat * north / np.hypot(out, east))
    return np.degrees(lat), origin + np.degrees(np.arctan2(east, out))


def seen(scene, x, y, origin, sweep="x", top=12_000):
    """A satellite's picture of a scene, with 0 K for space."""
    with np.errstate(invalid="ignore"):
        lats, lons = places(x, y[:, None], origin, sweep, top)
        return np.nan_to_num(scene(lats, lons))


@contextmanager
def building(content):
    """A netCDF file, whose bytes are added to `content`."""
    with tempfile.TemporaryDirectory() as folder:
        with netCDF4.Dataset(path := Path(folder, "file.nc"), "w") as file:
            yield file
        content += path.read_bytes()


def add(file, name, dimensions, stored, chunks=None, fill=None, **attributes):
    stored = np.asarray(stored)
    for dimension, length in zip(dimensions, stored.shape, strict=True):
        if dimension not in file.dimensions:
            file.createDimension(dimension, length)
    variable = file.createVariable(
        name, stored.dtype, dimensions, zlib=bool(chunks), complevel=1, chunksizes=chunks,
        fill_value=fill,
    )  # fmt: skip
    variable.setncatts(attributes)
    variable.set_auto_maskandscale(False)
    variable[...] = stored


def goes_key(time, satellite=16, band=13):
    start = f"{pd.Timestamp(time):%Y%j%H%M}"
    name = f"OR_ABI-L2-CMIPF-M6C{band:02}_G{satellite}_s{start}206_e{start}526_c{start}599.nc"
    return f"noaa-goes{satellite}", f"ABI-L2-CMIPF/{pd.Timestamp(time):%Y/%j/%H}/{name}"


def goes(scene, lat, lon, origin=-75.0, top=12_000, rows=900, noise=0):
    """A strip of a full disk round a place, packed and chunked by rows as NOAA's files are."""
    step, edge = np.float32(5.6e-5), np.float32(0.151844)
    counts = np.arange(5424, dtype=np.int16)
    with np.errstate(invalid="ignore"):
        coarse = places(step * counts[::16] - edge, edge - step * counts[::16, None], origin)
    nearest = np.nanargmin(distance_km(lat, lon, *coarse))
    row, column = 16 * np.array(np.unravel_index(nearest, coarse[0].shape))
    y, x = counts[max(row - rows // 2, 0) : row + rows // 2], counts[max(column - 450, 0) :][:900]
    kelvin = seen(scene, float(step) * x - edge, edge - float(step) * y, origin, top=top)
    kelvin += noise * np.random.default_rng(0).normal(size=kelvin.shape)
    packed = np.where(kelvin > 100, np.rint((kelvin - 89.62) / 0.06145332), -1).astype(np.int16)
    with building(content := bytearray()) as file:
        add(file, "y", ["y"], y, scale_factor=-step, add_offset=edge, units="rad")
        add(file, "x", ["x"], x, scale_factor=step, add_offset=-edge, units="rad")
        add(
            file, "CMI", ["y", "x"], packed, (24, len(x)), -1, _Unsigned="true", units="K",
            valid_range=np.int16([0, 4095]), scale_factor=np.float32(0.06145332),
            add_offset=np.float32(89.62), grid_mapping="goes_imager_projection",
        )  # fmt: skip
        add(file, "DQF", ["y", "x"], np.int8(packed < 0) * 3, (24, len(x)), -1, _Unsigned="true")
        add(
            file, "goes_imager_projection", [], np.int32(0), grid_mapping_name="geostationary",
            perspective_point_height=HEIGHT, semi_major_axis=EQUATOR, semi_minor_axis=POLE,
            latitude_of_projection_origin=0.0, longitude_of_projection_origin=origin,
            sweep_angle_axis="x",
        )  # fmt: skip
    return bytes(content)


def gridsat_key(time):
    name = f"{pd.Timestamp(time):%Y/GRIDSAT-B1.%Y.%m.%d.%H}.v02r01.nc"
    return "noaa-cdr-gridsat-b1-pds", f"data/{name}"


def gridsat(scene, lat):
    """The rows near a latitude, all round the Earth."""
    lats, lons = -70 + 0.07 * np.arange(2000), -180 + 0.07 * np.arange(5143)
    lats = lats[np.abs(lats - lat) < 8]
    packed = np.rint((scene(lats[:, None], lons) - 200) / 0.01).astype(np.int16)
    with building(content := bytearray()) as file:
        add(file, "lat", ["lat"], np.float32(lats))
        add(file, "lon", ["lon"], np.float32(lons))
        add(
            file, "irwin_cdr", ["time", "lat", "lon"], packed[None], (1, 100, 1000), -31999,
            scale_factor=0.01, add_offset=200.0, units="Kelvin", valid_range=np.float32([140, 375]),
        )  # fmt: skip
    return bytes(content)


def tile(scene, row, column):
    """Of Himawari's full disk."""
    step, first = 55.88799, 2749.5 * 55.88799
    y, x = (np.int16(550 * index + np.arange(550)) for index in (row, column))
    kelvin = seen(scene, (step * x - first) / 1e6, (first - step * y) / 1e6, 140.7, "y")
    with building(content := bytearray()) as file:
        add(file, "y", ["y"], y, scale_factor=-step, add_offset=first, units="microradian")
        add(file, "x", ["x"], x, scale_factor=step, add_offset=-first, units="microradian")
        add(
            file, "Sectorized_CMI", ["y", "x"], np.int16(np.rint((kelvin - 69) / 0.0642)),
            (550, 550), scale_factor=0.0642, add_offset=69.0, units="kelvin",
            grid_mapping="fixedgrid_projection",
        )  # fmt: skip
        add(
            file, "fixedgrid_projection", [], np.int32(0), grid_mapping_name="geostationary",
            perspective_point_height=35785831.0, semi_major=EQUATOR, semi_minor=POLE,
            longitude_of_projection_origin=140.7, sweep_angle_axis="y",
        )  # fmt: skip
    return bytes(content)


def segment(real, scene, number, columns=slice(1500, 2700)):
    """A full disk's segment with a real target area's header, and the scene in some columns."""
    from zoo_imagery import hsd

    header = hsd.header(hsd.opened(real.name, real.read_bytes()))
    content = bytearray(bz2.decompress(real.read_bytes())[: header.length])
    content[38:42] = b"FLDK"
    struct.pack_into("<I", content, 74, 2 * 5500 * 550)
    struct.pack_into("<2H", content, 287, 5500, 550)
    struct.pack_into("<2f", content, 351, 2750.5, 2750.5)
    struct.pack_into("<2BH", content, 1007, 10, number, 550 * (number - 1) + 1)
    angles = (np.arange(5500) - 2749.5) * 55.88799e-6
    kelvin = seen(scene, angles[columns], -angles[550 * (number - 1) :][:550], 140.7, "y")
    scale = header.kelvin_of_counts()[:3900]
    counts = np.full((550, 5500), 65535, "<u2")
    counts[:, columns] = np.rint(np.interp(-kelvin, -scale, np.arange(len(scale))))
    return bytes(content) + counts.tobytes()
