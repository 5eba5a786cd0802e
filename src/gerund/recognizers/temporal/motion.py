"""The video recognizer that versions 0.1 and 0.2 saved. It is still read, and no longer made."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations
from gerund.model.odds import softmax
from gerund.recognizers.base import Arrays, Scores, Settings
from gerund.recognizers.movement.changes import features
from gerund.recognizers.zero_shot.calibration import SCALE
from gerund.recognizers.zero_shot.recognizer import name_scorer
from gerund.recognizers.zero_shot.wording import DESCRIBED, phrase
from gerund.system.progress import Progress, silent

_FLOOR = 1e-3  # the names alone never rule an action out
_PROMPT = "a photo of a person {}."

NameLogits = Callable[[Embeddings], Matrix]
"""To (frames, actions + 1) log-probabilities. The last column is none of these."""


def _read_names(actions: Sequence[Action], encoder: Encoder, progress: Progress) -> NameLogits:
    """What the actions' names say, as the start for learning."""
    default = name_scorer(actions, encoder, progress, recipe=1)
    # These weights were learned over a prior by which a longer list is likelier to fit.
    prior = min(len(actions) ** 0.6, 6.0)
    # One plain prompt is less sure of itself than the default scores, and so easier to correct.
    phrases = [phrase(DESCRIBED if action.description else _PROMPT, action) for action in actions]
    texts = encoder.encode_phrases(phrases, progress)

    def read(vectors: Embeddings) -> Matrix:
        fits = default.logits(vectors).scores().fits
        assert fits is not None
        fits = prior * fits / (prior * fits + 1 - fits)
        shown = softmax(SCALE * vectors @ texts.T) * fits[:, None]
        return np.log(np.c_[shown, np.maximum(1 - shown.sum(axis=1), 0)] + _FLOOR)

    return read


@dataclass(frozen=True, eq=False)
class MotionRecognizer:
    """logits = trust · (the names' log-probabilities) + features · weights + bias."""

    actions: tuple[Action, ...]
    weights: Matrix
    """(features, actions + 1)"""
    bias: Matrix
    trust: float
    kind: ClassVar[str] = "motion"

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> "MotionScorer":
        """An action that was not learned is scored by its name alone."""
        learned = {action.words: column for column, action in enumerate(self.actions)}
        columns = [*(learned.get(action.words, -1) for action in actions), len(self.actions)]
        return MotionScorer(
            _read_names(actions, encoder, progress),
            np.pad(self.weights, ((0, 0), (0, 1)))[:, columns],
            np.pad(self.bias, (0, 1))[columns],
            self.trust,
        )

    def state(self) -> tuple[Settings, Arrays]:
        return {"trust": self.trust}, {"weights": self.weights, "bias": self.bias}

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        weights, bias = arrays["weights"], arrays["bias"]
        if weights.shape[1:] != bias.shape or len(bias) != len(actions) + 1:
            raise ValueError("its weights do not match its actions")
        return cls(actions, weights, bias, float(settings["trust"]))


@dataclass(frozen=True, eq=False)
class MotionScorer:
    by_name: NameLogits
    weights: Matrix
    bias: Matrix
    trust: float

    def __call__(self, seen: Observations) -> Scores:
        """A still is a picture that does not change."""
        blocks = features(seen) if seen.timed else [seen.vectors]
        logits, row = self.trust * self.by_name(seen.vectors) + self.bias, 0
        for block in blocks:
            logits += block @ self.weights[row : (row := row + block.shape[1])]
        return Scores(softmax(logits[:, :-1]), 1 - softmax(logits)[:, -1])
