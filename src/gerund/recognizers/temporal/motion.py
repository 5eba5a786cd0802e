"""Actions learned from labelled stretches of video: from what frames show, and how they change."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from gerund.encoders.base import Encoder
from gerund.model.actions import Action, words_of
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.labelled import Labelled
from gerund.model.observations import Observations
from gerund.model.odds import softmax
from gerund.model.spans import shares, spans_of
from gerund.recognizers.base import Arrays, Scores, Settings
from gerund.recognizers.movement.changes import features
from gerund.recognizers.zero_shot.calibration import SCALE
from gerund.recognizers.zero_shot.recognizer import name_scorer
from gerund.recognizers.zero_shot.wording import DESCRIBED, phrase
from gerund.system.progress import Progress, silent

RIDGE = 0.02
"""Against a log-likelihood summed over seconds, so that more footage outweighs the names."""
_UNLABELLED_WEIGHT = 0.25  # unlabelled time is usually none of the actions, but not surely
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

    @classmethod
    def fit(
        cls,
        examples: Labelled,
        actions: Sequence[Action],
        encoder: Encoder,
        progress: Progress = silent,
    ) -> Self:
        by_name = _read_names(actions, encoder, progress)
        videos, targets = zip(*_targets(examples, actions), strict=True)
        inputs = np.vstack([np.hstack(list(features(video))) for video in videos])
        names = np.vstack([by_name(video.vectors) for video in videos])
        seconds = np.concatenate([video.seconds for video in videos])
        centre = inputs.mean(axis=0)
        inputs -= centre
        weights, bias, trust = _regress(inputs, names, np.vstack(targets) * seconds[:, None])
        return cls(tuple(actions), weights, bias - centre @ weights, trust)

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


def _targets(
    examples: Labelled, actions: Sequence[Action]
) -> Iterator[tuple[Observations, Matrix]]:
    """Each track, and how much of each stretch each action, and then none, takes up."""
    columns = [*actions, Action("")]
    for track in examples.tracks:
        target = shares(track.footage.seen, spans_of(track.labels, columns), len(columns))
        target[:, -1] += track.whole * _UNLABELLED_WEIGHT * np.maximum(1 - target.sum(axis=1), 0)
        yield track.footage.seen, target
    for row, label in enumerate(examples.labels):  # A photo is a still video of one second.
        assert examples.stills is not None
        target = np.array([[x.words == words_of(label.action or "") for x in columns]], float)
        yield replace(examples.stills[row : row + 1], stops=np.ones(1)), target


def _regress(inputs: Matrix, names: Matrix, targets: Matrix) -> tuple[Matrix, Matrix, float]:
    """Multinomial regression, drawn towards the names alone: no weights, no bias, trust 1."""
    from scipy.optimize import minimize
    from scipy.special import log_softmax

    classes, totals = targets.shape[1], targets.sum(axis=1, keepdims=True)
    # Scales that give the bias and the trust their own freedom under one ridge.
    bias_scale, trust_scale = 0.2, 0.03

    def unpack(free: Matrix) -> tuple[Matrix, Matrix, float]:
        table = free[:-1].reshape(-1, classes).astype(np.float32)
        return table[:-1], bias_scale * table[-1], float(1 + trust_scale * free[-1])

    def loss(free: Matrix) -> tuple[float, Matrix]:
        weights, bias, trust = unpack(free)
        logs = log_softmax(trust * names + inputs @ weights + bias, axis=1)
        errors = (np.exp(logs) * totals - targets).astype(np.float32)
        slope = np.r_[
            (inputs.T @ errors).ravel(),
            bias_scale * errors.sum(axis=0),
            trust_scale * (errors * names).sum(),
        ]
        return -(targets * logs).sum() + RIDGE / 2 * free @ free, slope + RIDGE * free

    start = np.zeros((inputs.shape[1] + 1) * classes + 1)
    return unpack(minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": 300}).x)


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
