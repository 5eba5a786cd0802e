"""Gradient descent that goes on until a validation score stops rising."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

PATIENCE = 3
"""Rounds without a rise, after which training stops."""
_RISE = 1.005
_MOST_ROUNDS = 200


def descend(
    optimizer: torch.optim.Optimizer,
    loss: Callable[[], Tensor],
    validate: Callable[[], float],
    every: int,
    most: int | None,
    report: Callable[[int, int], None],
) -> list[float]:
    """Train in rounds of `every` steps, and keep the best round's weights. Gives the scores."""
    weights = [each.data for group in optimizer.param_groups for each in group["params"]]
    most = most or every * _MOST_ROUNDS
    scores: list[float] = []
    best, done, end = weights, 0, min(most, (1 + PATIENCE) * every)
    while done < end:
        # A round is judged by its mean weights, which are steadier and better than its last.
        means = [each.clone() for each in weights]
        for step in range(min(every, end - done)):
            report(done, end)
            loss().backward()
            optimizer.step()
            optimizer.zero_grad()
            for mean, each in zip(means, weights, strict=True):
                mean.lerp_(each, 1 / (step + 1))
            done += 1
        last = [each.clone() for each in weights]
        _assign(weights, means)
        score, record = validate(), max(scores, default=-np.inf)
        _assign(weights, last)
        if score >= record:
            best = means
        if score > _RISE * record:
            end = min(most, done + PATIENCE * every)
        scores.append(score)
    _assign(weights, best)
    report(done, done)
    return scores


def _assign(weights: list[Tensor], values: list[Tensor]) -> None:
    for each, value in zip(weights, values, strict=True):
        each.copy_(value)
