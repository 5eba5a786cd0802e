"""Activities that a posture all but hides, such as reading across a room.

In footage the posture matches best, and next whatever suits the room. A group's list was written
for the footage, so its activity need only come near the posture, unless another one stands out.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.model.odds import log_sum_exp, relative_odds, sigmoid
from gerund.recognizers.zero_shot.phrase_bank import shipped_arrays
from gerund.recognizers.zero_shot.places import places

FILE = "idle.safetensors"
"""Typical frames of people in a plain posture who do nothing else. training/frames.py makes it."""
_IDLE_SHARE, _MOVEMENT_SHARE, _BIAS = 0.75, 0.5, -1.25
_STANDS_OUT = 3.25  # a lead over the posture, which in a plain room no rival reaches


@dataclass(frozen=True, eq=False)
class Alongside:
    read: Matrix
    """The listed actions, as `read_in` gives them."""

    def __call__(self, frames: Embeddings, moved: Matrix) -> tuple[Matrix, Matrix]:
        """(frames, actions) of log odds: that each is there, and that no other activity is."""
        model = places()
        shares = model.shares(frames)
        plain = self._plain(frames, shares)
        lead = model.matches(frames, shares, self.read) - plain - _IDLE_SHARE * self._idle_lead
        others = 2 * model.matches(frames, shares, model.glossary[:, None] + model.centre)
        best = others.max(axis=1, keepdims=True) + np.log(relative_odds(others) @ self._rivalry)
        return lead + _MOVEMENT_SHARE * moved + _BIAS, _STANDS_OUT + plain - best / 2

    def _plain(self, frames: Embeddings, shares: Matrix) -> Matrix:
        """The best match of a plain posture in the same place, unless it is the action itself."""
        matches = places().matches(frames, shares, places().postures)
        unlike = _unlike(_meanings(self.read), _meanings(places().postures), 0.7)
        return log_sum_exp(matches[:, None] + np.log(unlike))

    @cached_property
    def _idle_lead(self) -> Matrix:
        """(actions,): each one's lead where it is absent. "Waving" nearly fits anyone upright."""
        frames = shipped_arrays(DEFAULT_SPACE, FILE)["frames"]
        shares = places().shares(frames)
        return np.mean(places().matches(frames, shares, self.read) - self._plain(frames, shares), 0)

    @cached_property
    def _rivalry(self) -> Matrix:
        """(glossary, actions): near 1 for an entry that is neither the action nor a posture."""
        entries = unit(places().glossary)
        doing = _unlike(entries, _meanings(places().postures), 0.6).min(axis=1, keepdims=True)
        return doing * _unlike(entries, _meanings(self.read), 0.5)


def _meanings(read: Matrix) -> Embeddings:
    return unit((read - places().centre).mean(axis=1))


def _unlike(some: Embeddings, others: Embeddings, likeness: float) -> Matrix:
    return sigmoid(15 * (likeness - some @ others.T))
