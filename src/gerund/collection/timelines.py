"""A video's corrected answers: a tier of stretches for each subject and group."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from gerund.answering.pipeline import Pipeline
from gerund.answering.summarising import bouts
from gerund.collection.predictions import Video
from gerund.model.annotations import Annotation
from gerund.model.answers import Answers
from gerund.model.arrays import Matrix
from gerund.model.observations import SCENE
from gerund.model.people import People
from gerund.model.result import Result


class Stretch(NamedTuple):
    start: float
    end: float
    action: str | None
    score: float
    said: Annotation | None
    """The correction that gives its answer."""
    away: bool
    """Whether it is a person's, who is not in the picture."""


@dataclass(frozen=True, slots=True, eq=False)
class Tier:
    subject: int
    group: str
    answers: Answers
    stretches: list[Stretch]

    @classmethod
    def of(cls, subject: int, group: str, answers: Answers) -> Self:
        away = ~answers.scores.any(axis=1) & ~answers.corrected & (subject != SCENE)
        edges = np.flatnonzero(np.r_[True, away[1:] != away[:-1], True]).tolist()
        stretches = [
            Stretch(x.start, x.end, x.action, x.score, run.corrections[row], bool(away[first]))
            for first, last in pairwise(edges)
            for run in [answers[first:last]]
            for x, row in bouts(run)
        ]
        return cls(subject, group, answers, stretches)

    def at(self, time: float) -> Stretch:
        return self.stretches[bisect_right(self.stretches, time, 1, key=lambda x: x.start) - 1]

    def scores(self, start: float, end: float) -> Matrix:
        """The recognizer's mean for each listed action, between two times."""
        runs = self.answers
        rows = slice(np.searchsorted(runs.stops, start), np.searchsorted(runs.starts, end))
        seconds = np.minimum(runs.stops[rows], end) - np.maximum(runs.starts[rows], start)
        seconds = seconds * runs.scores[rows].any(axis=1)
        return seconds @ runs.scores[rows] / max(seconds.sum(), 1e-9)


@dataclass(frozen=True, slots=True, eq=False)
class Timeline:
    """A video's prediction and corrections, and what they come to together."""

    predicted: Video
    history: list[Annotation]
    tiers: dict[tuple[int, str], Tier]
    results: list[Result]
    """For each subject."""

    @classmethod
    def of(
        cls, predicted: Video, history: list[Annotation], pipeline: Pipeline, people: People | None
    ) -> Self:
        known = {history[0].content: people} if history and people else {}
        subjects = [pipeline.correct(groups, known) for groups in predicted.subjects]
        tiers = {
            (subject, group): Tier.of(subject, group, answers)
            for subject, groups in enumerate(subjects)
            for group, answers in groups.items()
        }
        scene, *each = (pipeline.summarise_track(groups, 5) for groups in subjects)
        return cls(predicted, history, tiers, [replace(scene, warning=predicted.warning), *each])

    def result(self, subject: int, group: str) -> Result:
        whole = self.results[subject]
        return whole.groups[group] if whole.groups else whole
