"""How one person moves, in their own size: the same near or far, in a wide picture or a narrow."""

from itertools import pairwise

import numpy as np

from gerund.media.flow import SIDE, Flow
from gerund.media.movement import measure
from gerund.model.arrays import Matrix
from gerund.people.appearance import has_changed, patch
from gerund.people.views import View

_FRAME = 1.8  # the side of the picture that speeds count in, in a box's diagonals
_REACH = 0.1  # how far past their box a person may have moved, in the same


def steps_in(view: View, box: Matrix) -> list[Matrix]:
    """The movement at each of a view's looks, as if the camera had framed this person."""
    shape = np.array(view.grey.size, float)
    centre, diagonal = (box[:2] + box[2:]) / 2, np.linalg.norm((box[2:] - box[:2]) * shape)
    sides = np.minimum(_FRAME * diagonal / shape, 1)
    low = np.clip(centre - sides / 2, 0, 1 - sides)
    frame = np.r_[low, np.minimum(low + sides, 1)]
    reach = np.clip(box + np.r_[-1 / shape, 1 / shape] * _REACH * diagonal, 0, 1)
    inside = tuple((reach - np.tile(low, 2)) / np.tile(sides, 2))
    width, height = sides * shape
    # A frame that the picture cuts short would make every speed seem greater.
    slower = _FRAME * diagonal / np.sqrt(width * height)

    steps, patches = [], [patch(grey, frame, SIDE) for _, grey in view.looks]
    times = [time for time, _ in view.looks]
    for (before, after), seconds in zip(pairwise(patches), np.diff(times), strict=True):
        moved = has_changed(before, after, view.glimpse.gain)
        flow = Flow.between(before, after, seconds * slower, width / height) if moved else None
        steps.append(measure(flow, inside))
    return steps
