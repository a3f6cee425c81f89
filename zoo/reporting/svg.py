"""A figure as a small SVG whose text is text. The page shows it, and makes its PDF from it."""

import base64
import io
import re
import warnings
from typing import Any

from PIL import Image

from zoo.reporting.canvas import PRINT_DPI, rendered

LAYOUT_FONT, FONT = "'DejaVu Sans'", "Helvetica, Arial, sans-serif"
PATH = re.compile(r'<path d="[^"]*"')
PNG = re.compile(r'(?<=<image xlink:href="data:image/)png;base64,([^"]*)')
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f]")


def compact_svg(figure: Any, has_photographs: bool = False) -> bytes:
    """Call it within `styled(PRINT)`."""
    with warnings.catch_warnings():  # the viewer draws the letters, and may well have these
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        svg = rendered(figure, "svg", PRINT_DPI).decode()
    svg = PATH.sub(_short_path, svg).replace(LAYOUT_FONT, FONT)
    if has_photographs:
        svg = PNG.sub(_as_jpeg, svg)
    return NOT_XML.sub("", svg).encode()


def _short_path(path: re.Match[str]) -> str:
    """To a hundredth of a point."""
    return re.sub(r"(?<=\.\d\d)\d+| \n", "", path[0])


def _as_jpeg(png: re.Match[str]) -> str:
    picture = Image.open(io.BytesIO(base64.b64decode(png[1])))
    return "jpeg;base64," + base64.b64encode(jpeg_of(picture)).decode()


def jpeg_of(picture: Image.Image) -> bytes:
    picture.convert("RGB").save(buffer := io.BytesIO(), "jpeg", quality=85)
    return buffer.getvalue()
