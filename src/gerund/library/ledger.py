"""The tables of corrections.sqlite, whose checksums show a changed or a lost row.

SQLite checks the structure of its pages, but not the values in them.
"""

import sqlite3
import zlib
from collections.abc import Iterable
from typing import Any

from gerund.library.migrations import run_script

Row = tuple[Any, ...]

_VERSION_1 = """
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

_VERSION_2 = """
ALTER TABLE corrections ADD COLUMN action_group TEXT NOT NULL DEFAULT '';
-- A number or a name.
ALTER TABLE corrections ADD COLUMN person;
-- Left, top, right and bottom, as little-endian float64, and when the person is there.
ALTER TABLE corrections ADD COLUMN box BLOB;
ALTER TABLE corrections ADD COLUMN time REAL;
ALTER TABLE corrections ADD COLUMN seal INTEGER;
ALTER TABLE lists ADD COLUMN seal INTEGER;
-- Corrected contents, and those that show the same picture. See `media.identity`.
CREATE TABLE pictures (
    digest BLOB PRIMARY KEY,
    opening BLOB,  -- NULL, like the next two, until a file with this content has been read
    picture BLOB,
    turn INTEGER,
    seal INTEGER
) WITHOUT ROWID;
CREATE INDEX pictures_by_opening ON pictures (opening);
INSERT INTO pictures (digest) SELECT DISTINCT digest FROM corrections;
-- One row: how many rows the other tables hold, and how often they have changed.
CREATE TABLE tally (held INTEGER NOT NULL, changes INTEGER NOT NULL);
INSERT INTO tally VALUES (0, 0);
"""

_VERSION_3 = """
-- Ids come from the corrections' own count. `fix` is a `TrackFix` as JSON.
CREATE TABLE track_fixes (id INTEGER PRIMARY KEY, digest BLOB NOT NULL, fix TEXT, seal INTEGER);
-- A correction in the words of a list whose action was renamed. Its earlier words hold too.
CREATE TABLE wordings (
    id INTEGER PRIMARY KEY,
    correction INTEGER NOT NULL,
    action TEXT,
    list INTEGER NOT NULL REFERENCES lists,
    seal INTEGER
);
-- The corrections and track fixes that are taken back. They stay, so that this can be undone.
CREATE TABLE removed (id INTEGER PRIMARY KEY, seal INTEGER);
-- See `history`.
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    key TEXT,
    made REAL NOT NULL,
    kind TEXT NOT NULL,
    message TEXT NOT NULL,
    undoes INTEGER,
    changes TEXT NOT NULL,
    seal INTEGER
);
CREATE UNIQUE INDEX edits_by_key ON edits (key, project);
CREATE INDEX undoings ON edits (project, id) WHERE undoes > 0;
"""

COLUMNS = {
    "lists": "id, names",
    "corrections": "id, digest, action, list, start, stop, made, action_group, person, box, time",
    "pictures": "digest, opening, picture, turn",
    "track_fixes": "id, digest, fix",
    "wordings": "id, correction, action, list",
    "removed": "id",
}
"""The first of each is its key."""


def write(database: sqlite3.Connection, table: str, rows: Iterable[Row]) -> None:
    """Add or replace rows. Values must have the types that SQLite will give back."""
    sealed = [(*row, seal(row)) for row in rows]
    if sealed:
        key, marks = COLUMNS[table].partition(",")[0], ", ".join("?" * len(sealed[0]))
        delete = f"DELETE FROM {table} WHERE {key} = ?"
        replaced = database.executemany(delete, (row[:1] for row in sealed)).rowcount
        database.executemany(
            f"INSERT INTO {table} ({COLUMNS[table]}, seal) VALUES ({marks})", sealed
        )
        count_change(database, len(sealed) - replaced)


def count_change(database: sqlite3.Connection, added: int) -> None:
    database.execute("UPDATE tally SET held = held + ?, changes = changes + 1", [added])


def read_all(database: sqlite3.Connection) -> dict[str, list[Row]]:
    """Each table's rows in order. Raises ValueError unless they are just those written."""
    tables = {}
    for table, columns in COLUMNS.items():
        rows = database.execute(f"SELECT {columns}, seal FROM {table} ORDER BY 1").fetchall()
        tables[table] = values = [row[:-1] for row in rows]
        if changed := sum(seal(x) != row[-1] for x, row in zip(values, rows, strict=True)):
            raise ValueError(f"{changed:,} of its {len(rows):,} {table} fail their checksum")
    if database.execute("SELECT held FROM tally").fetchall() != [(sum(map(len, tables.values())),)]:
        raise ValueError("it does not hold as many rows as were written")
    return tables


def seal(row: Row) -> int:
    return zlib.crc32(ascii(row).encode())


def _to_version_2(database: sqlite3.Connection) -> None:
    # What is sealed now will pass for sound.
    if (found := database.execute("PRAGMA integrity_check(1)").fetchone()[0]) != "ok":
        raise ValueError(found)
    run_script(database, _VERSION_2)
    for table in ("lists", "corrections", "pictures"):
        rows = database.execute(f"SELECT {COLUMNS[table]} FROM {table}").fetchall()
        count_change(database, len(rows))
        write(database, table, rows)


MIGRATIONS = (_VERSION_1, _to_version_2, _VERSION_3)
