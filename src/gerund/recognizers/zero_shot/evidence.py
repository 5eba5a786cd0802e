"""What speaks for and against each listed action, as terms that a calibration weighs."""

from collections.abc import Sequence

import numpy as np

from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.model.odds import log_sum_exp, relative_odds, sigmoid
from gerund.recognizers.zero_shot.calibration import SCALE, Terms
from gerund.recognizers.zero_shot.phrase_bank import Prototypes, blend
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
PERSON_WEIGHT, LEAST_PEOPLED = 150, -5
ANYTHING = ("a person", "some people", "a place", "a room", "an object", "an animal", "some text")
"""The background for an encoder that has no phrase bank."""


class Evidence:
    """Each listed action, set against a background of all else that a photo might show."""

    def __init__(self, listed: Prototypes, background: Prototypes, person: Matrix) -> None:
        self._listed, self._background, self._person = listed, background, person
        human = background.human
        self._likeness = likeness = background.meanings @ listed.meanings.T
        kinship = np.where(human, ACTION_KINSHIP, SCENERY_KINSHIP).astype(np.float32)
        self._rivalry = sigmoid(KINSHIP_SHARPNESS * (kinship[:, None] - likeness))
        self._kin = sigmoid(KINSHIP_SHARPNESS * (likeness - CLOSE_KINSHIP)) * human[:, None]
        self._patterns = unit((likeness[human] - likeness[human].mean(axis=0)).T).T
        self._unlisted = sigmoid(KINSHIP_SHARPNESS * (SAME - likeness.max(axis=1)))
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
        match, known = SCALE * self._listed(photos), SCALE * self._background(photos)
        odds, most = relative_odds(known), known.max(axis=1, keepdims=True)
        actions, tempered = known[:, self._background.human], np.sqrt(odds)
        peopled = how_peopled(photos, known, self._background, self._person)[:, None]
        kin = np.logaddexp(match, most + np.log(odds @ self._kin))
        return self.of_list | {
            "match": match,
            # The mean match of the action and the entries that are close to it.
            "kin": kin - np.log1p(self._kin.sum(axis=0)),
            # The best match among unrelated actions and scenery.
            "rivals": most + np.log(odds @ self._rivalry),
            # The same, without those that are listed too.
            "unlisted": most + np.log(odds * self._unlisted @ self._rivalry),
            # How far the matches over all entries rise and fall as the action's likeness does.
            "pattern": 10 * unit(actions - actions.mean(axis=1, keepdims=True)) @ self._patterns,
            # The likeness to the best entries, which the other terms would count several times.
            "echo": 10 * tempered @ self._likeness / tempered.sum(axis=1, keepdims=True),
            # A photo that stands out in some way lifts its near misses too.
            "spread": actions.std(axis=1, keepdims=True),
            "peopled": peopled,
            # A cup of coffee is not someone drinking coffee. This is near 0 if anyone is there.
            "nobody": np.logaddexp(0, -peopled) * self._listed.human,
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


def how_peopled(
    photos: Embeddings, known: Matrix, background: Prototypes, person: Matrix
) -> Matrix:
    """(photos,): the log odds that anyone is there, given the background's matches `known`."""
    lead = log_sum_exp(known[:, background.human]) - log_sum_exp(known[:, ~background.human])
    return lead + PERSON_WEIGHT * photos @ person - LEAST_PEOPLED


def overlap_of(meanings: Embeddings) -> Matrix:
    """(actions,): the log of how many listed actions are like each, itself included."""
    blocks = np.array_split(meanings, 1 + len(meanings) // 1024)  # A long list stays in memory.
    return np.concatenate([log_sum_exp(CROWD_SHARPNESS * (x @ meanings.T - 1)) for x in blocks])


def _length(count: int) -> Matrix:
    """A longer list is likelier to hold a photo's action."""
    return np.log(np.array([min(count, MOST_LENGTH)], np.float32))
