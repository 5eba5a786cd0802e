"""Actions learned from labelled stretches of video: from what frames show, and how they change."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.frames import Frames
from gerund.model.odds import softmax
from gerund.recognizers.base import Arrays, Scores, Settings, shown_scores
from gerund.recognizers.zero_shot.calibration import SCALE
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer
from gerund.recognizers.zero_shot.wording import DESCRIBED, phrase
from gerund.system.progress import Progress, silent

RIDGE = 0.02
"""Against a log-likelihood summed over seconds, so that more footage outweighs the names."""
_UNLABELLED_WEIGHT = 0.25  # unlabelled time is usually none of the actions, but not surely
_MOMENT, _SCENE = 1.0, 8.0  # seconds that the short and the long memory last
_FLOOR = 1e-3  # the names alone never rule an action out
_PROMPT = "a photo of a person {}."

NameLogits = Callable[[Embeddings], Matrix]
"""To (frames, actions + 1) log-probabilities. The last column is none of these."""


def features(frames: Frames) -> Iterator[Matrix]:
    """Blocks of columns, a row a stretch. All but the first are zero in a still picture."""
    came, goes = _changes(frames)
    yield frames.vectors
    yield came  # its sign tells sitting down from standing up
    yield goes
    yield _departure(frames.vectors, frames.seconds, frames.continuity, _SCENE)
    yield np.stack([np.linalg.norm(came, axis=1), np.linalg.norm(goes, axis=1)], axis=1)


def speed(frames: Frames) -> Matrix:
    """(stretches,): how far the vector moves in about a second. A cut is no movement."""
    return np.mean([np.linalg.norm(change, axis=1) for change in _changes(frames)], axis=0)


def _changes(frames: Frames) -> tuple[Matrix, Matrix]:
    """The change from the moment before each stretch, and to the moment after it."""
    forwards = (frames.vectors, frames.seconds, frames.continuity)
    vectors, seconds, continuity = (values[::-1] for values in forwards)
    return _departure(*forwards, _MOMENT), -_departure(vectors, seconds, continuity, _MOMENT)[::-1]


def _departure(vectors: Embeddings, seconds: Matrix, continuity: Matrix, memory: float) -> Matrix:
    """Each vector less an exponential mean of the earlier ones. The room and the person cancel."""
    kept = np.exp(-seconds / memory)
    departures = np.zeros_like(vectors)
    for t in range(1, len(vectors)):
        step = vectors[t] - vectors[t - 1]
        departures[t] = continuity[t - 1] * (step + kept[t - 1] * departures[t - 1])
    # A stretch is long because nothing moves in it, whatever came before.
    departures *= np.exp(-np.maximum(seconds - 1, 0) / (2 * memory))[:, None]
    return departures


def _read_names(actions: Sequence[Action], encoder: Encoder, progress: Progress) -> NameLogits:
    """What the actions' names say, as the start for learning."""
    default = ZeroShotRecognizer(tuple(actions)).scorer(actions, encoder, progress)
    # One plain prompt is less sure of itself than the default scores, and so easier to correct.
    phrases = [phrase(DESCRIBED if action.description else _PROMPT, action) for action in actions]
    texts = encoder.encode_phrases(phrases, progress)

    def read(vectors: Embeddings) -> Matrix:
        shown = shown_scores(Scores(softmax(SCALE * vectors @ texts.T), default(vectors).fits))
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
        videos: Sequence[Frames],
        shares: Sequence[Matrix],
        actions: Sequence[Action],
        encoder: Encoder,
        progress: Progress = silent,
    ) -> Self:
        """`shares` holds, for each video, how much of each stretch each action takes up."""
        by_name = _read_names(actions, encoder, progress)
        inputs = np.vstack([np.hstack(list(features(video))) for video in videos])
        names = np.vstack([by_name(video.vectors) for video in videos])
        labelled = np.vstack(shares)
        unlabelled = _UNLABELLED_WEIGHT * np.maximum(1 - labelled.sum(axis=1), 0)
        seconds = np.concatenate([video.seconds for video in videos])
        centre = inputs.mean(axis=0)
        inputs -= centre
        weights, bias, trust = _regress(
            inputs, names, np.c_[labelled, unlabelled] * seconds[:, None]
        )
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

    def __call__(self, photos: Embeddings) -> Scores:
        """Each photo as a picture that stays still."""
        return self._score(photos, iter([photos]))

    def over_time(self, frames: Frames) -> Scores:
        return self._score(frames.vectors, features(frames))

    def _score(self, vectors: Embeddings, blocks: Iterator[Matrix]) -> Scores:
        logits, row = self.trust * self.by_name(vectors) + self.bias, 0
        for block in blocks:
            logits += block @ self.weights[row : (row := row + block.shape[1])]
        return Scores(softmax(logits[:, :-1]), 1 - softmax(logits)[:, -1])
