"""The user's own answers, kept by content in a file apart from all that can be computed again."""

import json
import math
import time
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path

from gerund.library.database import Database
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.result import Result, Segment
from gerund.system.folders import home_folder

TABLES = """
-- The action lists that the user chose from, each a JSON array of names.
CREATE TABLE lists (id INTEGER PRIMARY KEY, names TEXT NOT NULL UNIQUE);
-- Later rows win, so deleting a row undoes it.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL,
    action TEXT,  -- NULL for none of these
    list INTEGER NOT NULL REFERENCES lists,
    start REAL,   -- seconds into a video; NULL for a photo
    stop REAL,
    made REAL NOT NULL
);
"""


class Corrections(Database):
    """The store. A change is on disk when its call returns."""

    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path or _usual_path(), [TABLES], durable=True)
        self.upgrade()

    def read(self) -> list[Annotation]:
        """Every correction, oldest first."""
        rows = self.query(
            "SELECT digest, action, list, start, stop, id FROM corrections ORDER BY id"
        )
        lists = {
            number: frozenset(json.loads(names))
            for number, names in self.query("SELECT id, names FROM lists")
        }
        return [
            Annotation(
                action=action, start=start, end=end, content=content, among=lists[among], id=id
            )
            for content, action, among, start, end, id in rows
        ]

    def revision(self) -> tuple[int, int]:
        """Equal only for equal contents, whoever wrote them, as ids are never used twice."""
        return self.query("SELECT count(*), coalesce(max(id), 0) FROM corrections")[0]

    def record(self, corrections: Iterable[Annotation]) -> list[Annotation]:
        """Store corrections, and give them back with their ids."""
        stored = []
        with self.transaction() as database:
            for said in corrections:
                names = json.dumps(sorted(said.among))
                database.execute("INSERT OR IGNORE INTO lists (names) VALUES (?)", [names])
                row = database.execute(
                    "INSERT INTO corrections (digest, action, start, stop, made, list)"
                    " SELECT ?, ?, ?, ?, ?, id FROM lists WHERE names = ?",
                    (said.content, said.action, said.start, said.end, time.time(), names),
                )
                stored.append(replace(said, id=row.lastrowid or 0))
        return stored

    def undo(self, id: int) -> None:
        with self.transaction() as database:
            database.execute("DELETE FROM corrections WHERE id = ?", [id])


def _usual_path() -> Path:
    return home_folder() / "corrections.sqlite"


def _stored() -> list[Annotation]:
    """The user's corrections. Only making one makes their file."""
    if not _usual_path().exists():
        return []
    with Corrections() as store:
        return store.read()


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    return Action(name).words


class _Layers:
    """A video's corrections, by the spans of time between their edges."""

    def __init__(self, history: Sequence[Annotation]) -> None:
        spans = [(said.start or 0.0, said.end or math.inf) for said in history]
        self.edges = sorted({edge for span in spans for edge in span})
        self._before: list[list[Annotation]] = [[] for _ in range(len(self.edges) + 1)]
        for said, (start, end) in zip(history, spans, strict=True):
            for layer in self._before[self._place(start) : self._place(end)]:
                layer.append(said)

    def at(self, moment: float) -> list[Annotation]:
        """Those that cover a moment, oldest first."""
        return self._before[self._place(moment)]

    def edges_within(self, segment: Segment) -> list[float]:
        return self.edges[self._place(segment.start) : bisect_left(self.edges, segment.end)]

    def _place(self, moment: float) -> int:
        return bisect_right(self.edges, moment)


class Corrector:
    """Lets corrections win over the predictions made for one action list.

    A correction answers the question that was asked. It counts for any list that has its action,
    and "none of these" rules out only the actions that were on offer. With `open_list`, for the
    built-in vocabulary, the user's action counts whether it is listed or not.
    """

    def __init__(
        self,
        actions: Sequence[Action],
        corrections: Iterable[Annotation] | None = None,
        open_list: bool = False,
    ) -> None:
        self.histories: dict[bytes, list[Annotation]] = defaultdict(list)
        for correction in _stored() if corrections is None else corrections:
            self.histories[correction.content].append(correction)
        self._names = {action.words: action.name for action in actions}
        self._open_list = open_list
        self._layers: dict[bytes, _Layers] = {}

    def __call__(self, result: Result, digest: bytes) -> Result:
        """The result with the user's answer. Its `actions` stay the recognizer's own scores."""
        if digest not in self.histories:
            return result
        if result.segments is not None:
            return self._correct_video(result, digest)
        if (said := self.answer(digest, result.action)) is None:
            return result
        present = result.present and tuple(
            name for name in result.present if _words(name) not in said.among
        )
        if present is not None and said.action is not None:
            present = tuple(dict.fromkeys((said.action, *present)))
        return replace(result, action=said.action, present=present, score=1.0, corrected=True)

    def answer(
        self, digest: bytes, predicted: str | None, moment: float | None = None
    ) -> Annotation | None:
        """The correction that overrules a prediction, with its action spelled as in the list."""
        ruled_out: frozenset[str] = frozenset()
        history = self.histories.get(digest, [])
        for said in reversed(history if moment is None else self._over_time(digest).at(moment)):
            if said.action is None:
                ruled_out |= said.among
                answers = self._names if predicted is None else [_words(predicted)]
                if not ruled_out.isdisjoint(answers):
                    return said
            elif (words := _words(said.action)) not in ruled_out and (
                words in self._names or self._open_list
            ):
                return replace(said, action=self._names.get(words, said.action))
        return None

    def stretches(self, segments: Sequence[Segment], digest: bytes) -> list[tuple[Segment, bool]]:
        """A timeline with the corrections painted over it, and which parts are the user's."""
        if digest not in self.histories:
            return [(segment, False) for segment in segments]
        parts: list[tuple[Segment, bool]] = []
        for segment in segments:
            inside = self._over_time(digest).edges_within(segment)
            for start, end in pairwise([segment.start, *inside, segment.end]):
                said = self.answer(digest, segment.action, (start + end) / 2)
                action, score = (said.action, 1.0) if said else (segment.action, segment.score)
                part = Segment(start, end, action, score)
                # Join what one stretch covers, across the cuts of others.
                if parts and parts[-1] == (
                    Segment(parts[-1][0].start, start, action, score),
                    bool(said),
                ):
                    part = replace(part, start=parts.pop()[0].start)
                parts.append((part, bool(said)))
        return parts

    def _over_time(self, digest: bytes) -> _Layers:
        if digest not in self._layers:
            self._layers[digest] = _Layers(self.histories.get(digest, []))
        return self._layers[digest]

    def _correct_video(self, result: Result, digest: bytes) -> Result:
        parts = self.stretches(result.segments or (), digest)
        if not any(corrected for _, corrected in parts):
            return result
        runs = groupby((segment for segment, _ in parts), lambda segment: segment.action)
        segments = tuple(_joined(list(run)) for _, run in runs)
        seconds: dict[str, float] = defaultdict(float)
        for segment in segments:
            if segment.action is not None:
                seconds[segment.action] += segment.end - segment.start
        longest = tuple(sorted(seconds, key=seconds.__getitem__, reverse=True))
        return replace(
            result,
            action=next(iter(longest), None),
            present=None if result.present is None else longest,
            segments=segments,
            score=None,
            corrected=True,
        )


def _joined(run: list[Segment]) -> Segment:
    """Neighbours with one action as one bout, with their mean score over time."""
    start, end = run[0].start, run[-1].end
    if len(run) == 1 or start == end:
        return run[0]
    score = sum(part.score * (part.end - part.start) for part in run) / (end - start)
    return Segment(start, end, run[0].action, min(score, 1.0))
