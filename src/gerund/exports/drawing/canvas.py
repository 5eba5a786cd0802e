"""A picture with smooth edges: Pillow's shapes have none, so it is drawn large and shrunk."""

import math

from PIL import Image, ImageDraw

from gerund.exports.drawing.style import Colour, lettering

Rectangle = tuple[float, float, float, float]


class Canvas:
    """Its methods count in the pixels of the finished picture."""

    FINE = 2

    def __init__(self, width: int, height: int, ground: Colour | None = None) -> None:
        size = (width * self.FINE, height * self.FINE)
        self._image = Image.new("RGB", size, ground) if ground else Image.new("RGBA", size)
        self._draw = ImageDraw.Draw(self._image)

    def bar(self, place: Rectangle, colour: Colour, radius: float = 0) -> None:
        left, top, right, bottom = (round(side * self.FINE) for side in place)
        right, bottom = max(right - 1, left), max(bottom - 1, top)
        radius = int(min(radius * self.FINE, (right - left) / 2 - 1, (bottom - top) / 2 - 1))
        self._draw.rounded_rectangle((left, top, right, bottom), max(radius, 0), colour)

    def text(
        self,
        place: tuple[float, float],
        words: str,
        size: float,
        colour: Colour,
        width: float = math.inf,
        align: str = "l",
    ) -> float:
        """One line about a middle height, aligned left, middle or right. Gives its width."""
        words, font = lettering(words, round(size * self.FINE), width * self.FINE)
        x, y = place
        self._draw.text((x * self.FINE, y * self.FINE), words, colour, font, anchor=f"{align}m")
        return font.getlength(words) / self.FINE

    def finished(self) -> Image.Image:
        return self._image.reduce(self.FINE)


def text_width(words: str, size: float) -> float:
    words, font = lettering(words, round(size * Canvas.FINE))
    return font.getlength(words) / Canvas.FINE
