"""The scene type and raw T-number of one image."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from zoo_adt.enhancement import BD, clip, step, truncate

EYE, PINHOLE, LARGE, NO_EYE = range(4)
UNIFORM, EMBEDDED, IRREGULAR, BAND, SHEAR = range(5)
EYE_NAMES = ("EYE", "EYE/P", "EYE/L")
CLOUD_NAMES = ("UNIFRM", "EMBC", "IRRCDO", "CRVBND", "SHEAR")
LARGE_EYE_KM = 38

# Base T at each BD step, for the Atlantic and East Pacific, then the West Pacific and Indian Ocean.
EYE_BASE = (
    (1.00, 2.00, 3.25, 4.00, 4.75, 5.25, 5.75, 6.50, 7.25, 7.75, 8.25),
    (1.50, 2.25, 3.30, 3.85, 4.50, 4.75, 5.15, 5.50, 6.00, 6.25, 6.75),
)
CDO_BASE = (
    (2.00, 2.40, 3.25, 3.50, 3.75, 4.00, 4.10, 4.20, 4.30, 4.40, 4.70),
    (2.05, 2.40, 3.00, 3.20, 3.40, 3.55, 3.65, 3.75, 3.80, 3.90, 4.10),
)
SHEAR_KM, SHEAR_T = (0, 35, 50, 80, 110, 140), (3.5, 3.0, 2.5, 2.25, 2.0, 1.5)

Image = Mapping[str, float]


@dataclass(frozen=True)
class Memory:
    """What the scene decision remembers of earlier images."""

    t12: float  # the final T of about 12 hours ago
    cloud: int  # the previous cloud scene
    had_eye: bool = False
    strong_eye: bool = False  # the previous scene was an eye, and the storm has passed T5
    weakening: bool = True
    ci: float = 4.0

    @classmethod
    def without_history(cls, image: Image, initial_t: float) -> "Memory":
        if step(image["cw_temp_c"])[1] < 3.5 and initial_t < 3.5:
            return cls(initial_t, BAND)
        return cls(max(initial_t, 4.0), UNIFORM)


@dataclass(frozen=True)
class Scene:
    eye: int
    cloud: int
    band_step: int = 0
    band_points: int = 0

    @property
    def name(self) -> str:
        return CLOUD_NAMES[self.cloud] if self.eye == NO_EYE else EYE_NAMES[self.eye]


def classify(image: Image, memory: Memory) -> Scene:
    te, tc, tw, symmetry = (
        image[n] for n in ("centre_temp_c", "cloud_temp_c", "cw_temp_c", "symmetry_k")
    )
    (ke, e), (kc, c), (kw, w), t12 = step(te), step(tc), step(tw), memory.t12
    eye_fft, cloud_fft = image["eye_fft"], image["cloud_fft"]
    eye_score = 1 - 0.1 * (eye_fft - 2) - 0.5 * e + 0.25 * (c - e) + 0.5 * (w - e)
    eye_score += 0.5 * (image["eye_std_k"] > 10) + 0.25 * memory.strong_eye
    eye_score += clip(t12 - 4.5, -1, 0) - 0.5 * memory.weakening
    has_eye = eye_score >= 0.5
    eye = (LARGE if image["eye_radius_km"] >= LARGE_EYE_KM else EYE) if has_eye else NO_EYE

    score = (
        0.25 * (w + c)
        + (cloud_fft <= 2) * min(1.5, 0.25 * w)
        + (-0.5 if memory.cloud >= BAND else 0.5)
    )
    if w > 2:
        score += (has_eye and t12 >= 2.5) * min(1, t12 - 2.5) + (t12 >= 3.5) + 1.25 * memory.had_eye
    ragged = score >= 3 and kc < kw and tc - tw > 8 and symmetry > 30
    lopsided = (score >= 1 and symmetry > 40) or (2 <= score < 3 and symmetry > 30)
    irregular = ragged or (te < min(tc, tw) and lopsided)
    middle = 2 <= score < 3 and kw >= 3
    compact = has_eye or (e > 1 and kc - ke >= 2) or (c <= w and w - e < 1)

    if score < 0:
        scene = Scene(NO_EYE, SHEAR)
    elif (score >= 3 and not ragged) or (middle and compact):
        embedded = tc < tw < te and 8 <= image[f"spiral_{max(kw + 1, 2)}"] < 20
        scene = Scene(eye, IRREGULAR if irregular else EMBEDDED if embedded else UNIFORM)
    elif irregular:
        scene = Scene(NO_EYE, IRREGULAR)
    elif middle and kc > kw and tc - tw < -8:
        scene = _cold_band(image, eye)
    else:
        scene = _curved_band(image, eye) or (
            Scene(eye, IRREGULAR) if e > 1.5 or c > 2.5 else Scene(NO_EYE, SHEAR)
        )
    smooth = eye_fft <= 2 and cloud_fft <= 4
    if (
        scene.cloud <= EMBEDDED
        and -0.25 < eye_score < 1.5
        and kc - ke >= 2
        and smooth
        and w > 6
        and t12 >= 3.5
    ):
        return Scene(PINHOLE, scene.cloud, scene.band_step, scene.band_points)
    return scene


def _cold_band(image: Image, eye: int) -> Scene:
    for k in (6, 5):
        if 9 <= (points := int(image[f"spiral_{k}"])) <= 25:
            return Scene(NO_EYE, UNIFORM, k, points)
    return Scene(eye, UNIFORM)


def _curved_band(image: Image, eye: int) -> Scene | None:
    for k in (4, 3, 2):
        points = int(image[f"spiral_{k}"])
        if points > 25:
            return _cold_band(image, eye) if k == 4 else Scene(eye, UNIFORM)
        if points >= (7 if k == 2 else 8):
            return Scene(NO_EYE, BAND, k, points)
    return None


def centre_temperature(image: Image, scene: Scene) -> float:
    """A pinhole eye is too small to resolve, so it is taken to be warmer than it looks."""
    return (image["centre_temp_c"] + 9) / 2 if scene.eye == PINHOLE else image["centre_temp_c"]


def raw_t(image: Image, scene: Scene, pacific: bool, previous_ci: float) -> float:
    cloud, symmetry = image["cloud_temp_c"], image["symmetry_k"]
    if scene.eye != NO_EYE:
        contrast = (0.015 if pacific else 0.011) * (centre_temperature(image, scene) - cloud)
        t = min(9, _base(EYE_BASE[pacific], cloud) + contrast - 0.015 * symmetry)
        t = min(t - 0.5, 6.5) if scene.eye == LARGE else t
    elif scene.cloud == SHEAR:
        t = float(np.interp(image["shear_distance_km"], SHEAR_KM, SHEAR_T))
    elif scene.cloud == BAND:
        t = {7: 2.1, 8: 2.3}.get(scene.band_points, 2.0 + 0.1 * (scene.band_points - 9))
    else:
        size, spread = (0.001, 0.015) if pacific else (0.002, 0.030)
        t = (
            _base(CDO_BASE[pacific], cloud)
            + size * image["cdo_radius_km"]
            - spread * symmetry
            - 0.1
        )
        if scene.cloud == UNIFORM:
            t += clip(previous_ci - 4.5, 0, 1) + clip(previous_ci - 3, -1, 0)
        else:
            t = (
                t + clip(previous_ci - 4, 0, 1.5)
                if scene.cloud == EMBEDDED
                else clip(t + 0.3, 2.5, 3.5)
            )
    return truncate(max(t, 1.0))


def _base(values: tuple[float, ...], celsius: float) -> float:
    k = step(celsius)[0]
    return values[k] + (values[k + 1] - values[k]) * clip(
        (celsius - BD[k]) / (BD[k + 1] - BD[k]), 0, 1
    )


def basin(lat: float, lon: float) -> str:
    """ADT's own basins, which choose its coefficients: AL, EP, WP or IO."""
    west = -lon
    if west <= -20:
        return "WP" if west <= (-100 if lat >= 0 else -135) else "IO"
    if lat < 0:
        return "AL" if west <= 67 else "EP"
    atlantic = lat > 20 or (west < 80 if lat < 10 else 100 - west > 2 * (20 - lat))
    return "AL" if west < 100 and atlantic else "EP"
