"""Timelines measured against labelled video."""

from collections.abc import Sequence
from dataclasses import replace

from gerund.answering.pipeline import Pipeline
from gerund.answering.questions import Question
from gerund.encoders.base import Encoder
from gerund.evaluation.timelines import Agreement
from gerund.model.actions import Action, by_group
from gerund.model.labelled import Labelled, LabelledTrack
from gerund.model.spans import spans_of
from gerund.recognizers.learning import learn_from

FOLDS = 4


def judge(
    pipeline: Pipeline, tracks: Sequence[LabelledTrack], totals: dict[str, Agreement]
) -> None:
    """Add to each group's totals the timelines that `tag` gives."""
    for track in tracks:
        for name, answers in pipeline.predict_track(track.footage).items():
            actions = pipeline.questions[name].actions
            if spans := spans_of(track.labels, actions):
                totals.setdefault(name, Agreement(actions)).add(answers, spans)


def cross_validate(labelled: Labelled, actions: Sequence[Action], encoder: Encoder) -> float | None:
    """Frame accuracy on whole videos that were held out. None if there is only one."""
    videos = list(dict.fromkeys(track.footage.content for track in labelled.tracks))
    folds = min(FOLDS, len(videos))
    if folds < 2:
        return None
    totals: dict[str, Agreement] = {}
    for fold in range(folds):
        held_out = set(videos[fold::folds])
        others = [track for track in labelled.tracks if track.footage.content not in held_out]
        recognizer = learn_from(replace(labelled, tracks=others), actions, encoder)
        questions = {
            name: Question(group, recognizer.scorer(group, encoder))
            for name, group in by_group(actions).items()
        }
        tested = [track for track in labelled.tracks if track.footage.content in held_out]
        judge(Pipeline(questions), tested, totals)
    seconds = sum(total.labelled_seconds for total in totals.values())
    return sum(total.right_seconds for total in totals.values()) / seconds if seconds else None
