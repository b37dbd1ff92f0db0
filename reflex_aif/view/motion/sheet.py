"""Quick, smooth 2D drawing. Lengths are pixels of a 1280×720 picture, times a `scale`."""

import functools
import math
from pathlib import Path

import matplotlib
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw, ImageFont

from reflex_aif.view.motion.pieces import Colour

WIDTH, HEIGHT = 1280, 720
PANEL_WIDTH = 400

GROUND, PANEL, RULE = (17, 22, 31), (27, 34, 47), (54, 65, 84)
TEXT, FAINT = (234, 238, 244), (150, 162, 182)
GHOST, PUSH, CURSOR = (110, 230, 255), (255, 104, 96), (255, 90, 220)
HEAVY = (255, 214, 64)

_FINE = 2  # lines are drawn this much larger, then averaged down

Words = tuple[tuple[str, Colour], ...]


class Sheet:
    def __init__(self, width: float, height: float, scale: float, ground: Colour) -> None:
        self.width, self.height, self._scale = width, height, _FINE * scale
        size = _FINE * round(width * scale), _FINE * round(height * scale)
        self._image = Image.new("RGB", size, ground)
        self._draw = ImageDraw.Draw(self._image)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 14,
        colour: Colour = TEXT,
        bold: bool = False,
        align: float = 0.0,
    ) -> float:
        """Write with `y` at mid-height; `align` is 0 for left and 1 for right. Returns the end."""
        mask = _lettering(text, round(size * self._scale), bold)
        left = x * self._scale - align * mask.width
        self._image.paste(colour, (round(left), round(y * self._scale - mask.height / 2)), mask)
        return (left + mask.width) / self._scale

    def phrase(self, y: float, words: Words, size: float, bold: bool = False) -> float:
        """Write in several colours, from the left margin. Returns the end."""
        x = 24.0
        for text, ink in words:
            x = self.text(x, y, text, size, ink, bold)
        return x

    def line(self, points: ArrayLike, colour: Colour, width: float = 1.0) -> None:
        self._draw.line(self._pixels(points), colour, max(round(width * self._scale), 1))

    def area(self, points: ArrayLike, colour: Colour) -> None:
        self._draw.polygon(self._pixels(points), colour)

    def bar(self, left: float, right: float, y: float, radius: float, colour: Colour) -> None:
        """A level line with round ends, or a dot."""
        box = self._pixels([(left - radius, y - radius), (right + radius, y + radius)])
        self._draw.rounded_rectangle([round(v) for v in box], int(radius * self._scale), colour)

    def finish(self) -> Image.Image:
        return self._image.reduce(_FINE)

    def _pixels(self, points: ArrayLike) -> list[float]:
        return list((self._scale * np.asarray(points, float)).ravel().tolist())


def text_width(text: str, size: float, bold: bool = False) -> float:
    return _font(round(4 * size), bold).getlength(text) / 4


def shortened(text: str, size: float, room: float) -> str:
    """The text, or as much as fits in `room` with an ellipsis."""
    if text_width(text, size) <= room:
        return text
    while text and text_width(f"{text}…", size) > room:
        text = text[:-1]
    return f"{text}…"


def blend(colour: Colour, ground: Colour, share: float) -> Colour:
    red, green, blue = (round(g + share * (c - g)) for c, g in zip(colour, ground, strict=True))
    return red, green, blue


def plain(value: float, digits: int = 2) -> str:
    """A number to a few significant digits, written out unless huge. Under a millionth is 0."""
    value = value if abs(value) >= 1e-6 else 0
    if not abs(value) < 1e7:
        return f"{value:.1e}"
    places = max(digits - 1 - math.floor(math.log10(abs(value))), 0) if value else 0
    return f"{value:,.{places}f}"


@functools.lru_cache(maxsize=256)
def _lettering(text: str, size: int, bold: bool) -> Image.Image:
    font = _font(size, bold)
    ascent, descent = font.getmetrics()
    mask = Image.new("L", (math.ceil(font.getlength(text)) + 1, ascent + descent))
    ImageDraw.Draw(mask).text((0, 0), text, 255, font)
    return mask


@functools.cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    name = "DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf", name), size)
