"""Vectors at one byte a dimension, and their dot products with a query."""

from typing import Any

import numkong
import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Embeddings, Matrix
from gerund.retrieval.blocks import Block

_LEVELS = 127
_SPARSE = 0.4  # below this share of a block, copying the wanted rows costs less than reading all


def quantise(vectors: Embeddings) -> Block:
    """Codes such that vectors ≈ centre + step * codes.

    Photo vectors share a large common part, and a few dimensions are far wider than the rest, so
    each dimension gets its own centre and step.
    """
    if len(vectors):
        low, high = vectors.min(axis=0), vectors.max(axis=0)
    else:
        low = high = np.zeros(vectors.shape[1], np.float32)
    centre = (low + high) / 2
    step = np.maximum((high - low) / (2 * _LEVELS), 1e-9)
    levels = vectors - centre
    levels /= step
    return {"centre": centre, "step": step, "codes": np.rint(levels, out=levels).astype(np.int8)}


def estimate(block: Block, query: Matrix, rows: NDArray[np.intp] | None = None) -> NDArray[Any]:
    """query · vector for the block's rows, all by default, to about three decimals."""
    codes = block["codes"]
    sparse = rows is not None and len(rows) < _SPARSE * len(codes)
    # query · (centre + step * codes) = query · centre + (query * step) · codes
    weights = query * block["step"]
    unit = max(float(np.abs(weights).max()), 1e-30) / _LEVELS
    small = np.rint(weights / unit).astype(np.int8)[None]
    dots = numkong.cdist(small, codes[rows] if sparse else codes, metric="dot", out_dtype="float32")
    scores = np.asarray(dots).ravel() * np.float32(unit) + np.float32(query @ block["centre"])
    return scores if sparse or rows is None else scores[rows]
