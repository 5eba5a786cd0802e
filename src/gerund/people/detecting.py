"""Finding the people in one picture, with any detector."""

import math
from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np
from PIL import Image

from gerund.model.arrays import Mask, Matrix, Rows
from gerund.model.people import areas, shared_areas

MOST_PEOPLE = 100
"""In one picture. Past it, the largest are kept."""
WIDEST = 2.4
"""A picture that is longer than this, for its breadth, is searched in parts."""
MOST_PARTS = 24
_PART, _OVERLAP, _NEAR = 2.0, 0.6, 0.03  # in breadths of the picture
_SAME = 0.7  # intersection over union of two boxes on one person


class Detected(NamedTuple):
    boxes: Matrix
    """(people, 4), as fractions of the picture."""
    scores: Matrix

    def only(self, rows: Rows | Mask) -> "Detected":
        return Detected(self.boxes[rows], self.scores[rows])


class Detector(ABC):
    """Making one is cheap: weights load at the first use."""

    name: str
    """The hub name or folder, as `--detector` takes it."""
    identity: str
    """Names the weights and how they are run. Boxes are stored under it."""
    size: int
    """Decoders need give no more than this many pixels on the shorter side."""
    sure: float
    """From this score, a box is taken for a person."""
    possible: float
    """From this score, a box may go on with a track."""

    @abstractmethod
    def candidates(self, image: Image.Image) -> Detected:
        """Boxes of any score in an upright RGB image. Several threads may call this at once."""


def detect(detector: Detector, image: Image.Image, least: float) -> Detected:
    """The people who reach a score, each once, the surest first."""
    axis = int(image.height > image.width)
    length = image.size[axis] / image.size[1 - axis]
    count = math.ceil((length - _OVERLAP) / (_PART - _OVERLAP)) if length > WIDEST else 1
    count = min(count, MOST_PARTS)
    step = (1 - _OVERLAP / length) / count
    parts, cut = [], []
    for number in range(count):
        start, stop = number * step, 1 - (count - 1 - number) * step
        parts.append(part := _in_part(detector, image, axis, start, stop, least))
        seams = np.array([start if number else -1, stop if number < count - 1 else 2])
        cut.append((np.abs(part.boxes[:, axis::2] - seams) < _NEAR / length).any(axis=1))
    found = Detected(*(np.concatenate(column) for column in zip(*parts, strict=True)))
    return found.only(_distinct(found, np.concatenate(cut)))


def _in_part(
    detector: Detector, image: Image.Image, axis: int, start: float, stop: float, least: float
) -> Detected:
    window = [0, 0, *image.size]
    window[axis::2] = round(start * image.size[axis]), round(stop * image.size[axis])
    whole = stop - start == 1
    found = detector.candidates(image if whole else image.crop(tuple(window)))  # type: ignore[arg-type]
    boxes = np.clip(found.boxes, 0, 1).astype(float)
    boxes[:, axis::2] = start + boxes[:, axis::2] * (stop - start)
    solid = (boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 1e-3
    return Detected(boxes, found.scores).only((found.scores >= least) & solid)


def _distinct(found: Detected, cut: Mask) -> Rows:
    """Without doubles, nor the piece that one part shows of a person who is whole in the next."""
    shared, sizes = shared_areas(found.boxes, found.boxes), areas(found.boxes)
    double = shared > _SAME * (sizes[:, None] + sizes - shared)
    piece = cut[:, None] & (shared > _SAME * sizes[:, None]) & (sizes[:, None] < sizes)
    kept: list[int] = []
    for row in np.argsort(-found.scores, kind="stable"):
        if not (piece[row].any() or double[row, kept].any()):
            kept.append(row)
    return np.array(kept, np.intp)


def largest(boxes: Matrix) -> Rows:
    """The rows that are within the limit, in their order."""
    return np.sort(np.argsort(-areas(boxes), kind="stable")[:MOST_PEOPLE])
