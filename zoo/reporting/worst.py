"""Cuts a result's sheet of worst frames apart, so that their captions can be set as text."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from zoo.reporting.canvas import COLUMN_INCHES, set_title, shortened
from zoo.reporting.content import Tile
from zoo.reporting.frames import WORST_COLUMNS, place_on_sheet
from zoo.reporting.svg import jpeg_of

FRAME_INCHES, CAPTION_INCHES, TITLE_INCHES, LINE_INCHES = 2.2, 0.52, 0.33, 0.14
CAPTION_LETTERS = 34


def frames_on_sheet(file: Path, count: int) -> list[bytes]:
    """Each as a JPEG."""
    frames = []
    with Image.open(file) as sheet:
        for index in range(count):
            left, bottom, width, height = place_on_sheet(index, WORST_COLUMNS, _rows(count))
            x, y = (left + width / 2) * sheet.width, (1 - bottom - height / 2) * sheet.height
            half = width * sheet.width / 2 - 1  # the outermost pixels blend with the sheet
            frames.append(jpeg_of(sheet.crop((x - half, y - half, x + half, y + half))))
    return frames


def sheet_for_print(title: str, tiles: Sequence[Tile]) -> Any:
    """Two columns of a journal wide."""
    from matplotlib.figure import Figure

    width, row_height = 2 * COLUMN_INCHES + 0.2, FRAME_INCHES + CAPTION_INCHES
    height = TITLE_INCHES + row_height * _rows(len(tiles))
    figure = Figure((width, height))
    set_title(figure, title)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))  # in inches
    axes.set_axis_off()
    for index, tile in enumerate(tiles):
        row, column = divmod(index, WORST_COLUMNS)
        middle = (column + 0.5) * width / WORST_COLUMNS
        top = TITLE_INCHES + row * row_height
        bottom = top + FRAME_INCHES
        extent = (middle - FRAME_INCHES / 2, middle + FRAME_INCHES / 2, bottom, top)
        pixels = np.asarray(Image.open(io.BytesIO(tile.jpeg)))
        axes.imshow(pixels, extent=extent, interpolation="none")
        for number, line in enumerate([shortened(tile.title, CAPTION_LETTERS), *tile.lines], 1):
            axes.text(middle, bottom + number * LINE_INCHES, line, ha="center")
    return figure


def _rows(count: int) -> int:
    return -(-count // WORST_COLUMNS)
