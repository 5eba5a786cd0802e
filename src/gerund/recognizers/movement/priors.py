"""What time adds to the scores of frames that were scored one by one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations
from gerund.recognizers.base import Scores
from gerund.recognizers.movement.bridge import bridge
from gerund.recognizers.movement.changes import speed
from gerund.recognizers.movement.cues import liveliness
from gerund.recognizers.movement.traits import attributes_of, traits_of


def over_time(
    scores: Scores,
    seen: Observations,
    actions: Sequence[Action],
    commonness: Matrix | float = 0.0,
    meanings: Embeddings | None = None,
    lifted: bool = True,
) -> Scores:
    """In a track, favour common actions, and those that move as the picture does.

    Scores that already take the list to be likely are not `lifted`.
    """
    if not seen.timed:
        return scores
    # A photo was taken for what it shows. A frame is any moment, and most show plain actions.
    if seen.movement.size:
        prior = commonness + bridge()(seen, traits_of(actions, meanings))
        lift = np.exp(lifted * bridge().listed * liveliness(seen))
    else:
        prior = commonness + _without_movement(seen, tuple(actions))
        lift = np.exp(lifted * bridge().listed)
    if (fits := scores.fits) is not None:
        scores = replace(scores, fits=lift * fits / (lift * fits + 1 - fits))
    odds = scores.probabilities * np.exp(prior, dtype=np.float32)
    total = scores.probabilities.sum(axis=1) / np.maximum(odds.sum(axis=1), 1e-30)
    return replace(scores, probabilities=odds * total[:, None])


def _without_movement(seen: Observations, actions: tuple[Action, ...]) -> Matrix:
    """The prior of version 0.2, whose stored videos have vectors alone and keep their answers.

    A verb gains 2 nats a level of its motion attribute where the vector moves as in a lived-in
    room, and at most 1.5 times that, beyond which the camera is probably what moves.
    """
    from gerund.verbs.schema import VALUES

    levels = [VALUES.index(("motion", level)) for level in ("none", "low", "medium", "high")]
    chances = attributes_of(actions)[:, levels]
    energy = chances @ np.arange(len(levels)) / chances.sum(axis=1)
    return 2 * np.outer(np.minimum(speed(seen) / 0.2, 1.5), energy)
