"""Timelines measured against labelled video."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.encoders.base import Encoder
from gerund.evaluation.coding import Key
from gerund.evaluation.comparing import Comparison, in_milliseconds
from gerund.evaluation.timelines import Agreement
from gerund.model.actions import Action, by_group
from gerund.model.annotations import Annotation
from gerund.model.labelled import Labelled, LabelledTrack
from gerund.model.people import PersonId
from gerund.model.spans import Span
from gerund.recognizers.learning import learn_from

FOLDS = 4


def judge(
    pipeline: Pipeline, tracks: Sequence[LabelledTrack], missed: Sequence[Annotation] = ()
) -> dict[str, Agreement]:
    """Each labelled group's agreement with the timelines that `tag` gives.

    `missed` labels are of people who were not found, and so have no answer.
    """
    actions = [action for question in pipeline.questions.values() for action in question.actions]
    key = Key(actions, [*missed, *(label for track in tracks for label in track.labels)])
    totals = {name: Agreement(group) for name, group in key.groups.items()}
    for track in tracks:
        first = track.labels[0]
        person = track.footage.subject or None if first.person is None else first.person
        for name, answers in pipeline.predict_track(track.footage).items():
            totals[name].add(answers, spans_for(name, track.labels, key), first.path, person)
    for (path, person), labels in by_subject(missed).items():
        for name, total in totals.items():
            if spans := spans_for(name, labels, key):
                total.comparisons.append(Comparison(spans, [], len(total.actions), path, person))
    return {name: total for name, total in totals.items() if total.comparisons}


def spans_for(group: str, labels: Iterable[Annotation], key: Key) -> list[Span]:
    answers = ((label, key.answer(label, group)) for label in labels)
    return [
        in_milliseconds(x.start or 0.0, x.end or 0.0, place)
        for x, place in answers
        if place is not None
    ]


def by_subject(
    labels: Iterable[Annotation],
) -> dict[tuple[Path, PersonId | None], list[Annotation]]:
    subjects: dict[tuple[Path, PersonId | None], list[Annotation]] = {}
    for label in labels:
        subjects.setdefault((label.path, label.person), []).append(label)
    return subjects


def cross_validate(labelled: Labelled, actions: Sequence[Action], encoder: Encoder) -> float | None:
    """Frame accuracy on whole videos that were held out. None if there is only one."""
    videos = list(dict.fromkeys(track.footage.content for track in labelled.tracks))
    folds = min(FOLDS, len(videos))
    if folds < 2:
        return None
    totals: list[Agreement] = []
    for fold in range(folds):
        held_out = set(videos[fold::folds])
        others = [track for track in labelled.tracks if track.footage.content not in held_out]
        recognizer = learn_from(replace(labelled, tracks=others), actions, encoder)
        questions = {
            name: Question(group, recognizer.scorer(group, encoder))
            for name, group in by_group(actions).items()
        }
        tested = [track for track in labelled.tracks if track.footage.content in held_out]
        totals += judge(Pipeline(questions), tested).values()
    seconds = sum(total.labelled_seconds for total in totals)
    return sum(total.right_seconds for total in totals) / seconds if seconds else None
