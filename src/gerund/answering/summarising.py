"""From the columns of answers to results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from gerund.model.answers import NONE, Answers
from gerund.model.arrays import Mask, Matrix
from gerund.model.hierarchy import Hierarchy
from gerund.model.observations import SCENE
from gerund.model.people import People
from gerund.model.result import Result, Scored, Segment, Sighting


def of_stills(
    answers: Answers, hierarchy: Hierarchy, top: int | None, paths: Sequence[str | None] = ()
) -> list[Result]:
    """A result for each row."""
    name_at, multi = answers.names.__getitem__, answers.present.shape[1] > 0
    order = np.argsort(-answers.scores, axis=1, kind="stable")[:, :top]
    rows = zip(
        order.tolist(),
        np.take_along_axis(answers.scores, order, 1).tolist(),
        answers.choices.tolist(),
        answers.answer_scores.tolist(),
        answers.corrected.tolist(),
        answers.scores,
        strict=True,
    )
    results, lineage = [], cache(hierarchy.lineage)
    for row, (places, scores, choice, score, corrected, every) in enumerate(rows):
        listed_first = choice == NONE or (places[:1] == [choice] and scores[0] == score)
        result = Result(
            paths[row] if paths else None,
            action=answers.name(choice),
            actions=tuple(map(Scored, map(name_at, places), scores)) if places else (),
            present=_present(answers, row) if multi else None,
            score=score if corrected or not listed_first else None,
            corrected=corrected or None,
            lineage=lineage(choice),
            scores=every,
        )
        results.append(result)
    return results


def of_track(answers: Answers, hierarchy: Hierarchy, top: int | None) -> Result:
    """One answer for the whole, and the segments. Its `actions` are the recognizer's own."""
    seconds = np.maximum(answers.stops - answers.starts, 1e-9)
    multi = answers.present.shape[1] > 0
    scores = _mean(answers.scores, seconds, answers.predicted != NONE)
    if multi:  # An action is present if any one segment shows it.
        scores = answers.scores.max(axis=0)
    choice, weight = _main_action(answers, seconds)
    as_predicted = choice == scores.argmax() and (answers.choices == answers.predicted).all()
    whole = replace(
        answers[:1],
        scores=scores[None],
        present=answers.present.max(axis=0)[None],
        choices=np.array([choice]),
        certainty=np.array([scores.max() if as_predicted else weight]),
        corrections=np.array([None]),
    )
    [result] = of_stills(whole, hierarchy, top)
    corrected = bool(answers.corrected.any()) or None
    return replace(result, segments=segments(answers), corrected=corrected)


def _main_action(answers: Answers, seconds: Matrix) -> tuple[int, float]:
    """Of the segments' actions, the likeliest over the answered time, and its mean score.

    A correction is certain where it overrules. One that confirms changes nothing.
    """
    answered = answers.choices != NONE
    if not answered.any():
        return NONE, 0.0
    kept = answers.choices == answers.predicted
    votes = np.zeros((len(answers), len(answers.names)))
    votes[kept, : answers.scores.shape[1]] = answers.scores[kept]
    votes[answered, answers.choices[answered]] = np.where(kept, answers.certainty, 1)[answered]
    candidates = np.flatnonzero(np.bincount(answers.choices[answered]))
    weights = _mean(votes[:, candidates], seconds, answered)
    return int(candidates[weights.argmax()]), float(weights.max())


def _mean(scores: Matrix, seconds: Matrix, answered: Mask) -> Matrix:
    """A video is about what happens in it, however long it also shows an empty room."""
    weights = seconds * (answered | ~answered.any())
    return np.minimum(weights @ scores / weights.sum(), 1)


def segments(answers: Answers) -> tuple[Segment, ...]:
    """Neighbours with one answer as one segment. A person's run from their first to their last."""
    if answers.subjects[0] != SCENE:
        there = np.flatnonzero(answers.scores.any(axis=1) | (answers.choices != NONE))
        answers = answers[there[0] : there[-1] + 1] if len(there) else answers
    return tuple(segment for segment, _ in bouts(answers, apart=False))


def bouts(answers: Answers, apart: bool = True) -> list[tuple[Segment, int]]:
    """Runs of one answer, each with its first row. `apart` keeps the user's from Gerund's."""
    keys = 2 * answers.choices + apart * answers.corrected
    firsts = np.flatnonzero(np.r_[True, keys[1:] != keys[:-1]])
    seconds = answers.stops - answers.starts + 1e-12
    scores = np.add.reduceat(seconds * answers.answer_scores, firsts)
    scores = np.minimum(scores / np.add.reduceat(seconds, firsts), 1)
    stops = answers.stops[np.r_[firsts[1:], 0] - 1]
    columns = (firsts, answers.starts[firsts], stops, answers.choices[firsts], scores)
    return [
        (Segment(start, stop, answers.name(choice), score), first)
        for first, start, stop, choice, score in zip(*(x.tolist() for x in columns), strict=True)
    ]


def _present(answers: Answers, row: int) -> tuple[str, ...]:
    places = np.flatnonzero(answers.present[row])
    places = places[np.argsort(-answers.scores[row, places], kind="stable")]
    every = dict.fromkeys([int(answers.choices[row]), *places.tolist()])
    return tuple(answers.names[place] for place in every if place != NONE)


def of_groups(groups: Mapping[str, Result], path: str | None = None) -> Result:
    """The first group's result, with every group's beside it if the list has groups."""
    first = next(iter(groups.values()))
    return replace(first, path=path, groups=dict(groups)) if any(groups) else first


def with_people(scene: Result, people: People, results: list[Result]) -> Result:
    """`results` has one for each track."""
    placed = []
    for track, result in zip(people.tracks, results, strict=True):
        boxes = list(map(tuple, np.round(track.boxes.astype(float), 5).tolist()))
        if scene.segments is None:
            placed.append(replace(result, person=track.person, box=boxes[0]))
        else:
            times = np.round(track.times.astype(float), 6).tolist()
            path = tuple(map(Sighting, times, boxes))
            placed.append(replace(result, person=track.person, track=path))
    return replace(scene, people=tuple(placed), people_left_out=people.left_out or None)
