"""The one learner. It takes labels and corrections alike, of photos, people and video."""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

import numpy as np

from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.model.actions import Action, by_group, words_of
from gerund.model.annotations import Annotation
from gerund.model.labelled import Labelled
from gerund.recognizers.base import Recognizer
from gerund.recognizers.examples.recognizer import ExampleRecognizer
from gerund.recognizers.groups import GroupRecognizer
from gerund.recognizers.temporal.timeline import TimelineRecognizer
from gerund.system.progress import Progress, silent
from gerund.system.threads import sparing_cores

_MANY = 5_000
"""Below this many examples, more threads gain nothing, and on a busy machine lose much."""


def learn_from(
    labelled: Labelled, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
) -> Recognizer:
    """A recognizer for the actions, and for any others that the labels name."""
    actions = all_actions(actions, labelled.every_label)
    if not actions:
        raise GerundError("All the examples are of none of these. Give at least one action.")
    groups = by_group(actions)
    examples = len(labelled.labels) + sum(len(track.footage.seen) for track in labelled.tracks)
    with sparing_cores() if examples < _MANY else nullcontext():
        parts = [
            _learn_group(own, group, encoder, progress)
            for group in groups.values()
            if (own := about(labelled, group)).every_label
        ]
    return GroupRecognizer(actions, tuple(parts)) if any(groups) or not parts else parts[0]


def all_actions(actions: Sequence[Action], labels: Sequence[Annotation]) -> tuple[Action, ...]:
    """The actions, then those that only the labels name."""
    by_words = {action.words: action for action in actions}
    for name, group in dict.fromkeys((x.action, x.group) for x in labels):
        if name is not None:
            by_words.setdefault(words_of(name), Action(name, group=group))
    groups = by_group(by_words.values())
    if len(groups) > 1 and "" in groups:
        raise GerundError(
            f'"{groups[""][0].name}" is in no group, and other actions are. '
            "Give it one, in the action list or in the labels' column 'group'."
        )
    return tuple(by_words.values())


def about(labelled: Labelled, group: Sequence[Action]) -> Labelled:
    """The labels that answer one group's question."""
    own = frozenset(action.words for action in group)

    def answers(label: Annotation) -> bool:
        if label.action is not None:
            return words_of(label.action) in own
        # "None of these" teaches nothing of an action that was added afterwards.
        return own <= label.among if label.among else label.group in ("", group[0].group)

    rows = np.flatnonzero([answers(label) for label in labelled.labels])
    tracks = [replace(x, labels=list(filter(answers, x.labels))) for x in labelled.tracks]
    return Labelled(
        labelled.stills[rows] if labelled.stills and len(rows) else None,
        [labelled.labels[row] for row in rows],
        [track for track in tracks if track.labels],
    )


def _learn_group(
    labelled: Labelled, actions: tuple[Action, ...], encoder: Encoder, progress: Progress
) -> Recognizer:
    photos = None
    if labelled.stills is not None:
        names = [label.action for label in labelled.labels]
        photos = ExampleRecognizer.fit(
            labelled.stills.vectors, names, actions, encoder=encoder, progress=progress
        )
        if not labelled.tracks:
            return photos
    return TimelineRecognizer.fit(labelled.tracks, photos, actions, encoder, progress)
