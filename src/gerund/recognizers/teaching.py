"""Correcting the names' logits by example photos."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gerund.recognizers.kernel_ridge import KernelRidge
from gerund.recognizers.odds import log_sum_exp, sigmoid, softmax
from gerund.recognizers.zero_shot import Logits
from gerund.results import Embeddings, Matrix

NAME_WEIGHTS = (0.7, 0.32)
"""The names' weight when next to none of the actions have examples, and when all do."""
GAINS = np.float32([9, 10, 6])
"""What an example that the names got wrong is worth, in logits of choice, fit and presence."""
UNHELPFUL = -3.5
"""The log odds of presence that a meaningless name, such as "class 3", gives any photo."""
UNTAUGHT_FIT = -1.5

Truth = NDArray[np.bool_]
"""(photos, actions). A row of False is an example of none of these."""


@dataclass(frozen=True)
class Lesson:
    corrections: KernelRidge
    """Photos to (photos, 3, actions): what the names miss of the choice, fit and presence."""
    doubt: Matrix
    """(actions,): the chance that a name says nothing of its examples."""
    name_weight: float

    @classmethod
    def fit(cls, photos: Embeddings, truth: Truth, names: Logits) -> Self:
        """Regress the names' errors. Where they are right, and far from examples, nothing moves."""
        taught, listed = truth.any(axis=0), truth.any(axis=1, keepdims=True)
        # A name is in doubt if it makes its own examples less likely than a meaningless one would.
        surprise = (truth * (UNHELPFUL + np.logaddexp(0, -names.presence))).sum(axis=0)
        doubt = np.float32(taught * sigmoid(2 * surprise))
        # Weak names let the taught actions take the photos of those that have no examples.
        name_weight = float(np.interp(taught.mean() ** 3, (0, 1), NAME_WEIGHTS))
        guess = _first_guess(names, doubt, name_weight)
        shares = truth / np.maximum(truth.sum(axis=1, keepdims=True), 1, dtype=np.float32)
        errors = [
            listed * (shares - softmax(guess.choice)),
            # A photo of another listed action says nothing of whether this one's photos fit.
            (truth | ~listed) * (truth - sigmoid(guess.fit)),
            truth - sigmoid(guess.presence),
        ]
        groups = np.where(listed[:, 0], truth.argmax(axis=1), -1)
        return cls(KernelRidge.fit(photos, groups, np.stack(errors, axis=1)), doubt, name_weight)

    def __call__(self, photos: Embeddings, names: Logits) -> Logits:
        guess = _first_guess(names, self.doubt, self.name_weight)
        choice, fit, presence = (GAINS[:, None] * self.corrections(photos)).swapaxes(0, 1)
        return Logits(guess.choice + choice, guess.fit + fit, guess.presence + presence)

    def about(self, columns: list[int]) -> Self:
        """The lesson for another list, where -1 is an action that it knows nothing of."""
        weights = np.pad(self.corrections.weights, [(0, 0), (0, 0), (0, 1)])[:, :, columns]
        corrections = replace(self.corrections, weights=np.ascontiguousarray(weights))
        return replace(self, corrections=corrections, doubt=np.pad(self.doubt, (0, 1))[columns])


def _first_guess(names: Logits, doubt: Matrix, name_weight: float) -> Logits:
    """The names' logits, with a constant in place of each name that is in doubt."""
    choice = name_weight * names.choice
    choice = choice - log_sum_exp(choice)[:, None]
    return Logits(
        (1 - doubt) * choice - doubt * np.log(2 * len(doubt), dtype=np.float32),
        (1 - doubt) * names.fit + doubt * UNTAUGHT_FIT,
        (1 - doubt) * names.presence + doubt * UNTAUGHT_FIT,
    )
