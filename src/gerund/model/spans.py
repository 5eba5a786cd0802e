"""Labelled stretches of one video, which may overlap and need not cover it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gerund.model.actions import Action, words_of
from gerund.model.annotations import Annotation
from gerund.model.arrays import Matrix
from gerund.model.observations import Observations


@dataclass(frozen=True, slots=True)
class Span:
    start: float
    end: float
    action: int
    """Its place in the action list."""


def spans_of(labels: Sequence[Annotation], actions: Sequence[Action]) -> list[Span]:
    """The timed labels that name one of the actions."""
    places = {action.words: place for place, action in enumerate(actions)}
    return [
        Span(label.start or 0.0, label.end or 0.0, places[words])
        for label in labels
        if (words := words_of(label.action or "")) in places
    ]


def pieces(
    spans: Sequence[Span], edges: Sequence[float] | Matrix, actions: int
) -> tuple[Matrix, Matrix, NDArray[np.bool_]]:
    """Cut time at `edges` and at the labels' ends: middles, seconds, (pieces, actions) truth."""
    cuts = np.unique(np.r_[edges, [time for span in spans for time in (span.start, span.end)]])
    true = np.zeros((len(cuts) - 1, actions), bool)
    for span in spans:
        first, last = np.searchsorted(cuts, (span.start, span.end))
        true[first:last, span.action] = True
    return (cuts[:-1] + cuts[1:]) / 2, np.diff(cuts), true


def shares(frames: Observations, spans: Sequence[Span], actions: int) -> Matrix:
    """(stretches, actions): the part of each stretch that is each action's. Overlaps split it."""
    middles, seconds, true = pieces(spans, np.r_[frames.starts, frames.stops], actions)
    owner = np.searchsorted(frames.starts, middles) - 1
    seen = (owner >= 0) & (middles < frames.stops[owner])
    split = true * (seconds / np.maximum(true.sum(axis=1), 1))[:, None]
    totals = np.zeros((len(frames.starts), actions))
    np.add.at(totals, owner[seen], split[seen])
    return totals / np.maximum(frames.seconds, 1e-9)[:, None]


def joined(spans: Sequence[Span]) -> list[Span]:
    """One span for each unbroken run of an action, however many rows it was written in."""
    runs: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.action, span.start)):
        if runs and runs[-1].action == span.action and span.start <= runs[-1].end:
            last = runs.pop()
            span = Span(last.start, max(last.end, span.end), span.action)
        runs.append(span)
    return runs
