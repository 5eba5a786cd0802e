"""The user's own answers, kept by content in a file apart from all that can be computed again."""

import json
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from gerund.library.database import Database
from gerund.model.annotations import Annotation
from gerund.system.folders import home_folder

TABLES = """
-- The action lists that the user chose from, each a JSON array of names.
CREATE TABLE lists (id INTEGER PRIMARY KEY, names TEXT NOT NULL UNIQUE);
-- Later rows win, so deleting a row undoes it.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest BLOB NOT NULL,
    action TEXT,  -- NULL for none of these
    list INTEGER NOT NULL REFERENCES lists,
    start REAL,   -- seconds into a video; NULL for a photo
    stop REAL,
    made REAL NOT NULL
);
"""


class Corrections(Database):
    """The store. A change is on disk when its call returns."""

    def __init__(self, path: Path | None = None) -> None:
        super().__init__(path or _usual_path(), [TABLES], durable=True)
        self.upgrade()

    def read(self) -> list[Annotation]:
        """Every correction, oldest first."""
        rows = self.query(
            "SELECT digest, action, list, start, stop, id FROM corrections ORDER BY id"
        )
        lists = {
            number: frozenset(json.loads(names))
            for number, names in self.query("SELECT id, names FROM lists")
        }
        return [
            Annotation(
                action=action, start=start, end=end, content=content, among=lists[among], id=id
            )
            for content, action, among, start, end, id in rows
        ]

    def revision(self) -> tuple[int, int]:
        """Equal only for equal contents, whoever wrote them, as ids are never used twice."""
        return self.query("SELECT count(*), coalesce(max(id), 0) FROM corrections")[0]

    def record(self, corrections: Iterable[Annotation]) -> list[Annotation]:
        """Store corrections, and give them back with their ids."""
        stored = []
        with self.transaction() as database:
            for said in corrections:
                names = json.dumps(sorted(said.among))
                database.execute("INSERT OR IGNORE INTO lists (names) VALUES (?)", [names])
                row = database.execute(
                    "INSERT INTO corrections (digest, action, start, stop, made, list)"
                    " SELECT ?, ?, ?, ?, ?, id FROM lists WHERE names = ?",
                    (said.content, said.action, said.start, said.end, time.time(), names),
                )
                stored.append(replace(said, id=row.lastrowid or 0))
        return stored

    def undo(self, id: int) -> None:
        with self.transaction() as database:
            database.execute("DELETE FROM corrections WHERE id = ?", [id])


def _usual_path() -> Path:
    return home_folder() / "corrections.sqlite"


def stored_corrections() -> list[Annotation]:
    """The user's corrections. Only making one makes their file."""
    if not _usual_path().exists():
        return []
    with Corrections() as store:
        return store.read()
