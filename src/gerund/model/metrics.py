"""Measures of a score matrix, all from 0 to 1.

`scores` is (items, classes). `truth` is a boolean matrix of the same shape, or (items,) class
indices where each item has one class. Ties go to the earlier class, except in average precision
and AUROC, where tied items share a rank. A measure with nothing to measure is NaN.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Matrix

Truth = NDArray[Any]
Figure = Callable[[Matrix], Matrix]
Flags = NDArray[np.bool_]
Indices = NDArray[np.integer[Any]]


def truth_matrix(truth: Truth, classes: int) -> Flags:
    truth = np.asarray(truth)
    return truth.astype(bool) if truth.ndim == 2 else truth[:, None] == np.arange(classes)


def hits(scores: Matrix, truth: Truth, k: int) -> Flags:
    """(items, k): whether each of an item's k best classes is true of it."""
    best = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return np.take_along_axis(truth_matrix(truth, scores.shape[1]), best, axis=1)


def top_k_accuracy(scores: Matrix, truth: Truth, k: int = 1) -> float:
    """The share of items with a true class among their k best."""
    return mean(hits(scores, truth, k).max(axis=1))


def recall_at_k(scores: Matrix, truth: Truth, k: int) -> float:
    """The share of an item's true classes among its k best, averaged over labelled items."""
    true = truth_matrix(truth, scores.shape[1]).sum(axis=1)
    return mean(hits(scores, truth, k).sum(axis=1)[true > 0] / true[true > 0])


def average_precision(scores: Matrix, positive: Flags) -> float:
    """The precision at each positive item's score, averaged. Both arguments are (items,)."""
    wanted = np.sort(scores[np.asarray(positive, bool)])
    positives_above = len(wanted) - np.searchsorted(wanted, wanted)
    items_above = len(scores) - np.searchsorted(np.sort(scores), wanted)
    return mean(positives_above / items_above)


def mean_average_precision(scores: Matrix, truth: Truth) -> float:
    """Average precision, averaged over the classes that have a positive item."""
    true = truth_matrix(truth, scores.shape[1])
    present = np.flatnonzero(true.any(axis=0))
    return mean(np.array([average_precision(scores[:, c], true[:, c]) for c in present]))


def auroc(scores: Matrix, positive: Flags) -> float:
    """The chance that a positive item outscores a negative one. Both arguments are (items,)."""
    positive = np.asarray(positive, bool)
    negatives, wanted = np.sort(scores[~positive]), scores[positive]
    below = np.searchsorted(negatives, wanted) + np.searchsorted(negatives, wanted, "right")
    return mean(below) / (2 * len(negatives)) if len(negatives) else float("nan")


@dataclass(frozen=True, slots=True)
class Bin:
    """The items of about one confidence."""

    confidence: float
    accuracy: float
    count: int


def reliability(confidence: Matrix, correct: Flags, bins: int = 10) -> list[Bin]:
    """The occupied ones of `bins` equal stretches of confidence."""
    place = np.minimum((confidence * bins).astype(int), bins - 1)
    members = [place == index for index in np.unique(place)]
    return [Bin(mean(confidence[m]), mean(correct[m]), int(m.sum())) for m in members]


def calibration_error(confidence: Matrix, correct: Flags, bins: int = 10) -> float:
    """Expected calibration error: the gap between confidence and accuracy, averaged over items."""
    groups = reliability(confidence, correct, bins)
    gaps = [abs(group.confidence - group.accuracy) for group in groups]
    return mean(np.repeat(gaps, [group.count for group in groups]))


def cohens_kappa(first: Indices, second: Indices) -> float:
    """How far two labellings agree beyond chance: 1 always, 0 by chance, below 0 less often."""
    return _beyond_chance(mean(first == second), first, second)


def kappa_interval(first: Indices, second: Indices) -> tuple[float, float]:
    """Kappa's 95% confidence interval, taking the agreement by chance as known."""
    low, high = wilson_interval(int(np.sum(first == second)), len(first))
    return max(_beyond_chance(low, first, second), -1.0), _beyond_chance(high, first, second)


def _beyond_chance(agreement: float, first: Indices, second: Indices) -> float:
    classes, codes = np.unique(np.concatenate([first, second]), return_inverse=True)
    if len(classes) < 2:
        return float("nan")
    shares = [np.bincount(half, minlength=len(classes)) / len(half) for half in np.split(codes, 2)]
    chance = float(shares[0] @ shares[1])
    return (agreement - chance) / (1 - chance)


def share(totals: Matrix) -> Matrix:
    """(..., 2), a part and its whole, to (...)."""
    with np.errstate(invalid="ignore"):
        return totals[..., 0] / totals[..., 1]


def kappa_of_margins(margins: Matrix) -> Matrix:
    """Cohen's kappa from (..., 3, classes): a confusion matrix's diagonal, row and column sums."""
    agreed, first, second = np.moveaxis(margins, -2, 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        total = first.sum(axis=-1)
        chance = (first * second).sum(axis=-1) / total**2
        kappa = (agreed.sum(axis=-1) / total - chance) / (1 - chance)
    return np.where(chance < 1 - 1e-12, kappa, np.nan)


def resampled_interval(figure: Figure, totals: Matrix, draws: int = 1000) -> Matrix:
    """(2, ...): the 95% bootstrap interval of a figure of the sum of (units, ...) totals.

    One unit gives no interval. The draws are the same in every run.
    """
    units = len(totals)
    if units < 2:
        return np.full((2, *np.shape(figure(totals.sum(axis=0)))), np.nan)
    counts = np.random.default_rng(0).multinomial(units, np.full(units, 1 / units), draws)
    with warnings.catch_warnings(action="ignore"):  # of a figure that no draw has
        return np.nanquantile(figure(np.tensordot(counts, totals, 1)), (0.025, 0.975), axis=0)


def wilson_interval(successes: float, trials: int, z: float = 1.96) -> tuple[float, float]:
    """The 95% confidence interval of a share, which stays sound near 0 and 1 and for few trials."""
    if not trials:
        return 0.0, 1.0
    middle = (successes + z**2 / 2) / (trials + z**2)
    half = z * (successes * (trials - successes) / trials + z**2 / 4) ** 0.5 / (trials + z**2)
    return max(0.0, middle - half), min(1.0, middle + half)


def mean(values: NDArray[Any]) -> float:
    return float(np.mean(values)) if len(values) else float("nan")
