"""The default recognizer: actions from their names alone."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from gerund.encoders.base import Encoder
from gerund.encoders.pretrained import DEFAULT_SPACE
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations
from gerund.model.odds import sigmoid, softmax
from gerund.recognizers.base import Arrays, Scores, Settings
from gerund.recognizers.temporal.priors import over_time
from gerund.recognizers.zero_shot.calibration import (
    SCALE,
    Calibration,
    Evidence,
    calibration,
    log_odds,
)
from gerund.recognizers.zero_shot.phrase_bank import blend, phrase_bank
from gerund.recognizers.zero_shot.wording import DESCRIBED, TEMPLATES, encode_actions
from gerund.system.progress import Progress, silent

ANYTHING = ("a person", "some people", "a place", "a room", "an object", "an animal", "some text")
"""Stands in for the phrase bank with other encoders."""


@dataclass(frozen=True, slots=True)
class Logits:
    """`Scores` before they are probabilities, so that other evidence can be added."""

    choice: Matrix
    """(photos, actions): which of the listed actions, up to a constant for each photo."""
    fit: Matrix
    """(photos, actions): the log odds that a photo fits the list, were this action its best."""
    presence: Matrix
    """(photos, actions): the log odds of each action, whatever else the photo shows."""

    def __getitem__(self, photos: np.ndarray) -> "Logits":
        return Logits(self.choice[photos], self.fit[photos], self.presence[photos])

    @staticmethod
    def joined(parts: Sequence["Logits"]) -> "Logits":
        columns = zip(*((part.choice, part.fit, part.presence) for part in parts), strict=True)
        return Logits(*map(np.concatenate, columns))

    def scores(self) -> Scores:
        best = self.choice.argmax(axis=1, keepdims=True)
        fit = np.take_along_axis(self.fit, best, axis=1)[:, 0]
        return Scores(softmax(self.choice), sigmoid(fit), sigmoid(self.presence))


@dataclass(frozen=True, slots=True)
class NameScorer:
    logits: Callable[[Embeddings], Logits]
    commonness: Matrix
    """(actions,): a log prior for unselected footage. Scores take all actions as equally likely."""
    actions: tuple[Action, ...] = ()

    def __call__(self, seen: Observations) -> Scores:
        return self.over_time(self.logits(seen.vectors).scores(), seen)

    def over_time(self, scores: Scores, seen: Observations) -> Scores:
        """With this list's priors for video, which a scorer that builds on this one keeps."""
        return over_time(scores, seen, self.actions, self.commonness)


@dataclass(frozen=True)
class ZeroShotRecognizer:
    actions: tuple[Action, ...]
    kind: ClassVar[str] = "zero-shot"

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> NameScorer:
        if encoder.space != DEFAULT_SPACE:
            return _uncalibrated_scorer(actions, encoder, progress)
        bank = phrase_bank()
        listed = bank.prototypes(actions, encoder, progress)
        evidence = Evidence(listed, bank.background, bank.person)
        return replace(calibrated_scorer(evidence, calibration()), actions=tuple(actions))

    def state(self) -> tuple[Settings, Arrays]:
        return {}, {}

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        return cls(actions)


def calibrated_scorer(evidence: Evidence, weights: Calibration) -> NameScorer:
    # Where a list draws fine distinctions, a lead of the same size is less often right.
    sharpness = weights.sharpness * float(np.exp(-min(evidence.crowding.mean(), 1) / 2))

    def read(photos: Embeddings) -> Logits:
        terms = evidence(photos)
        # Actions that are alike share one prior, so listing more of a kind does not favour it.
        choice = sharpness * (terms["match"] - evidence.crowding)
        return Logits(choice, log_odds(terms, weights.fit), log_odds(terms, weights.presence))

    return NameScorer(read, sharpness * (evidence.breadth - evidence.breadth.mean()))


def _uncalibrated_scorer(
    actions: Sequence[Action], encoder: Encoder, progress: Progress
) -> NameScorer:
    texts = encode_actions(actions, TEMPLATES, encoder, progress)
    if own := [row for row, action in enumerate(actions) if action.description]:
        described = encode_actions([actions[i] for i in own], [DESCRIBED], encoder, progress)
        texts[own] = blend(texts[own], described)
    anything = encoder.encode_phrases([f"a photo of {thing}." for thing in ANYTHING], progress)
    logging.getLogger("gerund").info(
        "Scores are calibrated for the default encoder only. `gerund eval` shows how far to trust "
        "them with %s.",
        encoder.name,
    )

    def read(photos: Embeddings) -> Logits:
        match = SCALE * photos @ texts.T
        lead = match - SCALE * (photos @ anything.T).max(axis=1, keepdims=True)
        return Logits(match, lead, lead)

    return NameScorer(read, np.zeros(len(actions)), tuple(actions))
