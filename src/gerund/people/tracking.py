"""Following people from one look at a video to the next, by motion and by their clothes' colours.

As in ByteTrack (Zhang et al., 2022), sure boxes are matched first, and doubtful ones may go on with
a track but never start one. Looks are half a second apart, too far for boxes to overlap, so a
match costs its distance from where the person was expected, measured in their own size.
"""

import json
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from gerund.model.arrays import Matrix, unit
from gerund.model.people import areas, shared_areas
from gerund.people.appearance import colours, patch
from gerund.people.detecting import Detected

LONGEST_ABSENCE = 4.0
"""Seconds after which a person who comes back is a new track."""
SURE_LOOKS = 2
"""How often a person must be surely seen, before their track counts."""
_JITTER, _SPEED, _SWERVE = 0.08, 0.5, 0.25  # in a box's diagonals: at once, a second, a second²
_RESHAPING = 0.2  # of the logarithm of a box's diagonal, from one look to the next
_COLOURS = 20.0  # the cost of wholly different colours
_GATE, _DOUBTFUL_GATE = 9.0, 6.0  # the cost at which a box is rather someone else
_CROWDING = 2.0  # how far the gate narrows for each neighbour who might have been meant
_COVERED = 0.6  # of a doubtful box, by sure ones: then it is taken for a piece of them
_UNMOVED, _SAME_COLOURS = 0.4, 0.95  # how alike a box's edges and colours are at two looks


class Sighting(NamedTuple):
    box: Matrix
    centre: Matrix
    size: Matrix
    """The diagonal. This and the centre count in heights of the picture."""
    colours: Matrix


@dataclass(slots=True)
class _Followed:
    """A Kalman filter on a box's centre, whose two axes share a covariance."""

    key: int
    time: float
    box: Matrix
    motion: Matrix
    """(2, 2): the centre, and its velocity."""
    spread: Matrix
    """(2, 2): the covariance of those two."""
    size: float
    colours: Matrix
    edges: Matrix
    last_colours: Matrix
    """These two are what the box held when the detector last saw the person."""
    sure_looks: float = 1

    def __post_init__(self) -> None:
        # They were saved as lists.
        for name in ("box", "motion", "spread", "colours", "edges", "last_colours"):
            setattr(self, name, np.asarray(getattr(self, name), float))

    def expected(self, time: float) -> tuple[Matrix, Matrix]:
        gap = time - self.time
        step = np.array([[1, gap], [0, 1]])
        drift = np.array([[gap**3 / 3, gap**2 / 2], [gap**2 / 2, gap]]) * (_SWERVE * self.size) ** 2
        return step @ self.motion, step @ self.spread @ step.T + drift

    def costs(self, time: float, seen: Sighting) -> Matrix:
        """Of each of several sightings: much as the negative log of its likelihood."""
        motion, spread = self.expected(time)
        jitter = (_JITTER * self.size) ** 2
        variance = spread[0, 0] + jitter
        away = ((seen.centre - motion[0]) ** 2).sum(axis=1) / variance
        resized = (np.log(seen.size / self.size) / _RESHAPING) ** 2
        # Student's t, not a bell: people do turn round, fall, and step behind things.
        unlikely = 3 * np.log1p(away / 4) + 2.5 * np.log1p(resized / 4)
        unlike = 1 - seen.colours @ self.colours
        return unlikely + np.log(variance / jitter) / 2 + _COLOURS * unlike

    def move(self, time: float, seen: Sighting, clear: bool) -> None:
        motion, spread = self.expected(time)
        gain = spread[0] / (spread[0, 0] + (_JITTER * self.size) ** 2)
        self.motion = motion + np.outer(gain, seen.centre - motion[0])
        self.spread = spread - np.outer(gain, spread[0])
        self.time, self.box, self.size = time, seen.box, float(np.sqrt(self.size * seen.size))
        self.colours = unit(self.colours + (0.5 if clear else 0.15) * seen.colours).astype(float)

    def has_left(self, shape: float) -> bool:
        """Whether they were last seen at a side of the picture, on their way out."""
        ahead = self.motion[0, 0] + self.motion[1, 0]
        return bool((self.box[0] < 0.02 and ahead < 0) or (self.box[2] > 0.98 and ahead > shape))


class Tracker:
    """Each track has a key from its first box, and a number once it counts."""

    def __init__(self, sure: float, saved: str | None = None) -> None:
        self._sure = sure
        state: dict[str, Any] = json.loads(saved or "{}")
        self._keys, self._count = state.get("keys", 0), state.get("count", 0)
        self.numbers: dict[int, int] = dict(state.get("numbers", ()))
        self._followed = [_Followed(**row) for row in state.get("followed", ())]

    def saved(self) -> str:
        """Where the tracks stand. The numbers of those that have ended are let go."""
        self.numbers = {x.key: self.numbers[x.key] for x in self._followed if x.key in self.numbers}
        state = {"keys": self._keys, "count": self._count, "numbers": list(self.numbers.items())}
        followed = [asdict(each) for each in self._followed]
        return json.dumps(state | {"followed": followed}, default=np.ndarray.tolist)

    def count(self, key: int) -> None:
        if key not in self.numbers:
            self._count = self.numbers[key] = self._count + 1

    def lose_all(self) -> None:
        self._followed = []

    def update(
        self, time: float, found: Detected, looks: Matrix, image: Image.Image, grey: Image.Image
    ) -> dict[int, Matrix]:
        """The box of each person who is in view, by key. `looks` has the boxes' colours."""
        shape = grey.width / grey.height
        low, high = np.split(found.boxes * [shape, 1, shape, 1], 2, axis=1)
        seen = Sighting(found.boxes, (low + high) / 2, np.linalg.norm(high - low, axis=1), looks)
        sure = found.scores >= self._sure
        covered = _covered(found.boxes, found.boxes[sure]) - sure
        costs = np.reshape(
            [x.costs(time, seen) for x in self._followed], (len(self._followed), len(sure))
        )
        owners = self._matched(costs, sure, ~sure & (covered < _COVERED))
        for row in range(len(sure)):
            one = Sighting(*(column[row] for column in seen))
            if followed := owners.get(row):
                followed.move(time, one, sure[row] and covered[row] < 0.3)
                followed.edges, followed.last_colours = _edges(grey, one.box), one.colours
                # A box within another may be only an arm or a head of that person.
                followed.sure_looks += float(sure[row]) * (1 if covered[row] < _COVERED else 0.5)
            elif sure[row]:
                self._start(time, one, grey)
        self._keep_the_unmoved(time, image, grey)
        self._followed = [
            x
            for x in self._followed
            if x.time == time or (time - x.time < self._patience(x) and not x.has_left(shape))
        ]
        here = [x for x in self._followed if x.time == time]
        for followed in sorted(here, key=lambda x: x.motion[0, 0]):
            if followed.sure_looks >= SURE_LOOKS:
                self.count(followed.key)
        return {followed.key: followed.box for followed in here}

    def _patience(self, followed: _Followed) -> float:
        return LONGEST_ABSENCE if followed.key in self.numbers else LONGEST_ABSENCE / 4

    def _matched(self, costs: Matrix, *stages: Any) -> dict[int, _Followed]:
        """Each box's track. A stage's boxes go to the tracks that the stage before has left."""
        owners: dict[int, _Followed] = {}
        # A track that counts has the first claim on a box.
        costs = costs + np.array([x.key not in self.numbers for x in self._followed])[:, None]
        # Among few people, a strange box is likelier a fall than a stranger.
        ease = _CROWDING * 2 / max(len(self.numbers.keys() & {x.key for x in self._followed}), 2)
        for boxes, gate in zip(stages, (_GATE + ease, _DOUBTFUL_GATE + ease), strict=True):
            # The cheapest pair first, as importing SciPy's assignment would slow a short clip.
            pairs = np.argwhere(boxes & (costs < gate))
            for track, box in pairs[np.argsort(costs[*pairs.T], kind="stable")].tolist():
                if box not in owners and costs[track, box] < gate:
                    owners[box], costs[track] = self._followed[track], np.inf
        return owners

    def _start(self, time: float, seen: Sighting, grey: Image.Image) -> None:
        self._keys += 1
        size, motion = float(seen.size), np.stack([seen.centre, np.zeros(2)])
        spread = np.diag([_JITTER * size, _SPEED * size]) ** 2
        looks = (seen.colours, _edges(grey, seen.box), seen.colours)
        self._followed.append(_Followed(self._keys, time, seen.box, motion, spread, size, *looks))

    def _keep_the_unmoved(self, time: float, image: Image.Image, grey: Image.Image) -> None:
        """Detectors often miss someone who lies still, but their box is then as it was."""
        taken = np.reshape([x.box for x in self._followed if x.time == time], (-1, 4))
        for followed in self._followed:
            if (
                followed.time < time
                and followed.key in self.numbers
                and _covered(followed.box[None], taken)[0] < _COVERED
                and followed.edges @ _edges(grey, followed.box) > _UNMOVED
                and colours(image, followed.box[None])[0] @ followed.last_colours > _SAME_COLOURS
            ):
                followed.time, followed.motion[1] = time, 0


def _covered(boxes: Matrix, by: Matrix) -> Matrix:
    return shared_areas(boxes, by).sum(axis=1) / areas(boxes)


def _edges(grey: Image.Image, box: Matrix) -> Matrix:
    """A box's edges at unit length, so that a product of two says whether anything has moved."""
    cells = patch(grey, box, 16)
    return unit(np.r_[np.diff(cells, axis=0).ravel(), np.diff(cells, axis=1).ravel()]).astype(float)
