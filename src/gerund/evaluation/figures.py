"""What the figures of photos, video and two coders have in common."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gerund.errors import GerundError
from gerund.model import metrics
from gerund.model.arrays import Mask, Matrix

CONFUSIONS = 10
Figures = dict[str, Any]


def ranking_figures(scores: Matrix, truth: Mask) -> Figures:
    """Rows of none of these count only in `map`. A row with no scores, unseen, is never right."""
    listed = truth.max(axis=1)
    seen = listed & scores.any(axis=1)

    def over_listed(measure: Any, k: int) -> float:
        share = metrics.mean(seen[listed])
        return share and share * measure(scores[seen], truth[seen], k)

    return {
        "top1": over_listed(metrics.top_k_accuracy, 1),
        "top5": over_listed(metrics.top_k_accuracy, 5),
        "map": metrics.mean_average_precision(scores, truth),
        "recall_at_1": over_listed(metrics.recall_at_k, 1),
        "recall_at_5": over_listed(metrics.recall_at_k, 5),
    }


def of_groups(groups: Mapping[str, Figures]) -> Figures:
    """The first group's figures, with every group's beside them if the list has groups."""
    if not groups:
        raise GerundError("No label is about the listed actions or their groups. Check --actions.")
    first = next(iter(groups.values()))
    return _without_nan(first | {"groups": dict(groups)} if any(groups) else first)


def _without_nan(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {name: _without_nan(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and np.isnan(value) else value
