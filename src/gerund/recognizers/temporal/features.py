"""A track's stretches as points, between which the video learner measures distances."""

import numpy as np

from gerund.media.movement import Movement
from gerund.model.arrays import Matrix
from gerund.model.observations import Observations
from gerund.recognizers.movement.changes import around
from gerund.recognizers.movement.cues import cues, eased, held

_CONTEXT = 2.0  # seconds either side


def appearance(track: Observations) -> Matrix:
    """(stretches, 2 × dim): each stretch's vector, and the mean of those around it."""
    context = around(track.vectors, track, _CONTEXT) if track.timed else track.vectors
    return 0.7 * np.hstack([track.vectors, context])


def movement(track: Observations) -> Matrix:
    """(stretches, columns): each stretch's movement, its neighbours', and the mean around it."""
    moved = Movement(*track.movement.T)
    speeds = (moved.speed, moved.across, moved.upright, moved.down, moved.camera, moved.tilt)
    own = np.column_stack(
        [
            cues(track),
            *map(eased, (*speeds, moved.unevenness)),
            eased(moved.area, 0.01),
            eased(moved.speed / (moved.height + 0.05), 0.3),  # for someone near or far alike
            *(
                held(x, track)
                for x in (5 * moved.level - 2.5, 5 * moved.top - 1.5, 10 * moved.height)
            ),
        ]
    ).astype(np.float32)
    step = track.continuity[:, None] * np.diff(own, axis=0)
    before, after = np.r_[own[:1], own[1:] - step], np.r_[own[:-1] + step, own[-1:]]
    return np.hstack([0.05 * own, 0.03 * before, 0.03 * after, 0.05 * around(own, track, _CONTEXT)])
