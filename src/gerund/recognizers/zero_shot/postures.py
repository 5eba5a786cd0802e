"""Lists that ask how someone is placed. Everyone has a posture, whatever else they are doing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gerund.model.arrays import Embeddings, Mask, Matrix
from gerund.model.odds import log_sum_exp
from gerund.recognizers.zero_shot.calibration import SCALE, Terms
from gerund.recognizers.zero_shot.logits import both
from gerund.recognizers.zero_shot.phrase_bank import PhraseBank, Prototypes

BASIC = ("standing", "sitting", "lying down")
"""Between them, these are true of nearly everyone."""
RARITY = np.array([0, 0, 2], np.float32)
"""In nats, of each. Captions say "lying" an eighth as often as the other two."""
SHARPNESS = 2
OTHERS = ("walking", "kneeling", "crouching", "crawling", "bending over", "falling down")
LIKENESS = 0.7


@dataclass(frozen=True)
class Postures:
    listed: Mask
    """(actions,): which are postures."""
    left_out: Prototypes
    """The basic postures that the list lacks, which are its only rivals."""
    rarity: Matrix

    @classmethod
    def of(cls, listed: Prototypes, bank: PhraseBank) -> Self | None:
        """None unless the list sets a basic posture against another posture."""
        known = bank.background[np.array([bank.rows[name] for name in BASIC + OTHERS])]
        likeness = listed.meanings @ known.meanings.T
        postures = likeness.max(axis=1) > LIKENESS
        named = set(likeness[postures].argmax(axis=1).tolist())  # `np.unique` imports for 30 ms
        if len(named) < 2 or min(named) >= len(BASIC):
            return None
        left_out = np.flatnonzero([place not in named for place in range(len(BASIC))])
        return cls(postures, known[left_out], RARITY[left_out])

    def fit(self, photos: Embeddings, terms: Terms) -> Matrix:
        """(photos, 1): the log odds that someone is there, in one of the listed postures."""
        if not len(self.left_out.vectors):
            return terms["peopled"]
        rivals = log_sum_exp(SHARPNESS * SCALE * self.left_out(photos) - self.rarity)
        lead = log_sum_exp(SHARPNESS * terms["match"][:, self.listed]) - rivals
        return both(terms["peopled"], lead[:, None])
