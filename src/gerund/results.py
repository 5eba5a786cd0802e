"""The types that every part shares."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
Embeddings = Matrix
"""(items, dim), each row of unit length."""


def unit(vectors: Matrix) -> Embeddings:
    """Scale along the last axis to length 1, in float32. A zero vector stays zero."""
    vectors = np.asarray(vectors, np.float32)
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)


@dataclass(frozen=True, slots=True)
class Action:
    """An action under the name that the user wrote."""

    name: str
    description: str = ""

    @property
    def words(self) -> str:
        """The name as lower-case words: `RidingABike` and `riding_a_bike` give "riding a bike"."""
        spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z](?:[a-z]|[A-Z]))"
                        r"|(?<=[A-Z][a-z])(?=[A-Z])", " ", self.name)  # fmt: skip
        return " ".join(spaced.replace("_", " ").lower().split())


@dataclass(frozen=True, slots=True)
class Scored:
    name: str
    score: float


@dataclass(frozen=True, slots=True)
class Segment:
    """A stretch of video, in seconds from its first frame. `action` is None for none of these."""

    start: float
    end: float
    action: str | None
    score: float


@dataclass(frozen=True, slots=True)
class Region:
    """Where an action was seen: left, top, right and bottom as fractions of the upright photo."""

    action: str
    score: float
    box: tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Result:
    """What Gerund says of one photo, video or phrase. Fields that do not apply are None."""

    path: str | None = None
    phrase: str | None = None
    action: str | None = None
    actions: tuple[Scored, ...] | None = None
    present: tuple[str, ...] | None = None
    """Every action judged present, when several may be."""
    segments: tuple[Segment, ...] | None = None
    regions: tuple[Region, ...] | None = None
    attributes: dict[str, Any] | None = None
    explanation: dict[str, Any] | None = None
    score: float | None = None
    start: float | None = None
    end: float | None = None
    corrected: bool | None = None
    """True where the answer is the user's own correction."""
    warning: str | None = None
    error: str | None = None

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format jsonl` prints."""
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in asdict(self).items()
            if value is not None or (name == "action" and self.actions is not None)
        }


@dataclass(slots=True)
class Summary:
    """What a run over files did."""

    photos: int = 0
    videos: int = 0
    encoded: int = 0
    """Files that went through the encoder; the library already knew the rest."""
    other_files: int = 0
    errors: list[Result] = field(default_factory=list)
