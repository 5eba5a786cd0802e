"""Correcting the names' logits by example photos."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Embeddings, Mask, Matrix
from gerund.model.odds import log_sum_exp, sigmoid, softmax
from gerund.recognizers.examples.kernel_ridge import KernelRidge
from gerund.recognizers.zero_shot.logits import Logits

NAME_WEIGHTS = (0.7, 0.32)
"""The names' weight when next to none of the actions have examples, and when all do."""
GAINS = np.array([9, 10, 6], np.float32)
"""What an example that the names got wrong is worth, in logits of choice, fit and presence."""
LONE_EXAMPLE = 0.5
ENOUGH = 8
"""With this many examples, an action is as well taught as any."""
UNHELPFUL = -3.0
"""The log odds of presence that a meaningless name, such as "class 3", gives any photo."""
UNTAUGHT = -1.5
"""The log odds of an action with such a name, in a photo far from its examples."""

Truth = NDArray[np.bool_]
"""(photos, actions). A row of False is an example of none of these."""


@dataclass(frozen=True)
class Lesson:
    corrections: KernelRidge
    """Photos to (photos, 3, actions): what the names miss of the choice, fit and presence."""
    doubt: Matrix
    """(actions,): the chance that a name says nothing of its examples."""
    name_weight: float
    scarcity: float
    """One over the number of examples that a taught action has."""

    @classmethod
    def fit(cls, photos: Embeddings, truth: Truth, names: Logits, misread: Mask) -> Self:
        """Regress the names' errors. Where they are right, and far from examples, nothing moves.

        `misread` marks the names that are known to mislead.
        """
        counts, listed = truth.sum(axis=0), truth.max(axis=1, keepdims=True)
        taught = counts > 0
        # A name is in doubt if it makes its own examples less likely than a meaningless one would.
        surprise = (truth * (UNHELPFUL + np.logaddexp(0, -names.presence))).sum(axis=0) * ~misread
        # One odd example is no case against a name, among names that do describe theirs.
        usual = surprise.sum() / max(truth.sum(), 1)
        doubt = np.maximum(taught * sigmoid(2 * (surprise + usual)), misread).astype(np.float32)
        # Weak names let the taught actions take the photos of those with few examples or none.
        typical = np.clip(counts @ counts / max(counts.sum(), 1), 1, ENOUGH)
        evenness = np.minimum(counts / typical, 1).mean()
        name_weight = float(np.interp(evenness**3, (0, 1), NAME_WEIGHTS))
        guess = _first_guess(names, doubt, name_weight)
        shares = truth / np.maximum(truth.sum(axis=1, keepdims=True), 1, dtype=np.float32)
        # An action's only example may be a poor one, so it counts for less against a good name.
        lone = truth @ ((counts == 1) * (1 - doubt)) * evenness**3
        trust = 1 - (1 - LONE_EXAMPLE) * np.minimum(lone, 1)[:, None]
        errors = [
            trust * _choice_errors(shares, softmax(guess.choice), doubt),
            # A photo of another listed action says nothing of whether this one's photos fit.
            (truth | ~listed) * (truth - sigmoid(guess.fit)),
            truth - sigmoid(guess.presence),
        ]
        groups = np.where(listed[:, 0], truth.argmax(axis=1), -1)
        ridge = KernelRidge.fit(photos, groups, np.stack(errors, axis=1))
        return cls(ridge, doubt, name_weight, float(taught.sum() / max(truth.sum(), 1)))

    def __call__(self, photos: Embeddings, names: Logits) -> Logits:
        guess = _first_guess(names, self.doubt, self.name_weight)
        # So few examples cannot rule a photo out, so it gets the benefit of the doubt.
        benefit = -UNTAUGHT * self.scarcity * self.doubt
        choice, fit, presence = (GAINS[:, None] * self.corrections(photos)).swapaxes(0, 1)
        return Logits(guess.choice + choice, guess.fit + fit + benefit, guess.presence + presence)

    def about(self, columns: list[int]) -> Self:
        """The lesson for another list, where -1 is an action that it knows nothing of."""
        weights = np.pad(self.corrections.weights, [(0, 0), (0, 0), (0, 1)])[:, :, columns]
        corrections = replace(self.corrections, weights=np.ascontiguousarray(weights))
        return replace(self, corrections=corrections, doubt=np.pad(self.doubt, (0, 1))[columns])


def _choice_errors(shares: Matrix, guessed: Matrix, doubt: Matrix) -> Matrix:
    """What each example takes from the wrong actions, and gives to its own.

    An action with few examples cannot push back, so it gives up less to one with many. The
    exception is where the names fail to tell them apart, which needs correcting in full.
    """
    counts = shares.sum(axis=0)
    parity = np.where(
        counts > 0, np.minimum(counts / np.maximum(shares @ counts, 1)[:, None], 1), 1
    )
    taught = shares[:, counts > 0]
    taken_for = guessed == guessed.max(axis=1, keepdims=True)
    mistaken = taught @ (taught.T @ taken_for / counts[counts > 0, None])
    failure = np.maximum(mistaken**2, np.maximum((shares @ doubt)[:, None], doubt))
    errors = shares.sum(axis=1, keepdims=True) * (shares - guessed)
    taken, given = np.maximum(-errors, 0), np.maximum(errors, 0)
    taken *= parity + (1 - parity) * failure
    return given * (taken.sum(axis=1) / (given.sum(axis=1) + 1e-12))[:, None] - taken


def _first_guess(names: Logits, doubt: Matrix, name_weight: float) -> Logits:
    """The names' logits, with a constant in place of each name that is in doubt."""
    choice = name_weight * names.choice
    # A good name beats meaningless ones on any photo, so it must also fit the photo to win.
    choice = choice - log_sum_exp(choice)[:, None] - doubt.max() * np.logaddexp(0, -names.fit)
    return Logits(
        (1 - doubt) * choice - doubt * np.log(2 * len(doubt), dtype=np.float32),
        (1 - doubt) * names.fit + doubt * UNTAUGHT,
        (1 - doubt) * names.presence + doubt * UNTAUGHT,
    )
