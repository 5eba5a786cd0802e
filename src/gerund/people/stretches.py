"""Cutting each person's track into stretches, in which what their box shows stays much the same."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from gerund.media.sampling import LONGEST, SHORTEST
from gerund.model.arrays import Matrix
from gerund.people.appearance import has_changed, patch
from gerund.people.moments import STEP, Moment

BRIDGED = 2.0
"""Seconds for which a person may be hidden, with no gap in their timeline."""
_SLACK = 0.1


@dataclass(slots=True)
class Stretch:
    key: int
    start: float
    box: Matrix
    """At the moment that stands for the stretch."""
    moment: Moment | None
    """That moment, until the crop is made: a frame can take 25 MB."""
    everyone: Matrix
    stop: float = 0.0
    crop: Image.Image | None = None
    patch: Matrix | None = None
    sightings: list[tuple[float, ...]] = field(default_factory=list)
    """Time, left, top, right and bottom."""


class Stretches:
    """Show it each moment in order, and it gives back the stretches that have ended."""

    def __init__(self, size: int, bridged: float = BRIDGED) -> None:
        self._size, self._bridged = size, bridged
        self._open: dict[int, Stretch] = {}

    def see(self, moment: Moment, people: Mapping[int, Matrix]) -> Iterator[Stretch]:
        everyone = np.array(list(people.values())).reshape(-1, 4)
        for key, stretch in list(self._open.items()):
            age = moment.time - stretch.start
            if key not in people:
                stretch.stop = stretch.stop or moment.time
                self._settle(stretch)
                if moment.time - stretch.stop >= self._bridged:
                    yield self._closed(key, stretch.stop)
            elif age < SHORTEST / 2 + _SLACK:
                # A moment from the middle stands for a moving stretch better than its first.
                stretch.moment, stretch.box, stretch.everyone = moment, people[key], everyone
            elif self._is_over(stretch, moment):
                yield self._closed(key, moment.time)
        for key, box in people.items():
            if key not in self._open:
                self._open[key] = Stretch(key, moment.time, box, moment, everyone)
            self._open[key].stop = 0.0
            self._open[key].sightings.append((moment.time, *box))

    def end(self, time: float) -> Iterator[Stretch]:
        for key, stretch in list(self._open.items()):
            yield self._closed(key, stretch.stop or time)

    def _is_over(self, stretch: Stretch, moment: Moment) -> bool:
        self._settle(stretch)
        age = moment.time - stretch.start
        if age < SHORTEST - _SLACK or 0 <= moment.remaining < STEP:
            return False
        assert stretch.patch is not None
        return age >= LONGEST or has_changed(stretch.patch, patch(moment.grey, stretch.box))

    def _settle(self, stretch: Stretch) -> None:
        if moment := stretch.moment:
            (stretch.crop,) = moment.picture.crops(stretch.box[None], stretch.everyone, self._size)
            stretch.patch, stretch.moment = patch(moment.grey, stretch.box), None

    def _closed(self, key: int, stop: float) -> Stretch:
        stretch = self._open.pop(key)
        self._settle(stretch)
        stretch.stop = stop
        return stretch
