"""Answers kept between runs. All of them can be worked out again, so no fault here stops a run."""

import sqlite3
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing, suppress
from hashlib import sha256
from typing import Any

from gerund.system.folders import cache_folder


class Memo:
    """Bytes for each text, in the cache folder. `space` names what else they depend on."""

    def __init__(self, name: str, space: str) -> None:
        self._space = space
        self._path = cache_folder() / f"{name}.sqlite"

    def find(self, texts: Iterable[str]) -> dict[str, bytes]:
        keys = {text: self._key(text) for text in texts}
        query = "SELECT answer, checksum FROM answers WHERE key = ?"
        rows = self._run(query, [(key,) for key in keys.values()])
        return {
            text: row[0]
            for (text, key), row in zip(keys.items(), rows, strict=False)
            if row and isinstance(row[0], bytes) and zlib.crc32(key + row[0]) == row[1]
        }

    def keep(self, answers: Mapping[str, bytes]) -> None:
        keyed = ((self._key(text), answer) for text, answer in answers.items())
        rows = [(key, answer, zlib.crc32(key + answer)) for key, answer in keyed]
        self._run("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", rows)

    def _key(self, text: str) -> bytes:
        return sha256(f"{self._space}\0{text}".encode(errors="surrogatepass")).digest()[:16]

    def _run(self, statement: str, rows: Sequence[tuple[Any, ...]]) -> list[Any]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS answers "
                    "(key BLOB PRIMARY KEY, answer BLOB, checksum INTEGER)"
                )
                database.execute("BEGIN")  # Or each row would take the file's lock anew.
                return [database.execute(statement, row).fetchone() for row in rows]
        except (OSError, sqlite3.OperationalError):  # Busy, read-only or full.
            return []
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._path.unlink()
            return []
