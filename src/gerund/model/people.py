"""Where each person is, in a photo or through a video."""

from dataclasses import dataclass

import numpy as np

from gerund.model.arrays import Matrix
from gerund.model.observations import Observations

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of the upright picture."""
PersonId = int | str
"""A number from 1 within one file, or the name that the user gave."""


@dataclass(frozen=True, slots=True, eq=False)
class Track:
    """One person's boxes, in order of time. In a photo there is one, at time 0."""

    person: PersonId
    times: Matrix
    boxes: Matrix
    """(times, 4)"""

    def box_at(self, time: float) -> Matrix:
        return np.array([np.interp(time, self.times, side) for side in self.boxes.T])


@dataclass(frozen=True, slots=True, eq=False)
class People:
    """All that was seen of the people in one file."""

    tracks: tuple[Track, ...]
    seen: Observations
    """Subject 1 is the first track's person. Rows are in order of subject, and then of time."""
    left_out: int = 0
    """How many more there were, past the limit."""


def overlaps(first: Matrix, second: Matrix) -> Matrix:
    """(first, second): each pair of boxes' intersection over union."""
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum(first[:, None, 2:], second[:, 2:])
    shared = np.maximum(high - low, 0).prod(axis=-1)
    areas = [(boxes[:, 2:] - boxes[:, :2]).prod(axis=-1) for boxes in (first, second)]
    return shared / np.maximum(areas[0][:, None] + areas[1] - shared, 1e-12)
