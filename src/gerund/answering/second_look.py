"""A first look at every row, and a dearer encoder's look at those that it leaves in doubt.

`--fast` looks with merged patches and then with the whole model. `--best` looks with the default
model and then with the large one. benchmarks/second_look.py chooses the numbers here.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gerund.encoders.base import Encoder
from gerund.encoders.hub import LARGE_MODEL
from gerund.encoders.loading import load_encoder
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.errors import GerundError
from gerund.model.arrays import Embeddings, Mask, Matrix, Rows
from gerund.model.observations import Observations
from gerund.model.odds import sigmoid, softmax
from gerund.recognizers.base import Scorer, Scores
from gerund.recognizers.zero_shot.vocabulary import subtrees

Revisit = Callable[[Observations], tuple[Mask, Embeddings]]
"""Which rows a second encoder could see, and their vectors."""

LARGE_SHARE = 2 / 3
"""The large model's weight in the log odds. The default model has the rest."""
_TINY = 1e-30


@dataclass(frozen=True, slots=True)
class Doubt:
    """How near, in log odds, a second look may well change the answer."""

    lead: float
    """Of the best action over the next."""
    margin: float
    """Of "any listed action", or of an action among several, from even odds."""
    unlikely: float = 0.02
    """Below this chance of any listed action, it does not matter which."""
    multi: bool = False
    built_in: bool = False
    """Whether the list starts with the built-in tree, where a parent settles doubt in a branch."""

    def rows(self, scores: Scores) -> Rows:
        chances = scores.probabilities
        if self.built_in:
            tree, added = np.hsplit(chances, [len(under := subtrees())])
            chances = np.hstack([tree @ under[under.sum(axis=0) == 1].T, added])
        second, best = np.partition(np.pad(chances, ((0, 0), (1, 0))), -2, axis=1)[:, -2:].T
        doubted = best < second * np.exp(self.lead)
        if scores.fits is not None:
            doubted &= scores.fits >= self.unlikely
            doubted |= np.abs(_log_odds(scores.fits)) < self.margin
        if self.multi and scores.independent is not None:
            doubted |= (np.abs(_log_odds(scores.independent)) < self.margin).any(axis=1)
        return np.flatnonzero(doubted)


FAST_DOUBT = Doubt(lead=1.5, margin=0.3)
BEST_DOUBT = Doubt(lead=2.0, margin=0.3)


def with_whole_model(first: Scorer, revisit: Revisit, doubt: Doubt) -> Scorer:
    """Doubtful stills get just the scores that they would without `--fast`."""

    def score(seen: Observations) -> Scores:
        scores = first(seen)
        # In a track, smoothing settles the doubt, and a mix of vectors would read as movement.
        if seen.timed or not len(rows := doubt.rows(scores)):
            return scores
        found, vectors = revisit(seen[rows])
        if not len(rows := rows[found]):
            return scores
        return _replaced(scores, rows, first(replace(seen[rows], vectors=vectors)))

    return score


def with_large_model(
    first: Scorer, names: Scorer, large: Callable[[], Scorer], revisit: Revisit, doubt: Doubt
) -> Scorer:
    """Move doubtful rows' scores as the large model moves those of the actions' names.

    `names` and `large()` go by names alone, so `first` keeps what it has learned and its priors.
    """

    def score(seen: Observations) -> Scores:
        scores = first(seen)
        if not len(rows := doubt.rows(scores)):
            return scores
        second = large()  # Text first: its model can then make room for the photos' one.
        found, vectors = revisit(seen[rows])
        if not len(rows := rows[found]):
            return scores
        before = names(Observations.of(seen.vectors[rows]))
        after = second(Observations.of(vectors))
        return _replaced(scores, rows, moved(_of_rows(scores, rows), before, after))

    return score


def moved(own: Scores, before: Scores, after: Scores, share: float = LARGE_SHARE) -> Scores:
    """`own`, plus a share of the way from `before` to `after`, in log odds."""
    # (rows, 1): 1 where `own` goes by the names, and 0 where it has learned to overrule them.
    weight = share * np.minimum(own.probabilities, before.probabilities).sum(axis=1, keepdims=True)

    def chances(mine: Matrix | None, old: Matrix | None, new: Matrix | None) -> Matrix | None:
        if mine is None or old is None or new is None:
            return mine
        step = (weight if mine.ndim == 2 else weight[:, 0]) * (_log_odds(new) - _log_odds(old))
        return sigmoid(_log_odds(mine) + step)

    mine, old, new = (np.log(x.probabilities + _TINY) for x in (own, before, after))
    return Scores(
        softmax(mine + weight * (new - old)) * own.probabilities.sum(axis=1, keepdims=True),
        chances(own.fits, before.fits, after.fits),
        chances(own.independent, before.independent, after.independent),
    )


def load_large(first: Encoder) -> Encoder:
    """The second encoder of `--best`, downloaded if it is not on this machine yet."""
    if first.fast:
        raise GerundError("--best and --fast pull in opposite ways. Leave one out.")
    if first.space != DEFAULT_SPACE:
        raise GerundError(f"--best builds on the default encoder, not {first.name}. Leave one out.")
    try:
        return load_encoder(os.environ.get("GERUND_BEST_ENCODER") or LARGE_MODEL)
    except GerundError as error:
        advice = str(error).replace("give --encoder", "set GERUND_BEST_ENCODER to")
        raise GerundError(advice) from error


def _log_odds(chances: Matrix) -> Matrix:
    clipped = np.clip(chances, 1e-7, 1 - 1e-7)
    return np.log(clipped / (1 - clipped))


def _columns(scores: Scores) -> tuple[Matrix | None, ...]:
    return scores.probabilities, scores.fits, scores.independent


def _of_rows(scores: Scores, rows: Rows) -> Scores:
    rest = (None if column is None else column[rows] for column in _columns(scores)[1:])
    return Scores(scores.probabilities[rows], *rest)


def _replaced(scores: Scores, rows: Rows, new: Scores) -> Scores:
    merged = _of_rows(scores, np.arange(len(scores.probabilities)))
    for column, values in zip(_columns(merged), _columns(new), strict=True):
        if column is not None:
            column[rows] = values
    return merged
