"""What was seen, as columns: a row for each photo, person in a photo, or stretch of video.

A stretch is a time in which the picture stays much the same. A track is the stretches of one
subject in one video, in order. They meet, except where the picture is black or the person is away.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gerund.model.arrays import Embeddings, Mask, Matrix, Rows

SCENE = 0
"""The subject of a row that stands for the whole picture. People count from 1."""
WHOLE = (0.0, 0.0, 1.0, 1.0)
_UNRELATED, _ALIKE = 0.7, 0.9  # cosines between frames across a cut, and within a shot


@dataclass(frozen=True, slots=True, eq=False)
class Observations:
    vectors: Embeddings
    contents: NDArray[np.object_]
    """The digest of each row's file. It is empty for what came from memory."""
    sources: NDArray[np.object_]
    """Where the pixels can be had again: a path, a Pillow image, or None."""
    subjects: Rows
    starts: Matrix
    stops: Matrix
    """In seconds. A still starts and stops at 0."""
    boxes: Matrix
    """(rows, 4)"""
    movement: Matrix
    """(rows, features): how the picture moves. It has no columns where that was not stored."""

    @classmethod
    def of(
        cls,
        vectors: Embeddings,
        *,
        contents: bytes | Sequence[bytes] = b"",
        sources: Any = None,
        subjects: ArrayLike = SCENE,
        starts: ArrayLike = 0.0,
        stops: ArrayLike = 0.0,
        boxes: ArrayLike = WHOLE,
        movement: Matrix | None = None,
    ) -> Self:
        """Each column takes a list with a value for each row, or one value for all."""
        rows = len(vectors)
        return cls(
            vectors,
            _objects(contents, rows),
            _objects(sources, rows),
            np.broadcast_to(np.asarray(subjects, np.intp), rows),
            np.broadcast_to(np.asarray(starts, float), rows),
            np.broadcast_to(np.asarray(stops, float), rows),
            np.broadcast_to(np.asarray(boxes, float), (rows, 4)),
            np.empty((rows, 0), np.float32) if movement is None else movement,
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        names = [column.name for column in fields(cls)]
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Rows | Mask | slice) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    @property
    def timed(self) -> bool:
        """Whether the rows are one track. Otherwise each is a still, unrelated to the rest."""
        return bool(self.stops.any())

    @property
    def seconds(self) -> Matrix:
        return self.stops - self.starts

    @property
    def continuity(self) -> Matrix:
        """(rows − 1,): 1 where the next stretch goes on with the scene, 0 where it is new."""
        cosines = np.einsum("td,td->t", self.vectors[:-1], self.vectors[1:])
        return np.clip((cosines - _UNRELATED) / (_ALIKE - _UNRELATED), 0, 1)


def _objects(values: Any, rows: int) -> NDArray[np.object_]:
    """NumPy would cut the zeros off a digest's end, and unpack a picture."""
    each = values if isinstance(values, list | tuple) else [values] * rows
    return np.fromiter(each, object, rows)


@dataclass(frozen=True, slots=True, eq=False)
class Footage:
    """One track, and what is known of its video."""

    seen: Observations
    end: float
    """The seconds of video that were read."""
    warning: str | None = None
    content: bytes = b""
    subject: int = SCENE

    @property
    def remark(self) -> str | None:
        """What a result warns of."""
        return self.warning or (None if len(self.seen) else "the picture is black throughout")
