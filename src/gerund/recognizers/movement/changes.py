"""How a track's vectors change from one stretch to the next."""

from collections.abc import Iterator

import numpy as np

from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations

_MOMENT, _SCENE = 1.0, 8.0  # seconds that the short and the long memory last


def features(frames: Observations) -> Iterator[Matrix]:
    """Blocks of columns, a row a stretch. All but the first are zero in a still picture."""
    came, goes = _changes(frames)
    yield frames.vectors
    yield came  # its sign tells sitting down from standing up
    yield goes
    yield _departure(frames.vectors, frames.seconds, frames.continuity, _SCENE)
    yield np.stack([np.linalg.norm(came, axis=1), np.linalg.norm(goes, axis=1)], axis=1)


def speed(frames: Observations) -> Matrix:
    """(stretches,): how far the vector moves in about a second. A cut is no movement."""
    return np.mean([np.linalg.norm(change, axis=1) for change in _changes(frames)], axis=0)


def around(rows: Matrix, track: Observations, memory: float, links: Matrix | float = 1) -> Matrix:
    """A mean over time, whose weights fall off on either side, and by `links` at each step."""
    weights = np.maximum(track.seconds, 1e-3)[:, None].astype(np.float32)
    own = np.hstack([weights * rows, weights])
    fades = (links * np.exp(-np.diff(track.starts + track.stops) / 2 / memory)).tolist()
    earlier, later = own.copy(), own.copy()
    for t, fade in enumerate(fades):
        earlier[t + 1] += fade * earlier[t]
    for t, fade in reversed(list(enumerate(fades))):
        later[t] += fade * later[t + 1]
    totals = earlier + later - own
    return totals[:, :-1] / totals[:, -1:]


def _changes(frames: Observations) -> tuple[Matrix, Matrix]:
    """The change from the moment before each stretch, and to the moment after it."""
    forwards = (frames.vectors, frames.seconds, frames.continuity)
    vectors, seconds, continuity = (values[::-1] for values in forwards)
    return _departure(*forwards, _MOMENT), -_departure(vectors, seconds, continuity, _MOMENT)[::-1]


def _departure(vectors: Embeddings, seconds: Matrix, continuity: Matrix, memory: float) -> Matrix:
    """Each vector less an exponential mean of the earlier ones. The room and the person cancel."""
    kept = np.exp(-seconds / memory)
    departures = np.zeros_like(vectors)
    for t in range(1, len(vectors)):
        step = vectors[t] - vectors[t - 1]
        departures[t] = continuity[t - 1] * (step + kept[t - 1] * departures[t - 1])
    # A stretch is long because nothing moves in it, whatever came before.
    departures *= np.exp(-np.maximum(seconds - 1, 0) / (2 * memory))[:, None]
    return departures
