"""Which parts of a photo decide between two actions, found by covering each part in turn."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gerund.encoders.base import Encoder, Pixels
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations
from gerund.recognizers.base import Scorer
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order


def log_odds(score: Scorer, photos: Embeddings, pair: tuple[int, int]) -> Matrix:
    """(photos,): how much likelier the first action of the pair is than the second."""
    # In float64, as a confident scorer's runner-up is too small for float32.
    chances = (
        score(Observations.of(photos.astype(np.float64))).probabilities[:, pair].astype(np.float64)
    )
    logs = np.log(np.maximum(chances, np.finfo(np.float64).tiny))
    return logs[:, 0] - logs[:, 1]


def occlusion(
    pixels: Pixels,
    encoder: Encoder,
    score: Scorer,
    pair: tuple[int, int],
    grid: int,
    progress: Progress = silent,
) -> Matrix:
    """(grid - 1, grid - 1): how far the pair's log odds fall with each 2 × 2 block of cells hidden.

    The blocks overlap. Single cells give noise, as the rest of an object still shows what it is.
    """
    rows, columns = (np.linspace(0, side, grid + 1).astype(int) for side in pixels.shape[:2])
    blocks = list(np.ndindex(grid - 1, grid - 1))
    versions = np.repeat(pixels[None], 1 + len(blocks), axis=0)  # The first stays whole.
    for version, (row, column) in zip(versions[1:], blocks, strict=True):
        block = version[rows[row] : rows[row + 2], columns[column] : columns[column + 2]]
        block[:] = pixels.mean(axis=(0, 1))
    stacks = map(np.stack, batches(versions, encoder.batch_size))
    vectors: list[Embeddings] = []
    for done in map_in_order(encoder.encode_pixels, stacks, encoder.workers):
        vectors.extend(done)
        progress("Covering parts of the photo", len(vectors), len(versions))
    odds = log_odds(score, np.stack(vectors), pair)
    return (odds[0] - odds[1:]).reshape(grid - 1, grid - 1)


def summarise(falls: Matrix) -> dict[str, Any]:
    """Each cell's mean fall over the blocks that hide it, and the block that matters most."""
    grid = len(falls) + 1
    cells = np.nanmean(
        sliding_window_view(np.pad(falls, 1, constant_values=np.nan), (2, 2)), (2, 3)
    )
    row, column = divmod(int(falls.argmax()), len(falls))
    box = [edge / grid for edge in (column, row, column + 2, row + 2)]
    return {"cells": cells.tolist(), "box": box, "fall": float(falls.max())}
