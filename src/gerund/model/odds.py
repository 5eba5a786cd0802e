"""Logits and probabilities. Importing SciPy's versions would take a tenth of a short run."""

import numpy as np

from gerund.model.arrays import Matrix


def log_sum_exp(logits: Matrix) -> Matrix:
    """A smooth maximum along the last axis."""
    most = logits.max(axis=-1)
    return most + np.log(relative_odds(logits).sum(axis=-1))


def relative_odds(logits: Matrix) -> Matrix:
    """exp(logits), scaled so that a row's largest is 1."""
    # The floor keeps later products clear of subnormal numbers, which are many times slower.
    return np.exp(np.maximum(logits - logits.max(axis=-1, keepdims=True), -50))


def softmax(logits: Matrix) -> Matrix:
    odds = relative_odds(logits)
    return odds / odds.sum(axis=-1, keepdims=True)


def sigmoid(logits: Matrix) -> Matrix:
    return 1 / (1 + np.exp(-np.maximum(logits, -50)))
