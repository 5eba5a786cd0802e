"""The steps from each format of a database to the next."""

import sqlite3
from collections.abc import Callable, Sequence

Migration = str | Callable[[sqlite3.Connection], None]
"""SQL, or a function. A database's version is the number of steps that it has had."""


def version_of(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection, migrations: Sequence[Migration]) -> None:
    """Take the remaining steps inside the caller's transaction, so that a kill undoes them all."""
    done = version_of(connection)  # Read under the lock: another process may have been quicker.
    for version, step in enumerate(migrations[done:], done + 1):
        if isinstance(step, str):
            run_script(connection, step)
        else:
            step(connection)
        connection.execute(f"PRAGMA user_version = {version}")


def run_script(connection: sqlite3.Connection, script: str) -> None:
    """As `executescript`, which would first commit the transaction."""
    statement = ""
    for line in script.splitlines(keepends=True):
        if sqlite3.complete_statement(statement := statement + line):
            connection.execute(statement)
            statement = ""
