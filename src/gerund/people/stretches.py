"""Cutting each person's track into stretches, in which what their box shows stays much the same."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from gerund.media.night import cleaned
from gerund.media.sampling import LONGEST, SHORTEST, USUAL, is_sudden
from gerund.model.arrays import Matrix
from gerund.people.appearance import has_changed, patch
from gerund.people.motion import steps_in
from gerund.people.views import View

BRIDGED = 2.0
"""Seconds for which a person may be hidden, with no gap in their timeline."""
UNHURRIED = 2.0
"""Seconds that a stretch lasts while a person only walks on, or is too far off to show much."""
_DISTANT = 0.2  # a box's diagonal, in shorter sides of the picture
_ONWARD, _RESHAPED = 0.08, 0.3  # in diagonals from view to view; of the log of a box's height
_SLACK = 0.1


@dataclass(slots=True)
class Stretch:
    key: int
    start: float
    box: Matrix
    """In the view that stands for the stretch."""
    view: View | None
    """That view, until the crop is made: a frame can take 25 MB."""
    stop: float = 0.0
    crop: Image.Image | None = None
    patch: Matrix | None = None
    sightings: list[tuple[float, ...]] = field(default_factory=list)
    """Time, left, top, right and bottom."""
    steps: list[Matrix] = field(default_factory=list)
    """The movement in the box at each look."""


class Stretches:
    """Show it each view in order, and it gives back the stretches that have ended."""

    def __init__(self, size: int, bridged: float = BRIDGED) -> None:
        self._size, self._bridged = size, bridged
        self._open: dict[int, Stretch] = {}

    def see(self, view: View, people: Mapping[int, Matrix]) -> Iterator[Stretch]:
        steps = {key: steps_in(view, box) for key, box in people.items()}
        for key, stretch in list(self._open.items()):
            if key not in people:
                self._settle(stretch)
                if view.cut or view.time - stretch.stop >= self._bridged:
                    yield self._closed(key)
            elif self._is_over(stretch, view, people[key], steps[key]):
                stretch.stop = view.time
                yield self._closed(key)
            elif stretch.view and view.time - stretch.start < USUAL / 2 + _SLACK:
                # A view from the middle stands for a moving stretch better than its first.
                stretch.view, stretch.box = view, people[key]
        for key, box in people.items():
            stretch = self._open.setdefault(key, Stretch(key, view.time, box, view))
            stretch.stop = view.until
            stretch.sightings.append((view.time, *box))
            stretch.steps += steps[key]

    def end(self) -> Iterator[Stretch]:
        yield from map(self._closed, list(self._open))

    def _is_over(self, stretch: Stretch, view: View, box: Matrix, steps: list[Matrix]) -> bool:
        if view.cut:
            return True
        age = view.time - stretch.start
        if age < SHORTEST - _SLACK or (view.is_last and view.until - view.time < SHORTEST - _SLACK):
            return False
        if age >= LONGEST or (steps and is_sudden(stretch.steps, np.mean(steps, axis=0))):
            return True
        if age < (UNHURRIED if _is_dull(stretch, box, view) else USUAL) - _SLACK:
            return False
        self._settle(stretch)
        assert stretch.patch is not None
        return has_changed(stretch.patch, patch(view.grey, stretch.box), view.glimpse.gain)

    def _settle(self, stretch: Stretch) -> None:
        if view := stretch.view:
            stretch.crop = cleaned(view.picture.crop(view.picture.window(stretch.box), self._size))
            stretch.patch, stretch.view = patch(view.grey, stretch.box), None

    def _closed(self, key: int) -> Stretch:
        self._settle(self._open[key])
        return self._open.pop(key)


def _is_dull(stretch: Stretch, box: Matrix, view: View) -> bool:
    shape = np.array(view.grey.size) / min(view.grey.size)
    diagonal = np.linalg.norm((box[2:] - box[:2]) * shape)
    moved = box - stretch.sightings[-1][1:]
    travelled = np.linalg.norm((moved[:2] + moved[2:]) / 2 * shape) / diagonal
    reshaped = abs(np.log((box[3] - box[1]) / (stretch.box[3] - stretch.box[1])))
    return bool(diagonal < _DISTANT or (travelled > _ONWARD and reshaped < _RESHAPED))
