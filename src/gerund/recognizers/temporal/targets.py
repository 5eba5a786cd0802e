"""What labelled time asks of the learner, for each of its two questions.

One is which action it is. The other is whether there is any, with a column for no and one for yes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.labelled import LabelledTrack
from gerund.model.observations import Observations
from gerund.model.spans import Span, shares, spans_of
from gerund.recognizers.base import Scores

AMPLE = 30.0
"""Labelled seconds. Fewer are a few moments in one room, and must not claim all of that room."""
FLOOR = 0.005
_UNLABELLED = 0.25  # In a video that was coded whole, such time is usually none, but not surely.
_ANCHORED = 0.5


@dataclass(frozen=True, slots=True)
class Teaching:
    """Each column has a row for each stretch."""

    seconds: Matrix
    guess: Matrix
    """The first guess's probabilities."""
    labelled: Matrix
    """The seconds that are labelled with each class."""
    confirmed: Matrix
    """The part of those whose label the first guess agrees with."""

    @classmethod
    def of(cls, seen: Observations, guess: Matrix, spans: Sequence[Span]) -> Self:
        agreed = [span for span in spans if _likeliest(seen, guess, span) == span.action]
        labelled, confirmed = (shares(seen, x, guess.shape[1]) for x in (spans, agreed))
        return cls(
            seen.seconds,
            guess,
            seen.seconds[:, None] * labelled,
            seen.seconds[:, None] * np.minimum(labelled, confirmed),
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(x, f.name) for x in parts]) for f in fields(cls)))

    def targets(self, balance: float = 0.0) -> Matrix:
        """(stretches, classes): the seconds to learn from. `balance` lifts the briefer classes."""
        totals = self.labelled.sum(axis=0)
        amount, weights = totals.sum(), (totals + 1) ** -balance
        # Until there is ample footage, a label that agrees with the guess asks for no change.
        settled = self.confirmed * AMPLE**4 / (AMPLE**4 + amount**4)
        wanted = (self.labelled - settled) * weights * amount / max(weights @ totals, 1e-9)
        # The rest of the footage holds on to its guess too.
        rest = np.maximum(self.seconds - self.labelled.sum(axis=1), 0)
        rest *= _ANCHORED * min(amount, AMPLE) / max(rest.sum(), amount, 1e-9)
        return wanted + (settled.sum(axis=1) + rest)[:, None] * self.guess


def chances(scores: Scores) -> tuple[Matrix, Matrix]:
    """The probabilities of the two questions' answers."""
    assert scores.fits is not None
    which, whether = scores.probabilities, np.c_[1 - scores.fits, scores.fits]
    return _floored(which), _floored(whether)


def _floored(probabilities: Matrix) -> Matrix:
    """The first guess never rules an answer out."""
    floor = FLOOR / probabilities.shape[1]
    return (1 - FLOOR) * probabilities + floor


def taught_by(
    track: LabelledTrack, actions: Sequence[Action], guesses: tuple[Matrix, Matrix]
) -> tuple[Teaching, Teaching]:
    seen, spans = track.footage.seen, spans_of(track.labels, [*actions, Action("")])
    named = [span for span in spans if span.action < len(actions)]
    whether = Teaching.of(
        seen, guesses[1], [replace(x, action=int(x.action < len(actions))) for x in spans]
    )
    if track.whole:
        rest = np.maximum(seen.seconds - whether.labelled.sum(axis=1), 0)
        whether = replace(whether, labelled=whether.labelled + np.outer(rest, [_UNLABELLED, 0]))
    return Teaching.of(seen, guesses[0], named), whether


def _likeliest(seen: Observations, guess: Matrix, span: Span) -> int:
    rows = slice(np.searchsorted(seen.stops, span.start), np.searchsorted(seen.starts, span.end))
    overlap = np.minimum(seen.stops[rows], span.end) - np.maximum(seen.starts[rows], span.start)
    return int((overlap @ guess[rows]).argmax())
