"""Fitting an attribute model, with its settings chosen on actions held out of training."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import minimize

from gerund.model.arrays import Embeddings, Matrix
from gerund.recognizers.attributes import losses
from gerund.recognizers.attributes.hubness import Trial, calibrate, least_surprise
from gerund.recognizers.attributes.losses import SIGNATURE, Labels, Loss, balanced
from gerund.recognizers.attributes.models import AttributeModel, Method
from gerund.system.progress import Progress, silent

_COMPONENTS = 384
_REFERENCE_PHOTOS = 1024
_FOLDS = 3
_STEPS = 40


@dataclass(frozen=True, slots=True)
class SeenPhotos:
    """Training photos, on their leading principal axes, where a step of training is cheap."""

    points: Matrix
    labels: Labels
    mean: Matrix
    axes: Matrix

    @classmethod
    def of(cls, photos: Embeddings, labels: Labels) -> Self:
        mean = photos.mean(0)
        centred = photos - mean
        variances, axes = np.linalg.eigh(centred.T @ centred / len(photos))
        # With a total variance of 1, one list of penalties suits every encoder.
        axes = axes[:, -min(_COMPONENTS, len(photos)) :] / np.sqrt(max(variances.sum(), 1e-12))
        return cls(centred @ axes, labels, mean, axes)

    def of_actions(self, rows: Labels) -> Self:
        """The photos of some actions, given in rising order, labelled by place among them."""
        kept = np.isin(self.labels, rows)
        labels = np.searchsorted(rows, self.labels[kept])
        return replace(self, points=self.points[kept], labels=labels)


def reference_rows(labels: Labels) -> Labels:
    """A fixed sample of photos that takes from each action in turn."""
    order = np.argsort(labels, kind="stable")
    turn = np.arange(len(order)) - np.searchsorted(labels[order], labels[order])
    return order[np.argsort(turn, kind="stable")[:_REFERENCE_PHOTOS]]


@dataclass(frozen=True, slots=True)
class Tuning:
    penalty: int = 2
    """A place in the method's list of penalties."""
    scale: float = 1.0
    hub_weight: float = 1.0


def train(method: Method, seen: SeenPhotos, table: Matrix, tuning: Tuning) -> AttributeModel:
    penalties = method.penalties[: tuning.penalty + 1]
    *_, model = _train_each(method, penalties, seen, table)
    projection = seen.axes @ model.projection
    offset = model.offset - seen.mean @ projection
    return AttributeModel(projection, offset, model.reference, tuning.scale, tuning.hub_weight)


def action_folds(actions: int, seed: int) -> list[Labels]:
    """Groups of seen actions to hold out in turn. There are none if a group would be one action."""
    fold_of = np.random.default_rng(seed).permutation(actions) % _FOLDS
    return [np.flatnonzero(fold_of == fold) for fold in range(_FOLDS) if actions >= 2 * _FOLDS]


def tune(
    method: Method,
    seen: SeenPhotos,
    table: Matrix,
    folds: Sequence[Labels],
    progress: Progress = silent,
    correct_hubness: bool = True,
) -> Tuning:
    """The settings that best tell apart each fold's actions after training on the others."""
    if not folds:
        return Tuning(hub_weight=float(correct_hubness))
    trials: list[list[Trial]] = [[] for _ in method.penalties]
    for done, held in enumerate(folds):
        progress("Choosing settings", done, len(folds))
        kept = np.setdiff1d(np.arange(len(table)), held)
        own = seen.of_actions(held)
        models = _train_each(method, method.penalties, seen.of_actions(kept), table[kept])
        for tried, model in zip(trials, models, strict=True):
            scores = model.outputs(own.points) @ table[held].T
            tried.append((scores, model.reference @ table[held].T, own.labels))
    progress("Choosing settings", len(folds), len(folds))
    # The penalty is chosen for the model as the paper has it, without the correction.
    best = int(np.argmin([least_surprise(tried) for tried in trials]))
    return Tuning(best, *calibrate(trials[best], correct_hubness))


def _train_each(
    method: Method,
    penalties: Sequence[tuple[float, ...]],
    seen: SeenPhotos,
    table: Matrix,
) -> Iterator[AttributeModel]:
    """A model for each penalty, each starting from the one before."""
    points, labels = seen.points, seen.labels
    weights, basis = balanced(labels), _basis(method, table)
    table, mean = table @ basis, weights @ points
    # Equation 4 has no bias, but DAP's classifiers need one for the attributes' base rates.
    constant = np.full((len(points), 1), method.loss is losses.attribute_entropy, np.float32)
    inputs = np.hstack([points - mean, constant])
    solved: Matrix = np.zeros((inputs.shape[1], table.shape[1]), np.float32)
    for penalty in penalties:
        if method.loss is None:
            solved = losses.eszl(inputs, table, labels, weights, *penalty)
        else:
            solved = descend(method.loss, solved, inputs, table, labels, weights, penalty[0])
        full = (solved @ basis.T).astype(np.float32)
        reference = inputs[reference_rows(labels)] @ full
        yield AttributeModel(full[:-1], full[-1] - mean @ full[:-1], reference)


def _basis(method: Method, table: Matrix) -> Matrix:
    """(columns, fewer columns): rescales each part of the table to a spread of 1 among actions.

    Word vectors are also turned into the span of the seen ones. Under an L2 penalty the best W
    lies there, so this loses nothing.
    """

    def spread(part: Matrix) -> float:
        return max(float(np.sqrt(part.var(0).sum())), 1e-3)

    blocks = []
    if method.attributes:
        as_is = method.loss is losses.attribute_entropy
        blocks.append(np.eye(SIGNATURE) / (1 if as_is else spread(table[:, :SIGNATURE])))
    if method.words:
        words = table[:, SIGNATURE * method.attributes :]
        blocks.append(np.linalg.svd(words, full_matrices=False)[2].T / spread(words))
    return block_diag(*blocks).astype(np.float32)


def descend(
    loss: Loss,
    start: Matrix,
    inputs: Matrix,
    table: Matrix,
    labels: Labels,
    weights: Matrix,
    penalty: float,
) -> Matrix:
    """The W that minimises the weighted mean of `loss` at inputs·W, plus penalty·|W|²/2."""
    # Steps are taken where each input has about the same curvature, so a few dozen are enough.
    step = (1 / np.sqrt(weights @ inputs**2 / 16 + penalty))[:, None].astype(np.float32)

    def objective(flat: Matrix) -> tuple[float, Matrix]:
        projection = step * flat.reshape(start.shape).astype(np.float32)
        costs, gradients = loss(inputs @ projection, table, labels)
        gradient = inputs.T @ (weights[:, None] * gradients) + penalty * projection
        cost = weights @ costs + penalty / 2 * np.square(projection).sum()
        return float(cost), (step * gradient).ravel().astype(np.float64)

    options = {"maxiter": _STEPS, "maxcor": 5, "ftol": 1e-5}
    found = minimize(
        objective, (start / step).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    return step * found.x.reshape(start.shape).astype(np.float32)
