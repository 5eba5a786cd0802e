"""The arrays that every part passes on."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
Embeddings = Matrix
"""(items, dim), each row of unit length."""
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]


def unit(vectors: Matrix) -> Embeddings:
    """Scale along the last axis to length 1, in float32. A zero vector stays zero."""
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
