"""The decision rule, from scores to an action, several actions, a broader action, or none."""

from dataclasses import dataclass

import numpy as np

from gerund.errors import GerundError
from gerund.model.answers import NONE
from gerund.model.arrays import Mask, Matrix, Rows
from gerund.model.hierarchy import Hierarchy
from gerund.recognizers.base import Scores, shown_scores

STRICTNESS = 0.5
CLEAR_LEAD = 2 / 3
"""An answer with less than this share of the listed actions' probability is too close to call."""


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
    shown = shown_scores(scores)
    if rules.multi:  # An action is no less likely to be present than to be the main one.
        shown = np.maximum(shown, shown_scores(scores, multi=True))
        present, best = shown >= rules.strictness, shown.max(axis=1)
        given = present.any(axis=1)
        choices = np.where(given, shown.argmax(axis=1), NONE)
        return Decisions(shown, present, choices, np.where(given, best, 1 - best))

    choices, best = _broadened(shown, hierarchy)
    fits = np.ones(len(shown)) if scores.fits is None else scores.fits
    # Up to the default, only what fits nothing is refused, since a long list shares its
    # probability among several true actions. Above it, doubt between actions counts too.
    given = (fits >= rules.strictness) & (best >= 2 * rules.strictness - 1)
    alone = np.zeros((len(shown), 0), bool)
    return Decisions(shown, alone, np.where(given, choices, NONE), np.where(given, best, 1 - fits))


def _broadened(shown: Matrix, hierarchy: Hierarchy) -> tuple[Rows, Matrix]:
    """The narrowest of each best action and its ancestors that clearly leads, and its score."""
    firsts, best = shown.argmax(axis=1), shown.max(axis=1)
    choices, enough = firsts.copy(), CLEAR_LEAD * shown.sum(axis=1)
    doubtful = best < enough
    for first in np.unique(firsts[doubtful]).tolist() if hierarchy.members else ():
        rows = np.flatnonzero(doubtful & (firsts == first))
        for place in [first] * (first in hierarchy.members) + hierarchy.ancestors.get(first, []):
            totals = shown[rows[:, None], hierarchy.members[place]].sum(axis=1)
            clear = totals >= enough[rows]
            choices[rows[clear]], best[rows[clear]] = place, totals[clear]
            rows = rows[~clear]
    return choices, best
