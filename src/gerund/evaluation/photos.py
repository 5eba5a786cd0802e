"""How a recognizer's scores and answers compare with the user's labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from gerund.answering.pipeline import Pipeline
from gerund.evaluation.coding import Key
from gerund.evaluation.figures import CONFUSIONS, ranking_figures
from gerund.model import metrics
from gerund.model.actions import Action
from gerund.model.annotations import Annotation
from gerund.model.answers import NONE, Answers
from gerund.model.arrays import Matrix
from gerund.model.labelled import Labelled
from gerund.model.metrics import Flags
from gerund.model.people import Box

_BLOCK = 4096


@dataclass(frozen=True, slots=True)
class Mistake:
    path: str
    labels: tuple[str, ...]
    """Empty for a photo of none of the actions."""
    answer: str
    score: float
    box: Box | None


@dataclass(frozen=True)
class Assessment:
    """Rankings are measured on the photos that have an action, whether or not Gerund answered."""

    things: Sequence[Annotation]
    """For each photo, or person in a photo, a label that says where it is."""
    actions: Sequence[Action]
    truth: Flags
    """(photos, actions). A row of False is a photo of none of these."""
    scores: Matrix
    """All 0 for a person who was not found."""
    answered: Flags
    """(photos,): whether `tag` gives the best action as its answer."""

    @cached_property
    def listed(self) -> Flags:
        return self.truth.max(axis=1)

    @cached_property
    def best(self) -> metrics.Indices:
        return np.where(self.scores.any(axis=1), self.scores.argmax(axis=1), NONE)

    @cached_property
    def confidence(self) -> Matrix:
        return self.scores.max(axis=1)

    @cached_property
    def right(self) -> Flags:
        return self.truth[np.arange(len(self.best)), self.best] & (self.best != NONE)

    @cached_property
    def label(self) -> metrics.Indices:
        """(photos,): the true action that Gerund ranks highest, or -1 for none of these."""
        return np.where(self.listed, np.where(self.truth, self.scores, -1).argmax(axis=1), -1)

    def to_dict(self) -> dict[str, Any]:
        """Figures that have nothing to measure are NaN."""
        details = {
            "per_action": self.per_action(),
            "confusions": self.confusions(),
            "calibration": [asdict(x) for x in metrics.reliability(self.confidence, self.right)],
        }
        return self._rankings() | self._answers() | details

    def _rankings(self) -> dict[str, Any]:
        figures = ranking_figures(self.scores, self.truth)
        top1, top5 = figures["top1"], figures["top5"]
        best, label, count = self.best[self.listed], self.label[self.listed], int(self.listed.sum())
        return figures | {
            "kappa": metrics.cohens_kappa(best, label),
            "ece": metrics.calibration_error(self.confidence, self.right),
            "top1_interval": metrics.wilson_interval(top1 * count, count),
            "top5_interval": metrics.wilson_interval(top5 * count, count),
            "kappa_interval": metrics.kappa_interval(best, label),
        }

    def _answers(self) -> dict[str, Any]:
        return {
            "answered": metrics.mean(self.answered[self.listed]),
            "precision": metrics.mean(self.right[self.answered]),
            "answer_kappa": metrics.cohens_kappa(
                np.where(self.answered, self.best, -1), self.label
            ),
            "refused": metrics.mean(~self.answered[~self.listed]),
            "auroc": metrics.auroc(self.confidence, self.listed),
            "photos": len(self.things),
            "negatives": int(np.sum(~self.listed)),
        }

    def per_action(self) -> list[dict[str, Any]]:
        rows = []
        for column, action in enumerate(self.actions):
            true, chosen = self.truth[:, column], self.best == column
            found, count = int(np.sum(true & chosen)), int(true.sum())
            if count or chosen.any():
                low, high = metrics.wilson_interval(found, count)
                figures = {
                    "recall": metrics.mean(chosen[true]),
                    "recall_low": low,
                    "recall_high": high,
                    "precision": metrics.mean(true[chosen]),
                    "ap": metrics.average_precision(self.scores[:, column], true),
                }
                rows.append({"action": action.name, "photos": count} | figures)
        return rows

    def confusions(self) -> list[dict[str, Any]]:
        wrong = self.listed & ~self.right & (self.best != NONE)
        pairs = Counter(zip(self.label[wrong], self.best[wrong], strict=True))
        return [
            {"action": self.actions[true].name, "taken_for": self.actions[said].name, "photos": n}
            for (true, said), n in pairs.most_common(CONFUSIONS)
        ]

    def mistakes(self, most: int) -> list[Mistake]:
        """The wrong answers of which Gerund was surest."""
        wrong = np.flatnonzero(~self.right & (self.listed | self.answered) & (self.best != NONE))
        return [
            Mistake(
                str(self.things[row].path),
                tuple(action.name for action in compress(self.actions, self.truth[row])),
                self.actions[self.best[row]].name,
                float(self.confidence[row]),
                self.things[row].box,
            )
            for row in wrong[np.argsort(-self.confidence[wrong], kind="stable")[:most]]
        ]


def assess(
    pipeline: Pipeline, seen: Labelled, missed: Sequence[Annotation] = ()
) -> dict[str, Assessment]:
    """Each labelled group's assessment. `missed` labels are of people who were not found."""
    labels = [*seen.labels, *missed]
    key = Key([x for question in pipeline.questions.values() for x in question.actions], labels)
    subjects = seen.stills.subjects.tolist() if seen.stills else []
    whom = [*subjects, *([None] * len(missed))]
    things: dict[object, list[int]] = {}
    for row, (label, subject) in enumerate(zip(labels, whom, strict=True)):
        things.setdefault((label.path, subject or (label.person, label.box)), []).append(row)
    firsts = np.array([rows[0] for rows in things.values()])
    found = firsts[firsts < len(subjects)]  # They come before the missed.
    blocks = [
        pipeline.predict(seen.stills[found[start : start + _BLOCK]])
        for start in range(0, len(found), _BLOCK)
        if seen.stills
    ]
    assessments = {}
    for name, actions in key.groups.items():
        truth = np.zeros((len(things), len(actions) + 1), bool)  # None of these comes last.
        for thing, rows in enumerate(things.values()):
            places = (key.answer(labels[row], name) for row in rows)
            truth[thing, [place for place in places if place is not None]] = True
        scores, answered = (
            np.zeros((len(things), len(actions)), np.float32),
            np.zeros(len(things), bool),
        )
        if blocks:
            answers = Answers.joined([block[name] for block in blocks])
            scores[: len(found)], answered[: len(found)] = answers.scores, answers.choices != NONE
        if (asked := truth.any(axis=1)).any():
            columns = (truth[asked, :NONE], scores[asked], answered[asked])
            assessments[name] = Assessment([labels[x] for x in firsts[asked]], actions, *columns)
    return assessments
