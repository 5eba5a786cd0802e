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
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.model.observations import Observations
from gerund.model.odds import log_sum_exp, sigmoid, softmax
from gerund.recognizers.movement.bridge import Bridge
from gerund.recognizers.movement.changes import around
from gerund.recognizers.movement.cues import liveliness
from gerund.recognizers.movement.traits import traits_of
from gerund.recognizers.zero_shot.calibration import Terms, Weights, log_odds
from gerund.recognizers.zero_shot.everyday import Everyday
from gerund.recognizers.zero_shot.logits import Logits, both
from gerund.recognizers.zero_shot.phrase_bank import Prototypes, shipped_arrays
from gerund.recognizers.zero_shot.places import ANCHORS, places, read_in
from gerund.recognizers.zero_shot.vocabulary import DATA

FILE = DATA / DEFAULT_SPACE / "frames.json"
ALONGSIDE = {"placed": 1.0, "plain": -1.0, "idle": -0.75, "moved": 0.5, "bias": -1.1}
"""The log odds of an activity that a posture all but hides, such as reading across a room.

Both are true at once, so the activity need only come near the posture's match.
"""
IDLE = "idle.safetensors"
"""Typical frames of people who are doing nothing but a plain posture."""
_MEMORY = 0.75  # seconds either side
_NEARNESS, _SHARPNESS, _SAME = 10, 15, 0.7


@dataclass(frozen=True, slots=True)
class FrameWeights:
    choice: Weights
    bridge: Bridge
    fit: Weights


@cache
def frame_weights() -> FrameWeights:
    stored = json.loads(FILE.read_text("utf-8"))
    return FrameWeights(**stored | {"bridge": Bridge(**stored["bridge"])})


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
        terms["moved"] = weights.bridge(track, self.traits)
        choice: Matrix = lately(log_odds(terms, weights.choice), track) + terms["moved"]
        clear = photo.fit + weights.bridge.listed
        # Plain postures are no rivals of a posture, or of what a dog does.
        fit = clear
        doing = self.listed.human & (not self.postures)
        if doing.any():
            own = log_odds(terms, weights.fit)
            if self.actions[0].group:
                faint = lately(log_odds(terms | {"idle": self._idle}, ALONGSIDE), track)
                choice, own = _or_else(choice, photo.fit, faint), np.maximum(own, faint)
            fit = np.where(doing, both(own, terms["peopled"] + weights.bridge.listed), clear)
        # A slide is a photo, however long it is shown.
        live = liveliness(track)[:, None].astype(np.float32)
        choice = live * choice + (1 - live) * (photo.choice + self.commonness)
        return Logits(choice, live * fit + (1 - live) * photo.fit, photo.presence)

    def terms(self, frames: Embeddings) -> tuple[Terms, Logits]:
        """What speaks for each action, but for movement, and the frames' logits as photos."""
        terms, photo = self.as_photos(frames)
        shares = places().shares(frames)
        placed = places().matches(frames, shares, self._read)
        anywhere = np.full_like(shares, 1 / shares.shape[1])
        plain = places().matches(frames, shares, places().postures)
        return terms | {
            "choice": photo.choice,
            "fit": photo.fit,
            "common": self.commonness,
            # The match of "a person is reading in a bedroom", where the frame shows a bedroom.
            "placed": placed,
            # How much of that comes from naming the right place.
            "local": placed - places().matches(frames, anywhere, self._read),
            # How likely a caption is to say the nearest actions of the built-in tree.
            "said": np.log(self.everyday.said(frames) @ self._nearest),
            # The best match of a plain posture in the same place, unless it is the action itself.
            "plain": log_sum_exp(plain[:, None] + self._unlike),
        }, photo

    @cached_property
    def traits(self) -> Matrix:
        return traits_of(self.actions, self.listed.meanings)

    @cached_property
    def _read(self) -> Matrix:
        """At the first video, so that photos never wait for these phrases."""
        return read_in(ANCHORS, self.actions, self.encoder)

    @cached_property
    def _idle(self) -> Matrix:
        """(actions,): each one's lead where it is absent. "Waving" nearly fits anyone upright."""
        terms, _ = self.terms(shipped_arrays(DEFAULT_SPACE, IDLE)["frames"])
        return np.mean(terms["placed"] - terms["plain"], axis=0)

    @cached_property
    def _nearest(self) -> Matrix:
        return softmax(_NEARNESS * self.listed.meanings @ self.everyday.meanings.T).T

    @cached_property
    def _unlike(self) -> Matrix:
        """(actions, postures), as logs."""
        own, plain = (
            unit((x - places().centre).mean(axis=1)) for x in (self._read, places().postures)
        )
        return np.log(sigmoid(_SHARPNESS * (_SAME - own @ plain.T)))


def _or_else(choice: Matrix, clear: Matrix, faint: Matrix) -> Matrix:
    """Where no action is clear, `choice` goes by which is usual, so `faint` chooses instead."""
    share = sigmoid(clear.max(axis=1, keepdims=True))
    return np.log(share * softmax(choice) + (1 - share) * softmax(faint))
