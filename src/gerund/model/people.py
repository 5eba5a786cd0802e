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
        after = int(np.searchsorted(self.times, time))
        near = slice(max(after - 1, 0), after + 1)  # `interp` would copy all of a long track.
        return np.array([np.interp(time, self.times[near], side) for side in self.boxes[near].T])


@dataclass(frozen=True, slots=True, eq=False)
class People:
    """All that was seen of the people in one file."""

    tracks: tuple[Track, ...]
    seen: Observations
    """Subject 1 is the first track's person. Rows are in order of subject, and then of time."""
    left_out: int = 0
    """How many more there were, past the limit."""


def areas(boxes: Matrix) -> Matrix:
    return (boxes[:, 2:] - boxes[:, :2]).prod(axis=-1)


def shared_areas(first: Matrix, second: Matrix) -> Matrix:
    """(first, second): the area that each pair of boxes has in common."""
    low = np.maximum(first[:, None, :2], second[:, :2])
    high = np.minimum(first[:, None, 2:], second[:, 2:])
    return np.maximum(high - low, 0).prod(axis=-1)


def overlaps(first: Matrix, second: Matrix) -> Matrix:
    """(first, second): each pair of boxes' intersection over union."""
    shared = shared_areas(first, second)
    return shared / np.maximum(areas(first)[:, None] + areas(second) - shared, 1e-12)
