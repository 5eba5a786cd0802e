"""The likeliest sequence of answers, when changing one's answer has a cost."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Matrix
from gerund.model.observations import Observations
from gerund.recognizers.base import Scores

LONGEST_BLINK = 1.0
"""Seconds of black, as in a fade, that still belong to the segment beside them."""
SWITCH_COST = 0.5
"""In nats × seconds: an action of one second needs odds of about 3 to 1 to interrupt another."""
REFUSAL_COST = 2.0
"""The same for interrupting an action with none of these: people do not vanish mid-shot."""
_REACH = 0.5  # seconds; a longer stretch is still, so its frame holds up to near its ends
_FLOOR = 0.02  # no frame is taken to rule an action out


def smooth(scores: Scores, track: Observations, strictness: float) -> tuple[Matrix, Matrix, Scores]:
    """A track's runs of stretches with one answer: their starts, stops and mean scores."""
    choice = steady_choice(scores, track, strictness)
    changed = (choice[1:] != choice[:-1]) | (track.starts[1:] > track.stops[:-1] + LONGEST_BLINK)
    firsts = np.flatnonzero(np.r_[True, changed])
    lasts = np.r_[firsts[1:], len(choice)] - 1
    means = _means(scores, track.seconds, firsts)
    if means.fits is not None:  # a doubtful run that its neighbours vouch for is answered too
        means = replace(means, fits=np.maximum(means.fits, strictness * (choice[firsts] >= 0)))
    delays = np.r_[0, switch_delays(scores, track, choice), 0]
    starts, stops = track.starts + delays[:-1], track.stops + delays[1:]
    return starts[firsts].round(6), stops[lasts].round(6), means


def steady_choice(scores: Scores, frames: Observations, strictness: float) -> NDArray[np.intp]:
    """(stretches,): each stretch's action, or −1 for none of these, without flicker."""
    choice = _steady(scores.probabilities, frames, SWITCH_COST)
    if scores.fits is None:
        return choice
    # The two columns are equal where `fits` equals the strictness, as for a photo.
    odds = np.stack([(1 - scores.fits) * strictness, scores.fits * (1 - strictness)], axis=1)
    odds /= np.maximum(odds.sum(axis=1, keepdims=True), 1e-12)
    # The low cost keeps a short action in an empty scene; the high one bridges a moment of doubt.
    fitting = _steady(odds, frames, SWITCH_COST) | _steady(odds, frames, REFUSAL_COST)
    return np.where(fitting, choice, -1)


def switch_delays(scores: Scores, frames: Observations, choice: NDArray[np.intp]) -> Matrix:
    """(stretches − 1,): how long after each stretch's stop its action gives way to the next one's.

    A stretch's frame is from its middle, so the switch lies between two frames: where the line
    through the two actions' log-odds crosses zero. A cut, or black, is already in its place.
    """
    logs, steps = np.log(scores.probabilities + _FLOOR), np.arange(len(choice) - 1)
    old, new = choice[:-1], choice[1:]
    before = np.maximum(logs[steps, old] - logs[steps, new], 0) + 1e-9
    after = np.maximum(logs[steps + 1, new] - logs[steps + 1, old], 0) + 1e-9
    reach = np.minimum(frames.seconds, 2 * _REACH) / 2
    delays = (before * reach[1:] - after * reach[:-1]) / (before + after)
    movable = (old != new) & (np.minimum(old, new) >= 0) & (frames.stops[:-1] == frames.starts[1:])
    return np.round(delays * frames.continuity * movable, 3)


def _steady(probabilities: Matrix, frames: Observations, cost: float) -> NDArray[np.intp]:
    evidence = frames.seconds[:, None] * np.log(probabilities + _FLOOR)
    return best_path(evidence, cost * frames.continuity)


def best_path(evidence: Matrix, costs: Matrix) -> NDArray[np.intp]:
    """Viterbi: the path with the most evidence, less `costs[t]` for a switch after step t."""
    steps = len(evidence)
    leaders = np.zeros(steps, np.intp)
    switched = np.zeros(evidence.shape, bool)
    totals = evidence[0]
    for step in range(1, steps):
        leaders[step] = totals.argmax()
        by_switching = totals[leaders[step]] - costs[step - 1]
        switched[step] = by_switching > totals
        totals = np.maximum(totals, by_switching) + evidence[step]

    path = np.full(steps, totals.argmax())
    for step in range(steps - 1, 0, -1):
        path[step - 1] = leaders[step] if switched[step, path[step]] else path[step]
    return path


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
