"""The colours and letters of drawings, whose hues are the web app's."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from PIL import ImageFont

from gerund.exports.names import legible
from gerund.exports.tiers import vocabulary
from gerund.model.actions import Action
from gerund.model.result import Result

Colour = tuple[int, int, int]
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont

_SYSTEM_FONTS = (
    *("NotoSans-Regular.ttf", "DejaVuSans.ttf", "NotoSansCJK-Regular.ttc"),  # Linux
    *("Helvetica.ttc", "Arial Unicode.ttf"),  # macOS
    *("segoeui.ttf", "msyh.ttc", "malgun.ttf", "Nirmala.ttf"),  # Windows
)
_DISTINCT = 12
_TO_CONES = np.array([[1, 0.39634, 0.21580], [1, -0.10556, -0.06385], [1, -0.08948, -1.29149]])
_TO_RGB = np.array(
    [[4.07674, -3.30771, 0.23097], [-1.26844, 2.60976, -0.34132], [-0.00420, -0.70342, 1.70761]]
)


@dataclass(frozen=True, slots=True)
class Theme:
    page: Colour
    sunken: Colour
    text: Colour
    muted: Colour


LIGHT = Theme((255, 255, 255), (240, 238, 234), (29, 35, 34), (92, 100, 98))
DARK = Theme((20, 23, 24), (40, 45, 48), (236, 238, 237), (163, 172, 170))
NO_ACTION = (150, 155, 153)


class Palette:
    """Steps of the golden angle keep the actions that are near in the list far apart in hue."""

    def __init__(self, actions: Iterable[str]) -> None:
        self.colours = {
            name: _oklch((0.62, 0.76, 0.8)[place % 3], 0.14, 185 + 137.5 * place)
            for place, name in enumerate(actions)
        }

    def __call__(self, action: str | None) -> Colour:
        return self.colours.get(action or "", NO_ACTION)


def palette_for(result: Result, listed: Sequence[Action]) -> Palette:
    """A short list keeps its colours from file to file. A longer one has too many to tell apart."""
    return Palette(vocabulary(listed if len(listed) <= _DISTINCT else (), [result]))


def _oklch(lightness: float, chroma: float, degrees: float) -> Colour:
    hue = math.radians(degrees)
    cones = (_TO_CONES @ [lightness, chroma * math.cos(hue), chroma * math.sin(hue)]) ** 3
    linear = np.clip(_TO_RGB @ cones, 0, 1)
    shown = np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    red, green, blue = np.rint(255 * shown).astype(int).tolist()
    return red, green, blue


def ink_on(colour: Colour) -> Colour:
    return DARK.page if np.dot(colour, (0.299, 0.587, 0.114)) > 150 else LIGHT.page


@lru_cache(maxsize=4096)
def lettering(text: str, size: int, width: float = math.inf) -> tuple[str, Font]:
    """One line, cut short to fit a width, and a font that has its letters."""
    text = " ".join(legible(text[:200]).split())
    fonts = (font for name in (None, *_SYSTEM_FONTS) if (font := _font(name, size)))
    font = next((font for font in fonts if _has(font, text)), None) or ImageFont.load_default(size)
    if font.getlength(text) > width:
        while text and font.getlength(f"{text}...") > width:
            text = text[:-1]
        text = f"{text.rstrip()}..." if text else ""
    return text, font


@lru_cache(maxsize=256)
def _font(name: str | None, size: int) -> Font | None:
    """Pillow's own has little beyond ASCII, and finds the system's by name."""
    with suppress(OSError):
        return ImageFont.truetype(name, size) if name else ImageFont.load_default(size)
    return None


def _has(font: Font, text: str) -> bool:
    rare = {letter for letter in text if not letter.isascii()}
    return all(bytes(font.getmask(x)) != bytes(font.getmask("\U0010ffff")) for x in rare)
