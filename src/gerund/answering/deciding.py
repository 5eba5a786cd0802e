"""From scores to answers: an action, several actions, a broader action, or none."""

from collections.abc import Sequence

import numpy as np

from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.metrics import Flags
from gerund.model.result import Result, Scored
from gerund.model.trees import Node
from gerund.recognizers.base import Scores, shown_scores

STRICTNESS = 0.5
CLEAR_LEAD = 2 / 3
"""An answer with less than this share of the listed actions' probability is too close to call."""

Tree = Node


def decide(
    scores: Scores,
    actions: Sequence[Action],
    *,
    top: int = 5,
    strictness: float = STRICTNESS,
    multi: bool = False,
    tree: Tree | None = None,
) -> list[Result]:
    """A result for each row of `scores`, with no path."""
    check_strictness(strictness)
    if top < 1:
        raise GerundError(f"Cannot show the top {top} actions. Ask for 1 or more.")
    shown = shown_scores(scores, multi)
    order = np.argsort(-shown, axis=1, kind="stable")
    names = [action.name for action in actions]
    best = order[:, :top]
    rankings = [
        tuple(Scored(names[column], score) for column, score in zip(*row, strict=True))
        for row in zip(best.tolist(), np.take_along_axis(shown, best, 1).tolist(), strict=True)
    ]
    if multi:
        counts = (shown >= strictness).sum(axis=1)
        found = [tuple(names[i] for i in ranks[:n]) for ranks, n in zip(order, counts, strict=True)]
        return [
            Result(action=next(iter(present), None), actions=ranked, present=present)
            for ranked, present in zip(rankings, found, strict=True)
        ]

    answers = [ranked[0] for ranked in rankings]
    if tree:
        lineages = _lineages(tree, actions)
        for row, column in enumerate(order[:, 0].tolist()):
            answers[row] = _broadened(answers[row], shown[row], lineages.get(column, []))
    fits = 1.0 if scores.fits is None else scores.fits
    given = answerable(fits, np.array([answer.score for answer in answers]), strictness)
    return [
        Result(action=x.name, actions=ranked, score=None if x is ranked[0] else x.score)
        if sure
        else Result(actions=ranked)
        for x, ranked, sure in zip(answers, rankings, given, strict=True)
    ]


def check_strictness(strictness: float) -> None:
    if not 0 <= strictness <= 1:
        raise GerundError(f"The strictness is {strictness}. Give a number from 0 to 1.")


def answerable(fits: Matrix | float, best: Matrix | float, strictness: float = STRICTNESS) -> Flags:
    """Whether to answer, given the chance that any action fits and the best action's score.

    Up to the default, only photos that fit nothing are refused, since a long list shares its
    probability among several true actions. Above it, doubt between actions counts too.
    """
    return np.logical_and(fits >= strictness, best >= 2 * strictness - 1)


Family = tuple[str, list[int]]
"""A node's name, and the listed actions at or under it."""


def _lineages(tree: Tree, actions: Sequence[Action]) -> dict[int, list[Family]]:
    """Each listed action's ancestors, nearest first, without the root, which says nothing."""
    listed = {action.words: index for index, action in enumerate(actions)}
    lineages: dict[int, list[Family]] = {}

    def members_of(node: Node) -> set[int]:
        members = set[int]().union(*map(members_of, node.children))
        if (own := listed.get(Action(node.name).words)) is not None:
            members.add(own)
        if node.children and node is not tree:
            family = (node.name if own is None else actions[own].name, sorted(members))
            for member in members:
                lineages.setdefault(member, []).append(family)
        return members

    members_of(tree)
    return lineages


def _broadened(best: Scored, row: Matrix, lineage: list[Family]) -> Scored:
    """The narrowest of an action and its ancestors that clearly leads all other answers."""
    enough = CLEAR_LEAD * row.sum()
    candidates = (best, *(Scored(name, float(row[members].sum())) for name, members in lineage))
    return next((answer for answer in candidates if answer.score >= enough), best)
