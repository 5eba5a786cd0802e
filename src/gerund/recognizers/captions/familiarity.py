"""How like the captioned photos a photo is. What they taught holds only for their kind."""

import numpy as np

from gerund.model.arrays import Embeddings, Matrix
from gerund.recognizers.base import Arrays

_USUAL, _STRANGE = 0.8, 0.95
"""Quantiles of the captioned photos' own strangeness."""
_MOST_PHOTOS = 5000


def familiarity_arrays(photos: Embeddings, penalty: float) -> Arrays:
    """A photo's strangeness is its leverage in a ridge regression on `photos`."""
    mean = photos.mean(0)
    centred = photos - mean
    gram = centred.T @ centred + (penalty * centred.var(0).sum() + 1e-9) * np.eye(len(mean))
    variances, axes = np.linalg.eigh(gram)
    whitening = (axes / np.sqrt(variances)).astype(np.float32)
    own = np.square(centred[:: 1 + len(photos) // _MOST_PHOTOS] @ whitening).sum(1)
    # This is what each photo's leverage would be, were it left out.
    usual, strange = np.quantile(own / np.maximum(1 - own, 1e-6), [_USUAL, _STRANGE])
    limits = np.array([usual, max(strange, 1.1 * usual) + 1e-9], np.float32)
    return {"centre": mean, "whitening": whitening, "limits": limits}


def familiarity(arrays: Arrays, photos: Embeddings) -> Matrix:
    """(photos,): 1 for one as usual as most captioned photos, falling to 0 for the strangest."""
    strangeness = np.square((photos - arrays["centre"]) @ arrays["whitening"]).sum(1)
    return np.interp(strangeness, arrays["limits"], [1, 0]).astype(np.float32)
