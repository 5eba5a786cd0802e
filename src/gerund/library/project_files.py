"""A project's folder, and the formats of its project.json."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gerund.errors import GerundError
from gerund.model.actions import Action
from gerund.readers.text import read_text
from gerund.system.atomic import replacing

Fields = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Learned:
    """How a retraining went."""

    examples: int
    accuracy: float | None
    """Top-1 on held-out corrections. None if there were too few."""
    name_accuracy: float | None
    """The same from the actions' names alone."""


def _to_version_2(fields: Fields) -> Fields:
    return fields | {"actions": [action | {"group": ""} for action in fields["actions"]]}


_MIGRATIONS: tuple[Callable[[Fields], Fields], ...] = (_to_version_2,)
VERSION = len(_MIGRATIONS) + 1


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def read_project(path: Path) -> Fields:
    """In the present format. The file itself changes when the project is next saved."""
    try:
        fields = json.loads(read_text(path))
        if fields["version"] > VERSION:
            raise GerundError(f"{path} was written by a newer Gerund. Upgrade Gerund.")
        for step in _MIGRATIONS[fields["version"] - 1 :]:
            fields = step(fields)
        return {
            "actions": tuple(Action(**action) for action in fields["actions"]),
            "strictness": float(fields["strictness"]),
            "learned": {space: Learned(**x) for space, x in fields["learned"].items()},
            "given": dict(fields["given"]),
        }
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise GerundError(
            f"{path} is damaged, and has been left as it is. Restore it from a backup, or move it "
            "away to start a new action list. Your corrections are kept elsewhere."
        ) from error


def write_project(path: Path, fields: Fields) -> None:
    with replacing(path) as scratch:
        scratch.write_text(json.dumps({"version": VERSION} | fields, indent=1), encoding="utf-8")


def recognizer_name(space: str) -> str:
    return f"recognizer-{fingerprint(ascii(space))}.safetensors"
