"""The default recognizer: actions from their names alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import ClassVar, Self

from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.observations import Observations
from gerund.recognizers.base import Arrays, Scores, Settings
from gerund.recognizers.movement.priors import over_time
from gerund.recognizers.zero_shot.calibration import RECIPE
from gerund.recognizers.zero_shot.logits import Logits
from gerund.recognizers.zero_shot.names import read_names
from gerund.recognizers.zero_shot.negation import is_misread, refuse_negated
from gerund.recognizers.zero_shot.vocabulary import is_built_in
from gerund.system.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class NameScorer:
    logits: Callable[[Embeddings], Logits]
    commonness: Matrix
    """(actions,): a log prior for unselected footage."""
    actions: tuple[Action, ...] = ()
    meanings: Embeddings | None = None
    frames: Callable[[Observations], Logits] | None = None
    recipe: int = RECIPE
    first_recipe: Callable[[], "NameScorer"] | None = None
    """Videos stored without movement keep the answers that they had under it."""

    def __call__(self, seen: Observations) -> Scores:
        if self.first_recipe and seen.timed and not seen.movement.size:
            return self.first_recipe()(seen)
        if footage := self.of_footage(seen):
            return footage.scores()
        return self.over_time(self.logits(seen.vectors).scores(), seen)

    def of_footage(self, seen: Observations) -> Logits | None:
        """With the priors for video. None for stills, and for videos stored without movement."""
        return self.frames(seen) if self.frames and seen.timed and seen.movement.size else None

    def over_time(self, scores: Scores, seen: Observations) -> Scores:
        """With this list's priors for video, which a scorer that builds on this one keeps."""
        return over_time(
            scores, seen, self.actions, self.commonness, self.meanings, self.recipe > 1
        )


def name_scorer(
    actions: Sequence[Action], encoder: Encoder, progress: Progress = silent, recipe: int = RECIPE
) -> NameScorer:
    """The start for a learner, which saves the recipe, as it corrects that recipe's mistakes."""
    names = read_names(actions, encoder, progress, recipe)
    first = None
    if recipe > 1 and _as_ever(actions):
        first = cache(partial(name_scorer, actions, encoder, recipe=1))
    return NameScorer(
        names.logits, names.commonness, tuple(actions), names.meanings, names.frames, recipe, first
    )


def _as_ever(actions: Sequence[Action]) -> bool:
    """Whether the list asks what it did under the first recipe."""
    return not (is_built_in(actions) or any(x.group or is_misread(x) for x in actions))


def recipe_in(settings: Settings) -> int:
    """The recipe of a saved recognizer. Files from before the second name none."""
    if (recipe := settings.get("recipe", 1)) not in range(1, RECIPE + 1):
        raise GerundError("This recognizer was written by a newer Gerund. Upgrade to use it.")
    return int(recipe)


@dataclass(frozen=True)
class ZeroShotRecognizer:
    actions: tuple[Action, ...]
    kind: ClassVar[str] = "zero-shot"

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> NameScorer:
        refuse_negated(actions)
        return name_scorer(actions, encoder, progress)

    def state(self) -> tuple[Settings, Arrays]:
        return {}, {}

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        return cls(actions)
