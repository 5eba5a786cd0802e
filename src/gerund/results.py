"""The types that every part shares."""

import re
import unicodedata
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
Embeddings = Matrix
"""(items, dim), each row of unit length."""
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z](?!s\b)[a-z])|(?<=\w)-(?=\w)")
ROW_COLUMNS = ("path", "action", "score", "start", "end", "corrected", "warning", "error")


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
        name = unicodedata.normalize("NFKC", self.name).strip().removesuffix(".")
        if " " not in name:  # With spaces, capitals and hyphens are spelling: "iPhone", "push-ups".
            name = _WORD_BREAK.sub(" ", name)
        return " ".join(name.replace("_", " ").lower().split())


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

    @property
    def answer_score(self) -> float | None:
        """The score that goes with `action`, or a search's similarity."""
        own = (scored.score for scored in self.actions or () if scored.name == self.action)
        return next(own, None) if self.score is None else self.score

    def rows(self) -> list[dict[str, Any]]:
        """Flat rows for a table: one for each segment or present action, or else just one."""
        whole = {name: getattr(self, name) for name in ROW_COLUMNS}
        whole |= {"score": self.answer_score, "corrected": bool(self.corrected)}
        if self.segments:
            return [whole | asdict(segment) for segment in self.segments]
        scores = {scored.name: scored.score for scored in self.actions or ()}
        others = [name for name in self.present or () if name != self.action]
        guessed = {"corrected": False}
        return [whole, *(whole | guessed | {"action": x, "score": scores.get(x)} for x in others)]

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format jsonl` prints."""
        return {
            name: _plain(value)
            for name in self.__match_args__
            if (value := getattr(self, name)) is not None or (name == "action" and self.actions)
        }


def _plain(value: Any) -> Any:
    """As `asdict` would give it, in a tenth of the time and with lists for tuples."""
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, Scored | Segment | Region):
        return {name: _plain(getattr(value, name)) for name in value.__match_args__}
    return value


@dataclass(slots=True)
class Summary:
    """What a run over files did."""

    photos: int = 0
    videos: int = 0
    encoded: int = 0
    """Files that went through the encoder; the library already knew the rest."""
    other_files: int = 0
    errors: list[Result] = field(default_factory=list)
