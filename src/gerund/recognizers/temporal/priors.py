"""What is known of the actions beforehand, for frames that are scored one by one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.observations import Observations
from gerund.recognizers.base import Scores
from gerund.recognizers.movement.changes import speed

COMMONNESS_WEIGHT = 1.0
MOTION_WEIGHT = 2.0
"""Nats for each level of a verb's motion attribute, at the speed of a person moving in a room."""
_ORDINARY_SPEED = 0.2
_FASTEST = 1.5  # times that; beyond it the camera is probably what moves


@lru_cache(maxsize=4)  # every video of a run asks the same
def expected_level(actions: tuple[Action, ...], group: str, levels: tuple[str, ...]) -> Matrix:
    """(actions,): each verb's expected place, from 0, among an attribute's ordered values."""
    from gerund.verbs.schema import VALUES
    from gerund.verbs.shipped import predict_attributes

    chances = predict_attributes([action.words for action in actions])
    chances = chances[:, [VALUES.index((group, level)) for level in levels]]
    return chances @ np.arange(len(levels)) / chances.sum(axis=1)


def over_time(
    scores: Scores, seen: Observations, actions: Sequence[Action], commonness: Matrix | float = 0.0
) -> Scores:
    """In a track, favour common actions, and verbs of motion where the picture moves."""
    if not seen.timed:
        return scores
    pace = np.minimum(speed(seen) / _ORDINARY_SPEED, _FASTEST)
    energy = expected_level(tuple(actions), "motion", ("none", "low", "medium", "high"))
    # A photo was taken for what it shows. A frame is any moment, and most show plain actions.
    prior = MOTION_WEIGHT * np.outer(pace, energy) + COMMONNESS_WEIGHT * commonness
    odds = scores.probabilities * np.exp(prior)
    total = scores.probabilities.sum(axis=1) / np.maximum(odds.sum(axis=1), 1e-30)
    return replace(scores, probabilities=odds * total[:, None])
