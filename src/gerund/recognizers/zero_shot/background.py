"""How well a photo matches all else that it might show: the glossary, and the scenery."""

from dataclasses import dataclass

import numpy as np

from gerund.model.arrays import Embeddings, Matrix
from gerund.recognizers.zero_shot.calibration import SCALE
from gerund.recognizers.zero_shot.phrase_bank import Prototypes

PERSON_WEIGHT, LEAST_PEOPLED = 150, -5
_FLOOR = -25  # It keeps later products clear of subnormal numbers, which are many times slower.


@dataclass(frozen=True, slots=True)
class Matches:
    odds: Matrix
    """(photos, entries): exp(match − most)"""
    tempered: Matrix
    """Their square roots."""
    most: Matrix
    """(photos, 1): the best match."""
    spread: Matrix
    """(photos, 1): the standard deviation of the actions' matches."""
    peopled: Matrix
    """(photos, 1): the log odds that anyone is there."""


class Background:
    """Of entries that have the actions first, and then the scenery."""

    def __init__(self, entries: Prototypes, person: Matrix) -> None:
        self.actions = int(entries.human.sum())
        # Halved for the square roots, and less the actions' mean for their spread.
        vector, offset = (
            x[: self.actions].mean(axis=0) for x in (entries.vectors, entries.offsets)
        )
        halves = SCALE / 2 * (entries.vectors - vector), SCALE / 2 * (entries.offsets - offset)
        self._vectors, self._offsets = np.ascontiguousarray(halves[0].T), halves[1]
        self._whole = np.c_[SCALE * vector, PERSON_WEIGHT * person]
        self._shifts = np.array([SCALE * offset, -LEAST_PEOPLED], np.float32)
        self._kinds = np.c_[entries.human, ~entries.human].astype(np.float32)

    def __call__(self, photos: Embeddings) -> Matches:
        mean, person = np.hsplit(photos @ self._whole + self._shifts, 2)
        halves = photos @ self._vectors
        halves += self._offsets
        actions, most = halves[:, : self.actions], halves.max(axis=1, keepdims=True)
        spread = 2 * np.sqrt(np.einsum("pa,pa->p", actions, actions) / self.actions)
        halves -= most
        tempered = np.exp(np.maximum(halves, _FLOOR, out=halves), out=halves)
        odds = np.square(tempered)
        acting, scenery = np.hsplit(np.log(odds @ self._kinds), 2)
        return Matches(odds, tempered, mean + 2 * most, spread[:, None], acting - scenery + person)
