"""What the encoder sees of one person."""

import math
from collections.abc import Callable

import numpy as np
from PIL import Image

from gerund.model.arrays import Matrix

VERSION = 1
"""People are stored under it. A change to their crops or their tracks needs a new one."""
MARGIN = 1.2
FILLS = 0.9
"""From this share of the picture, a person's window is as good as the whole."""
_SHARP = 0.75  # a crop with this share of the encoder's pixels a side is not worth decoding again


class Picture:
    """An upright picture, decoded no larger than its smallest person needs."""

    def __init__(self, decode: Callable[[int], Image.Image], side: int) -> None:
        """`decode` gives the picture with at least so many pixels a side, or else at full size."""
        self._decode = decode
        self.image = self._largest = decode(side)
        self._is_full = min(self.image.size) < side

    def window(self, box: Matrix) -> Matrix:
        """The box and its context: a square around it, as far as the picture goes."""
        shape = np.array(self.image.size, float)
        centre, half = (box[:2] + box[2:]) / 2, ((box[2:] - box[:2]) * shape).max() / shape / 2
        return np.clip(np.r_[centre - MARGIN * half, centre + MARGIN * half], 0, 1)

    def crops(self, boxes: Matrix, everyone: Matrix, size: int) -> list[Image.Image]:
        """A crop of `size` pixels a side for each box. `everyone` has the neighbours' boxes too."""
        windows = [self.window(box) for box in boxes]
        spans = [((x[2:] - x[:2]) * self._largest.size).max() for x in windows]
        if spans and min(spans) < _SHARP * size and not self._is_full:
            side = math.ceil(min(self._largest.size) * size / max(min(spans), 1))
            self._largest = self._decode(side)
            self._is_full = min(self._largest.size) < side
        image = self._largest
        corners = [tuple(window * np.tile(image.size, 2)) for window in windows]
        return [image.resize((size, size), Image.Resampling.BILINEAR, x) for x in corners]
