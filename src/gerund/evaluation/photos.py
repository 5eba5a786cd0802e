"""How a recognizer's scores and answers compare with the user's labels."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from gerund.model import metrics
from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.metrics import Flags

CONFUSIONS = 10


@dataclass(frozen=True, slots=True)
class Mistake:
    path: str
    labels: tuple[str, ...]
    """Empty for a photo of none of the actions."""
    answer: str
    score: float


@dataclass(frozen=True)
class Assessment:
    """Rankings are measured on the photos that have an action, whether or not Gerund answered."""

    paths: Sequence[str]
    actions: Sequence[Action]
    truth: Flags
    """(photos, actions). A row of False is a photo of none of these."""
    scores: Matrix
    answered: Flags
    """(photos,): whether `tag` gives the best action as its answer."""

    @cached_property
    def listed(self) -> Flags:
        return self.truth.max(axis=1)

    @cached_property
    def best(self) -> metrics.Indices:
        return self.scores.argmax(axis=1)

    @cached_property
    def confidence(self) -> Matrix:
        return self.scores.max(axis=1)

    @cached_property
    def right(self) -> Flags:
        return self.truth[np.arange(len(self.best)), self.best]

    @cached_property
    def label(self) -> metrics.Indices:
        """(photos,): the true action that Gerund ranks highest, or -1 for none of these."""
        return np.where(self.listed, np.where(self.truth, self.scores, -1).argmax(axis=1), -1)

    def to_dict(self) -> dict[str, Any]:
        """Figures that have nothing to measure are None."""
        details = {
            "per_action": self.per_action(),
            "confusions": self.confusions(),
            "calibration": [asdict(x) for x in metrics.reliability(self.confidence, self.right)],
        }
        return _without_nan(self._rankings() | self._answers() | details)

    def _rankings(self) -> dict[str, Any]:
        scores, truth = self.scores[self.listed], self.truth[self.listed]
        top1, top5 = (metrics.top_k_accuracy(scores, truth, k) for k in (1, 5))
        best, label, count = self.best[self.listed], self.label[self.listed], len(scores)
        return {
            "top1": top1,
            "top5": top5,
            "map": metrics.mean_average_precision(self.scores, self.truth),
            "recall_at_1": metrics.recall_at_k(scores, truth, 1),
            "recall_at_5": metrics.recall_at_k(scores, truth, 5),
            "kappa": metrics.cohens_kappa(best, label),
            "ece": metrics.calibration_error(self.confidence, self.right),
            "top1_interval": metrics.wilson_interval(top1 * count, count),
            "top5_interval": metrics.wilson_interval(top5 * count, count),
            "kappa_interval": metrics.kappa_interval(best, label),
        }

    def _answers(self) -> dict[str, Any]:
        return {
            "answered": metrics.mean(self.answered[self.listed]),
            "precision": metrics.mean(self.right[self.answered]),
            "answer_kappa": metrics.cohens_kappa(
                np.where(self.answered, self.best, -1), self.label
            ),
            "refused": metrics.mean(~self.answered[~self.listed]),
            "auroc": metrics.auroc(self.confidence, self.listed),
            "photos": len(self.paths),
            "negatives": int(np.sum(~self.listed)),
        }

    def per_action(self) -> list[dict[str, Any]]:
        rows = []
        for column, action in enumerate(self.actions):
            true, chosen = self.truth[:, column], self.best == column
            found, count = int(np.sum(true & chosen)), int(true.sum())
            if count or chosen.any():
                low, high = metrics.wilson_interval(found, count)
                figures = {
                    "recall": metrics.mean(chosen[true]),
                    "recall_low": low,
                    "recall_high": high,
                    "precision": metrics.mean(true[chosen]),
                    "ap": metrics.average_precision(self.scores[:, column], true),
                }
                rows.append({"action": action.name, "photos": count} | figures)
        return rows

    def confusions(self) -> list[dict[str, Any]]:
        wrong = self.listed & ~self.right
        pairs = Counter(zip(self.label[wrong], self.best[wrong], strict=True))
        return [
            {"action": self.actions[true].name, "taken_for": self.actions[said].name, "photos": n}
            for (true, said), n in pairs.most_common(CONFUSIONS)
        ]

    def mistakes(self, most: int) -> list[Mistake]:
        """The wrong answers of which Gerund was surest."""
        wrong = np.flatnonzero(~self.right & (self.listed | self.answered))
        return [
            Mistake(
                self.paths[row],
                tuple(action.name for action in compress(self.actions, self.truth[row])),
                self.actions[self.best[row]].name,
                float(self.confidence[row]),
            )
            for row in wrong[np.argsort(-self.confidence[wrong], kind="stable")[:most]]
        ]


def _without_nan(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {name: _without_nan(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and np.isnan(value) else value
