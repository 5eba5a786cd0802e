"""One group's answers, as columns: a row for each still, or for each segment of one track."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Mask, Matrix, Rows

NONE = -1
"""In place of an action: none of these."""


@dataclass(frozen=True, slots=True, eq=False)
class Answers:
    names: tuple[str, ...]
    """The listed actions, then a tree's broader ones, then any that only corrections name."""
    contents: NDArray[np.object_]
    subjects: Rows
    starts: Matrix
    stops: Matrix
    scores: Matrix
    """(rows, listed actions): the probabilities that users see. All 0 where nothing was seen."""
    present: Mask
    """(rows, listed actions) where several may be present, and otherwise (rows, 0)."""
    predicted: Rows
    """Gerund's own answer, as a place in `names`."""
    certainty: Matrix
    """The probability of that answer."""
    choices: Rows
    """The answer that counts, which is the user's where there is one."""
    corrections: NDArray[np.object_]
    """The `Annotation` that gives each answer, or None."""

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Of answers that have the same names."""
        columns = (np.concatenate([getattr(part, name) for part in parts]) for name in _COLUMNS)
        return cls(parts[0].names, *columns)

    def __len__(self) -> int:
        return len(self.choices)

    def __getitem__(self, rows: Rows | Mask | slice) -> Self:
        return type(self)(self.names, *(getattr(self, name)[rows] for name in _COLUMNS))

    @property
    def timed(self) -> bool:
        return bool(self.stops.any())

    @property
    def corrected(self) -> Mask:
        return self.corrections.astype(bool)

    @property
    def answer_scores(self) -> Matrix:
        return np.where(self.corrected, 1.0, self.certainty)

    def name(self, place: int) -> str | None:
        return None if place == NONE else self.names[place]


_COLUMNS = [column.name for column in fields(Answers)][1:]
