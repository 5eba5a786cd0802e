"""What a track's stored movement shows, on scales that suit a linear model."""

from typing import NamedTuple

import numpy as np

from gerund.media.movement import Movement
from gerund.model.arrays import Mask, Matrix
from gerund.model.observations import Observations

_SLOW, _QUICK = 0.05, 0.3  # picture sides a second: about a stroll across a room, and a fall
_SWAY = 0.02  # a net speed that is no more than swaying
_DEEPEST = 0.15  # picture sides: from standing to lying, as flow sees it
_MEMORY = 30.0  # seconds
_SOMEONE = 0.005  # of the picture


class Cues(NamedTuple):
    """Each is (stretches,)."""

    quick: Matrix
    travelling: Matrix
    dropping: Matrix
    rising: Matrix
    lowered: Matrix
    """How far the subject has sunk and not risen again."""
    wide: Matrix
    """How much wider than tall the subject was when it last moved."""


def eased(values: Matrix, scale: float = _SLOW) -> Matrix:
    """Linear up to about `scale`, and logarithmic beyond."""
    return np.arcsinh(values / scale)


def cues(track: Observations) -> Matrix:
    """(stretches, cues), for a track whose movement was stored."""
    moved = Movement(*track.movement.T)
    wide = np.log((moved.width + 0.02) / (moved.height + 0.02))
    found = Cues(
        quick=3 * eased(moved.speed + moved.camera, _QUICK),
        # A camera that moves is usually following someone.
        travelling=eased(np.abs(moved.right) + moved.camera + np.abs(moved.zoom)),
        dropping=eased(moved.fastest_drop),
        rising=eased(moved.fastest_rise),
        lowered=_depth(track) / _DEEPEST,
        wide=2 * held(wide, track),
    )
    return np.stack(found, axis=1, dtype=np.float32)


def liveliness(track: Observations) -> Matrix:
    """(stretches,): 1 in a shot where something moves, and 0 in a slide or a frozen picture.

    A photo of a runner, shown for some seconds, is no evidence that nobody runs.
    """
    firsts = np.flatnonzero(np.r_[True, ~_same_shot(track)])
    most = np.maximum.reduceat(Movement(*track.movement.T).area, firsts)
    return np.repeat(np.minimum(most / _SOMEONE, 1), np.diff([*firsts, len(track)]))


def held(values: Matrix, track: Observations) -> Matrix:
    """Values of the moving part, each kept through the stillness that follows it."""
    present = np.minimum(Movement(*track.movement.T).area / _SOMEONE, 1)
    kept = (1 - present) * np.r_[0, _same_shot(track)]
    result, last = np.zeros(len(track)), 0.0
    for t, (new, share) in enumerate(zip((present * values).tolist(), kept.tolist(), strict=True)):
        result[t] = last = new + share * last
    return result


def _depth(track: Observations) -> Matrix:
    down, seconds = Movement(*track.movement.T).down, np.minimum(track.seconds, 1.5)
    steps = np.sign(down) * np.maximum(np.abs(down) - _SWAY, 0) * seconds
    # Only time in movement makes it fade: someone who lies still stays down.
    kept = np.exp(-seconds / _MEMORY) * np.r_[0, _same_shot(track)]
    depths, before = np.zeros(len(track)), 0.0
    for t, (step, share) in enumerate(zip(steps.tolist(), kept.tolist(), strict=True)):
        after = min(max(share * before + step, 0), _DEEPEST)
        depths[t], before = (share * before + after) / 2, after
    return depths


def _same_shot(track: Observations) -> Mask:
    return track.continuity > 0.25
