"""What is known of the actions beforehand, for frames that are scored one by one."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.frames import Frames
from gerund.recognizers.base import Scorer, Scores
from gerund.recognizers.temporal.motion import speed
from gerund.recognizers.zero_shot.recognizer import NameScorer
from gerund.verbs.schema import VALUES
from gerund.verbs.shipped import predict_attributes

COMMONNESS_WEIGHT = 1.0
MOTION_WEIGHT = 2.0
"""Nats for each level of a verb's motion attribute, at the speed of a person moving in a room."""
_ORDINARY_SPEED = 0.2
_FASTEST = 1.5  # times that; beyond it the camera is probably what moves


@lru_cache(maxsize=4)  # every video of a run asks the same
def expected_level(actions: tuple[Action, ...], group: str, levels: tuple[str, ...]) -> Matrix:
    """(actions,): each verb's expected place, from 0, among an attribute's ordered values."""
    chances = predict_attributes([action.words for action in actions])
    chances = chances[:, [VALUES.index((group, level)) for level in levels]]
    return chances @ np.arange(len(levels)) / chances.sum(axis=1)


def score_with_priors(scorer: Scorer, frames: Frames, actions: Sequence[Action]) -> Scores:
    """Favour common actions, and verbs of motion where the picture moves."""
    scores = scorer(frames.vectors)
    pace = np.minimum(speed(frames) / _ORDINARY_SPEED, _FASTEST)
    energy = expected_level(tuple(actions), "motion", ("none", "low", "medium", "high"))
    prior = MOTION_WEIGHT * np.outer(pace, energy)
    if isinstance(scorer, NameScorer):
        # A photo was taken for what it shows. A frame is any moment, and most show plain actions.
        prior += COMMONNESS_WEIGHT * scorer.commonness
    odds = scores.probabilities * np.exp(prior)
    total = scores.probabilities.sum(axis=1) / np.maximum(odds.sum(axis=1), 1e-30)
    return replace(scores, probabilities=odds * total[:, None])
