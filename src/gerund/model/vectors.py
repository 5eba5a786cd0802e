"""What `embed` gives."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from gerund.model.arrays import Embeddings
from gerund.model.result import Summary


@dataclass(frozen=True, slots=True, eq=False)
class Vectors:
    """A unit vector for each readable photo and video. `numpy.asarray` and `tag` take it."""

    vectors: Embeddings
    paths: list[str | None]
    """Each row's file, or None for a picture in memory."""
    contents: list[bytes] = field(repr=False)
    summary: Summary = field(default_factory=Summary, repr=False)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Embeddings:
        return np.array(self.vectors, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, rows: Any) -> Embeddings:
        return self.vectors[rows]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.vectors.shape
