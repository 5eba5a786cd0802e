"""Following people from one look at a video to the next, by motion and by their clothes' colours.

The method is ByteTrack's (Zhang et al., 2022): doubtful boxes may go on with a track, but never
start one. Looks are half a second apart, too far for boxes to overlap, so the cost of a match is
its distance from where the person was expected, in their own size.
"""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from PIL import Image

from gerund.model.arrays import Matrix, unit
from gerund.model.people import areas, shared_areas
from gerund.people.detecting import Detected

LONGEST_ABSENCE = 3.0
"""Seconds after which a person who comes back is a new track."""
SURE_LOOKS = 2
"""How often a person must be surely seen, before their track counts."""
_JITTER, _SPEED, _SWERVE = 0.08, 0.5, 0.35  # in a box's diagonals: at once, a second, a second²
_RESHAPING = 0.25  # of the logarithm of a box's diagonal, from one look to the next
_COLOURS = 14.0  # the cost of wholly different colours
_DOUBT = 1.5  # the cost of a doubtful box
_GATE = 9.0  # the cost at which a box is rather someone else
_LEVELS = 6


def colours(image: Image.Image, boxes: Matrix) -> Matrix:
    """(boxes, bins): for three bands of a box's middle, the roots of its colours' shares."""
    rows = np.zeros((len(boxes), 3, _LEVELS**3), np.float32)
    for row, (left, top, right, bottom) in zip(rows, boxes * np.tile(image.size, 2), strict=True):
        inset = (right - left) / 5
        patch = image.resize(
            (12, 36), Image.Resampling.NEAREST, (left + inset, top, right - inset, bottom)
        )
        levels = (np.sqrt(np.asarray(patch) / 256) * _LEVELS).astype(np.intp)  # finer in the dark
        for band, bins in zip(row, (levels @ _LEVELS ** np.arange(3)).reshape(3, -1), strict=True):
            band[:] = np.bincount(bins, minlength=len(band))
    # A share of the whole box in each band, as a person who lies down has no top and bottom.
    rows += rows.mean(axis=1, keepdims=True)
    return unit(np.sqrt(rows).reshape(len(boxes), 3 * _LEVELS**3))


@dataclass(slots=True)
class _Followed:
    """A Kalman filter on a box's centre, whose two axes share a covariance."""

    key: int
    time: float
    motion: Matrix
    """(2, 2): the centre, and its velocity."""
    spread: Matrix
    """(2, 2): the covariance of those two."""
    size: float
    colours: Matrix
    sure_looks: int = 1

    def __post_init__(self) -> None:
        for name in ("motion", "spread", "colours"):  # They are lists when they were saved.
            setattr(self, name, np.asarray(getattr(self, name), float))

    def expected(self, time: float) -> tuple[Matrix, Matrix]:
        gap = time - self.time
        step = np.array([[1, gap], [0, 1]])
        drift = np.array([[gap**3 / 3, gap**2 / 2], [gap**2 / 2, gap]]) * (_SWERVE * self.size) ** 2
        return step @ self.motion, step @ self.spread @ step.T + drift

    def costs(self, time: float, centres: Matrix, sizes: Matrix, looks: Matrix) -> Matrix:
        motion, spread = self.expected(time)
        jitter = (_JITTER * self.size) ** 2
        variance = spread[0, 0] + jitter
        away = ((centres - motion[0]) ** 2).sum(axis=1) / variance
        resized = (np.log(sizes / self.size) / _RESHAPING) ** 2
        # Student's t, not a bell: people do turn round, fall, and step behind things.
        unlikely = 3 * np.log1p(away / 4) + 2.5 * np.log1p(resized / 4)
        return unlikely + np.log(variance / jitter) / 2 + _COLOURS * (1 - looks @ self.colours)

    def move(self, time: float, centre: Matrix, size: float, look: Matrix, clear: bool) -> None:
        motion, spread = self.expected(time)
        gain = spread[0] / (spread[0, 0] + (_JITTER * self.size) ** 2)
        self.motion = motion + np.outer(gain, centre - motion[0])
        self.spread = spread - np.outer(gain, spread[0])
        self.time, self.size = time, float(np.sqrt(self.size * size))
        self.colours = unit(self.colours + (0.5 if clear else 0.15) * look).astype(float)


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
        self, time: float, found: Detected, looks: Matrix, shape: float
    ) -> dict[int, Matrix]:
        """Each seen person's box, by key. `shape` is the picture's width over its height."""
        from scipy.optimize import linear_sum_assignment

        corners = found.boxes * [shape, 1, shape, 1]
        centres = (corners[:, :2] + corners[:, 2:]) / 2
        sizes = np.linalg.norm(corners[:, 2:] - corners[:, :2], axis=1)
        sure = found.scores >= self._sure
        costs = np.array([x.costs(time, centres, sizes, looks) for x in self._followed])
        costs = costs.reshape(len(self._followed), len(sure)) + _DOUBT * ~sure
        # A track that counts has the first claim on a box.
        costs += np.array([x.key not in self.numbers for x in self._followed])[:, None]
        shared = shared_areas(found.boxes, found.boxes[sure]).sum(axis=1) / areas(found.boxes)
        clear = sure & (shared < 1.3)

        owners: dict[int, _Followed] = {}
        for row, box in zip(*linear_sum_assignment(np.minimum(costs, _GATE)), strict=True):
            if costs[row, box] < _GATE:
                owners[box] = followed = self._followed[row]
                followed.move(time, centres[box], sizes[box], looks[box], clear[box])
                followed.sure_looks += int(sure[box])
        for box in np.flatnonzero(sure).tolist():
            if box not in owners:
                owners[box] = self._started(time, centres[box], float(sizes[box]), looks[box])
        for box in sorted(owners, key=lambda box: centres[box, 0]):
            if owners[box].sure_looks >= SURE_LOOKS:
                self.count(owners[box].key)
        self._followed = [x for x in self._followed if time - x.time < LONGEST_ABSENCE]
        return {followed.key: found.boxes[box] for box, followed in owners.items()}

    def _started(self, time: float, centre: Matrix, size: float, look: Matrix) -> _Followed:
        self._keys += 1
        spread = np.diag([_JITTER * size, _SPEED * size]) ** 2
        motion = np.stack([centre, np.zeros(2)])
        self._followed.append(_Followed(self._keys, time, motion, spread, size, look))
        return self._followed[-1]
