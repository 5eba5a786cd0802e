"""What the user has set up for one set of paths: the action list, the recognizer and the tree."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from pathlib import Path

from gerund.answering.deciding import STRICTNESS
from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.library.project_files import (
    Learned,
    fingerprint,
    read_project,
    recognizer_name,
    write_project,
)
from gerund.library.whereabouts import project_folder
from gerund.model.actions import Action
from gerund.system.folders import home_folder

__all__ = ["Learned", "Project"]

_FIRST_FIELDS = {"Action": 2, "Node": 5}
"""How many fields these had when the first fingerprints were stored."""


@dataclass(frozen=True, slots=True)
class Project:
    folder: Path
    actions: tuple[Action, ...] = ()
    """Empty for the built-in vocabulary."""
    strictness: float = STRICTNESS
    learned: dict[str, Learned] = field(default_factory=dict)
    """By the encoder's space."""
    given: dict[str, str] = field(default_factory=dict)
    """Fingerprints of what the command line last gave, so that repeating it undoes no edit."""

    @classmethod
    def of(cls, paths: Sequence[str]) -> "Project":
        """The paths' own project, even if they moved. A new one starts with the last used list."""
        folder = project_folder(home_folder(), paths)
        if (folder / "project.json").exists():
            return cls(folder, **read_project(folder / "project.json"))
        others = sorted(folder.parent.glob("*/project.json"), key=os.path.getmtime)
        actions: tuple[Action, ...] = ()
        with suppress(GerundError):  # another project's damage is reported when that one is opened
            actions = read_project(others[-1])["actions"] if others else ()
        return cls(folder).saving(actions=actions) if actions else cls(folder)

    def saving(self, **changes: object) -> "Project":
        changed = replace(self, **changes)  # type: ignore[arg-type]
        stored = asdict(changed)
        write_project(stored.pop("folder") / "project.json", stored)
        return changed

    def taking(self, option: str, value: object) -> "Project | None":
        """With a command-line value noted. None if it is the one given last time."""
        mark = fingerprint(_spelled(value))
        if self.given.get(option) == mark:
            return None
        return replace(self, given=self.given | {option: mark})

    @property
    def tree_file(self) -> Path:
        return self.folder / "tree.json"

    def training(self, encoder: Encoder) -> Learned | None:
        """The retraining that is in use with this encoder."""
        return self.learned.get(encoder.space) if self.recognizer_file(encoder).exists() else None

    def recognizer_file(self, encoder: Encoder) -> Path:
        return self.folder / recognizer_name(encoder.space)


def _spelled(value: object) -> str:
    """As `ascii`, without the fields added since where they are unset, so old marks still match."""
    if isinstance(value, tuple):
        return f"({', '.join(map(_spelled, value))}{',' * (len(value) == 1)})"
    if not is_dataclass(value):
        return ascii(value)
    kind = type(value).__name__
    parts = (
        f"{part.name}={_spelled(getattr(value, part.name))}"
        for place, part in enumerate(fields(value))
        if place < _FIRST_FIELDS.get(kind, 0) or getattr(value, part.name) != part.default
    )
    return f"{kind}({', '.join(parts)})"
