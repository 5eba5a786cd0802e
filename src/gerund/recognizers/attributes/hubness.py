"""Hubness: a few actions win for most photos, whatever the photos show."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, logsumexp

from gerund.model.arrays import Matrix
from gerund.recognizers.attributes.losses import Labels, balanced


def popularity(reference_logits: Matrix) -> Matrix:
    """(actions,): the log of each action's mean probability over fixed reference photos.

    Subtracting it from a photo's logits divides out the liking that the model has for an action
    before it sees the photo. The user's own photos are never the reference: an action that is
    truly common among them would be taken for a hub.
    """
    chances = log_softmax(reference_logits, axis=1)
    return logsumexp(chances, axis=0) - np.log(len(chances))


def hubness(logits: Matrix, weights: Matrix) -> dict[str, float]:
    """How unevenly first places fall, among photos weighted so that every action is as common.

    `skew` is the skewness of the actions' shares of first places, and `hub_share` is the largest
    share, in percent. A model without hubs has no skew, and a share near 100 / actions.
    """
    shares = np.bincount(logits.argmax(1), weights, logits.shape[1]) / weights.sum()
    skew = np.mean((shares - shares.mean()) ** 3) / max(shares.std(), 1e-6) ** 3
    return {"skew": float(skew), "hub_share": float(100 * shares.max())}


Trial = tuple[Matrix, Matrix, Labels]
"""Scores for held-out actions: of their own photos and of the reference photos; and the truth."""


def surprise(logits: Matrix, truth: Labels) -> float:
    """The cross-entropy, with every action counting the same."""
    return -float(balanced(truth) @ log_softmax(logits, axis=1)[np.arange(len(truth)), truth])


def calibrate(trials: Sequence[Trial], correct_hubness: bool = True) -> tuple[float, float]:
    """The scale and the hub weight that give held-out actions the least cross-entropy."""
    if not correct_hubness:
        return _best_scale(trials, 0.0), 0.0
    scale = _best_scale(trials, 1.0)
    return scale, float(minimize_scalar(partial(_cost, trials, scale), bounds=(0, 1.5)).x)


def least_surprise(trials: Sequence[Trial]) -> float:
    """The cross-entropy at the best scale, with no correction."""
    return _cost(trials, _best_scale(trials, 0.0), 0.0)


def _best_scale(trials: Sequence[Trial], hub_weight: float) -> float:
    spread = max(float(np.mean([scores.std(0).mean() for scores, _, _ in trials])), 1e-9)
    best = minimize_scalar(
        lambda sharpness: _cost(trials, sharpness / spread, hub_weight),
        bounds=(0, 8),
        options={"xatol": 0.005},
    )
    return float(best.x / spread)


def _cost(trials: Sequence[Trial], scale: float, hub_weight: float) -> float:
    total = 0.0
    for scores, reference, truth in trials:
        penalty = hub_weight * popularity(scale * reference) if hub_weight else 0.0
        total += surprise(scale * scores - penalty, truth)
    return total
