"""What Gerund says of a file: the JSON view of its answers."""

from bisect import bisect_left
from dataclasses import asdict, dataclass, field
from operator import attrgetter
from typing import Any

from gerund.model.arrays import Matrix
from gerund.model.people import Box, PersonId

ROW_COLUMNS = ("path", "action", "score", "start", "end", "corrected", "warning", "error")
_row_cells = attrgetter(*ROW_COLUMNS)
GROUP_COLUMNS = ("group",)
PERSON_COLUMNS = ("person", "time", "left", "top", "right", "bottom")
"""What rows gain with groups, and with people. In video, `time` is when the box is the person's."""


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
class Sighting:
    """Where a person is at one moment of a video."""

    time: float
    box: Box


@dataclass(frozen=True, slots=True)
class Result:
    """What Gerund says of a photo, a video or a phrase. Fields that do not apply are None.

    Each of its `people` and `groups` is a result too, with no path.
    """

    path: str | None = None
    phrase: str | None = None
    action: str | None = None
    actions: tuple[Scored, ...] | None = None
    present: tuple[str, ...] | None = None
    """Every action judged present, when several may be."""
    segments: tuple[Segment, ...] | None = None
    attributes: dict[str, Any] | None = None
    explanation: dict[str, Any] | None = None
    score: float | None = None
    start: float | None = None
    end: float | None = None
    corrected: bool | None = None
    """True where the answer is the user's own correction."""
    warning: str | None = None
    error: str | None = None
    person: PersonId | None = None
    box: Box | None = None
    """Where the person is in a photo."""
    track: tuple[Sighting, ...] | None = None
    groups: "dict[str, Result] | None" = None
    """Each group's answer, by name. The fields beside it are the first group's."""
    people: "tuple[Result, ...] | None" = None
    people_left_out: int | None = None
    lineage: tuple[str, ...] | None = None
    """With a tree, the broader actions above `action`, the broadest first."""
    scores: Matrix | None = field(default=None, kw_only=True, repr=False, compare=False)
    """Every action's score, in the order of the list. It is not in the JSON."""

    def __repr__(self) -> str:
        own = ((name, getattr(self, name)) for name in self.__match_args__)
        shown = (
            f"{name}={value!r}" for name, value in own if value is not None or name == "action"
        )
        return f"Result({', '.join(shown)})"

    @property
    def answer_score(self) -> float | None:
        """The score that goes with `action`, or a search's similarity."""
        own = (scored.score for scored in self.actions or () if scored.name == self.action)
        return next(own, None) if self.score is None else self.score

    def rows(self) -> list[dict[str, Any]]:
        """Flat rows for a table: the whole picture's and then each person's, group by group."""
        if self.groups is None and self.people is None:
            return self._own_rows()
        file = {"path": self.path, "warning": self.warning, "error": self.error}
        return [
            row | file | ({"group": name} if name else {}) | self._place(subject, row)
            for subject in (self, *(self.people or ()))
            for name, group in (subject.groups or {"": subject}).items()
            for row in group._own_rows()
        ]

    def _own_rows(self) -> list[dict[str, Any]]:
        """One for each segment or present action, or else just one."""
        whole = dict(zip(ROW_COLUMNS, _row_cells(self), strict=True))
        whole["score"], whole["corrected"] = self.answer_score, bool(self.corrected)
        if self.segments:
            return [whole | asdict(segment) for segment in self.segments]
        if not self.present:
            return [whole]
        scores = {scored.name: scored.score for scored in self.actions or ()}
        others = [name for name in self.present if name != self.action]
        guessed = {"corrected": False}
        return [whole, *(whole | guessed | {"action": x, "score": scores.get(x)} for x in others)]

    def _place(self, subject: "Result", row: dict[str, Any]) -> dict[str, Any]:
        if self.people is None:
            return {}
        time, box = None, subject.box or (None,) * 4
        if subject.track:
            middle = (row["start"] + row["end"]) / 2
            near = bisect_left(
                subject.track, middle, hi=len(subject.track) - 1, key=lambda x: x.time
            )
            time, box = subject.track[near].time, subject.track[near].box
        return dict(zip(PERSON_COLUMNS, (subject.person, time, *box), strict=True))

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
    if isinstance(value, Result):
        return value.to_dict()
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, Scored | Segment | Sighting):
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
    skipped: dict[str, int] = field(default_factory=dict)
    """The `other_files` by their endings, in lower case."""
    left_out: int = 0
    """Bins, caches, deleted files, and folders that were reached a second time."""

    def skip(self, ending: str) -> None:
        self.other_files += 1
        self.skipped[ending] = self.skipped.get(ending, 0) + 1

    @property
    def endings(self) -> str:
        """The commonest of `skipped`, as in ".psd 4, .pdf 1"."""
        ranked = sorted(self.skipped.items(), key=lambda pair: (-pair[1], pair[0]))
        more = [f"and {len(ranked) - 12:,} more"] if len(ranked) > 12 else []
        return ", ".join([f"{name or 'no ending'} {n:,}" for name, n in ranked[:12]] + more)
