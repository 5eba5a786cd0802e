"""The pipeline's corrected answers, laid out for the app to count, filter and review."""

import time
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gerund.answering.correcting import Corrector
from gerund.answering.pipeline import Groups, Pipeline
from gerund.answering.summarising import bouts
from gerund.collection.catalogue import Catalogue, Item, Rows
from gerund.collection.predictions import Predictions, Video
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.answers import NONE, Answers
from gerund.model.result import Result, Segment

PENDING = -2
"""In place of an answer, for a row that waits for one."""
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

    predicted: Video
    history: list[Annotation]
    groups: Groups
    result: Result
    timeline: list[tuple[Segment, bool]]

    @classmethod
    def of(cls, predicted: Video, history: list[Annotation], pipeline: Pipeline) -> "_Video":
        groups = pipeline.correct(predicted.groups)
        result = replace(pipeline.summarise_track(groups, 5), warning=predicted.warning)
        first = next(iter(groups.values()))
        timeline = [(part, first.corrections[row] is not None) for part, row in bouts(first)]
        return cls(predicted, history, groups, result, timeline)


class Overview:
    """A snapshot, of the first group. It takes from the one `before` it the unchanged videos."""

    def __init__(
        self,
        catalogue: Catalogue,
        predictions: Predictions,
        corrections: Sequence[Annotation],
        before: "Overview | None" = None,
    ) -> None:
        self.catalogue, self.predictions = catalogue, predictions
        self.revision = str(time.time_ns())
        self._corrector = Corrector(corrections)
        self.actions = list(predictions.recognition.actions)
        """The list, and after the built-in one, any action of the user's own."""
        self._names = [action.name for action in self.actions]
        self._places = {name: place for place, name in enumerate(self._names)}
        self._answers = np.full(len(catalogue), PENDING)
        self._certainty = np.ones(len(catalogue))
        self.corrected = np.zeros(len(catalogue), np.bool_)
        self.timelines: dict[int, list[tuple[Segment, bool]]] = {}
        self._photos: Groups = {}
        self._videos: dict[int, _Video] = {}
        self.lessons: dict[tuple[bytes, float | None, str], tuple[Annotation, Item]] = {}
        """The corrections in force, by content, start and group."""

        if predictions.photos:
            self._correct_photos()
        for row in predictions.videos:
            if catalogue.shown[row]:
                self._correct_video(row, before._videos.get(row) if before else None)

    @cached_property
    def pipeline(self) -> Pipeline:
        return replace(self.predictions.recognition.predicting, corrector=self._corrector)

    def _correct_photos(self) -> None:
        rows = self.predictions.photo_rows
        self._photos = self.pipeline.correct(self.predictions.photos)
        first = next(iter(self._photos.values()))
        self._answers[rows] = self._placed(first)[first.choices]
        self._certainty[rows], self.corrected[rows] = first.certainty, first.corrected
        for group, answers in self._photos.items():
            for place in np.flatnonzero(answers.corrected & self.catalogue.shown[rows]).tolist():
                item, name = self.catalogue.item(rows[place]), answers.name(answers.choices[place])
                said = replace(answers.corrections[place], action=name)
                self.lessons[item.digest, None, group] = said, item

    def _correct_video(self, row: int, video: _Video | None) -> None:
        item, predicted = self.catalogue.item(row), self.predictions.videos[row]
        history = self._corrector.histories.get(item.digest, [])
        if not (video and video.predicted is predicted and video.history == history):
            video = _Video.of(predicted, history, self.pipeline)
        self._videos[row], self.timelines[row] = video, video.timeline
        for group, answers in video.groups.items() if history else ():
            self._placed(answers)
            for part, first in bouts(answers):
                if said := answers.corrections[first]:
                    said = replace(said, action=part.action, start=part.start, end=part.end)
                    self.lessons[item.digest, part.start, group] = said, item
        self._answers[row] = self._place(video.result.action)
        self.corrected[row] = bool(video.result.corrected)

    def _placed(self, answers: Answers) -> Rows:
        """For each of the answers' names, and last for none, its place here."""
        known = max(len(x.hierarchy.names) for x in self.pipeline.questions.values())
        self.actions += [Action(x) for x in answers.names[known:] if x not in self._places]
        return np.array([*map(self._place, answers.names), NONE])

    def _place(self, name: str | None) -> int:
        if name is not None and name not in self._places:
            self._places[name] = len(self._names)
            self._names.append(name)
        return NONE if name is None else self._places[name]

    def _name(self, place: int) -> str | None:
        return self._names[place] if place >= 0 else None

    def at(self, row: int, start: float | None = None, end: float | None = None) -> Answer:
        """A row's answer. With times, the one in the middle of that stretch."""
        place, corrected = self._answers[row], bool(self.corrected[row])
        name = self._name(place)
        if start is not None and end is not None and (timeline := self.timelines.get(row)):
            after = bisect_right(timeline, (start + end) / 2, 1, key=lambda one: one[0].start)
            part, corrected = timeline[after - 1]
            name = part.action
        return Answer(self.catalogue.item(row), place != PENDING, name, corrected, start, end)

    def results(self, rows: Sequence[int]) -> list[Result] | None:
        """What `tag` gives, without photos' other scores. None if a row waits for its answer."""
        if (self._answers[rows] == PENDING).any():
            return None
        places = np.searchsorted(
            self.predictions.photo_rows, [x for x in rows if x not in self._videos]
        )
        some = {name: answers[places] for name, answers in self._photos.items()}
        photos = iter(self.pipeline.summarise(some, 0) if some else ())
        each = (self._videos[row].result if row in self._videos else next(photos) for row in rows)
        return [
            replace(result, path=self.catalogue.records[row][1])
            for row, result in zip(rows, each, strict=True)
        ]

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
        in_passing = defaultdict(list)
        for row, timeline in self.timelines.items():
            for name in {part.action for part, _ in timeline} - {None}:
                in_passing[self._place(name)].append(row)
        rows = np.flatnonzero(self.catalogue.shown)
        rows = rows[np.argsort(self._answers[rows], kind="stable")]
        edges = np.searchsorted(self._answers[rows], np.arange(NONE, len(self._names) + 1))
        members = dict(enumerate(np.split(rows, edges)[1:-1], NONE))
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
