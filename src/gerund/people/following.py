"""Who is where at each view of a video: by a detector and the tracker, or as the user says."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

import numpy as np

from gerund.model.arrays import Matrix
from gerund.model.people import PersonId, Track
from gerund.people.appearance import colours
from gerund.people.detecting import Detected, Detector, detect, largest
from gerund.people.stretches import BRIDGED
from gerund.people.tracking import Tracker
from gerund.people.views import STEP, View
from gerund.system.threads import map_in_order

CHAPTER = 30.0
"""Seconds of video that are stored together. A killed run goes on from the last whole chapter."""

Boxes = dict[int, Matrix]
"""Each person's box, by their track's key."""


class Follower(Protocol):
    size: int
    """The pixels that it needs on a picture's shorter side."""
    bridged: float
    left_out: int
    """The most people past the limit at any view so far."""

    def follow(self, views: Iterable[View]) -> Iterator[tuple[View, Boxes]]:
        """The views of one chapter, each with its people."""

    def person(self, key: int) -> tuple[int, PersonId] | None:
        """A track's subject and name, or None while it may be no one."""

    def saved(self) -> str | None:
        """What it needs to go on from here."""


def chapter(view: View) -> int:
    return math.floor((view.time + STEP / 2) / CHAPTER)


class DetectingFollower:
    bridged = BRIDGED

    def __init__(self, detector: Detector, workers: int, saved: str | None) -> None:
        self._detector, self._workers = detector, workers
        self._tracker = Tracker(detector.sure, saved)
        self.size, self.left_out = detector.size, 0

    def follow(self, views: Iterable[View]) -> Iterator[tuple[View, Boxes]]:
        latest = None
        for view, new in map_in_order(self._look, _changes(views), self._workers):
            found, looks = latest = new or latest  # type: ignore[misc]  # The first is always new.
            if view.cut:
                self._tracker.lose_all()
            people = self._tracker.update(view.time, found, looks, view.picture.image, view.grey)
            if view.time < STEP and view.is_last:
                for key in people:  # There is no second look.
                    self._tracker.count(key)
            yield view, people

    def person(self, key: int) -> tuple[int, PersonId] | None:
        number = self._tracker.numbers.get(key)
        return None if number is None else (number, number)

    def saved(self) -> str:
        return self._tracker.saved()

    def _look(self, step: tuple[View, bool]) -> tuple[View, tuple[Detected, Matrix] | None]:
        view, changed = step
        if not changed:
            return view, None
        found = detect(self._detector, view.picture.image, self._detector.possible)
        sure = np.flatnonzero(found.scores >= self._detector.sure)
        if len(kept := largest(found.boxes[sure])) < len(sure):
            self.left_out = max(self.left_out, len(sure) - len(kept))
            found = found.only(sure[kept])
        return view, (found, colours(view.picture.image, found.boxes))


def _changes(views: Iterable[View]) -> Iterator[tuple[View, bool]]:
    """Each view, and whether it differs from the last that did. The rest need no detector."""
    last = None
    for view in views:
        changed = last is None or last.differs(view.glimpse)
        last = view.glimpse if changed else last
        yield view, changed


class GivenFollower:
    """A box moves evenly between its rows, unless they lie much further apart than most."""

    size, bridged = 448, 0.0

    def __init__(self, tracks: Sequence[Track]) -> None:
        self._tracks, self.left_out = tracks, 0
        # One box each can only mean that it holds from then on.
        stays = all(len(track.times) == 1 for track in tracks)
        self._spans = [_spans(track.times, stays) for track in tracks]
        self._ends = np.array([(spans[0, 0], spans[-1, 1]) for spans in self._spans])

    def follow(self, views: Iterable[View]) -> Iterator[tuple[View, Boxes]]:
        for view in views:
            # So that a visit between two views is seen at the nearer one.
            early = view.time - 0.6 * STEP
            late = view.until + (STEP if view.is_last else -0.4 * STEP)
            near = np.flatnonzero((self._ends[:, 0] < late) & (self._ends[:, 1] > early))
            keys = [
                int(key)
                for key in near
                if ((self._spans[key][:, 0] < late) & (self._spans[key][:, 1] > early)).any()
            ]
            boxes = np.array([self._tracks[key].box_at(view.time) for key in keys]).reshape(-1, 4)
            kept = largest(boxes)
            self.left_out = max(self.left_out, len(keys) - len(kept))
            yield view, {keys[row]: boxes[row] for row in kept}

    def person(self, key: int) -> tuple[int, PersonId]:
        return key + 1, self._tracks[key].person

    def saved(self) -> None:
        return None


def _spans(times: Matrix, stays: bool) -> Matrix:
    """(visits, 2): when the person comes and goes."""
    own = np.diff(times)
    # A few key frames far apart are no absence. The gaps of a track with many rows are.
    away = (
        np.flatnonzero(own > max(BRIDGED, 5 * float(np.median(own))))
        if len(own)
        else np.empty(0, int)
    )
    return np.c_[times[np.r_[0, away + 1]], times[np.r_[away, -1]] + (math.inf if stays else 0)]
