"""Whether a concept can be told from photos."""

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Embeddings, Matrix
from gerund.model.metrics import average_precision

Rows = NDArray[np.intp]
"""Photos, by their place in a matrix of vectors."""

NEGATIVES = 5
"""For each positive, so that chance is the same for every concept: about 0.2."""
_MOST_POSITIVES = 100
_REPEATS = 3


def visualness(photos: Embeddings, positives: Rows, rng: np.random.Generator) -> float | None:
    """Two-fold average precision against sampled negatives. None if there are too few of those."""
    others = np.delete(np.arange(len(photos)), positives)
    count = min(len(positives), _MOST_POSITIVES, len(others) // NEGATIVES)
    if count < 2:
        return None
    truth = np.arange(count * (1 + NEGATIVES)) < count
    first = np.arange(len(truth)) % 2 == 0
    precisions = []
    for _ in range(_REPEATS):
        chosen = rng.choice(positives, count, replace=False)
        sample = photos[np.r_[chosen, rng.choice(others, count * NEGATIVES, replace=False)]]
        for fold in (first, ~first):
            weights = ridge(sample[fold], truth[fold])
            precisions.append(average_precision(sample[~fold] @ weights, truth[~fold]))
    return float(np.mean(precisions))


def ridge(photos: Embeddings, positive: NDArray[np.bool_]) -> Matrix:
    """A least-squares classifier, solved in the dual as photos are fewer than dimensions."""
    centred = photos - photos.mean(0)
    gram = centred @ centred.T
    # A penalty of one photo's squared length suits every encoder's scale.
    penalty = gram.diagonal().mean() + 1e-9
    dual = np.linalg.solve(gram + penalty * np.eye(len(gram)), positive - positive.mean())
    return centred.T @ dual.astype(np.float32)
