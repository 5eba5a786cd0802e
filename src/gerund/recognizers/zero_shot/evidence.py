"""What speaks for and against each listed action, as terms that a calibration weighs."""

from collections.abc import Sequence

import numpy as np

from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.model.odds import log_sum_exp, sigmoid
from gerund.recognizers.zero_shot.background import Background
from gerund.recognizers.zero_shot.calibration import SCALE, Terms
from gerund.recognizers.zero_shot.phrase_bank import PhraseBank, Prototypes, blend
from gerund.recognizers.zero_shot.wording import DESCRIBED, TEMPLATES, encode_actions
from gerund.system.progress import Progress, silent

KINSHIP_SHARPNESS = 15
ACTION_KINSHIP, SCENERY_KINSHIP = 0.5, 0.8
"""Above this likeness to an action, a background entry is the action itself and not a rival."""
CLOSE_KINSHIP = 0.6
SAME = 0.8
"""Above this likeness to some listed action, a background entry is itself listed."""
CROWD_SHARPNESS = 5
MOST_CROWDING = 0.6
"""The calibration saw no denser list, and a denser one leaves little out."""
MOST_LENGTH = 16
"""Past this length, a list covers more only by leaving fewer rivals unlisted."""
ANYTHING = ("a person", "some people", "a place", "a room", "an object", "an animal", "some text")
"""The background for an encoder that has no phrase bank."""


class Evidence:
    """Each listed action, set against a background of all else that a photo might show.

    All that is linear in the photo is one matrix product, and so is all that is linear in the
    background's odds: on photos that the library knows, this is most of a run's arithmetic.
    """

    def __init__(self, listed: Prototypes, bank: PhraseBank, background: Prototypes) -> None:
        self._background, self._human = Background(background, bank.person), listed.human
        human, steadied = background.human, bank.steadied(listed)
        likeness = background.meanings @ listed.meanings.T
        kinship = np.where(human, ACTION_KINSHIP, SCENERY_KINSHIP).astype(np.float32)
        rivalry = sigmoid(KINSHIP_SHARPNESS * (kinship[:, None] - likeness))
        unlisted = sigmoid(KINSHIP_SHARPNESS * (SAME - likeness.max(axis=1, keepdims=True)))
        kin = sigmoid(KINSHIP_SHARPNESS * (likeness - CLOSE_KINSHIP)) * human[:, None]
        patterns = unit((likeness[human] - likeness[human].mean(axis=0)).T)
        vectors = listed.vectors, steadied.vectors, patterns @ background.vectors[human]
        offsets = listed.offsets, steadied.offsets, patterns @ background.offsets[human]
        self._vectors, self._offsets = SCALE * np.vstack(vectors), SCALE * np.concatenate(offsets)
        self._weights, self._kin = np.hstack([kin, rivalry, unlisted * rivalry]), kin.sum(axis=0)
        self._likeness = np.c_[likeness, np.ones_like(kinship)]
        overlap = overlap_of(listed.meanings)
        usual = background.vectors[human].mean(axis=0)
        self.of_list: Terms = {
            # Broad actions, such as "sitting", match even their own photos weakly.
            "breadth": -SCALE * listed.offsets,
            # A name far from the usual one is of something rare.
            "oddity": 10 * np.linalg.norm(listed.vectors - usual, axis=1),
            # Actions that are alike share one prior, so listing more of a kind does not favour it.
            "overlap": overlap,
            # Where a list draws fine distinctions, it leaves out near misses as well.
            "crowding": np.minimum(overlap, MOST_CROWDING),
            "length": _length(len(overlap)),
        }

    def __call__(self, photos: Embeddings) -> Terms:
        match, steady, pattern = np.hsplit(photos @ self._vectors.T + self._offsets, 3)
        known = self._background(photos)
        kin, rivals, unlisted = np.hsplit(known.most + np.log(known.odds @ self._weights), 3)
        echo = known.tempered @ self._likeness
        return self.of_list | {
            "match": match,
            "steady": steady,
            # The mean match of the action and the entries that are close to it.
            "kin": np.logaddexp(match, kin) - np.log1p(self._kin),
            # The best match among unrelated actions and scenery.
            "rivals": rivals,
            # The same, without those that are listed too.
            "unlisted": unlisted,
            # How far the matches over all entries rise and fall as the action's likeness does.
            "pattern": 10 * pattern / (known.spread * self._background.actions**0.5),
            # The likeness to the best entries, which the other terms would count several times.
            "echo": 10 * echo[:, :-1] / echo[:, -1:],
            # A photo that stands out in some way lifts its near misses too.
            "spread": known.spread,
            "peopled": known.peopled,
            # A cup of coffee is not someone drinking coffee. This is near 0 if anyone is there.
            "nobody": np.logaddexp(0, -known.peopled) * self._human,
        }


class PlainEvidence:
    """The little that can be said with an encoder that has no phrase bank."""

    def __init__(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> None:
        self._texts = encode_actions(actions, TEMPLATES, encoder, progress)
        if own := [row for row, action in enumerate(actions) if action.description]:
            described = encode_actions([actions[i] for i in own], [DESCRIBED], encoder, progress)
            self._texts[own] = blend(self._texts[own], described)
        self._anything = encoder.encode_phrases([f"a photo of {x}." for x in ANYTHING], progress)
        level = np.zeros(len(actions), np.float32)
        self.of_list: Terms = {"breadth": level, "overlap": level, "length": _length(len(actions))}

    def __call__(self, photos: Embeddings) -> Terms:
        match = SCALE * photos @ self._texts.T
        rivals = SCALE * (photos @ self._anything.T).max(axis=1, keepdims=True)
        return self.of_list | {"match": match, "lead": match - rivals}


def overlap_of(meanings: Embeddings) -> Matrix:
    """(actions,): the log of how many listed actions are like each, itself included."""
    blocks = np.array_split(meanings, 1 + len(meanings) // 1024)  # A long list stays in memory.
    return np.concatenate([log_sum_exp(CROWD_SHARPNESS * (x @ meanings.T - 1)) for x in blocks])


def _length(count: int) -> Matrix:
    """A longer list is likelier to hold a photo's action."""
    return np.log(np.array([min(count, MOST_LENGTH)], np.float32))
