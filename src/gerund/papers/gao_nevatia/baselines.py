"""The two baselines of Gao and Nevatia that learn from flat concepts."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import minimize_scalar

from gerund.concepts.clustering import Embed
from gerund.concepts.corpus import Corpus
from gerund.concepts.extraction import Concept
from gerund.concepts.matching import Match, action_concept
from gerund.model.actions import Action
from gerund.model.arrays import Matrix, unit
from gerund.recognizers.base import Arrays

_NEGATIVES = 5
_MOST_POSITIVES = 200
_ROUNDS = 10
_DEVISE_STEPS = 400
_DEVISE_RATE = 1e-3


def keyword_matches(
    actions: Sequence[Action], leaves: Mapping[str, Concept], corpus: Corpus
) -> list[Match]:
    """The concepts that share the most with each action: its object counts above its verb."""
    matches = []
    for wanted in map(action_concept, actions):
        shared = {
            name: 2 * (concept.object == wanted.object != "") + (concept.verb == wanted.verb)
            for name, concept in leaves.items()
        }
        most = max(*shared.values(), 1)
        names = tuple(name for name, count in shared.items() if count == most)
        rows = {int(row) for name in names for row in corpus.concepts[leaves[name]]}
        matches.append(Match(names, np.array(sorted(rows), np.intp)))
    return matches


def svm_adaboost(
    actions: Sequence[Action], leaves: Mapping[str, Concept], corpus: Corpus, seed: int = 0
) -> Arrays:
    """A linear SVM for each concept. Those that share a word with an action are then boosted."""
    from sklearn.svm import LinearSVC

    rng, photos = np.random.default_rng(seed), corpus.vectors
    mean, spread = photos.mean(0), np.sqrt(photos.var(0).sum())
    inputs = np.hstack([(photos - mean) / spread, np.ones((len(photos), 1), np.float32)])
    svms: dict[str, Matrix] = {}

    def svm(name: str) -> Matrix:
        if name not in svms:
            rows = corpus.concepts[leaves[name]]
            positives = rng.permutation(rows)[:_MOST_POSITIVES]
            others = rng.permutation(np.setdiff1d(np.arange(len(photos)), rows))
            sample = np.r_[positives, others[: _NEGATIVES * len(positives)]]
            model = LinearSVC(class_weight="balanced", fit_intercept=False, random_state=seed)
            svms[name] = np.zeros(inputs.shape[1])
            if len(others):
                svms[name] = model.fit(inputs[sample], np.isin(sample, rows)).coef_[0]
        return svms[name]

    strong = np.zeros((inputs.shape[1], len(actions)), np.float32)
    for column, match in enumerate(keyword_matches(actions, leaves, corpus)):
        wanted = action_concept(actions[column])
        weak = [
            svm(name)
            for name, concept in leaves.items()
            if concept.verb == wanted.verb or concept.object == wanted.object != ""
        ]
        if weak:
            signs = np.where(np.isin(np.arange(len(photos)), match.rows), 1, -1)
            strong[:, column] = _adaboost(inputs @ np.transpose(weak), signs) @ weak
    weights = strong[:-1] / spread
    return {"weights": weights, "bias": strong[-1] - mean @ weights}


def _adaboost(margins: Matrix, signs: np.ndarray) -> Matrix:
    """Each weak classifier's vote. Their (photos, classifiers) margins are their confidence."""
    agreement, votes = signs[:, None] * margins, np.zeros(margins.shape[1])
    # Positives and negatives start with half the weight each.
    weights = 1 / np.where(signs > 0, (signs > 0).sum(), (signs < 0).sum())
    for _ in range(_ROUNDS):
        weights = weights / weights.sum()
        best = int((weights @ agreement).argmax())
        step = minimize_scalar(
            lambda a, w, m: w @ np.exp(-a * m), bounds=(0, 2), args=(weights, agreement[:, best])
        ).x
        votes[best] += step
        weights = weights * np.exp(-step * agreement[:, best])
    return votes


def devise(
    actions: Sequence[Action],
    leaves: Mapping[str, Concept],
    corpus: Corpus,
    embed: Embed,
    seed: int = 0,
) -> Arrays:
    """A linear map from photos to joined verb and object vectors, under a hinge ranking loss."""
    import torch

    def joined(concepts: Sequence[Concept]) -> Matrix:
        verbs, objects = embed([c.verb for c in concepts]), embed([c.object for c in concepts])
        return unit(np.hstack([unit(verbs), unit(objects)]))

    rng, photos, concepts = np.random.default_rng(seed), corpus.vectors, list(leaves.values())
    mean, spread = photos.mean(0), np.sqrt(photos.var(0).mean())
    targets = torch.from_numpy(joined(concepts))
    true = np.zeros((len(photos), len(concepts)), bool)
    for column, concept in enumerate(concepts):
        true[corpus.concepts[concept], column] = True
    mapping = torch.zeros(photos.shape[1], targets.shape[1], requires_grad=True)
    optimizer = torch.optim.Adam([mapping], _DEVISE_RATE, fused=True)
    for _ in range(_DEVISE_STEPS):
        columns = rng.integers(len(concepts), size=96)
        rows = [rng.choice(corpus.concepts[concepts[column]]) for column in columns]
        scores = torch.from_numpy((photos[rows] - mean) / spread) @ mapping @ targets.T
        margins = (1 + scores - scores[np.arange(len(rows)), columns][:, None]).relu()
        optimizer.zero_grad()
        margins.masked_fill(torch.from_numpy(true[rows]), 0).mean().backward()
        optimizer.step()
    weights = mapping.detach().numpy() @ joined([*map(action_concept, actions)]).T / spread
    return {"weights": weights, "bias": -mean @ weights}
