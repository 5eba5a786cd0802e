"""A video's frames as vectors."""

from dataclasses import dataclass

import numpy as np

from gerund.model.arrays import Embeddings, Matrix

_UNRELATED, _ALIKE = 0.7, 0.9  # cosines between frames across a cut, and within a shot


@dataclass(frozen=True, slots=True)
class Frames:
    """A whole video's stretches, in order. They meet, except across a black picture."""

    starts: Matrix
    stops: Matrix
    vectors: Embeddings
    end: float
    """Seconds read."""
    warning: str | None = None

    @property
    def seconds(self) -> Matrix:
        return self.stops - self.starts

    @property
    def continuity(self) -> Matrix:
        """(stretches − 1,): 1 where the next frame goes on with the scene, 0 where it is new."""
        cosines = np.einsum("td,td->t", self.vectors[:-1], self.vectors[1:])
        return np.clip((cosines - _UNRELATED) / (_ALIKE - _UNRELATED), 0, 1)
