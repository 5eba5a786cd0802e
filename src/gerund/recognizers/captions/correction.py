"""Stage 2 on top of the encoder's own score: a correction that starts at zero."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from gerund.concepts.corpus import Corpus
from gerund.concepts.labelling import match_captions, through_words
from gerund.concepts.matching import Match
from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.trees import Node
from gerund.recognizers.base import Arrays, shown_scores
from gerund.recognizers.captions.familiarity import familiarity_arrays
from gerund.recognizers.captions.recognizer import SOFTENING
from gerund.recognizers.zero_shot.recognizer import name_scorer
from gerund.system.progress import Progress, silent

_PENALTY = 0.2
_MENTION_PENALTY = 1.0
_STEPS = 30


def zero_shot_scores(
    actions: Sequence[Action], corpus: Corpus, encoder: Encoder, progress: Progress = silent
) -> Matrix:
    """(photos, actions), as `tag` shows them."""
    read = name_scorer(actions, encoder, progress).logits
    parts = np.array_split(corpus.vectors, 1 + len(corpus.photos) // 4096)
    return np.vstack([shown_scores(read(part).scores()) for part in parts])


def learn_correction(
    actions: Sequence[Action],
    tree: Node | None,
    corpus: Corpus,
    encoder: Encoder,
    progress: Progress = silent,
) -> tuple[Arrays, list[Match]]:
    zero_shot = zero_shot_scores(actions, corpus, encoder, progress)
    matches, said = match_captions(actions, tree, corpus, zero_shot)
    matched = np.array([bool(match.nodes) for match in matches])
    labels = through_words(corpus, (said + zero_shot) / 2) * matched
    prior = np.log(np.maximum(zero_shot, 1e-30))

    # With a total variance of 1 and a constant last column, one penalty suits every encoder.
    photos, mean = corpus.vectors, corpus.vectors.mean(0)
    spread = np.sqrt(photos.var(0).sum()) + 1e-6
    inputs = np.hstack([(photos - mean) / spread, np.ones((len(photos), 1), np.float32)])

    choice = np.zeros((inputs.shape[1], len(actions)), np.float32)
    if labels.any():
        choice[:, matched] = _choice(inputs, SOFTENING * prior[:, matched], labels[:, matched] ** 2)
    gram = inputs.T @ inputs + _MENTION_PENALTY * np.eye(inputs.shape[1], dtype=np.float32)
    mention = np.linalg.solve(gram, inputs.T @ labels)
    arrays = dict(familiarity_arrays(photos, _MENTION_PENALTY))
    for prefix, solved in (("", choice), ("mention_", mention)):
        arrays[f"{prefix}weights"] = weights = (solved[:-1] / spread).astype(np.float32)
        arrays[f"{prefix}bias"] = (solved[-1] - mean @ weights).astype(np.float32)
    return arrays, matches


def _choice(inputs: Embeddings, prior: Matrix, labels: Matrix) -> Matrix:
    """The W that minimises the cross-entropy of prior + inputs·W, plus λ|W|²/2."""
    labelled = labels.any(1)
    inputs, prior, labels = inputs[labelled], prior[labelled], labels[labelled]
    # How common an action is in the captions says little about the photos to be tagged.
    labels = labels * (labels.sum(0).mean() + 5) / (labels.sum(0) + 5)
    totals = labels.sum(1, keepdims=True)

    def objective(flat: Matrix) -> tuple[float, Matrix]:
        weights = flat.reshape(inputs.shape[1], -1).astype(np.float32)
        logs = log_softmax(prior + inputs @ weights, axis=1)
        cost = -(labels * logs).sum() + _PENALTY / 2 * np.square(weights).sum()
        gradient = inputs.T @ (totals * np.exp(logs) - labels) + _PENALTY * weights
        return float(cost), gradient.ravel().astype(np.float64)

    start = np.zeros(inputs.shape[1] * labels.shape[1])
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    return found.x.reshape(inputs.shape[1], -1)
