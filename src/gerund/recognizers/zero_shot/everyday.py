"""What people say of everyday photos: a model of the built-in tree, learned from captions.

training/vocabulary.py makes the file.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from gerund.model.arrays import Embeddings, Matrix, Rows
from gerund.model.odds import softmax
from gerund.recognizers.zero_shot.phrase_bank import shipped_arrays
from gerund.recognizers.zero_shot.vocabulary import subtrees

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

    def said(self, photos: Embeddings) -> Matrix:
        """(photos, vocabulary): the chance that a caption's action is each, and none under it."""
        return softmax(photos @ self.vectors.T + self.offsets)

    def main(self, said: Matrix) -> Matrix:
        """The same for the photo's main action. A branch keeps its shares among its own."""
        totals = said @ self._branches.T
        return said * ((softmax(self.sharpness * np.log(totals)) / totals) @ self._branches)

    def present(self, said: Matrix, places: Rows) -> Matrix:
        """(photos, places): the log odds of these actions, whatever else the photo shows."""
        return self.presence[0] * total_odds(said, places) + self.presence[1] + UNSAID

    def synonyms(self, meanings: Embeddings) -> tuple[Rows, Rows]:
        """Which of some actions mean one of the tree's, and the places of those."""
        likeness = meanings @ self.meanings.T
        found = np.flatnonzero(likeness.max(axis=1) > SYNONYM)
        return found, likeness[found].argmax(axis=1)

    @cached_property
    def _branches(self) -> Matrix:
        return subtrees()[subtrees().sum(axis=0) == 1]


def total_odds(chances: Matrix, places: Rows) -> Matrix:
    """(photos, places): the log odds of these actions of the tree, or of any under them."""
    totals = np.clip(chances @ subtrees()[places].T, _CERTAIN, 1 - _CERTAIN)
    return np.log(totals / (1 - totals))


@cache
def everyday(space: str) -> Everyday | None:
    """None for a space that has no such model."""
    arrays = shipped_arrays(space, FILE)
    return Everyday(**arrays) if arrays else None
