"""Smooth functions of a photo, fitted to values at example photos."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Embeddings, Matrix, unit

SHARPNESS = 6.0
RIDGE = 0.3
MOST_CENTRES = 2048
NUISANCE_RANK, NUISANCE_FLOOR = 128, 0.0007
_BLOCK = 4096


@dataclass(frozen=True)
class KernelRidge:
    nuisance: Matrix
    """(rank, dim): how photos of one group differ, each direction scaled by its damping."""
    centres: Embeddings
    weights: Matrix
    """(centres, ...)"""

    @classmethod
    def fit(cls, photos: Embeddings, groups: NDArray[np.intp], targets: Matrix) -> Self:
        """Past `MOST_CENTRES` photos, all still count but only the first serve as centres.

        That is Nyström's method: time grows in step with the photos, and the result does not grow.
        """
        nuisance = _nuisance(photos[:MOST_CENTRES], groups[:MOST_CENTRES])
        centres = damped(photos[:MOST_CENTRES], nuisance)
        flat, eye = targets.reshape(len(photos), -1), np.eye(len(centres))
        among = _kernel(centres, centres).astype(np.float64)
        if len(photos) == len(centres):
            normal, moments = among + RIDGE * eye, flat
        else:
            normal = RIDGE * among + 1e-4 * eye  # Two centres may be all but the same photo.
            moments = np.zeros((len(centres), flat.shape[1]))
            for start in range(0, len(photos), _BLOCK):
                block = damped(photos[start : start + _BLOCK], nuisance)
                features = _kernel(block, centres).astype(np.float64)
                normal += features.T @ features
                moments += features.T @ flat[start : start + _BLOCK]
        weights = np.linalg.solve(normal, moments).astype(np.float32)
        return cls(nuisance, centres, weights.reshape(-1, *targets.shape[1:]))

    def __call__(self, photos: Embeddings) -> Matrix:
        near = _kernel(damped(photos, self.nuisance), self.centres)
        return np.tensordot(near, self.weights, 1)


def _kernel(photos: Embeddings, centres: Embeddings) -> Matrix:
    return np.exp(SHARPNESS * (photos @ centres.T - 1))


def damped(photos: Embeddings, nuisance: Matrix) -> Embeddings:
    return unit(photos - photos @ nuisance.T @ nuisance)


def _nuisance(photos: Embeddings, groups: NDArray[np.intp]) -> Matrix:
    """The directions of a shrunk whitening by the covariance within groups."""
    members = np.float32(np.unique(groups)[:, None] == groups)
    residuals = photos - members.T @ (members @ photos / members.sum(axis=1, keepdims=True))
    _, lengths, directions = np.linalg.svd(residuals, full_matrices=False)
    variances = lengths**2 / (len(photos) + 50)  # A few photos are weak evidence.
    damping = 1 - (1 + variances / NUISANCE_FLOOR) ** -0.5
    return (np.sqrt(damping)[:, None] * directions)[:NUISANCE_RANK]
