"""A learned recognizer for each group of a list, as one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from gerund.encoders.base import Encoder
from gerund.model.actions import Action, by_group
from gerund.recognizers.base import Arrays, Recognizer, Scorer, Settings
from gerund.recognizers.saving import recognizer_class
from gerund.recognizers.zero_shot.recognizer import ZeroShotRecognizer
from gerund.system.progress import Progress, silent


@dataclass(frozen=True)
class GroupRecognizer:
    actions: tuple[Action, ...]
    parts: tuple[Recognizer, ...]
    """One for each group that had examples."""
    kind: ClassVar[str] = "groups"

    def scorer(
        self, actions: Sequence[Action], encoder: Encoder, progress: Progress = silent
    ) -> Scorer:
        """The part that knows most of the actions scores them, or else their names do."""
        words = {action.words for action in actions}
        parts: list[Recognizer] = [ZeroShotRecognizer(()), *self.parts]
        best = max(parts, key=lambda part: sum(own.words in words for own in part.actions))
        return best.scorer(actions, encoder, progress)

    def state(self) -> tuple[Settings, Arrays]:
        parts: list[Settings] = []
        arrays: dict[str, Any] = {}
        for number, part in enumerate(self.parts):
            settings, own = part.state()
            parts.append({"group": part.actions[0].group, "kind": part.kind, "settings": settings})
            arrays |= {f"{number}/{name}": array for name, array in own.items()}
        return {"parts": parts}, arrays

    @classmethod
    def from_state(cls, actions: tuple[Action, ...], settings: Settings, arrays: Arrays) -> Self:
        groups, parts = by_group(actions), []
        for number, part in enumerate(settings["parts"]):
            prefix = f"{number}/"
            own = {x.removeprefix(prefix): arrays[x] for x in arrays if x.startswith(prefix)}
            kind = recognizer_class(part["kind"])
            parts.append(kind.from_state(groups[part["group"]], part["settings"], own))
        return cls(actions, tuple(parts))
