"""Activities that a posture all but hides, such as reading across a room.

In footage the posture matches best, and next whatever suits the room. A group's list was written
for the footage, so its activity need only come near the posture, unless another one stands out.
"""

import numpy as np

from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.odds import log_sum_exp, relative_odds, sigmoid
from gerund.recognizers.zero_shot.phrase_bank import shipped_arrays
from gerund.recognizers.zero_shot.places import Placed, places

FILE = "idle.safetensors"
"""Typical frames of people in a plain posture who do nothing else. training/frames.py makes it."""
_IDLE_SHARE, _MOVEMENT_SHARE, _BIAS = 0.75, 0.5, -1.25
_STANDS_OUT = 3.25  # a lead over the posture, which in a plain room no rival reaches


class Alongside:
    def __init__(self, listed: Placed) -> None:
        model, self._listed = places(), listed
        self._postures = Placed(model.postures)
        self._others = Placed.of_means(model.glossary)
        # An action is no rival of itself, and a posture is no other activity.
        self._apart = np.log(_unlike(listed, self._postures, 0.7))
        doing = _unlike(self._others, self._postures, 0.6).min(axis=1, keepdims=True)
        self._rivalry = doing * _unlike(self._others, listed, 0.5)
        # Each action's lead where it is absent: "waving" nearly fits anyone upright.
        idle = shipped_arrays(DEFAULT_SPACE, FILE)["frames"]
        shares = model.shares(idle)
        self._idle_lead = np.mean(listed(idle, shares) - self._plain(idle, shares), axis=0)

    def __call__(self, frames: Embeddings, moved: Matrix) -> tuple[Matrix, Matrix]:
        """(frames, actions) of log odds: that each is there, and that no other activity is."""
        shares = places().shares(frames)
        plain, others = self._plain(frames, shares), 2 * self._others(frames, shares)
        lead = self._listed(frames, shares) - plain - _IDLE_SHARE * self._idle_lead
        best = others.max(axis=1, keepdims=True) + np.log(relative_odds(others) @ self._rivalry)
        return lead + _MOVEMENT_SHARE * moved + _BIAS, _STANDS_OUT + plain - best / 2

    def _plain(self, frames: Embeddings, shares: Matrix) -> Matrix:
        """(frames, actions): the best match of a plain posture in the same place."""
        return log_sum_exp(self._postures(frames, shares)[:, None] + self._apart)


def _unlike(some: Placed, others: Placed, likeness: float) -> Matrix:
    return sigmoid(15 * (likeness - some.meanings @ others.meanings.T))
