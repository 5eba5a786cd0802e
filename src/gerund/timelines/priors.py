"""What a verb's attributes add to frames that are scored one by one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gerund.library.frames import Frames
from gerund.recognizers.base import Scores
from gerund.recognizers.motion import speed
from gerund.results import Action, Matrix
from gerund.verbs.schema import VALUES
from gerund.verbs.shipped import predict_attributes

MOTION_WEIGHT = 1.0
"""Nats for each level of a verb's motion attribute, at the speed of a person moving in a room."""
_ORDINARY_SPEED = 0.2
_FASTEST = 1.5  # times that; beyond it the camera is probably what moves


def expected_level(actions: Sequence[Action], group: str, levels: Sequence[str]) -> Matrix:
    """(actions,): each verb's expected place, from 0, among an attribute's ordered values."""
    chances = predict_attributes([action.words for action in actions])
    chances = chances[:, [VALUES.index((group, level)) for level in levels]]
    return chances @ np.arange(len(levels)) / chances.sum(axis=1)


def favour_motion(scores: Scores, frames: Frames, actions: Sequence[Action]) -> Scores:
    """Where the picture moves, favour verbs of motion. A still one keeps a photo's scores."""
    pace = np.minimum(speed(frames) / _ORDINARY_SPEED, _FASTEST)
    energy = expected_level(actions, "motion", ("none", "low", "medium", "high"))
    odds = scores.probabilities * np.exp(MOTION_WEIGHT * np.outer(pace, energy))
    total = scores.probabilities.sum(axis=1) / np.maximum(odds.sum(axis=1), 1e-30)
    return replace(scores, probabilities=odds * total[:, None])
