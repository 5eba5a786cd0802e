"""Kernel ridge regression over a verb's views, and a stage that shares across attributes."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Matrix
from gerund.verbs.dataset import Verbs
from gerund.verbs.linear import fit_logistic
from gerund.verbs.schema import ATTRIBUTES, SPANS, Probabilities, one_hot
from gerund.verbs.views import View

Rows = NDArray[np.intp]

RIDGE = 1.5
_LEAST = 0.002


def similarities(views: Iterable[View], known: Rows) -> Matrix:
    """(verbs, known): a Gaussian kernel. Views are centred and scaled on the `known` rows alone."""
    parts = []
    for view in views:
        centred = view.features - view.features[known].mean(0)
        if view.standardise:
            centred /= centred[known].std(0) + 1e-9
        parts.append(centred * np.sqrt(view.weight / (centred[known].var(0).sum() + 1e-9)))
    points = np.hstack(parts)
    lengths = np.square(points).sum(1)
    distances = lengths[:, None] + lengths[known] - 2 * points @ points[known].T
    kernel = np.exp(-distances / (2 * lengths[known].mean()))
    # The constant lets the regression learn each attribute's base rate almost unpenalised.
    return 1 + kernel / (1 - kernel[known].mean())


def ridge_scores(kernel: Matrix, truth: Matrix, lemmas: Sequence[str]) -> tuple[Matrix, Matrix]:
    """The dual weights, and the score that each verb gets when its lemma is left out."""
    inverse = np.linalg.inv(kernel + RIDGE * np.eye(len(kernel), dtype=np.float32))
    weights = inverse @ truth
    left_out = truth.copy()
    names = np.array(lemmas)
    for lemma in set(lemmas):
        rows = np.flatnonzero(names == lemma)
        left_out[rows] -= np.linalg.solve(inverse[np.ix_(rows, rows)], weights[rows])
    return weights, left_out


def predict_from_views(views: Iterable[View], known: Rows, verbs: Verbs) -> Probabilities:
    """Predict every row of the views from the attributes of `verbs`, which are the `known` rows."""
    kernel = similarities(views, known)
    weights, left_out = ridge_scores(kernel[known], one_hot(verbs.codes), verbs.lemmas)
    scores = kernel @ weights
    # Each attribute reads all 40 scores here, so that legs can say something of motion.
    shared = fit_logistic(left_out, verbs.codes, strength=1.0)
    return (as_probabilities(scores) + shared.predict(scores)) / 2


def as_probabilities(scores: Matrix) -> Probabilities:
    clipped = scores.clip(_LEAST, 1 - _LEAST)
    for attribute, span in zip(ATTRIBUTES, SPANS, strict=True):
        if not attribute.binary:
            clipped[:, span] /= clipped[:, span].sum(1, keepdims=True)
    return clipped
