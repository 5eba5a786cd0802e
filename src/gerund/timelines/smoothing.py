"""The likeliest sequence of answers, when changing one's answer has a cost."""

import numpy as np
from numpy.typing import NDArray

from gerund.library.frames import Frames
from gerund.results import Matrix

SWITCH_COST = 0.5
"""In nats × seconds: an action of one second needs odds of 2.7 to 1 to interrupt another."""
_FLOOR = 1e-3  # no frame is taken to rule an action out


def steady_choice(probabilities: Matrix, frames: Frames) -> NDArray[np.intp]:
    """(stretches,): a column of (stretches, choices) for each stretch, without flicker."""
    evidence = frames.seconds[:, None] * np.log(probabilities + _FLOOR)
    return best_path(evidence, SWITCH_COST * frames.continuity)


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
