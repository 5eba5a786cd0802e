"""What the encoder sees of one person."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
from PIL import Image

from gerund.model.arrays import Matrix
from gerund.model.observations import WHOLE

VERSION = 7
"""People are stored under it. A change to their crops or their tracks needs a new one."""
MARGIN = 1.3
SQUARENESS = 0.3
"""How far a box's shorter side grows towards its longer one, for what the person holds or rides."""
_SHARP = 0.75  # a crop with this share of the encoder's pixels a side is not worth decoding again
_COARSE, _MOST_GROWTH = 0.5, 4.0  # one with less than this share is widened, at most so many times
_ALL = np.array(WHOLE)
_GREY = (128, 128, 128)
_LARGE = 2500  # pixels on the shorter side
_one_large_picture = threading.Lock()


class Picture:
    """An upright picture, decoded no larger than its smallest person needs."""

    def __init__(self, decode: Callable[[int], Image.Image], side: int) -> None:
        """`decode` gives the picture with at least so many pixels a side, or else at full size."""
        self._decode = decode
        self.image = self._largest = decode(side)
        self._is_full = min(self.image.size) < side

    def window(self, box: Matrix, within: Matrix = _ALL) -> Matrix:
        """A box and its context, as far as the picture or its panel goes."""
        sides = (box[2:] - box[:2]) * self.image.size
        sides = MARGIN * sides * (sides.max() / sides) ** SQUARENESS
        return _around(box, sides / self.image.size, within)

    def part(self, window: Matrix, side: int) -> Image.Image:
        """A window with about `side` pixels on its longer side, or more."""
        self._enlarge(self._side_for(window, side))
        return self._largest.crop(np.rint(window * np.tile(self._largest.size, 2)).tolist())

    def crop(
        self, window: Matrix, size: int, within: Matrix = _ALL, squashed: bool = False
    ) -> Image.Image:
        """`size` pixels a side. It keeps its shape, on grey: stretching hides a posture."""
        self._enlarge(self._side_for(window, size))
        span = ((window[2:] - window[:2]) * self._largest.size).max()
        if span < _COARSE * size:  # Of a few blurred pixels, the surroundings say more.
            growth = min(_COARSE * size / span, _MOST_GROWTH)
            window = _around(window, growth * (window[2:] - window[:2]), within)
        sides = (window[2:] - window[:2]) * self._largest.size
        shape = np.maximum(np.rint(size * sides / sides.max()), 1).astype(int).tolist()
        width, height = (size, size) if squashed else shape
        corners = tuple(window * np.tile(self._largest.size, 2))
        part = self._largest.resize((width, height), Image.Resampling.BILINEAR, corners)
        square = Image.new("RGB", (size, size), _GREY)
        square.paste(part, ((size - width) // 2, (size - height) // 2))
        return square

    @contextmanager
    def sharpened(self, windows: Matrix, pixels: int) -> Iterator[None]:
        """Decode once for all these windows. Only one thread at a time holds a large picture."""
        side = max((self._side_for(window, pixels) for window in windows), default=0)
        before = self._largest, self._is_full
        with _one_large_picture if side > _LARGE else nullcontext():
            self._enlarge(side)
            yield
            if side > _LARGE:
                self._largest, self._is_full = before

    def _side_for(self, window: Matrix, pixels: int) -> int:
        """The side to decode for a window's longer side to have enough pixels. 0 if it has."""
        span = ((window[2:] - window[:2]) * self._largest.size).max()
        if span >= _SHARP * pixels or self._is_full:
            return 0
        return math.ceil(min(self._largest.size) * pixels / max(span, 1))

    def _enlarge(self, side: int) -> None:
        if side:
            self._largest = self._decode(side)
            self._is_full = min(self._largest.size) < side


def _around(box: Matrix, sides: Matrix, within: Matrix) -> Matrix:
    """A larger box on the same centre. Only the box itself may reach out of `within`."""
    centre = (box[:2] + box[2:]) / 2
    low, high = np.minimum(within[:2], box[:2]), np.maximum(within[2:], box[2:])
    return np.r_[np.maximum(centre - sides / 2, low), np.minimum(centre + sides / 2, high)]
