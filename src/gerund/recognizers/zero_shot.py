"""The default recognizer: actions from their names alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from gerund.encoders.base import Encoder
from gerund.progress import Progress, silent
from gerund.recognizers.base import Arrays, Scorer, Scores, Settings
from gerund.results import Action, Embeddings


@dataclass(frozen=True)
class ZeroShotRecognizer:
    actions: tuple[Action, ...]
    kind: ClassVar[str] = "zero-shot"

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Scorer:
        phrases = [f"a photo of a person {action.words}." for action in actions]
        texts = encoder.encode_phrases(phrases, progress)

        def score(photos: Embeddings) -> Scores:
            cosines = photos @ texts.T
            odds = np.exp(100 * (cosines - cosines.max(axis=1, keepdims=True)))
            independent = 1 / (1 + np.exp(-100 * (cosines - 0.07)))
            return Scores(odds / odds.sum(1, keepdims=True), independent.max(axis=1), independent)

        return score

    def state(self) -> tuple[Settings, Arrays]:
        return {}, {}

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        return cls(actions)
