"""Kernel logistic regression that corrects a first guess, and leaves it alone far from examples."""

import numpy as np

from gerund.model.arrays import Matrix
from gerund.model.odds import log_sum_exp

RIDGE = 0.04
"""Against a log-likelihood summed over seconds, so that more footage outweighs the first guess."""
_CAUTION = 10.0  # adds to the ridge while there are only a few seconds
_SHARED = 0.08  # the part of a correction that holds everywhere
_TRUST_SCALE = 0.04


def likeness(points: Matrix, centres: Matrix) -> Matrix:
    """(points, centres)"""
    ours, theirs = (np.square(x).sum(axis=1) for x in (points, centres))
    return np.exp(2 * points @ centres.T - ours[:, None] - theirs) + _SHARED


def whitening(centres: Matrix) -> Matrix:
    """From likenesses to coordinates in which a plain ridge is the kernel's (Nyström's method)."""
    variances, directions = np.linalg.eigh(likeness(centres, centres).astype(np.float64))
    kept = variances > 1e-3
    return (directions[:, kept] / np.sqrt(variances[kept])).astype(np.float32)


def regress(inputs: Matrix, guess: Matrix, seconds: Matrix) -> tuple[Matrix, float]:
    """Weights and a trust, for logits = trust · guess + inputs · weights.

    `seconds` is (rows, classes): how long each class holds in each row.
    """
    from scipy.optimize import minimize

    classes, totals = seconds.shape[1], seconds.sum(axis=1, keepdims=True)
    ridge = RIDGE + _CAUTION / (1 + totals.sum()) ** 2

    def unpack(free: Matrix) -> tuple[Matrix, float]:
        return free[:-1].reshape(-1, classes).astype(np.float32), float(1 + _TRUST_SCALE * free[-1])

    def loss(free: Matrix) -> tuple[float, Matrix]:
        weights, trust = unpack(free)
        logits = (trust * guess + inputs @ weights).astype(np.float64)
        logs = logits - log_sum_exp(logits)[:, None]
        errors = (np.exp(logs) * totals - seconds).astype(np.float32)
        slope = np.r_[(inputs.T @ errors).ravel(), _TRUST_SCALE * (errors * guess).sum()]
        return -(seconds * logs).sum() + ridge / 2 * free @ free, slope + ridge * free

    start = np.zeros(inputs.shape[1] * classes + 1)
    return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 150}).x)
