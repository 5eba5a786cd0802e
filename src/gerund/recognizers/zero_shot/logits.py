"""Scores before they are probabilities, so that other evidence can be added."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gerund.model.arrays import Matrix
from gerund.model.odds import sigmoid, softmax
from gerund.recognizers.base import Scores


@dataclass(frozen=True, slots=True)
class Logits:
    choice: Matrix
    """(photos, actions): which of the listed actions, up to a constant for each photo."""
    fit: Matrix
    """(photos, actions): the log odds that a photo fits the list, were this action its best."""
    presence: Matrix
    """(photos, actions): the log odds of each action, whatever else the photo shows."""

    def __getitem__(self, photos: np.ndarray) -> "Logits":
        return Logits(self.choice[photos], self.fit[photos], self.presence[photos])

    @staticmethod
    def joined(parts: Sequence["Logits"]) -> "Logits":
        columns = zip(*((part.choice, part.fit, part.presence) for part in parts), strict=True)
        return Logits(*map(np.concatenate, columns))

    @property
    def best_fit(self) -> Matrix:
        """(photos,): the fit with each one's best action."""
        return np.take_along_axis(self.fit, self.choice.argmax(axis=1, keepdims=True), axis=1)[:, 0]

    def scores(self) -> Scores:
        return Scores(softmax(self.choice), sigmoid(self.best_fit), sigmoid(self.presence))


def both(first: Matrix, second: Matrix) -> Matrix:
    """The log odds that two independent things are both true."""
    against, also = (np.exp(-np.clip(x, -40, 40)) for x in (first, second))
    return -np.log(against + also + against * also)
