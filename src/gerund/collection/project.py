"""What the user has set up for one set of paths: the action list, the recognizer and the tree."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from gerund.answering.deciding import STRICTNESS
from gerund.encoders.base import Encoder
from gerund.errors import GerundError
from gerund.library.history import Edit
from gerund.library.project_files import (
    Learned,
    fingerprint,
    learned_in,
    listed_in,
    read_project,
    recognizer_name,
    things_of,
    write_project,
)
from gerund.library.whereabouts import project_folder
from gerund.model.actions import Action
from gerund.system.folders import home_folder

__all__ = ["GIVEN", "Learned", "Project", "Things", "revision_of"]

Things = Mapping[str, Any]
"""JSON values by name, which edits change one by one. In a change, None removes one.

action/ID      an action's name, description, group and place
strictness
hierarchy      the file of the tree whose broader actions may answer, or ""
learned/SPACE  how the retraining with one encoder went
tree           the file of the concept tree
name/ID        a concept's new name
pruned/ID      true
"""
GIVEN = ""
"""In place of an encoder's space, for the recognizer that the command line gave."""

_FIRST_FIELDS = {"Action": 2, "Node": 5}
"""How many fields these had when the first fingerprints were stored."""


@dataclass(frozen=True, eq=False)
class Project:
    """A snapshot. The history of edits is ahead of its file, which `revision` catches up from."""

    folder: Path
    id: str = ""
    revision: int = 0
    """The last edit that it holds."""
    things: Things = field(default_factory=dict)
    given: Mapping[str, str] = field(default_factory=dict)
    """Fingerprints of what the command line last gave, so that repeating it undoes no edit."""
    taught_as: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """For each recognizer, by id: the name under which it knows an action that was renamed."""

    @classmethod
    def of(cls, paths: Sequence[str]) -> Self:
        """The paths' own project, even if they moved. A new one starts with the last used list."""
        folder = project_folder(home_folder(), paths)
        if (folder / "project.json").exists():
            return cls(folder, **read_project(folder / "project.json"))
        others = sorted(folder.parent.glob("*/project.json"), key=os.path.getmtime)
        things: Things = {}
        with suppress(GerundError):  # another project's damage is reported when that one is opened
            things = read_project(others[-1])["things"] if others else {}
        return cls(
            folder, things={f"action/{n}": x for n, x in things_of(things, "action").items()}
        )

    def save(self) -> None:
        stored = {part.name: getattr(self, part.name) for part in fields(self)}
        write_project(stored.pop("folder") / "project.json", stored)

    def after(self, edit: Edit) -> Self:
        changes = {name: new for name, (_, new) in edit.things.items()}
        return replace(self.having(changes), revision=edit.id)

    def having(self, changes: Things) -> Self:
        things = {name: x for name, x in {**self.things, **changes}.items() if x is not None}
        known = {
            id: old.name
            for id, new in things_of(changes, "action").items()
            if (old := self.listed.get(id)) and new and new["name"] != old.name
        }
        taught_as = {
            space: known | dict(self.taught_as.get(space, {}))
            for space in (GIVEN, *learned_in(things))
            if f"learned/{space}" not in changes
        }
        return replace(self, things=things, taught_as=taught_as)

    def taking(self, option: str, value: object) -> Self | None:
        """With a command-line value noted. None if it is the one given last time."""
        mark = fingerprint(_spelled(value))
        if self.given.get(option) == mark:
            return None
        return replace(self, given={**self.given, option: mark})

    @cached_property
    def listed(self) -> dict[str, Action]:
        """By id, and empty for the built-in list."""
        return listed_in(self.things)

    @property
    def actions(self) -> tuple[Action, ...]:
        return tuple(self.listed.values())

    @cached_property
    def list_revision(self) -> str:
        return revision_of([self.things[f"action/{id}"] for id in self.listed])

    @property
    def strictness(self) -> float:
        return float(self.things.get("strictness", STRICTNESS))

    def training(self, encoder: Encoder) -> Learned | None:
        """The retraining that is in use with this encoder."""
        learned = self.things.get(f"learned/{encoder.space}")
        return Learned(**learned) if learned and self.recognizer_file(encoder).exists() else None

    def recognizer_file(self, encoder: Encoder) -> Path:
        return self.folder / recognizer_name(encoder.space)


def revision_of(value: object) -> str:
    """What a request gives to say which state of a thing its user saw."""
    return fingerprint(json.dumps(value, sort_keys=True))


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
