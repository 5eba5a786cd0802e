"""A project's folder, and the formats of its project.json."""

import hashlib
import json
from collections.abc import Callable, Mapping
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


def _to_version_3(fields: Fields) -> Fields:
    things = {f"action/{n}": x | {"place": n} for n, x in enumerate(fields["actions"], 1)}
    things |= {f"learned/{space}": learned for space, learned in fields["learned"].items()}
    things["strictness"] = fields["strictness"]
    return {"id": "", "revision": 0, "things": things, "given": fields["given"], "taught_as": {}}


_MIGRATIONS: tuple[Callable[[Fields], Fields], ...] = (_to_version_2, _to_version_3)
VERSION = len(_MIGRATIONS) + 1


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def things_of(things: Mapping[str, Any], kind: str) -> Fields:
    """Those named "KIND/ID", by id."""
    start = f"{kind}/"
    return {name[len(start) :]: x for name, x in things.items() if name.startswith(start)}


def listed_in(things: Mapping[str, Any]) -> dict[str, Action]:
    """The action list in order, by id."""
    listed = sorted(things_of(things, "action").items(), key=lambda one: one[1]["place"])
    return {id: Action(x["name"], x["description"], x["group"]) for id, x in listed}


def learned_in(things: Mapping[str, Any]) -> dict[str, Learned]:
    """By the encoder's space."""
    return {space: Learned(**x) for space, x in things_of(things, "learned").items()}


def read_project(path: Path) -> Fields:
    """In the present format. The file itself changes when the project is next saved."""
    try:
        fields = json.loads(read_text(path))
        if fields["version"] > VERSION:
            raise GerundError(f"{path} was written by a newer Gerund. Upgrade Gerund.")
        for step in _MIGRATIONS[fields["version"] - 1 :]:
            fields = step(fields)
        things = dict(fields["things"])
        listed_in(things), learned_in(things), float(things.get("strictness", 0))
        return {
            "id": str(fields["id"]),
            "revision": int(fields["revision"]),
            "things": things,
            "given": dict(fields["given"]),
            "taught_as": {space: dict(names) for space, names in fields["taught_as"].items()},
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
