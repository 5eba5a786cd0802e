"""A recognizer under a list that has been edited since it learned."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import ClassVar, Self

from gerund.encoders.base import Encoder
from gerund.model.actions import Action, words_of
from gerund.recognizers.base import Arrays, Recognizer, Scorer, Settings
from gerund.recognizers.saving import recognizer_class
from gerund.system.progress import Progress, silent


@dataclass(frozen=True)
class ListedRecognizer:
    actions: tuple[Action, ...]
    learned: Recognizer
    taught_as: Mapping[str, str]
    """By a renamed action's words, the name under which it was learned."""
    kind: ClassVar[str] = "listed"

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Scorer:
        taken = set(map(words_of, self.taught_as.values()))

        def known(action: Action) -> Action:
            # A new action with another's old name must not get what that one learned.
            own = action.name + "!" * (action.words in taken)
            return replace(action, name=self.taught_as.get(action.words, own))

        return self.learned.scorer(tuple(map(known, actions)), encoder, progress)

    def state(self) -> tuple[Settings, Arrays]:
        settings, arrays = self.learned.state()
        actions = list(map(astuple, self.learned.actions))
        inner = {"kind": self.learned.kind, "actions": actions, "settings": settings}
        return {"learned": inner, "taught_as": dict(self.taught_as)}, arrays

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        inner = settings["learned"]
        own = tuple(Action(*fields) for fields in inner["actions"])
        learned = recognizer_class(inner["kind"]).from_state(own, inner["settings"], arrays)
        return cls(actions, learned, dict(settings["taught_as"]))
