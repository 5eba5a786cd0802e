"""Every edit made in the app, kept with the corrections so that one commit holds both."""

import json
import time
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from gerund.library import ledger
from gerund.library.corrections import Corrections

Kind = Literal["answers", "people", "list", "tree", "learning", "nothing", "refused"]
"""The last two changed nothing. They are kept so that a repeated request ends the same way."""

_COLUMNS = "id, project, key, made, kind, message, undoes, changes"


@dataclass(frozen=True, slots=True)
class Edit:
    kind: Kind
    message: str
    """What happened, in the user's terms."""
    things: dict[str, list[Any]] = field(default_factory=dict)
    """Each changed part of the project: its value before, and after."""
    added: list[int] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    """The ids of the corrections and track fixes that it brought into use, and took out of it."""
    undoes: int | None = None
    id: int = 0
    made: float = 0.0


class History:
    """One project's edits."""

    def __init__(self, store: Corrections, project: str) -> None:
        self._store, self._project = store, project

    def add(self, edit: Edit, key: str | None, after: int) -> Edit:
        """With an id above `after`, which a store from an old backup may not have reached."""
        with self._store.writing() as database:
            [(id,)] = database.execute(
                "SELECT max(coalesce(max(id), 0), ?) + 1 FROM edits", [after]
            )
            edit = replace(edit, id=id, made=time.time())
            changes = json.dumps([edit.things, edit.added, edit.removed])
            message = json.dumps(edit.message)  # A file's name may not be valid text.
            row = (id, self._project, key, edit.made, edit.kind, message, edit.undoes, changes)
            database.execute(
                f"INSERT INTO edits ({_COLUMNS}, seal) VALUES ({', '.join('?' * 9)})",
                (*row, ledger.seal(row)),
            )
        return edit

    def get(self, id: int) -> Edit | None:
        return next(iter(self._find("id = ?", id)), None)

    def under_key(self, key: str) -> Edit | None:
        return next(iter(self._find("key = ?", key)), None)

    def since(self, id: int) -> list[Edit]:
        return self._find("id > ? ORDER BY id", id)

    def latest(self, limit: int, before: int | None = None, kind: Kind | None = None) -> list[Edit]:
        """Those that changed something, the newest first."""
        wanted = "kind NOT IN ('nothing', 'refused') AND kind = coalesce(?, kind) AND id < ?"
        return self._find(f"{wanted} ORDER BY id DESC LIMIT ?", kind, before or 2**62, limit)

    def undone(self) -> set[int]:
        """The edits that are taken back. Undoing an undo brings one back into force."""
        undone: set[int] = set()
        find = "SELECT id, undoes FROM edits WHERE project = ? AND undoes > 0 ORDER BY id DESC"
        for id, target in self._store.query(find, [self._project]) if self._store.exists() else ():
            if id not in undone:
                undone.add(target)
        return undone

    def _find(self, condition: str, *values: object) -> list[Edit]:
        return read_edits(self._store, f"project = ? AND {condition}", self._project, *values)


def read_edits(store: Corrections, condition: str = "1", *values: object) -> list[Edit]:
    """Raises an error unless each is as it was written."""
    if not store.exists():
        return []
    edits = []
    with store.watchful():
        for *row, seal in store.query(
            f"SELECT {_COLUMNS}, seal FROM edits WHERE {condition}", values
        ):
            if ledger.seal(tuple(row)) != seal:
                raise ValueError("an edit in its history fails its checksum")
            id, _, _, made, kind, message, undoes, changes = row
            things, added, removed = json.loads(changes)
            edits.append(Edit(kind, json.loads(message), things, added, removed, undoes, id, made))
    return edits
