"""Storm-centred picture files, and the calibration that turns their grey levels to kelvin."""

import io
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from zoo.base.columns import Array
from zoo.base.errors import ZooError
from zoo.base.files import digest, read_text
from zoo.imagery.channels import WINDOW
from zoo.imagery.grid import MAX_PIXELS, Target, Unusable
from zoo.imagery.preparation import Picture
from zoo.imagery.quality import require_size
from zoo.parsing import wavelengths as wavelengths
from zoo.parsing.colours import COLOURS, colour_levels, from_colours
from zoo.parsing.tables import find_header, read_table, refuse_rows

# From a picture's shape and the storm's latitude, to its pixel size in km (north, east).
PixelSize = Callable[[tuple[int, ...], float], tuple[float, float]]

HOLE_PIXELS = 36  # the side of the smallest flat square that is taken for a hole
SEA_KELVIN = 293
DESCRIBING = re.compile(r"(?i)title|description|comment|band|channel|wavelength")
TIFF_DESCRIPTION = 270
UNCALIBRATED = (
    "an 8-bit picture has no temperatures: give --km-per-pixel and --scale, or describe it in a"
    " dataset.yaml with 'calibration' and 'km_per_pixel'"
)
SCIENTIFIC_SUFFIXES = {".h5", ".hdf", ".grib", ".bufr"}  # which Pillow knows, but cannot read


def read_picture(path: Path | str | io.BytesIO, levels: Array | None) -> Array:
    """Decodes a picture file.

    Args:
        path: the file, or its bytes in a buffer.
        levels: the kelvin of each grey or colour, from `grey_levels` or `calibrations`. None will
            do for a floating-point file.

    Returns:
        Kelvin as (y, x), with NaN for transparent pixels, holes and dead lines.

    Raises:
        Unusable: if it cannot be decoded, is of another band, or has no greys for grey `levels`.
        ZooError: if it is too large, has 16 bits, or needs `levels`.

    Example:
        ```python
        levels = zoo.pictures.grey_levels(np.array([0, 255]), np.array([310, 180]))
        kelvin = zoo.pictures.read_picture("storm.png", levels)
        ```
    """
    import cv2

    try:
        with Image.open(path) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            if band := wavelengths.other_band(_description(image)):
                raise Unusable(wavelengths.not_the_window(band))
            if image.mode == "F":
                return np.asarray(image)
            if levels is None:
                raise ZooError(UNCALIBRATED)
            if image.mode.startswith("I"):
                raise ZooError("a 16-bit picture cannot use a calibration of 256 grey levels")
            if levels.ndim == 2:
                pixels = np.asarray(image.convert("RGB"))
            else:
                pixels = np.asarray(image if image.mode == "L" else _grey(image))
            alpha = image.has_transparency_data and image.convert("RGBA").getchannel("A")
    except Image.DecompressionBombError as error:
        raise ZooError(f"the picture is larger than the limit of {MAX_PIXELS:,} pixels") from error
    except (SyntaxError, ValueError) as error:  # how Pillow reports some damaged files
        raise Unusable("unreadable picture: it cannot be decoded") from error
    if levels.ndim == 2:
        kelvin = from_colours(pixels, levels)
    else:
        kelvin = cv2.LUT(pixels, levels)
        _mask_flat_areas(pixels, kelvin)
    if alpha:
        kelvin[np.asarray(alpha) < 128] = np.nan
    return kelvin


def _description(image: Image.Image) -> str:
    """What a PNG's text, a JPEG's comment or a TIFF's description says that the picture is."""
    said = [value for key, value in image.info.items() if DESCRIBING.search(str(key))]
    said.append(getattr(image, "tag_v2", {}).get(TIFF_DESCRIPTION, ""))
    return " ".join(v.decode(errors="replace") if isinstance(v, bytes) else str(v) for v in said)


def _grey(image: Image.Image) -> Image.Image:
    if image.mode == "1":
        raise Unusable("a black-and-white picture has no grey levels to calibrate")
    colour = np.asarray(image.convert("RGB"))[::4, ::4].astype(int)
    if (np.ptp(colour, axis=2) > 40).mean() > 0.05:
        raise Unusable("a false-colour picture has no grey levels: give its colour table")
    return image.convert("L")


def _mask_flat_areas(grey: Array, kelvin: Array) -> None:
    """Pictures have no fill value: a dead scan line or a hole shows as one flat grey."""
    import cv2

    coarse, patch = np.ascontiguousarray(grey[::4, ::4]), np.ones((HOLE_PIXELS // 4,) * 2, np.uint8)
    flat = cv2.morphologyEx(coarse, cv2.MORPH_GRADIENT, patch) == 0
    if flat.any() and coarse.min() < coarse.max():
        # Clear sea can be that flat, and can saturate a picture's warm end. Cloud cannot.
        for level in np.unique(coarse[flat & ~(np.abs(kelvin[::4, ::4] - SEA_KELVIN) < 15)]):
            hole = cv2.morphologyEx((grey == level).view(np.uint8), cv2.MORPH_OPEN, patch)
            kelvin[cv2.dilate(hole, patch, iterations=2) > 0] = np.nan  # JPEG blurs a hole's edge
    low, high, _, _ = cv2.minMaxLoc(grey)
    if (low == 0 or high == 255) and low < high:
        extreme = (grey <= 2) | (grey >= 253)
        kelvin[extreme.all(axis=1)] = kelvin[:, extreme.all(axis=0)] = np.nan


def centred_picture(path: Path | str, levels: Array | None, size: PixelSize, tag: str) -> Picture:
    """Describes a north-up picture file that has the storm at its middle.

    Args:
        path: the file.
        levels: as for `read_picture`.
        size: given the picture's shape and the latitude, returns a pixel's km (north, east).
        tag: text that changes whenever `levels` or `size` does.

    Returns:
        A `Picture` for a reader's table.

    Example:
        ```python
        levels = zoo.pictures.grey_levels(np.array([0, 255]), np.array([310, 180]))
        picture = zoo.pictures.centred_picture("storm.png", levels, lambda *_: (4, 4), "310:180")
        ```
    """

    def cut(target: Target) -> dict[str, Array]:
        kelvin = read_picture(path, levels)
        return {"ir": cut_centred(kelvin, *size(kelvin.shape, target.lat), target)}

    return Picture(path, cut, tag)


def cut_centred(kelvin: Array, km_north: float, km_east: float, target: Target) -> Array:
    frame = target.from_centred(kelvin, km_north, km_east)
    require_size(kelvin.shape[0] * km_north, kelvin.shape[1] * km_east, target.grid)
    return frame


def is_picture(path: Path) -> bool:
    return path.suffix.lower() in Image.registered_extensions().keys() - SCIENTIFIC_SUFFIXES


def grey_levels(grey: Array, kelvin: Array) -> Array:
    """Interpolates a calibration.

    Args:
        grey: some grey levels, from 0 to 255.
        kelvin: their temperatures.

    Returns:
        The temperature of each of 256 greys; NaN beyond those given.

    Example:
        ```python
        levels = zoo.pictures.grey_levels(np.array([0, 255]), np.array([310, 180]))
        print(levels[51])  # 284.0
        ```
    """
    order = np.argsort(grey)
    return np.interp(np.arange(256), grey[order], kelvin[order], np.nan, np.nan).astype(np.float32)


def calibrations(path: Path, times: pd.Series) -> list[tuple[Array, str] | None]:
    """Reads a calibration file, which may have a table for each period.

    Args:
        path: a CSV of `grey,kelvin` or `red,green,blue,kelvin`, with optional `from` and `until`.
        times: the pictures' times.

    Returns:
        For each time, its levels and a tag for them; None where no period covers it.

    Raises:
        ZooError: for a faulty table, or if two periods cover one time.

    Example:
        ```python
        times = pd.Series([pd.Timestamp("2021-08-29")])
        [(levels, tag)] = zoo.pictures.calibrations(Path("calibration.csv"), times)
        ```
    """
    is_coloured = bool(find_header(read_text(path), COLOURS))
    table = read_table(path, (*(COLOURS if is_coloured else ["grey"]), "kelvin"), COLOURS)
    if table.empty or not WINDOW.low < table["kelvin"].median() < WINDOW.high:
        raise ZooError(f"{path}: these temperatures are not kelvin; for Celsius, add 273.15")
    for name, unbounded in (("from", "1800-01-01"), ("until", "2200-01-01")):
        bounds = table.get(name, pd.Series(pd.NaT, table.index, "datetime64[s]"))
        table[name] = bounds.fillna(pd.Timestamp(unbounded))
    found: list[tuple[Array, str] | None] = [None] * len(times)
    for (start, end), period in table.groupby(["from", "until"]):
        levels = (colour_levels if is_coloured else _table_levels)(path, period)
        entry = levels, digest(levels.tobytes())
        for row in np.flatnonzero((times >= start) & (times < end)):
            if found[row]:
                raise ZooError(f"{path}: two periods both cover {times.iloc[row]}")
            found[row] = entry
    return found


def _table_levels(path: Path, table: pd.DataFrame) -> Array:
    refuse_rows(path, ~table["grey"].between(0, 255), "has a grey outside 0 to 255")
    refuse_rows(path, table.duplicated("grey"), "repeats a grey level")
    return grey_levels(table["grey"].to_numpy(), table["kelvin"].to_numpy())
