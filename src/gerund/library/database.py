"""A versioned SQLite file that many threads and processes share."""

import sqlite3
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from gerund.errors import GerundError

BUSY_SECONDS = 120


class Database:
    """Each thread has its own connection, so readers never wait for a writer."""

    def __init__(self, path: Path, tables: str, version: int, durable: bool = False) -> None:
        """With `durable`, a commit also survives a power cut, at the cost of a disk flush."""
        self.path = path
        self._durable = durable
        self._local = threading.local()
        found = self._version()
        if found == 0:
            found = self._create(tables, version)
        if found > version:
            raise GerundError(
                f"{path} was written by a newer Gerund (format {found}; this one reads "
                f"{version}). Upgrade Gerund. The file has not been changed."
            )

    def query(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._explained():
            return self._connection().execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All of the block's writes are kept, or none."""
        with self._explained():
            connection = self._connection()
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection

    def close(self) -> None:
        """Drop every thread's connection. A later call opens a new one."""
        if connection := getattr(self._local, "connection", None):
            connection.close()
        self._local = threading.local()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def _version(self) -> int:
        return int(self.query("PRAGMA user_version")[0][0])

    def _create(self, tables: str, version: int) -> int:
        # Changing the journal mode does not wait for a lock, as other statements do.
        deadline = time.monotonic() + BUSY_SECONDS
        with self._explained():
            while True:
                try:
                    self._connection().execute("PRAGMA journal_mode = WAL")
                    break
                except sqlite3.OperationalError as error:
                    if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)
        with self.transaction() as connection:
            if self._version() == 0:  # Another process may have been quicker.
                statement = ""
                for line in tables.splitlines(keepends=True):
                    if sqlite3.complete_statement(statement := statement + line):
                        connection.execute(statement)
                        statement = ""
                connection.execute(f"PRAGMA user_version = {version}")
        return self._version()

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            except OSError as error:
                raise GerundError(
                    f"Cannot make the library folder {self.path.parent}: {error.strerror}. "
                    "Set GERUND_HOME to a folder that you can write to."
                ) from error
            connection = sqlite3.connect(self.path, timeout=BUSY_SECONDS, isolation_level=None)
            connection.execute(f"PRAGMA synchronous = {'FULL' if self._durable else 'NORMAL'}")
            # 32 MB at most. The index of 100,000 digests does not fit in the default 2.
            connection.execute("PRAGMA cache_size = -32000")
            self._local.connection = connection
        return self._local.connection

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            advice = next((text for key, text in _ADVICE.items() if key in name), None)
            if advice is None:
                raise
            raise GerundError(f"Cannot use {self.path}: {error}. {advice}") from error


_DAMAGED = (
    "It is damaged, and has been left as it is. "
    "Restore it from a backup, or move it away to start a new one."
)
_UNWRITABLE = "Make it and its folder writable, or set GERUND_HOME to another folder."
_NO_SPACE = "Free some disk space and run again; the work so far is kept."
_ADVICE = {
    "CORRUPT": _DAMAGED,
    "NOTADB": _DAMAGED,
    "READONLY": _UNWRITABLE,
    "CANTOPEN": _UNWRITABLE,
    "FULL": _NO_SPACE,
    "IOERR": f"Check the disk. {_NO_SPACE}",
    "BUSY": "Another program holds it. Close that program and run again.",
}
