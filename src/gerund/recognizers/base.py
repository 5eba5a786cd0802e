"""The one protocol behind every way of recognising an action."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

from numpy.typing import NDArray

from gerund.encoders.base import Encoder
from gerund.progress import Progress, silent
from gerund.results import Action, Embeddings, Matrix


@dataclass(frozen=True, slots=True)
class Scores:
    probabilities: Matrix
    """(photos, actions): which of the listed actions a photo shows."""
    fits: Matrix | None = None
    """(photos,): how likely it is that any listed action fits. None if the method cannot say."""
    independent: Matrix | None = None
    """(photos, actions): each action's own probability, whatever else the photo shows."""


Scorer = Callable[[Embeddings], Scores]
"""A row of scores depends on its own photo alone, never on the rest of the batch."""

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
