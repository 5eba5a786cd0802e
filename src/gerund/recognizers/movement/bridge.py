"""How much a stretch's movement speaks for an action with given traits.

training/frames.py fits the weights. None belongs to any one action.
"""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gerund.model.arrays import Matrix
from gerund.model.observations import Observations
from gerund.recognizers.movement.cues import Cues, cues, liveliness
from gerund.recognizers.movement.traits import TRAITS

FILE = Path(__file__).parent / "data" / "bridge.json"
MOST = 5.0
"""Nats by which movement can lift or lower an action, so that a plain sight outweighs it."""


@dataclass(frozen=True, slots=True)
class Bridge:
    weights: dict[str, dict[str, float]]
    """By cue, then trait."""
    usual: dict[str, float]
    """The value at which each cue says nothing."""
    listed: float = 0.0
    """Nats added to the odds that footage shows a listed action. Frames match names weakly."""

    def evidence(self, track: Observations) -> Matrix:
        """(stretches, cues)"""
        usual = np.array([self.usual[cue] for cue in Cues._fields], np.float32)
        return liveliness(track)[:, None] * (cues(track) - usual)

    def __call__(self, track: Observations, traits: Matrix) -> Matrix:
        """(stretches, actions) of nats."""
        return self.nats(self.evidence(track), traits)

    def nats(self, evidence: Matrix, traits: Matrix) -> Matrix:
        table = [[self.weights.get(cue, {}).get(x, 0) for x in TRAITS] for cue in Cues._fields]
        nats = evidence @ np.array(table, evidence.dtype) @ (traits - 0.5).T
        return MOST * np.tanh(nats / MOST)


@cache
def bridge() -> Bridge:
    return Bridge(**json.loads(FILE.read_text("utf-8")))
