"""Ways in which people spoil an 8-bit picture, written apart from those the inspector learns from.

Each takes a Pillow image, in which white is cold, and a random generator.
"""

import io

import cv2
import numpy as np
from matplotlib import colormaps
from PIL import Image, ImageChops, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from zoo_adt.picture import enhanced

WARMEST, COLDEST = 310, 175


def to_picture(kelvin):
    grey = (WARMEST - np.nan_to_num(kelvin, nan=290)) / (WARMEST - COLDEST) * 255
    return _picture(grey)


def to_kelvin(picture):
    return WARMEST - np.asarray(picture, np.float32) / 255 * (WARMEST - COLDEST)


def _picture(grey):
    return Image.fromarray(np.clip(np.round(grey), 0, 255).astype(np.uint8))


def _on_array(change):
    return lambda picture, random: _picture(change(np.asarray(picture, float), random))


def _drawing(draw):
    def spoil(picture, random):
        large = picture.resize((512, 512), Image.BICUBIC)
        draw(ImageDraw.Draw(large), int(random.choice([0, 255])), random)
        return large.resize(picture.size, Image.BOX)

    return spoil


def _track(pen, ink, random):
    points = 256 + np.cumsum(random.normal(25, 15, (9, 2)), axis=0)
    points += 256 - points[4]
    pen.line([tuple(each) for each in points], ink, 3)
    for point in points:
        pen.circle(tuple(point), 6, ink)


def _barbs(pen, ink, random):
    for x, y in random.uniform(60, 450, (80, 2)):
        pen.line([(x, y), (x + 22, y - 9), (x + 27, y + 2)], ink, 2)


def _jpeg(picture, random):
    picture.save(file := io.BytesIO(), "JPEG", quality=4)
    return Image.open(file)


def _coloured(name):
    def spoil(picture, random):
        return Image.fromarray(colormaps[name](np.asarray(picture), bytes=True)).convert("L")

    return spoil


def _swirl(grey, random):
    down, right = np.mgrid[-127.5:128, -127.5:128].astype(np.float32)
    place = (right + 1j * down) * np.exp(6j * np.sin(np.hypot(right, down) / 5))
    maps = (np.float32(each + 127.5) for each in (place.real, place.imag))
    return cv2.remap(grey, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def _moved(km):
    def move(grey, random):
        turn = random.uniform(0, 2 * np.pi)
        steps = np.round(km / 5.08 * np.array([np.sin(turn), np.cos(turn)])).astype(int)
        return np.roll(grey, steps, (0, 1))

    return _on_array(move)


def _filter(kind):
    return lambda picture, random: picture.filter(kind)


WAYS = {
    "negative": lambda p, _: ImageOps.invert(p),
    "BD enhancement": lambda p, _: _picture(enhanced(to_kelvin(p))),
    "rainbow made grey": _coloured("jet"),
    "viridis made grey": _coloured("viridis"),
    "autocontrast": lambda p, _: ImageOps.autocontrast(p, 1),
    "equalised": lambda p, _: ImageOps.equalize(p),
    "local contrast": lambda p, _: Image.fromarray(cv2.createCLAHE(4).apply(np.asarray(p))),
    "solarised": lambda p, _: ImageOps.solarize(p, 180),
    "two bits": lambda p, _: ImageOps.posterize(p, 2),
    "dithered": lambda p, _: p.convert("1").convert("L"),
    "darker": lambda p, _: ImageEnhance.Brightness(p).enhance(0.75),
    "half the contrast": lambda p, _: ImageEnhance.Contrast(p).enhance(0.5),
    "gamma 2.2": _on_array(lambda grey, _: 255 * (grey / 255) ** 2.2),
    "15 K too warm": _on_array(lambda grey, _: grey - 28),
    "15 K too cold": _on_array(lambda grey, _: grey + 28),
    "overflow": _on_array(lambda grey, _: (grey + 70) % 256),
    "crosshair": _drawing(
        lambda pen, ink, _: [
            pen.line(a, ink, 2) for a in ((156, 256, 356, 256), (256, 156, 256, 356))
        ]
    ),
    "caption": _drawing(
        lambda pen, ink, _: pen.text((150, 240), "TY 22W 125KT", ink, font_size=34)
    ),
    "storm symbol": _drawing(lambda pen, ink, _: pen.regular_polygon((256, 256, 24), 3, fill=ink)),
    "track": _drawing(_track),
    "wind barbs": _drawing(_barbs),
    "JPEG at 4%": _jpeg,
    "blurred": _filter(ImageFilter.GaussianBlur(4)),
    "median": _filter(ImageFilter.MedianFilter(11)),
    "embossed": _filter(ImageFilter.EMBOSS),
    "edges": _filter(ImageFilter.EDGE_ENHANCE_MORE),
    "thumbnail": lambda p, _: p.resize((32, 32), Image.BOX).resize(p.size, Image.NEAREST),
    "scattered pixels": lambda p, _: p.effect_spread(10),
    "noise": _on_array(lambda grey, random: grey + random.normal(0, 18, grey.shape)),
    "interlaced": _on_array(
        lambda grey, _: np.where(np.arange(256)[:, None] % 2, grey, np.roll(grey, 14, 1))
    ),
    "wrong row length": _on_array(lambda grey, _: np.resize(grey, (256, 258))[:, :256]),
    "quarters swapped": _on_array(lambda grey, _: np.fft.fftshift(grey)),
    "two frames at once": lambda p, _: ImageChops.lighter(p, ImageChops.offset(p, 18, 10)),
    "swirled": _on_array(_swirl),
    "twice the size": lambda p, _: p.resize(p.size, Image.BICUBIC, (64, 64, 192, 192)),
    "centre 80 km off": _moved(80),
    "centre 200 km off": _moved(200),
    "centre 350 km off": _moved(350),
}
