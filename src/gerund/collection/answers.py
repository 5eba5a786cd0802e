"""Predictions with the user's corrections over them: what the app counts, filters and reviews."""

import time
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gerund.collection.catalogue import Catalogue, Item, Rows, content_keys
from gerund.collection.predictions import NONE, PENDING, Predictions
from gerund.library.corrections import Corrector
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.result import Result, Segment

EXAMPLES = 4


@dataclass(frozen=True, slots=True)
class Answer:
    """A file's answer, or that of a stretch of video."""

    item: Item
    tagged: bool
    action: str | None
    corrected: bool
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True, slots=True)
class _Video:
    """A video's prediction and corrections, and what they come to together."""

    predicted: Result
    history: list[Annotation]
    result: Result
    timeline: list[tuple[Segment, bool]]
    lessons: list[Annotation]

    @classmethod
    def of(cls, predicted: Result, digest: bytes, correct: Corrector) -> "_Video":
        timeline = correct.stretches(predicted.segments or (), digest)
        lessons = [
            replace(said, action=part.action, start=part.start, end=part.end, id=0)
            for part, own in timeline
            if own and (said := correct.answer(digest, None, (part.start + part.end) / 2))
        ]
        history = correct.histories.get(digest, [])
        return cls(predicted, history, correct(predicted, digest), timeline, lessons)


class Answers:
    """A snapshot. It takes from the one `before` it the videos that have not changed."""

    def __init__(
        self,
        catalogue: Catalogue,
        predictions: Predictions,
        corrections: Sequence[Annotation],
        before: "Answers | None" = None,
    ) -> None:
        self.catalogue, self.predictions = catalogue, predictions
        self.revision = str(time.time_ns())
        recognition = predictions.recognition
        self._correct = Corrector(recognition.actions, corrections, recognition.open_list)
        self.actions = list(recognition.actions)
        """The list, and after the built-in one, any action of the user's own."""
        self._places = {action.name: place for place, action in enumerate(self.actions)}
        waiting = (0, len(catalogue) - len(predictions.answers))
        self._answers = np.pad(predictions.answers, waiting, constant_values=PENDING)
        self._certainty = np.pad(predictions.certainty, waiting, constant_values=1)
        self.corrected = np.zeros(len(catalogue), np.bool_)
        self.timelines: dict[int, list[tuple[Segment, bool]]] = {}
        self._videos: dict[int, _Video] = {}
        self.lessons: dict[tuple[bytes, float | None], tuple[Annotation, Item]] = {}
        """The corrections in force, one for each photo's content and each stretch of video."""

        touched = np.isin(catalogue.keys, content_keys(self._correct.histories))
        for row in np.flatnonzero(touched & catalogue.shown & ~catalogue.video).tolist():
            self._correct_photo(row)
        for row in predictions.videos:
            if catalogue.shown[row]:
                self._correct_video(row, before._videos.get(row) if before else None)

    def _correct_photo(self, row: int) -> None:
        item = self.catalogue.item(row)
        if said := self._correct.answer(item.digest, self._name(self._answers[row])):
            self._answers[row], self.corrected[row] = self._place(said.action), True
            self.lessons[item.digest, None] = said, item

    def _correct_video(self, row: int, video: _Video | None) -> None:
        item, predicted = self.catalogue.item(row), self.predictions.videos[row]
        history = self._correct.histories.get(item.digest, [])
        if not (video and video.predicted is predicted and video.history == history):
            video = _Video.of(predicted, item.digest, self._correct)
        self._videos[row], self.timelines[row] = video, video.timeline
        self._answers[row] = self._place(video.result.action)
        self.corrected[row] = bool(video.result.corrected)
        for lesson in video.lessons:
            self._place(lesson.action)
            self.lessons[item.digest, lesson.start] = lesson, item

    def _place(self, name: str | None) -> int:
        if name is not None and name not in self._places:
            self._places[name] = len(self.actions)
            self.actions.append(Action(name))
        return NONE if name is None else self._places[name]

    def _name(self, place: int) -> str | None:
        return self.actions[place].name if place >= 0 else None

    def at(self, row: int, start: float | None = None, end: float | None = None) -> Answer:
        """A row's answer. With times, the one in the middle of that stretch."""
        place, corrected = self._answers[row], bool(self.corrected[row])
        name = self._name(place)
        if start is not None and end is not None and (timeline := self.timelines.get(row)):
            after = bisect_right(timeline, (start + end) / 2, 1, key=lambda one: one[0].start)
            part, corrected = timeline[after - 1]
            name = part.action
        return Answer(self.catalogue.item(row), place != PENDING, name, corrected, start, end)

    def result(self, row: int) -> Result | None:
        """What `tag` gives, without a photo's other scores. None if the row waits for its tag."""
        place, path = int(self._answers[row]), self.catalogue.records[row][1]
        if row in self._videos:
            return replace(self._videos[row].result, path=path)
        if place == PENDING:
            return None
        name = self._name(place)
        if self.corrected[row]:
            return Result(path, action=name, actions=(), score=1.0, corrected=True)
        score = None if name is None else float(self._certainty[row])
        return Result(path, action=name, actions=(), score=score)

    def within_pile(self, row: int, name: str | None) -> Answer:
        """A row as one pile shows it: a video by its longest stretch of that action."""
        parts = [part for part, _ in self.timelines.get(row, ()) if part.action == name]
        longest = max(parts, key=lambda part: part.end - part.start, default=None)
        return self.at(row, longest.start, longest.end) if longest else self.at(row)

    def pile(self, name: str | None) -> Rows:
        """The rows with an action, or with none. A video is in the pile of each of its actions."""
        known = name is None or name in self._places
        return self._members[self._place(name)] if known else np.empty(0, np.intp)

    def examples(self, name: str | None) -> list[Answer]:
        rows = self.pile(name)
        surest = rows[np.argsort(-self._certainty[rows], kind="stable")[:EXAMPLES]]
        return [self.within_pile(row, name) for row in surest.tolist()]

    @cached_property
    def taught(self) -> Counter[str | None]:
        """How many corrections give each action."""
        return Counter(said.action for said, _ in self.lessons.values())

    @cached_property
    def _members(self) -> dict[int, Rows]:
        rows = np.flatnonzero(self.catalogue.shown)
        rows = rows[np.argsort(self._answers[rows], kind="stable")]
        edges = np.searchsorted(self._answers[rows], np.arange(NONE, len(self.actions) + 1))
        members = dict(enumerate(np.split(rows, edges)[1:-1], NONE))
        in_passing = defaultdict(list)
        for row, timeline in self.timelines.items():
            for name in {part.action for part, _ in timeline} - {None}:
                in_passing[self._place(name)].append(row)
        return members | {place: np.union1d(members[place], x) for place, x in in_passing.items()}

    def least_certain(self, limit: int) -> tuple[int, list[Answer]]:
        """How many photos and stretches the user has not answered, and the least certain."""
        catalogue = self.catalogue
        rows = np.flatnonzero(catalogue.shown & ~catalogue.video & ~self.corrected)
        rows = rows[self._answers[rows] != PENDING]
        rows = rows[np.unique(catalogue.keys[rows], return_index=True)[1]]  # one of each content
        first = rows[np.argsort(self._certainty[rows], kind="stable")[:limit]]
        waiting = [(float(self._certainty[row]), int(row), None, None) for row in first]
        videos = {catalogue.item(row).digest: row for row in self.timelines}.values()
        stretches = [
            (part.score, row, part.start, part.end)
            for row in videos
            for part, corrected in self.timelines[row]
            if not corrected and part.start < part.end
        ]
        queue = sorted([*waiting, *stretches], key=lambda one: one[0])[:limit]
        return len(rows) + len(stretches), [self.at(*one[1:]) for one in queue]
