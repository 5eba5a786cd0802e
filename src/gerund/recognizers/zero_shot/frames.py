"""Names scored on footage, where the scene says less of the action than it does in a photo.

training/frames.py fits the weights.
"""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from gerund.encoders.base import Encoder
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations
from gerund.model.odds import sigmoid, softmax
from gerund.recognizers.movement.bridge import Bridge, bridge
from gerund.recognizers.movement.changes import around
from gerund.recognizers.movement.cues import liveliness
from gerund.recognizers.movement.traits import traits_of
from gerund.recognizers.zero_shot.alongside import Alongside
from gerund.recognizers.zero_shot.calibration import Terms, Weights, log_odds
from gerund.recognizers.zero_shot.everyday import Everyday
from gerund.recognizers.zero_shot.logits import Logits
from gerund.recognizers.zero_shot.phrase_bank import Prototypes
from gerund.recognizers.zero_shot.places import ANCHORS, Placed, read_in
from gerund.recognizers.zero_shot.vocabulary import DATA

FILE = DATA / DEFAULT_SPACE / "frames.json"
_MEMORY = 0.75  # seconds either side
_NEARNESS = 10


@dataclass(frozen=True, slots=True)
class FrameWeights:
    choice: Weights
    bridge: Bridge


@cache
def frame_weights() -> FrameWeights:
    return FrameWeights(json.loads(FILE.read_text("utf-8")), bridge())


def lately(logits: Matrix, track: Observations) -> Matrix:
    """A frame may catch any moment of an action, so its neighbours in the shot count too."""
    return around(logits, track, _MEMORY, track.continuity)


@dataclass(frozen=True, eq=False)
class Frames:
    actions: Sequence[Action]
    encoder: Encoder
    as_photos: Callable[[Embeddings], tuple[Terms, Logits]]
    commonness: Matrix
    listed: Prototypes
    everyday: Everyday
    postures: bool
    """Whether the list asks how someone is placed."""

    def __call__(self, track: Observations, weights: FrameWeights | None = None) -> Logits:
        """For a track whose movement was stored."""
        weights = weights or frame_weights()
        terms, photo = self.terms(track.vectors)
        moved, lift = weights.bridge(track, self.traits), weights.bridge.listed
        choice: Matrix = lately(log_odds(terms, weights.choice), track) + moved
        # A frame that fits the list as a photo still does if the place favours another action.
        fit: Matrix = np.maximum(photo.fit, photo.best_fit[:, None]) + lift
        if self.actions[0].group and not self.postures:
            faint, alone = (lately(x, track) for x in self._alongside(track.vectors, moved))
            # Where no action is clear, the choice goes by which is usual, so the faint ones choose.
            clear = sigmoid(photo.fit.max(axis=1, keepdims=True))
            choice = np.log(clear * softmax(choice) + (1 - clear) * softmax(faint))
            shown = np.minimum(np.minimum(faint, alone), terms["peopled"] + lift)
            fit = np.where(self.listed.human, np.maximum(fit, shown), fit)
        # A slide is a photo, however long it is shown.
        live = liveliness(track)[:, None].astype(np.float32)
        choice = live * choice + (1 - live) * (photo.choice + self.commonness)
        return Logits(choice, live * fit + (1 - live) * photo.fit, photo.presence)

    def terms(self, frames: Embeddings) -> tuple[Terms, Logits]:
        """What speaks for each action, but for movement, and the frames' logits as photos."""
        terms, photo = self.as_photos(frames)
        placed, local = self._placed.here(frames)
        return terms | {
            "choice": photo.choice,
            "common": self.commonness,
            # The match of "a person is reading in a bedroom", where the frame shows a bedroom.
            "placed": placed,
            "local": local,
            # How likely a caption is to say the nearest actions of the built-in tree.
            "said": np.log(self.everyday.said(frames) @ self._nearest),
        }, photo

    @cached_property
    def traits(self) -> Matrix:
        return traits_of(self.actions, self.listed.meanings)

    @cached_property
    def _placed(self) -> Placed:
        """At the first video, so that photos never wait for these phrases."""
        return Placed(read_in(ANCHORS, self.actions, self.encoder))

    @cached_property
    def _nearest(self) -> Matrix:
        return softmax(_NEARNESS * self.listed.meanings @ self.everyday.meanings.T).T

    @cached_property
    def _alongside(self) -> Alongside:
        return Alongside(self._placed)
