"""From the terms of the evidence to log odds. training/calibration.py fits the weights."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gerund.model.arrays import Matrix
from gerund.recognizers.zero_shot.vocabulary import DATA

SCALE = 100
"""From a cosine to a match."""
RECIPE = 2
"""Counts the ways in which releases have scored names. A learned recognizer keeps to its own."""
PLAIN = "plain"
"""In place of a space, for the encoders that have no phrase bank."""

Terms = dict[str, Matrix]
"""Evidence by name, each broadcastable to (photos, actions)."""
Weights = dict[str, float]
"""For terms of the evidence by name, and perhaps a "bias"."""


@dataclass(frozen=True, slots=True)
class Calibration:
    choice: Weights
    """Which of the listed actions a photo shows."""
    fit: Weights
    """That a photo in a mixed folder shows a listed action, were this one its best."""
    presence: Weights
    """That an action is in the photo, perhaps among others."""


def log_odds(terms: Terms, weights: Weights) -> Matrix:
    weighed = (weight * terms[name] for name, weight in weights.items() if name != "bias")
    return sum(weighed, start=np.array(weights.get("bias", 0), np.float32))


def calibration_file(space: str, recipe: int = RECIPE) -> Path:
    return DATA / space / f"calibration-{recipe}.json"


@cache
def calibration(space: str, recipe: int = RECIPE) -> Calibration | None:
    """None if that recipe had no phrase bank for the space."""
    path = calibration_file(space, recipe)
    return Calibration(**json.loads(path.read_text("utf-8"))) if path.is_file() else None
