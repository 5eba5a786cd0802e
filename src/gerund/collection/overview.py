"""The pipeline's corrected answers, laid out for the app to look up."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gerund.answering.correcting import Corrector
from gerund.answering.pipeline import Groups, Pipeline
from gerund.collection.catalogue import Catalogue, Item
from gerund.collection.piles import Piles
from gerund.collection.predictions import Predictions
from gerund.collection.timelines import Timeline
from gerund.library.held import Held
from gerund.model.actions import Action, by_group
from gerund.model.annotations import Annotation
from gerund.model.arrays import Mask, Rows
from gerund.model.observations import SCENE
from gerund.model.people import Track
from gerund.model.result import Result

EXAMPLES = 4


@dataclass(frozen=True, slots=True)
class Answer:
    """To one group's question, about a file or one of its people, and perhaps for a stretch."""

    item: Item
    row: int
    group: str
    revision: int
    subject: int = SCENE
    track: Track | None = None
    tagged: bool = False
    action: str | None = None
    corrected: bool = False
    start: float | None = None
    end: float | None = None
    groups: dict[str, str | None] | None = None
    """The same subject's action in every group, where that was asked for."""


class Lesson(NamedTuple):
    """A correction that is in force, cut to where it is, and in the list's spelling."""

    said: Annotation
    row: int
    subject: int


class Overview:
    """A snapshot. It takes from the one `before` it the videos that have not changed."""

    def __init__(
        self,
        catalogue: Catalogue,
        predictions: Predictions,
        held: Held,
        before: "Overview | None" = None,
    ) -> None:
        self.catalogue, self.predictions, self.held = catalogue, predictions, held
        self.revision = str(time.time_ns())
        self.groups = by_group(predictions.recognition.actions)
        self.stills: Groups = dict(predictions.stills)
        self.overruled: dict[str, Rows] = dict.fromkeys(self.stills, np.empty(0, np.intp))
        """For each group, the places among its stills that the user has answered."""
        if self.stills and held.corrections:
            self._correct_stills()
        earlier = before.timelines if before else {}
        self.timelines: dict[int, Timeline] = {
            row: self._timeline(row, earlier.get(row))
            for row in predictions.videos
            if catalogue.shown[row]
        }

    @cached_property
    def pipeline(self) -> Pipeline:
        corrector = Corrector(self.held.corrections)
        return replace(self.predictions.recognition.predicting, corrector=corrector)

    @cached_property
    def piles(self) -> Piles:
        rows = self.predictions.still_rows
        return Piles(self.stills, rows, self.catalogue.shown[rows], self.timelines)

    def _correct_stills(self) -> None:
        """Only the few that have corrections go through the pipeline again."""
        touched = np.zeros(len(self.catalogue), np.bool_)
        touched[self.catalogue.rows_with(self.held.histories)] = True
        places = np.flatnonzero(touched[self.predictions.still_rows])
        some = {group: answers[places] for group, answers in self.stills.items()}
        for group, new in self.pipeline.correct(some, self.predictions.people).items():
            choices, corrections = (
                self.stills[group].choices.copy(),
                np.empty(len(self.stills[group]), object),
            )
            choices[places], corrections[places] = new.choices, new.corrections
            self.stills[group] = replace(
                self.stills[group], names=new.names, choices=choices, corrections=corrections
            )
            self.overruled[group] = places[new.corrected]

    def _timeline(self, row: int, earlier: Timeline | None) -> Timeline:
        content, predicted = self.catalogue.item(row).digest, self.predictions.videos[row]
        history = self.held.histories.get(content, [])
        if earlier and earlier.predicted is predicted and earlier.history == history:
            return earlier
        return Timeline.of(predicted, history, self.pipeline, self.predictions.people.get(content))

    def tracks(self, row: int) -> tuple[Track, ...]:
        people = self.predictions.people.get(self.catalogue.records[row][2])
        return people.tracks if people and row not in self.predictions.unpeopled else ()

    def at(
        self,
        row: int,
        start: float | None = None,
        end: float | None = None,
        subject: int = SCENE,
        group: str | None = None,
    ) -> Answer:
        """By default the first group's. With times, the answer in the middle of that stretch."""
        item, rows = self.catalogue.item(row), self.predictions.still_rows
        group = next(iter(self.groups)) if group is None else group
        track = self.tracks(row)[subject - 1] if subject else None
        asked = (item, row, group, self.held.revision_of(item.digest), subject, track)
        if timeline := self.timelines.get(row):
            if start is None or end is None:
                whole = timeline.result(subject, group)
                return Answer(*asked, True, whole.action, bool(whole.corrected))
            part = timeline.tiers[subject, group].at((start + end) / 2)
            return Answer(*asked, True, part.action, part.said is not None, start, end)
        if (place := rows.searchsorted(row) + subject) < len(rows) and rows[place] == row:
            answers = self.stills[group]
            corrected = answers.corrections[place] is not None
            return Answer(*asked, True, answers.name(answers.choices[place]), corrected)
        return Answer(*asked, start=start, end=end)

    def every(self, row: int) -> Iterator[Answer]:
        """For the whole picture and then each person, group by group."""
        for subject in range(len(self.tracks(row)) + 1):
            yield from (self.at(row, subject=subject, group=group) for group in self.groups)

    def within_pile(self, row: int, name: str | None, group: str | None = None) -> Answer:
        """A row as one pile shows it: by who has that action, and a video by its longest time."""
        if name is None:
            return self.at(row, group=group)
        if not (timeline := self.timelines.get(row)):
            if (first := self.at(row)).action == name:
                return first
            return next((x for x in self.every(row) if x.action == name), first)
        stretches = [
            (x.end - x.start, x.start, x.end, *key)
            for key, tier in timeline.tiers.items()
            for x in tier.stretches
            if x.action == name
        ]
        return self.at(row, *max(stretches)[1:]) if stretches else self.at(row)

    def with_groups(self, answer: Answer) -> Answer:
        if len(self.groups) == 1 or not answer.tagged:
            return answer
        where = (answer.row, answer.start, answer.end, answer.subject)
        return replace(answer, groups={x: self.at(*where, x).action for x in self.groups})

    def examples(self, name: str | None, group: str | None = None) -> list[Answer]:
        rows = self.piles.surest(name, group, EXAMPLES)
        return [self.within_pile(row, name, group) for row in rows]

    def results(self, rows: Sequence[int]) -> list[Result] | None:
        """What `tag` gives, without photos' other scores. None if that takes more than is here."""
        photos, known = [x for x in rows if x not in self.timelines], self.predictions.still_rows
        places = np.searchsorted(known, photos)
        if self.predictions.recognition.workspace.finder or not np.array_equal(
            known[places[places < len(known)]], photos
        ):
            return None
        some = {name: answers[places] for name, answers in self.stills.items()}
        records = self.catalogue.records
        paths = [records[row][1] for row in photos]
        stills = iter(self.pipeline.summarise(some, 0, paths) if photos else ())
        return [
            replace(self.timelines[row].results[0], path=records[row][1])
            if row in self.timelines
            else next(stills)
            for row in rows
        ]

    @cached_property
    def lessons(self) -> list[Lesson]:
        """One for each corrected photo, person or stretch, in each group. Copies count once."""
        found: dict[object, Lesson] = {}
        rows = self.predictions.still_rows
        for group, answers in self.stills.items():
            for place in self.overruled[group].tolist():
                said, subject = answers.corrections[place], int(answers.subjects[place])
                said = replace(said, action=answers.name(answers.choices[place]))
                found[said.id, group] = Lesson(said, int(rows[place]), subject)
        for row, timeline in self.timelines.items():
            for (subject, group), tier in timeline.tiers.items() if timeline.history else ():
                for x, given in ((x, x.said) for x in tier.stretches if x.said):
                    said = replace(given, action=x.action, start=x.start, end=x.end)
                    found[said.id, group, x.start] = Lesson(said, row, subject)
        return list(found.values())

    @cached_property
    def corrected(self) -> Mask:
        """The rows in which any answer is the user's."""
        mask = np.zeros(len(self.catalogue), np.bool_)
        for places in self.overruled.values():
            mask[self.predictions.still_rows[places]] = True
        for row, timeline in self.timelines.items():
            mask[row] = any(tier.answers.corrected.any() for tier in timeline.tiers.values())
        return mask

    @cached_property
    def actions(self) -> list[Action]:
        """The list, and after the built-in one, any action of the user's own."""
        recognition = self.predictions.recognition
        own = {x.said.action for x in self.lessons} if recognition.open_list else set()
        own -= {None, *(action.name for action in recognition.actions)}
        return [*recognition.actions, *map(Action, sorted(map(str, own)))]
