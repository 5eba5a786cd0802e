"""The decision rule, from scores to an action, several actions, a broader action, or none."""

from dataclasses import dataclass

import numpy as np

from gerund.errors import GerundError
from gerund.model.answers import NONE
from gerund.model.arrays import Mask, Matrix, Rows
from gerund.model.hierarchy import Hierarchy
from gerund.recognizers.base import Scores, shown_scores

STRICTNESS = 0.5
PROBABLY = 0.5
CLEAR_LEAD = 2 / 3
"""With less than this share of its branch of a tree, an action is too close to call."""


@dataclass(frozen=True, slots=True)
class Rules:
    """What the user asks of an answer."""

    strictness: float = STRICTNESS
    multi: bool = False
    """Whether several of a group's actions may be present at once."""
    closed: bool = False
    """Whether every file is known to show a listed action."""

    def __post_init__(self) -> None:
        if not isinstance(self.strictness, int | float | np.number) or not (
            0 <= self.strictness <= 1
        ):
            raise GerundError(f"The strictness is {self.strictness}. Give a number from 0 to 1.")


@dataclass(frozen=True, slots=True)
class Decisions:
    """The columns of `Answers` that the rule fills."""

    scores: Matrix
    present: Mask
    choices: Rows
    certainty: Matrix


def decide(scores: Scores, hierarchy: Hierarchy, rules: Rules) -> Decisions:
    """An answer for each row of `scores`."""
    totals = np.minimum(hierarchy.totals(shown_scores(scores)), 1)
    shown = totals[:, : scores.probabilities.shape[1]]
    if rules.multi:
        return _several(np.maximum(shown, shown_scores(scores, multi=True)), hierarchy, rules)

    choices = _narrowest(totals, rules.strictness) if hierarchy.members else shown.argmax(axis=1)
    best = totals[np.arange(len(totals)), choices]
    fits = np.ones(len(shown)) if scores.fits is None else scores.fits
    given = best >= rules.strictness
    # Where no broader action can settle a close call, it is enough that some listed one is right.
    # Above the default strictness, doubt between the actions counts too.
    if not hierarchy.members or scores.fits is None:
        given |= (fits >= rules.strictness) & (best >= 2 * rules.strictness - 1)
    certainty = np.where(given, best, 1 - (best if hierarchy.members else fits))
    alone = np.zeros((len(shown), 0), bool)
    return Decisions(shown, alone, np.where(given, choices, NONE), certainty)


def _narrowest(totals: Matrix, strictness: float) -> Rows:
    """The most specific action of a tree that is probably true, or else the likeliest."""
    most = totals.max(axis=1, keepdims=True)
    enough = np.minimum(np.maximum(CLEAR_LEAD * most, max(strictness, PROBABLY)), most)
    # An action is no likelier than those above it.
    return np.where(totals >= enough, totals, np.inf).argmin(axis=1)


def _several(shown: Matrix, hierarchy: Hierarchy, rules: Rules) -> Decisions:
    """Each action that reaches the strictness, unless one under it does too."""
    present = shown >= rules.strictness
    if hierarchy.members:
        present &= hierarchy.totals(present.astype(np.float32))[:, : shown.shape[1]] == 1
    given, choices = present.any(axis=1), np.where(present, shown, -1).argmax(axis=1)
    certainty = np.where(given, shown[np.arange(len(shown)), choices], 1 - shown.max(axis=1))
    return Decisions(shown, present, np.where(given, choices, NONE), certainty)
