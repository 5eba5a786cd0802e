"""Training a torch model of attributes until the validation verbs stop improving."""

from collections.abc import Callable, Iterable
from copy import deepcopy

import torch


def train_until_stale(
    model: torch.nn.Module,
    optimiser: torch.optim.Optimizer,
    epoch: Callable[[], Iterable[torch.Tensor]],
    held_loss: Callable[[], torch.Tensor],
    most_epochs: int,
    patience: int = 2,
) -> None:
    """Step on each loss that `epoch` yields, and leave `model` as it was at its best."""
    lowest, best, stale = float("inf"), deepcopy(model.state_dict()), 0
    for _ in range(most_epochs):
        model.train()
        for loss in epoch():
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        model.eval()
        with torch.no_grad():
            held = float(held_loss())
        if held < lowest:
            lowest, best, stale = held, deepcopy(model.state_dict()), 0
        elif (stale := stale + 1) >= patience:
            break
    model.load_state_dict(best)
