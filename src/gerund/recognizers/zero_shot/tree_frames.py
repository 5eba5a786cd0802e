"""The built-in tree on footage. As a photo, any moment in a bedroom reads as "making a bed"."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations
from gerund.model.odds import log_sum_exp
from gerund.recognizers.movement.bridge import bridge
from gerund.recognizers.movement.cues import liveliness
from gerund.recognizers.movement.traits import traits_of
from gerund.recognizers.zero_shot.frames import lately
from gerund.recognizers.zero_shot.logits import Logits
from gerund.recognizers.zero_shot.places import Placed, places
from gerund.recognizers.zero_shot.postures import BASIC
from gerund.recognizers.zero_shot.vocabulary import vocabulary

_AS_PHOTO, _PLACED, _LOCAL = 0.6, 0.6, 0.4
_PLAIN = dict.fromkeys((*BASIC, "walking"), 4.0) | {"running": 2.5}
"""In nats. Captions seldom say "standing", and most of any footage shows no more."""


@dataclass(frozen=True, eq=False)
class TreeFrames:
    actions: Sequence[Action]
    """The tree's, and then any that the user added."""
    as_photos: Callable[[Embeddings], Logits]
    meanings: Embeddings

    def __call__(self, track: Observations) -> Logits:
        """For a track whose movement was stored."""
        photo, (placed, prior) = self.as_photos(track.vectors), _tree()
        own, added = np.hsplit(photo.choice, [len(prior)])
        here, local = placed.here(track.vectors)
        choice = lately(_AS_PHOTO * own + _PLACED * here + _LOCAL * local, track) + prior
        # The added actions keep their odds against the tree as a whole.
        choice += (log_sum_exp(own) - log_sum_exp(choice))[:, None]
        live = liveliness(track)[:, None].astype(np.float32)
        choice = np.hstack([live * choice + (1 - live) * own, added])
        fit = photo.fit + live * bridge().listed
        return Logits(choice + bridge()(track, self._traits), fit, photo.presence)

    @cached_property
    def _traits(self) -> Matrix:
        return traits_of(self.actions, self.meanings)


@cache
def _tree() -> tuple[Placed, Matrix]:
    plain = [_PLAIN.get(action.name, 0) for action in vocabulary()]
    return Placed.of_means(places().tree), np.array(plain, np.float32)
