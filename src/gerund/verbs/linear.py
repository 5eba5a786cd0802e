"""Logistic regression from any features of a verb to its attributes: the paper's Equation 1."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import minimize

from gerund.errors import GerundError
from gerund.lexicon.vectors import WordVectors
from gerund.model.arrays import Matrix
from gerund.verbs.dataset import Verbs
from gerund.verbs.schema import (
    IS_BINARY,
    SPANS,
    VALUES,
    Codes,
    Probabilities,
    from_logits,
    most_likely,
    one_hot,
)

Features = Any
"""(examples, dim): an array, or anything else with `@`, `.T` and `.shape`."""

STRENGTHS = (1e-3, 1e-2, 1e-1, 1.0, 10.0)
"""The values of C, the inverse of the regularisation, that validation chooses from."""


@dataclass(frozen=True, slots=True)
class Linear:
    weights: Matrix
    """(dim, 40)"""
    bias: Matrix

    def logits(self, features: Features) -> Matrix:
        return features @ self.weights + self.bias

    def predict(self, features: Features) -> Probabilities:
        return from_logits(self.logits(features))


def surprise(probabilities: Probabilities, truth: Probabilities) -> Matrix:
    """(examples,): the cross-entropy summed over the 24 attributes."""
    yes = truth * np.log(np.maximum(probabilities, 1e-12))
    no = IS_BINARY * (1 - truth) * np.log(np.maximum(1 - probabilities, 1e-12))
    return -(yes + no).sum(1)


def fit_logistic(
    features: Features,
    codes: Codes,
    strength: float,
    shares: Matrix | None = None,
    start: Linear | None = None,
) -> Linear:
    """Minimise Σ share·cross-entropy + |W|² / 2C. The 24 classifiers share no weight."""
    truth = one_hot(codes)
    shares = np.ones(len(codes), np.float32) if shares is None else shares
    # Centring leaves the solution as it is, and the solver reaches it in far fewer steps.
    centre = features.T @ shares / shares.sum()

    def unpack(packed: Matrix) -> Linear:
        rows = packed.astype(np.float32).reshape(-1, len(VALUES))
        return Linear(rows[:-1], rows[-1] - centre @ rows[:-1])

    def loss_and_gradient(packed: Matrix) -> tuple[float, Matrix]:
        model = unpack(packed)
        probabilities = model.predict(features)
        loss = surprise(probabilities, truth).astype(float) @ shares
        errors = (probabilities - truth) * shares[:, None]
        slope = features.T @ errors - np.outer(centre, errors.sum(0)) + model.weights / strength
        penalty = np.square(model.weights, dtype=float).sum() / (2 * strength)
        return loss + penalty, np.vstack([slope, errors.sum(0)]).ravel().astype(float)

    first = np.zeros((features.shape[1] + 1, len(VALUES)))
    if start is not None:
        first = np.vstack([start.weights, start.logits(centre)])
    options = {"maxiter": 150, "ftol": 1e-6, "maxcor": 5}
    best = minimize(loss_and_gradient, first.ravel(), jac=True, method="L-BFGS-B", options=options)
    return unpack(best.x)


def fit_validated(
    features: Features,
    codes: Codes,
    held_features: Features,
    held_codes: Codes,
    shares: Matrix | None = None,
) -> Linear:
    """Give each attribute the C that is most accurate on held-out verbs, the smallest on a tie."""
    models: list[Linear] = []
    for strength in STRENGTHS:
        start = models[-1] if models else None
        models.append(fit_logistic(features, codes, strength, shares, start))
    right = [(most_likely(model.predict(held_features)) == held_codes).sum(0) for model in models]
    chosen = [(models[m], span) for m, span in zip(np.argmax(right, 0), SPANS, strict=True)]
    return Linear(
        np.hstack([model.weights[:, span] for model, span in chosen]),
        np.hstack([model.bias[span] for model, span in chosen]),
    )


def fit_word_model(verbs: Verbs, vectors: WordVectors) -> Callable[[Sequence[str]], Probabilities]:
    """Predict templates' attributes from their word vectors. Test verbs are never read.

    A template with no vector gets the classifiers' biases; `vectors.covers` says which those are.
    """
    train, held = verbs.split("train"), verbs.split("val")
    if not len(train) or not len(held):
        raise GerundError("The verb table needs both training and validation verbs.")
    model = fit_validated(
        vectors.embed(train.templates), train.codes, vectors.embed(held.templates), held.codes
    )
    return lambda templates: model.predict(vectors.embed(templates))
