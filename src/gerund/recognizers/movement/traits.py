"""How an action moves, from its name.

A table gives the traits of some 300 actions. Kernel regression carries them over to any other name,
by its verb's attributes and, for the default encoder, its text vector.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix

FILE = Path(__file__).parent / "data" / "traits.safetensors"
TRAITS = ("pace", "travel", "drop", "rise", "low")
"""Each from 0 to 1: how fast the body moves, whether it goes from place to place, goes down, goes
up, and how near the ground it is."""
_RIDGE, _ATTRIBUTE_SPREAD, _ATTRIBUTE_SHARE, _TEXT_SHARPNESS = 0.05, 3.0, 0.5, 2.0


@dataclass(frozen=True, eq=False)
class TraitTable:
    attributes: Matrix
    """(known actions, 40)"""
    meanings: Embeddings
    traits: Matrix

    def __call__(self, attributes: Matrix, meanings: Embeddings | None = None) -> Matrix:
        """(actions, traits)"""
        weights = self._by_attributes if meanings is None else self._by_both
        guess = self._likeness(attributes, meanings) @ weights + self.traits.mean(axis=0)
        return np.clip(guess, 0, 1)

    @cached_property
    def _by_attributes(self) -> Matrix:
        return self._weights(None, 6 * _RIDGE)  # Alone, they tell fewer actions apart.

    @cached_property
    def _by_both(self) -> Matrix:
        return self._weights(self.meanings, _RIDGE)

    def _weights(self, meanings: Embeddings | None, ridge: float) -> Matrix:
        among = self._likeness(self.attributes, meanings) + ridge * np.eye(len(self.traits))
        return np.linalg.solve(among, self.traits - self.traits.mean(axis=0)).astype(np.float32)

    def _likeness(self, attributes: Matrix, meanings: Embeddings | None) -> Matrix:
        ours, theirs = (np.square(x).sum(axis=1) for x in (self.attributes, attributes))
        distances = theirs[:, None] + ours - 2 * attributes @ self.attributes.T
        by_verb = np.exp(-distances / _ATTRIBUTE_SPREAD)
        if meanings is None:
            return by_verb
        by_text = np.exp(_TEXT_SHARPNESS * (meanings @ self.meanings.T - 1))
        return _ATTRIBUTE_SHARE * by_verb + by_text


@cache
def trait_table() -> TraitTable:
    return TraitTable(**{name: array.astype(np.float32) for name, array in load_file(FILE).items()})


@lru_cache(maxsize=16)  # Every video of a run asks the same, for each group.
def attributes_of(actions: tuple[Action, ...]) -> Matrix:
    from gerund.verbs.shipped import predict_attributes

    return predict_attributes([action.words for action in actions])


def traits_of(actions: Sequence[Action], meanings: Embeddings | None = None) -> Matrix:
    """(actions, traits). `meanings` are the default encoder's, as `Prototypes` has them."""
    return trait_table()(attributes_of(tuple(actions)), meanings)
