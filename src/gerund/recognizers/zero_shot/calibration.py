"""How likely an action is to be in a photo at all, as against merely the best of a list.

training/calibration.py fits the weights.
"""

import json
from dataclasses import dataclass
from functools import cache

import numpy as np

from gerund.model.arrays import Embeddings, Matrix
from gerund.model.odds import log_sum_exp, relative_odds, sigmoid
from gerund.recognizers.zero_shot.phrase_bank import Prototypes
from gerund.recognizers.zero_shot.vocabulary import DATA

FILE = DATA / "calibration.json"
SCALE = 100
KINSHIP_SHARPNESS = 15
ACTION_KINSHIP, SCENERY_KINSHIP = 0.5, 0.8
"""Above this likeness to an action, a background entry is the action itself and not a rival."""
SAME = 0.8
"""Above this likeness to some listed action, a background entry is itself listed."""
CROWD_SHARPNESS = 5
MOST_CROWDING = 0.6
"""The fit saw lists no denser than this, and a denser one leaves little out."""
PERSON_WEIGHT, LEAST_PEOPLED = 150, -5

Terms = dict[str, Matrix]
"""Evidence by name, each broadcastable to (photos, actions)."""


class Evidence:
    """Each listed action, set against all else that a photo might show."""

    def __init__(self, listed: Prototypes, background: Prototypes, person: Matrix) -> None:
        self._listed, self._background, self._person = listed, background, person
        kinship = np.where(background.human, ACTION_KINSHIP, SCENERY_KINSHIP).astype(np.float32)
        likeness = background.meanings @ listed.meanings.T
        self._rivalry = sigmoid(KINSHIP_SHARPNESS * (kinship[:, None] - likeness))
        self._unlisted = sigmoid(KINSHIP_SHARPNESS * (SAME - likeness.max(axis=1)))
        self.breadth = -SCALE * listed.offsets
        self.crowding = crowding(listed.meanings)

    def __call__(self, photos: Embeddings) -> Terms:
        known = SCALE * self._background(photos)
        odds, most = relative_odds(known), known.max(axis=1, keepdims=True)
        actions, scenery = known[:, self._background.human], known[:, ~self._background.human]
        peopled = (
            log_sum_exp(actions) - log_sum_exp(scenery) + PERSON_WEIGHT * photos @ self._person
        )
        return {
            "match": SCALE * self._listed(photos),
            # The best match among unrelated actions and scenery.
            "rivals": most + np.log(odds @ self._rivalry),
            # The same, without those that are listed too.
            "unlisted": most + np.log(odds * self._unlisted @ self._rivalry),
            # A photo that stands out in some way lifts its near misses too.
            "spread": actions.std(axis=1, keepdims=True),
            # Broad actions, such as "sitting", match even their own photos weakly.
            "breadth": self.breadth,
            # Where a list draws fine distinctions, it leaves out near misses as well.
            "crowding": np.minimum(self.crowding, MOST_CROWDING),
            # A cup of coffee is not someone drinking coffee. This is near 0 if anyone is there.
            "nobody": np.logaddexp(0, LEAST_PEOPLED - peopled)[:, None] * self._listed.human,
        }


def crowding(meanings: Embeddings) -> Matrix:
    """(actions,): the log of how many listed actions are like each, itself included."""
    blocks = np.array_split(meanings, 1 + len(meanings) // 1024)  # A long list stays in memory.
    return np.concatenate([log_sum_exp(CROWD_SHARPNESS * (x @ meanings.T - 1)) for x in blocks])


@dataclass(frozen=True, slots=True)
class Calibration:
    """Each mapping is a logistic regression: a "bias", and weights for terms of the evidence."""

    sharpness: float
    """Scales the matches for the choice among the listed actions."""
    fit: dict[str, float]
    """That a photo whose best listed action is this one shows any listed action."""
    presence: dict[str, float]
    """That an action is in the photo, perhaps among others."""


def log_odds(terms: Terms, weights: dict[str, float]) -> Matrix:
    weighed = (weight * terms[name] for name, weight in weights.items() if name != "bias")
    return sum(weighed, start=np.array(weights["bias"], np.float32))


@cache
def calibration() -> Calibration:
    return Calibration(**json.loads(FILE.read_text("utf-8")))
