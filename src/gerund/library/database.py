"""A versioned SQLite file that many threads and processes share."""

import os
import random
import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from gerund.errors import GerundError
from gerund.library.migrations import Migration, migrate, version_of

BUSY_SECONDS = 120
_JOURNAL_SECONDS = 20


class Damaged(GerundError):
    """A stored file does not hold what Gerund wrote."""

    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"Cannot use {path}: {cause}. It is damaged, and has been left as it is. "
            "Restore it from a backup, or move it away to start a new one."
        )


class _Lease:
    """Closes a connection once no thread holds it, without waiting for the garbage collector."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def __del__(self) -> None:
        self.connection.close()


class Database:
    """Each thread has its own connection.

    A `durable` one is a single file that is whole after every commit, even across a power cut.
    The others keep a write-ahead log, so that readers never wait for a writer.
    """

    def __init__(self, path: Path, migrations: Sequence[Migration], durable: bool = False) -> None:
        self.path = path
        self._migrations, self._durable = migrations, durable
        self._local = threading.local()
        _OPEN.add(self)

    def upgrade(self) -> None:
        """Bring the file to the present format, or make it."""
        with self._explained():
            found, latest = version_of(self._lease().connection), len(self._migrations)
        if found > latest:
            raise GerundError(
                f"{self.path} was written by a newer Gerund (format {found}; this one reads "
                f"{latest}). Upgrade Gerund. The file has not been changed."
            )
        if found < latest:
            self._set_journal("DELETE" if self._durable else "WAL")
            with self.transaction() as connection:
                migrate(connection, self._migrations)

    def query(self, statement: str, values: Sequence[Any] = ()) -> list[Any]:
        with self._explained():
            lease = self._lease()
            return lease.connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self, writing: bool = True) -> Iterator[sqlite3.Connection]:
        """All of the block's writes are kept, or none, and its reads see one state."""
        with self._explained():
            lease = self._lease()
            lease.connection.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            with lease.connection:
                yield lease.connection

    def require_sound(self) -> None:
        """Have SQLite check every page and index."""
        if (found := self.query("PRAGMA integrity_check(5)")) != [("ok",)]:
            raise Damaged(self.path, "; ".join(line for (line,) in found))

    def copy_to(self, path: Path) -> None:
        """Write the state of one moment to a new file, while others go on writing."""
        with self._explained(), closing(sqlite3.connect(path)) as copy:
            lease = self._lease()
            lease.connection.backup(copy)

    def close(self) -> None:
        """Move the log into the file, and close each connection when its thread is done with it.

        A later call opens a new one.
        """
        if lease := getattr(self._local, "lease", None):
            with suppress(sqlite3.Error):  # The log then stays, and loses nothing.
                lease.connection.execute("PRAGMA wal_checkpoint(PASSIVE)")
        self._local = threading.local()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def _set_journal(self, mode: str) -> None:
        # This does not wait for a lock, and to leave WAL needs all other connections closed.
        deadline = time.monotonic() + _JOURNAL_SECONDS
        with self._explained():
            while True:
                try:
                    self._lease().connection.execute(f"PRAGMA journal_mode = {mode}")
                    return
                except sqlite3.OperationalError as error:
                    if "BUSY" not in error.sqlite_errorname or time.monotonic() > deadline:
                        raise
                self._local = threading.local()
                time.sleep(random.SystemRandom().uniform(0, 0.05))

    def _make_folder(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        except OSError as error:
            raise GerundError(
                f"Cannot make the library folder {self.path.parent}: {error.strerror}. "
                "Set GERUND_HOME to a folder that you can write to."
            ) from error

    def _lease(self) -> _Lease:
        local = self._local
        if not hasattr(local, "lease"):
            self._make_folder()
            connection = sqlite3.connect(
                self.path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
            lease = _Lease(connection)
            # EXTRA also flushes the journal's removal, which is the commit.
            connection.execute(f"PRAGMA synchronous = {'EXTRA' if self._durable else 'NORMAL'}")
            # On macOS, a plain fsync leaves the data in the drive's own cache.
            connection.execute(f"PRAGMA fullfsync = {int(self._durable)}")
            connection.execute("PRAGMA checkpoint_fullfsync = 1")
            # 32 MB at most. The index of 100,000 digests does not fit in the default 2.
            connection.execute("PRAGMA cache_size = -32000")
            local.lease = lease
        return local.lease

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            name = getattr(error, "sqlite_errorname", "")
            if "CORRUPT" in name or "NOTADB" in name:
                raise Damaged(self.path, error) from error
            advice = next((text for key, text in _ADVICE.items() if key in name), None)
            if advice is None:
                raise
            raise GerundError(f"Cannot use {self.path}: {error}. {advice}") from error


_OPEN: weakref.WeakSet[Database] = weakref.WeakSet()


def _close_all() -> None:
    for database in list(_OPEN):
        database.close()


if hasattr(os, "register_at_fork"):  # A connection that crosses a fork has lost its locks.
    os.register_at_fork(before=_close_all)

_UNWRITABLE = "Make it and its folder writable, or set GERUND_HOME to another folder."
_NO_SPACE = "Free some disk space and run again; the work so far is kept."
_ADVICE = {
    "READONLY": _UNWRITABLE,
    "CANTOPEN": _UNWRITABLE,
    "FULL": _NO_SPACE,
    "IOERR": f"Check the disk. {_NO_SPACE}",
    "BUSY": "Another program holds it. Close that program and run again.",
}
