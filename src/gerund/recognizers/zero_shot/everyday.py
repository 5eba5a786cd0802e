"""What people say of everyday photos: a model of the built-in tree, learned from captions.

training/vocabulary.py makes the file.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix, Rows
from gerund.model.odds import softmax
from gerund.recognizers.zero_shot.phrase_bank import shipped_arrays
from gerund.recognizers.zero_shot.vocabulary import subtrees, vocabulary

FILE = "vocabulary.safetensors"
SYNONYM = 0.9
"""Above this likeness, a listed name means an action of the tree: "cycling", "riding a bike"."""
UNSAID = 0.4
"""In nats. All five captions often leave out what is plainly true, such as "smiling"."""
_CERTAIN = 1e-6


@dataclass(frozen=True)
class Everyday:
    vectors: Matrix
    offsets: Matrix
    """With `vectors`, the logits of what a caption would say. They hold each one's commonness."""
    meanings: Embeddings
    sharpness: Matrix
    """(1,): captions share their verbs out among several true ones, and this undoes that."""
    presence: Matrix
    """(2,): a slope and bias, from the log odds that one caption says it to any of five."""
    portrait: Matrix
    """(dim + 1,): the weights and bias of the log odds that someone poses for the camera."""

    def said(self, photos: Embeddings) -> Matrix:
        """(photos, vocabulary): the chance that a caption's action is each, and none under it."""
        logits = photos @ self._columns
        logits += self.offsets
        logits -= logits.max(axis=1, keepdims=True)
        odds = np.exp(np.maximum(logits, -50, out=logits), out=logits)
        odds *= 1 / odds.sum(axis=1, keepdims=True)
        return odds

    def main(self, photos: Embeddings, said: Matrix) -> Matrix:
        """(photos, branches): what each branch's chances are multiplied by for the main action."""
        totals = said @ _branches().T
        weights = totals.copy()
        # Someone who poses in a kitchen matches "cooking", by their dress and their setting.
        posed = photos @ self.portrait[:-1] + self.portrait[-1]
        weights[:, _posing()] += np.exp(np.clip(posed, -50, 20))
        return softmax(self.sharpness * np.log(weights)) / totals

    def present(self, chances: Matrix) -> Matrix:
        """From the chance that a caption names an action to its log odds, whatever else is so."""
        return self.presence[0] * logit(chances) + (self.presence[1] + UNSAID)

    def synonyms(self, meanings: Embeddings) -> tuple[Rows, Rows]:
        """Which of some actions mean one of the tree's, and the places of those."""
        likeness = meanings @ self.meanings.T
        found = np.flatnonzero(likeness.max(axis=1) > SYNONYM)
        return found, likeness[found].argmax(axis=1)

    @cached_property
    def _columns(self) -> Matrix:
        return np.ascontiguousarray(self.vectors.T)


@cache
def _posing() -> int:
    return int(branch_of()[vocabulary().index(Action("posing"))])


@cache
def _branches() -> Matrix:
    """(branches, vocabulary): what lies under each of the plainest words."""
    return subtrees()[subtrees().sum(axis=0) == 1]


@cache
def branch_of() -> Rows:
    """(vocabulary,)"""
    return _branches().argmax(axis=0)


def logit(chances: Matrix) -> Matrix:
    chances = np.clip(chances, _CERTAIN, 1 - _CERTAIN)
    return np.log(chances / (1 - chances))


@cache
def everyday(space: str) -> Everyday | None:
    """None for a space that has no such model."""
    arrays = shipped_arrays(space, FILE)
    return Everyday(**arrays) if arrays else None
