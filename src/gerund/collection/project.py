"""What the user has set up for one set of paths: the action list, the recognizer and the tree."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from gerund.answering.deciding import STRICTNESS
from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.readers.text import read_text
from gerund.system.atomic import replacing
from gerund.system.folders import home_folder

VERSION = 1


@dataclass(frozen=True, slots=True)
class Learned:
    """How a retraining went."""

    examples: int
    accuracy: float | None
    """Top-1 on held-out corrections. None if there were too few."""
    name_accuracy: float | None
    """The same from the actions' names alone."""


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
        """The paths' own project. A new one starts with the list that was last used."""
        folder = home_folder() / "projects" / fingerprint(sorted(paths))
        if (folder / "project.json").exists():
            return _read(folder / "project.json")
        others = sorted(folder.parent.glob("*/project.json"), key=os.path.getmtime)
        actions: tuple[Action, ...] = ()
        with suppress(GerundError):  # another project's damage is reported when that one is opened
            actions = _read(others[-1]).actions if others else ()
        return cls(folder).saving(actions=actions) if actions else cls(folder)

    def saving(self, **changes: object) -> "Project":
        changed = replace(self, **changes)  # type: ignore[arg-type]
        fields = {"version": VERSION} | asdict(changed)
        del fields["folder"]
        with replacing(self.folder / "project.json") as scratch:
            scratch.write_text(json.dumps(fields, indent=1), encoding="utf-8")
        return changed

    def taking(self, option: str, value: object) -> "Project | None":
        """With a command-line value noted. None if it is the one given last time."""
        mark = fingerprint(value)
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
        return self.folder / f"recognizer-{fingerprint(encoder.space)}.safetensors"


def fingerprint(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:16]


def _read(path: Path) -> Project:
    try:
        fields = json.loads(read_text(path))
        if fields["version"] > VERSION:
            raise GerundError(f"{path} was written by a newer Gerund. Upgrade Gerund.")
        return Project(
            path.parent,
            tuple(Action(**action) for action in fields["actions"]),
            float(fields["strictness"]),
            {space: Learned(**learned) for space, learned in fields["learned"].items()},
            dict(fields["given"]),
        )
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise GerundError(
            f"{path} is damaged, and has been left as it is. Restore it from a backup, or move it "
            "away to start a new action list. Your corrections are kept elsewhere."
        ) from error
