"""Measurements of single images, a batch at a time, on geometry that is worked out once."""

import numpy as np

from zoo import Array, geography
from zoo_adt.enhancement import BD, ZERO_CELSIUS

EYE_KM, CLOUD_KM, RING_KM, RINGS = 24, 136, 4, 28
FARTHEST_KM = 300
SPIRAL_ANGLES, SPIRAL_STARTS = np.arange(0, 541, 15), np.arange(0, 360, 30)
SPIRAL_STEPS = range(2, len(BD))


def spiral_points(start: Array, angles: Array = SPIRAL_ANGLES) -> tuple[Array, Array]:
    """Kilometres (east, north) along a northern-hemisphere 10-degree logarithmic spiral."""
    radius, bearing = 25 * np.exp(0.174533 * np.radians(angles)), np.radians(start + angles)
    return radius * np.sin(bearing), radius * np.cos(bearing)


class Geometry:
    """For northern-hemisphere pixels at these latitudes and longitudes, around a centre."""

    def __init__(self, lat: Array, lon: Array, centre: tuple[float, float]) -> None:
        east, north = self.east, self.north = geography.offsets_km(*centre, lat, lon)
        radius = np.hypot(east, north).ravel()
        self.order = np.argsort(radius, kind="stable")  # so that every ring is a slice
        self.radius = radius[self.order]
        self.centre = np.unravel_index(self.order[0], east.shape)
        east, north = east.ravel()[self.order], north.ravel()[self.order]
        bearing = np.degrees(np.arctan2(east, north)) % 360
        self.eye = slice(0, self.within(EYE_KM))
        self.cloud = slice(self.inside(EYE_KM), self.within(CLOUD_KM))
        edges = self.inside(EYE_KM + RING_KM * np.arange(RINGS + 1))
        filled = np.diff(edges) > 0
        self.ring_starts, self.rings_end = edges[:-1][filled], edges[-1]
        self.ring_km = (EYE_KM + RING_KM * np.arange(RINGS))[filled]
        members = (bearing[self.cloud] // 15 % 24)[:, None] == np.arange(24)
        self.sectors = members / members.sum(axis=0)
        self.wedges = [
            np.flatnonzero((np.abs(bearing - middle) <= 15) & (self.radius > EYE_KM))
            for middle in (45, 135, 225, 315)
        ]
        spacing = np.abs(np.diff(self.north[:, self.centre[1]])).mean()
        lat, lon = (each.ravel()[self.order[: self.within(160)]] for each in (lat, lon))
        # As in ADT: the centre is cut to hundredths of a degree, and a degree is 111.1 km.
        steps = [
            km.reshape(-1, 1) * geography.KM_PER_DEGREE / 111.1
            for km in spiral_points(SPIRAL_STARTS[:, None])
        ]
        point_lat, point_lon = geography.displace(*np.trunc(100 * np.array(centre)) / 100, *steps)
        close = (np.abs(lat - point_lat) <= 0.1) & (np.abs(lon - point_lon) <= 0.1)
        point, pixel = np.nonzero(close)
        km = geography.distance_km(point_lat[point, 0], point_lon[point, 0], lat[pixel], lon[pixel])
        close[point, pixel] = km <= 1.5 * spacing
        self.spiral_pixels = np.argsort(~close, axis=1, kind="stable")[
            :, : max(close.sum(axis=1).max(), 4)
        ]
        self.spiral_padding = np.where(np.take_along_axis(close, self.spiral_pixels, 1), 0, np.inf)

    def within(self, km: Array | float) -> Array:
        return np.asarray(np.searchsorted(self.radius, km, "right"))

    def inside(self, km: Array | float) -> Array:
        return np.asarray(np.searchsorted(self.radius, km, "left"))


def measure(kelvin: Array, geometry: Geometry) -> dict[str, Array]:
    """From images as (image, y, x). A missing pixel takes the mean of those at its radius."""
    by_radius = kelvin.reshape(len(kelvin), -1).take(geometry.order, axis=1)
    celsius = _filled(by_radius, geometry).astype(float) - ZERO_CELSIUS
    eye, cloud = celsius[:, geometry.eye], celsius[:, geometry.cloud]
    warmest = np.maximum.reduceat(celsius[:, : geometry.rings_end], geometry.ring_starts, axis=1)
    cw_radius = geometry.ring_km[warmest.argmin(axis=1)]
    start, end = (
        geometry.inside(np.maximum(28, cw_radius - 40)),
        geometry.within(np.maximum(108, cw_radius + 40)),
    )
    sums, images = celsius[:, : end.max()].cumsum(axis=1, dtype=float), np.arange(len(kelvin))
    cloud_temp = (sums[images, end - 1] - sums[images, start - 1]) / (end - start)
    sectors, centre_temp = cloud @ geometry.sectors, eye.max(axis=1).astype(float)
    is_cold = celsius <= -36
    eye_radius = _eye_radius(
        kelvin, geometry, centre_temp + ZERO_CELSIUS, cloud_temp + ZERO_CELSIUS
    )
    return {
        "centre_temp_c": centre_temp,
        "cloud_temp_c": cloud_temp,
        "sector_mean_temp_c": sectors.mean(axis=1),
        "cw_temp_c": warmest.min(axis=1).astype(float),
        "cw_radius_km": cw_radius,
        "symmetry_k": np.abs(sectors[:, :12] - sectors[:, 12:]).mean(axis=1),
        "eye_std_k": celsius[:, : geometry.inside(EYE_KM)].std(axis=1, ddof=1, dtype=float),
        "eye_fft": _histogram_peaks(eye),
        "cloud_fft": _histogram_peaks(cloud),
        "eye_radius_km": eye_radius,
        "rmw_km": 2.8068 + 0.8361 * eye_radius,
        "cdo_radius_km": _cdo_radius(celsius, geometry),
        "shear_distance_km": np.where(
            is_cold.any(axis=1), geometry.radius[is_cold.argmax(axis=1)].clip(4), 999.9
        ),
        **_spirals(celsius, geometry),
    }


def _filled(kelvin: Array, geometry: Geometry) -> Array:
    ring = (geometry.radius // 10).astype(int)
    for image in np.flatnonzero(np.isnan(kelvin.sum(axis=1))):
        known = ~np.isnan(kelvin[image])
        counts, sums = (
            np.bincount(ring[known], weights) for weights in (None, kelvin[image, known])
        )
        rings = np.flatnonzero(counts)
        kelvin[image, ~known] = np.interp(ring[~known], rings, sums[rings] / counts[rings])
    return kelvin


def _histogram_peaks(celsius: Array) -> Array:
    """The number of peaks in the spectrum of a temperature histogram.

    An empty one has none. ADT gives -99, which would make an eye of a clear, very warm centre.
    """
    bins = np.floor((26 - celsius) / 2).astype(int)
    bins = np.where((bins >= 0) & (bins < 63), bins, 63) + 64 * np.arange(len(celsius))[:, None]
    counts = np.bincount(bins.ravel(), minlength=64 * len(celsius)).reshape(-1, 64)
    counts[:, 63] = 0
    size = np.abs(np.fft.rfft(counts))
    return np.asarray((size[:, 1:31] > np.maximum(size[:, :30], size[:, 2:32]) + 1e-6).sum(axis=1))


def _eye_radius(kelvin: Array, geometry: Geometry, centre_k: Array, cloud_k: Array) -> Array:
    """Walk out to the eyewall along a row and a column, recentre, and do so five times."""
    limit = np.where(cloud_k < 223, 228, (centre_k + 2 * cloud_k) / 3)[:, None]
    images, found = np.arange(len(kelvin)), np.ones(len(kelvin), bool)
    row, column = (np.full(len(kelvin), index) for index in geometry.centre)

    def stops(line: Array, start: Array) -> tuple[Array, Array]:
        index, wall = np.arange(line.shape[1]), line <= limit
        low = np.where(wall & (index <= start[:, None]), index, 0).max(axis=1)
        high = np.where(wall & (index >= start[:, None]), index, index[-1]).min(axis=1)
        found[(low == 0) | (high == index[-1])] = False
        return low, high

    for _ in range(5):
        rows, columns = stops(kelvin[images, :, column], row), stops(kelvin[images, row], column)
        row, column = (rows[0] + rows[1]) // 2, (columns[0] + columns[1]) // 2
    ends = [(each, column) for each in rows] + [(row, each) for each in columns]
    east, north = geometry.east, geometry.north
    radius = np.mean(
        [np.hypot(east[end] - east[row, column], north[end] - north[row, column]) for end in ends],
        axis=0,
    )
    return np.where(found & (radius > 0), radius, np.nan)


def _cdo_radius(celsius: Array, geometry: Geometry) -> Array:
    warm = celsius > -30
    farthest = np.minimum(geometry.radius[::-1][warm[:, ::-1].argmax(axis=1)], FARTHEST_KM)
    reach = np.stack(
        [
            np.where(
                warm[:, wedge].any(axis=1),
                geometry.radius[wedge][warm[:, wedge].argmax(axis=1)],
                np.inf,
            )
            for wedge in geometry.wedges
        ]
    ).clip(max=farthest)
    return np.where(((reach < 28).sum(axis=0) >= 2) | warm.all(axis=1), 0, reach.mean(axis=0))


def _spirals(celsius: Array, geometry: Geometry) -> dict[str, Array]:
    """For each BD step, the longest run of spiral points with four pixels that cold."""
    around = celsius[:, geometry.spiral_pixels] + geometry.spiral_padding
    fourth = np.sort(around)[..., 3].reshape(len(celsius), len(SPIRAL_STARTS), -1)
    limits = np.array([BD[k] for k in SPIRAL_STEPS])[:, None, None]
    run, longest = np.zeros((2, len(limits), *fourth.shape[:2]), np.int8)
    for point in np.moveaxis(fourth, 2, 0):
        run = (run + 1) * (point <= limits)
        np.maximum(longest, run, out=longest)
    return {
        f"spiral_{k}": points.astype(int)
        for k, points in zip(SPIRAL_STEPS, longest.max(axis=2), strict=True)
    }
