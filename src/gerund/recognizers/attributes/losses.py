"""The training objectives behind the rows of Zellers and Choi's Table 2.

Every model maps a photo to `outputs`, W·g(z), with a column for each column of the actions'
`table`: the 40 entries of the attribute signature, or a word vector, or both in that order. A
loss gives each photo's cost, and the gradient of that cost in the photo's outputs.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Matrix
from gerund.model.odds import log_sum_exp
from gerund.verbs.schema import ATTRIBUTES, SPANS, VALUES, from_logits

Labels = NDArray[np.integer[Any]]
"""(photos,): each photo's row of the table."""
Loss = Callable[[Matrix, Matrix, Labels], tuple[Matrix, Matrix]]

SIGNATURE = len(VALUES)
_BINARY = [span.start for each, span in zip(ATTRIBUTES, SPANS, strict=True) if each.binary]
_MARGIN = 0.1


def balanced(labels: Labels) -> Matrix:
    """Weights that sum to 1 and give every action the same share."""
    weights = 1 / np.bincount(labels)[labels]
    return (weights / weights.sum()).astype(np.float32)


def cross_entropy(outputs: Matrix, table: Matrix, labels: Labels) -> tuple[Matrix, Matrix]:
    """Equation 4: a softmax over the seen actions of A·W·g(z)."""
    logits = outputs @ table.T
    log_chances = logits - log_sum_exp(logits)[:, None]
    return -log_chances[np.arange(len(labels)), labels], np.exp(log_chances) @ table - table[labels]


def three_cross_entropies(outputs: Matrix, table: Matrix, labels: Labels) -> tuple[Matrix, Matrix]:
    """The joint model: attributes, words and their sum, so that neither leans on the other."""
    cost, gradient = cross_entropy(outputs, table, labels)
    for part in (slice(SIGNATURE), slice(SIGNATURE, None)):
        part_cost, part_gradient = cross_entropy(outputs[:, part], table[:, part], labels)
        cost += part_cost
        gradient[:, part] += part_gradient
    return cost / 3, gradient / 3


def ranking(outputs: Matrix, table: Matrix, labels: Labels) -> tuple[Matrix, Matrix]:
    """DeViSE: the sum over wrong actions v′ of max(0, 0.1 + (w_v′ − w_v)·W·g(z))."""
    scores, photos = outputs @ table.T, np.arange(len(labels))
    shortfall = np.maximum(0, _MARGIN + scores - scores[photos, labels, None])
    shortfall[photos, labels] = 0
    too_close = (shortfall > 0).astype(outputs.dtype)
    gradient = too_close @ table - too_close.sum(1, keepdims=True) * table[labels]
    return shortfall.sum(1), gradient


def attribute_entropy(outputs: Matrix, table: Matrix, labels: Labels) -> tuple[Matrix, Matrix]:
    """DAP: each attribute's own cross-entropy, with no regard to telling actions apart.

    The log of the product of an action's 24 probabilities is outputs·signature / 2, plus a term
    that is the same for every action. So DAP is scored like the other models.
    """
    truth = (table[labels] + 1) / 2
    normalisers = np.logaddexp(0, outputs[:, _BINARY]).sum(1) + sum(
        np.logaddexp.reduce(outputs[:, span], axis=1)
        for attribute, span in zip(ATTRIBUTES, SPANS, strict=True)
        if not attribute.binary
    )
    return normalisers - (truth * outputs).sum(1), from_logits(outputs) - truth


def eszl(
    photos: Matrix, table: Matrix, labels: Labels, weights: Matrix, gamma: float, lam: float
) -> Matrix:
    """Romera-Paredes and Torr's closed form, (XᵀX + γI)⁻¹ XᵀYS (SᵀS + λI)⁻¹, with Y in ±1."""
    weighted = photos.T * weights
    targets = 2 * table[labels] - table.sum(0)  # YS
    left = np.linalg.solve(weighted @ photos + gamma * np.eye(photos.shape[1]), weighted @ targets)
    return np.linalg.solve(table.T @ table + lam * np.eye(table.shape[1]), left.T).T
