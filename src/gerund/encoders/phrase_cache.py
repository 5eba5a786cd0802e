"""Phrase vectors kept between runs. All of it can be rebuilt, so no fault here stops a run."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

import numpy as np

from gerund.folders import cache_folder
from gerund.results import Embeddings, Matrix


class PhraseCache:
    def __init__(self, space: str) -> None:
        self._space = space
        self._path = cache_folder() / "phrases-1.sqlite"

    def find(self, phrases: Sequence[str]) -> dict[str, Matrix]:
        query = "SELECT vector FROM phrases WHERE space = ? AND phrase = ?"
        found = self._run(query, [(self._space, _key(phrase)) for phrase in phrases])
        vectors = {
            phrase: np.frombuffer(row[0], "<f4")
            for phrase, row in zip(phrases, found, strict=False)
            if row
        }
        # A vector that is no longer of unit length was damaged on disk.
        return {phrase: row for phrase, row in vectors.items() if abs(row @ row - 1) < 1e-4}

    def keep(self, phrases: Sequence[str], vectors: Embeddings) -> dict[str, Matrix]:
        kept = dict(zip(phrases, vectors.astype("<f4"), strict=True))
        rows = [(self._space, _key(phrase), vector.tobytes()) for phrase, vector in kept.items()]
        self._run("INSERT OR REPLACE INTO phrases VALUES (?, ?, ?)", rows)
        return kept

    def _run(self, statement: str, rows: Sequence[tuple[Any, ...]]) -> list[Any]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS phrases "
                    "(space TEXT, phrase BLOB, vector BLOB, PRIMARY KEY (space, phrase))"
                )
                return [database.execute(statement, row).fetchone() for row in rows]
        except (OSError, sqlite3.OperationalError):  # Busy, read-only or full.
            return []
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._path.unlink()
            return []


def _key(phrase: str) -> bytes:
    return phrase.encode(errors="surrogatepass")
