"""Which parts of a photo decide between two actions, found by covering each part in turn."""

import numpy as np

from gerund.encoders.base import Encoder, Pixels
from gerund.progress import Progress, silent
from gerund.recognizers.base import Scorer
from gerund.results import Embeddings, Matrix
from gerund.threads import batches, map_in_order


def log_odds(score: Scorer, photos: Embeddings, pair: tuple[int, int]) -> Matrix:
    """(photos,): how much likelier the first action of the pair is than the second."""
    # In float64, as a confident scorer's runner-up is too small for float32.
    chances = score(photos.astype(np.float64)).probabilities[:, pair].astype(np.float64)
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
    """(grid, grid): how far the pair's log odds fall when a cell takes the photo's mean colour."""
    rows, columns = (np.linspace(0, side, grid + 1).astype(int) for side in pixels.shape[:2])
    versions = np.repeat(pixels[None], 1 + grid**2, axis=0)  # The first stays whole.
    for version, (row, column) in zip(versions[1:], np.ndindex(grid, grid), strict=True):
        cell = version[rows[row] : rows[row + 1], columns[column] : columns[column + 1]]
        cell[:] = pixels.mean(axis=(0, 1))
    stacks = map(np.stack, batches(versions, encoder.batch_size))
    vectors: list[Embeddings] = []
    for done in map_in_order(encoder.encode_pixels, stacks, encoder.workers):
        vectors.extend(done)
        progress("Covering parts of the photo", len(vectors), len(versions))
    odds = log_odds(score, np.stack(vectors), pair)
    return (odds[0] - odds[1:]).reshape(grid, grid)
