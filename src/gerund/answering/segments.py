"""A video's frames to segments, and to one answer for the whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gerund.answering.deciding import STRICTNESS, decide
from gerund.answering.smoothing import steady_choice, switch_delays
from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.frames import Frames
from gerund.model.result import Result, Scored, Segment
from gerund.model.trees import Node
from gerund.recognizers.base import Scorer, Scores, shown_scores
from gerund.recognizers.temporal.motion import MotionScorer
from gerund.recognizers.temporal.priors import score_with_priors

LONGEST_BLINK = 1.0
"""Seconds of black, as in a fade, that still belong to the segment beside them."""


@dataclass(frozen=True, slots=True)
class Timeline:
    """Runs of stretches with one answer."""

    starts: Matrix
    stops: Matrix
    scores: Scores
    """A row a run: its stretches' scores, averaged over time."""


def build_timeline(
    frames: Frames, scorer: Scorer, actions: Sequence[Action], strictness: float = STRICTNESS
) -> Timeline:
    """Group at least one stretch into runs."""
    if isinstance(scorer, MotionScorer):
        scores = scorer.over_time(frames)
    else:
        scores = score_with_priors(scorer, frames, actions)
    choice = steady_choice(scores, frames, strictness)
    changed = (choice[1:] != choice[:-1]) | (frames.starts[1:] > frames.stops[:-1] + LONGEST_BLINK)
    firsts = np.flatnonzero(np.r_[True, changed])
    lasts = np.r_[firsts[1:], len(choice)] - 1
    means = _means(scores, frames.seconds, firsts)
    if means.fits is not None:  # a doubtful run that its neighbours vouch for is answered too
        means = replace(means, fits=np.maximum(means.fits, strictness * (choice[firsts] >= 0)))
    delays = np.r_[0, switch_delays(scores, frames, choice), 0]
    starts, stops = frames.starts + delays[:-1], frames.stops + delays[1:]
    return Timeline(starts[firsts].round(6), stops[lasts].round(6), means)


def describe_video(
    frames: Frames,
    scorer: Scorer,
    actions: Sequence[Action],
    *,
    top: int = 5,
    strictness: float = STRICTNESS,
    multi: bool = False,
    tree: Node | None = None,
) -> Result:
    """The whole video's answer, and segments that cover it from 0 to its end. It has no path."""
    if not len(frames.starts):
        return Result(
            actions=tuple(Scored(action.name, 0.0) for action in actions[:top]),
            segments=(Segment(0.0, frames.end, None, 1.0),),
            warning=frames.warning or "the picture is black throughout",
        )
    timeline = build_timeline(frames, scorer, actions, strictness)
    segments = answer(timeline, actions, strictness, tree)

    # A video is about what happens in it, however long it also shows an empty room.
    answered = np.array([segment.action is not None for segment in segments])
    weights = np.maximum(timeline.stops - timeline.starts, 1e-3) * (answered | ~answered.any())
    overall = _means(timeline.scores, weights, np.array([0]))
    if multi:  # an action is present if any one run shows it
        # Not the shown scores where there are raw ones, as `decide` adds its prior to them.
        raw = timeline.scores.independent
        own = shown_scores(timeline.scores) if raw is None else raw
        overall = replace(overall, independent=own.max(axis=0, keepdims=True))
    (result,) = decide(overall, actions, top=top, strictness=strictness, multi=multi, tree=tree)
    return replace(result, segments=cover(segments, frames.end), warning=frames.warning)


def answer(
    timeline: Timeline,
    actions: Sequence[Action],
    strictness: float = STRICTNESS,
    tree: Node | None = None,
) -> list[Segment]:
    """A segment for each run, decided as a photo is."""
    results = decide(timeline.scores, actions, top=1, strictness=strictness, tree=tree)
    fits = np.ones(len(results)) if timeline.scores.fits is None else timeline.scores.fits
    segments = []
    for start, stop, result, fit in zip(
        timeline.starts, timeline.stops, results, fits, strict=True
    ):
        assert result.actions is not None
        score = 1 - fit if result.action is None else result.score or result.actions[0].score
        segments.append(Segment(float(start), float(stop), result.action, float(score)))
    return segments


def cover(segments: Sequence[Segment], end: float) -> tuple[Segment, ...]:
    """Fill the black gaps from 0 to `end`, and join neighbours that have the same answer."""
    first = segments[0]
    black_start = first.start > LONGEST_BLINK
    parts = (
        [Segment(0.0, first.start, None, 1.0), first]
        if black_start
        else [replace(first, start=0.0)]
    )
    filled = []
    for part, following in pairwise([*parts, *segments[1:], Segment(end, end, None, 1.0)]):
        if following.start - part.end > LONGEST_BLINK:
            filled += [part, Segment(part.end, following.start, None, 1.0)]
        else:
            filled.append(replace(part, end=following.start))

    joined = filled[:1]
    for part in filled[1:]:
        if part.action != joined[-1].action:
            joined.append(part)
            continue
        last = joined.pop()
        share = (part.end - part.start) / max(part.end - last.start, 1e-9)
        joined.append(
            replace(last, end=part.end, score=last.score + share * (part.score - last.score))
        )
    return tuple(joined)


def _means(scores: Scores, weights: Matrix, firsts: NDArray[np.intp]) -> Scores:
    """Weighted means of the rows from each of `firsts` up to the next."""
    weights = np.asarray(weights, np.float64) + 1e-9

    def mean(values: Matrix, by: Matrix) -> Matrix:
        return (np.add.reduceat(values.T * by, firsts, axis=-1) / np.add.reduceat(by, firsts)).T

    fits, independent = scores.fits, scores.independent
    return Scores(
        # A frame that fits no action has no say in which one it is.
        mean(scores.probabilities, weights if fits is None else weights * (fits + 1e-9)),
        None if fits is None else mean(fits, weights),
        None if independent is None else mean(independent, weights),
    )
