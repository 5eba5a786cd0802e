"""Letting the user's corrections win over predictions.

A correction answers the question that was asked. It counts for any list that has its action, and
"none of these" rules out only the actions that were on offer.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from gerund.answering.questions import Question
from gerund.library.corrections import Corrections, by_content
from gerund.model.actions import words_of
from gerund.model.annotations import Annotation, subject_of
from gerund.model.answers import NONE, Answers
from gerund.model.arrays import Mask
from gerund.model.people import People

History = Sequence[Annotation]
"""The corrections of one thing, oldest first."""


class Corrector:
    def __init__(self, corrections: Iterable[Annotation] = ()) -> None:
        self.histories: Mapping[bytes, list[Annotation]] = by_content(corrections)

    def __call__(
        self, answers: Answers, question: Question, people: Mapping[bytes, People]
    ) -> Answers:
        """`people` holds, by content, those that the rows' subjects stand for."""
        if self.histories.keys().isdisjoint(answers.contents):
            return answers

        def history(row: int) -> History:
            content, subject = answers.contents[row], answers.subjects[row]
            every = self.histories.get(content, ())
            return [said for said in every if subject_of(said, people.get(content)) == subject]

        if answers.timed:
            answers, histories = _cut(answers, history(0))
        else:
            touched = (row for row, x in enumerate(answers.contents) if x in self.histories)
            histories = {row: history(row) for row in touched}
        return _overruled(answers, question, histories)


class StoredCorrector(Corrector):
    """Keeps up with the store, which learns of an edited picture only as that is indexed."""

    def __init__(self, store: Corrections) -> None:
        self._store = store

    def __call__(
        self, answers: Answers, question: Question, people: Mapping[bytes, People]
    ) -> Answers:
        self.histories = self._store.by_content()
        return super().__call__(answers, question, people)


def _cut(track: Answers, history: History) -> tuple[Answers, dict[int, History]]:
    """The track in pieces that no correction starts or ends inside, and each piece's history."""
    spans = [(x.start or 0.0, math.inf if x.end is None else x.end) for x in history]
    edges = np.unique(np.r_[track.starts, track.stops[-1], np.ravel(spans)])
    edges = edges[edges <= track.stops[-1]]
    histories: dict[int, list[Annotation]] = defaultdict(list)
    for said, span in zip(history, spans, strict=True):
        for piece in range(*np.searchsorted(edges[:-1], span)):
            histories[piece].append(said)
    pieces = track[np.searchsorted(track.starts, edges[:-1], "right") - 1]
    return replace(pieces, starts=edges[:-1], stops=edges[1:]), dict(histories)


def _overruled(answers: Answers, question: Question, histories: dict[int, History]) -> Answers:
    names = list(answers.names)
    places = {words_of(name): place for place, name in enumerate(names)}
    choices, corrections = answers.choices.copy(), answers.corrections.copy()
    present = answers.present.copy()
    for row, history in histories.items():
        predicted = int(answers.predicted[row])
        if (said := _in_force(history, question, predicted)) is None:
            continue
        place = (
            NONE if said.action is None else places.setdefault(words_of(said.action), len(names))
        )
        if said.action is not None and place == len(names):
            names.append(said.action)
        choices[row], corrections[row] = place, said
        if present.shape[1]:
            _correct_presence(present[row], history, question, predicted)
    return replace(
        answers, names=tuple(names), choices=choices, corrections=corrections, present=present
    )


def _in_force(history: History, question: Question, predicted: int) -> Annotation | None:
    """The correction that gives the answer to this question."""
    ruled_out: frozenset[str] = frozenset()
    for said in reversed(history):
        if said.action is None:
            ruled_out |= question.denied_by(said.among)
            if question.is_ruled_out(predicted, ruled_out):
                return said
        elif (words := words_of(said.action)) not in ruled_out and (
            words in question.places or question.open
        ):
            return said
    return None


def _correct_presence(present: Mask, history: History, question: Question, best: int) -> None:
    """Naming a present action leaves the others. Naming another takes the best one's place."""
    predicted, named = present.copy(), set[str]()
    for said in history:
        words = None if said.action is None else words_of(said.action)
        place = question.places.get(words or "", len(present))
        denied = set(question.denied_by(said.among)) if words is None else named & said.among
        if best != NONE and not predicted[place : place + 1].any():
            denied |= {question.actions[best].words} & said.among
        gone = [question.places[name] for name in denied & question.places.keys()]
        present[[x for x in gone if x < len(present)]] = False
        present[place : place + 1] = True
        named = named - denied | ({words} if words else set())
