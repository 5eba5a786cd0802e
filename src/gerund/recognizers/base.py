"""The one protocol behind every way of recognising an action."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

from numpy.typing import NDArray

from gerund.encoders.base import Encoder
from gerund.model.actions import Action
from gerund.model.arrays import Matrix
from gerund.model.observations import Observations
from gerund.system.progress import Progress, silent

MOST_PRIOR = 6.0
SHORT_LIST = 40
"""Up to this many actions, each one's own probability ignores the rest of the list."""


@dataclass(frozen=True, slots=True)
class Scores:
    probabilities: Matrix
    """(photos, actions): which of the listed actions a photo shows."""
    fits: Matrix | None = None
    """(photos,): how likely it is that any listed action fits. None if the method cannot say."""
    independent: Matrix | None = None
    """(photos, actions): each action's own probability, whatever else the photo shows."""


def shown_scores(scores: Scores, multi: bool = False) -> Matrix:
    """(photos, actions): the probabilities that users see. A row's remainder is none of these."""
    count = scores.probabilities.shape[1]
    if multi and scores.independent is not None:
        # A photo shows no more actions for being asked about hundreds.
        return _with_prior(scores.independent, min(SHORT_LIST / count, 1) ** 0.5)
    if scores.fits is None:
        return scores.probabilities
    # `fits` weighs the photo alone. Beforehand, a longer list is likelier to hold its action.
    return scores.probabilities * _with_prior(scores.fits, min(count**0.6, MOST_PRIOR))[:, None]


def _with_prior(chances: Matrix, ratio: float) -> Matrix:
    """Multiply the odds by `ratio`."""
    return chances if ratio == 1 else ratio * chances / (ratio * chances + (1 - chances))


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
