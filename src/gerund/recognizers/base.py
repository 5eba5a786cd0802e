"""The one protocol behind every way of recognising an action."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.observations import Observations
from gerund.system.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class Scores:
    probabilities: Matrix
    """(photos, actions): which of the listed actions a photo shows."""
    fits: Matrix | None = None
    """(photos,): the chance that a photo shows any listed action. None takes that as given."""
    independent: Matrix | None = None
    """(photos, actions): each action's own probability, whatever else the photo shows."""


def shown_scores(scores: Scores, multi: bool = False) -> Matrix:
    """(photos, actions): the probabilities that users see. A row's remainder is none of these."""
    if multi and scores.independent is not None:
        # An action is no less likely to be present than to be the main one.
        return np.maximum(scores.independent, shown_scores(scores))
    if scores.fits is None:
        return scores.probabilities
    return scores.probabilities * scores.fits[:, None]


Scorer = Callable[[Observations], Scores]
"""It gets stills or one track, and owns its priors. A still's scores depend on no other row."""

Settings = dict[str, Any]
Arrays = Mapping[str, NDArray[Any]]


class Recognizer(Protocol):
    kind: ClassVar[str]
    """Its key in `saving.KINDS`."""

    @property
    def actions(self) -> tuple[Action, ...]:
        """The list to use when the user gives none."""

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Scorer:
        """Do the work that depends on the action list, once."""

    def state(self) -> tuple[Settings, Arrays]:
        """All that `from_state` needs but the actions: JSON values, and arrays."""

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        """Rebuild a saved recognizer."""
