"""What the encoder sees of one person."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from PIL import Image

from gerund.model.arrays import Matrix
from gerund.model.observations import WHOLE

VERSION = 4
"""People are stored under it. A change to their crops or their tracks needs a new one."""
MARGIN = 1.3
SQUARENESS = 0.3
"""How far a box's shorter side grows towards its longer one, for what the person holds or rides."""
_SHARP = 0.75  # a crop with this share of the encoder's pixels a side is not worth decoding again
_GREY = (128, 128, 128)


class Picture:
    """An upright picture, decoded no larger than its smallest person needs."""

    def __init__(self, decode: Callable[[int], Image.Image], side: int) -> None:
        """`decode` gives the picture with at least so many pixels a side, or else at full size."""
        self._decode = decode
        self.image = self._largest = decode(side)
        self._is_full = min(self.image.size) < side

    def window(self, box: Matrix, within: Matrix | Sequence[float] = WHOLE) -> Matrix:
        """A box and its context, as far as the picture or its panel goes."""
        sides = (box[2:] - box[:2]) * self.image.size
        half = MARGIN * sides * (sides.max() / sides) ** SQUARENESS / self.image.size / 2
        centre = (box[:2] + box[2:]) / 2
        low, high = np.minimum(within[:2], box[:2]), np.maximum(within[2:], box[2:])
        return np.r_[np.maximum(centre - half, low), np.minimum(centre + half, high)]

    def part(self, window: Matrix, side: int) -> Image.Image:
        """A window with about `side` pixels on its longer side, or more."""
        self._sharpen(window, side)
        return self._largest.crop(np.rint(window * np.tile(self._largest.size, 2)).tolist())

    def crop(self, window: Matrix, size: int, squashed: bool = False) -> Image.Image:
        """`size` pixels a side. It keeps its shape, on grey: stretching hides a posture."""
        shape = np.maximum(np.rint(size * self._sharpen(window, size)), 1).astype(int).tolist()
        width, height = (size, size) if squashed else shape
        corners = tuple(window * np.tile(self._largest.size, 2))
        part = self._largest.resize((width, height), Image.Resampling.BILINEAR, corners)
        square = Image.new("RGB", (size, size), _GREY)
        square.paste(part, ((size - width) // 2, (size - height) // 2))
        return square

    def _sharpen(self, window: Matrix, pixels: int) -> Matrix:
        """Decode again if the window's longer side has too few pixels. Gives its sides' shape."""
        sides = (window[2:] - window[:2]) * self._largest.size
        if sides.max() < _SHARP * pixels and not self._is_full:
            side = math.ceil(min(self._largest.size) * pixels / max(sides.max(), 1))
            self._largest = self._decode(side)
            self._is_full = min(self._largest.size) < side
        return sides / sides.max()
