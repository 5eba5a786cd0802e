"""The library: vectors by content and encoder, and where that content was last seen."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gerund.encoders.base import Encoder
from gerund.errors import GerundError, UnreadableFile
from gerund.library.database import Database
from gerund.library.schema import MIGRATIONS
from gerund.model.arrays import Embeddings, Matrix
from gerund.system.folders import home_folder

FILE_NAME = "library.sqlite"
LENGTH_SLACK = 0.025
"""How far from 1 the length of a sound stored vector can be."""
_DAMAGED_VECTOR = "The library holds a damaged vector. Run: gerund library rebuild"


class Stamp(NamedTuple):
    """What shows that a file has not changed, without reading it."""

    size: int
    modified: int
    changed: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        # A lost date reads as 1601 on Windows' disks, which SQLite's 64 bits cannot hold.
        modified = (status.st_mtime_ns + 2**63) % 2**64 - 2**63
        return cls(status.st_size, modified, (status.st_ctime_ns + 2**63) % 2**64 - 2**63)


def current_stamp(path: str | Path) -> Stamp:
    try:
        return Stamp.of(os.stat(path))
    except OSError as error:
        raise UnreadableFile(error.strerror or str(error)) from error


def require_unchanged(path: str | Path, stamp: Stamp | None) -> None:
    """Else one content's vectors would be stored under another's digest."""
    if current_stamp(path) != stamp:
        raise UnreadableFile("the file changed while it was being read; run again")


@dataclass(frozen=True, slots=True)
class FileRecord:
    path: str
    """Absolute."""
    stamp: Stamp
    digest: bytes
    kind: str
    taken: float
    dated: int = 0


def pack(vector: Matrix) -> bytes:
    return vector.astype("<f2").tobytes()


def unpack(stored: bytes) -> Matrix:
    return as_vectors([stored])[0]  # type: ignore[no-any-return]


def as_vectors(blobs: Sequence[bytes]) -> Embeddings:
    """Many stored vectors at once, a row each."""
    if not blobs:
        return np.empty((0, 1), np.float32)
    if len(set(map(len, blobs))) > 1 or len(blobs[0]) % 2:
        raise GerundError(_DAMAGED_VECTOR)
    vectors = np.frombuffer(b"".join(blobs), "<f2").reshape(len(blobs), -1).astype(np.float32)
    with np.errstate(invalid="ignore"):
        lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    if not (np.abs(lengths - 1) < LENGTH_SLACK).all():  # NaN fails this too
        raise GerundError(_DAMAGED_VECTOR)
    vectors /= lengths
    return vectors


class Library(Database):
    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder or home_folder()
        super().__init__(self.folder / FILE_NAME, MIGRATIONS)
        self.upgrade()

    def encoder_id(self, encoder: Encoder) -> int:
        """The encoder's number in this library, which is added if it is new."""
        find = "SELECT id FROM encoders WHERE identity = ?"
        if not (found := self.query(find, [encoder.identity])):
            with self.transaction() as database:
                database.execute(
                    "INSERT OR IGNORE INTO encoders (identity, name) VALUES (?, ?)",
                    (encoder.identity, encoder.name),
                )
            found = self.query(find, [encoder.identity])
        return int(found[0][0])

    def recall(
        self, encoder_id: int, stamps: Mapping[str, Stamp]
    ) -> dict[str, tuple[bytes, str, bytes | None, int]]:
        """Each unchanged file's digest, kind, packed vector (of an encoded photo) and `dated`.

        `stamps` holds a few hundred absolute paths at most, as SQLite limits a query's values.
        """
        paths = {os.fsencode(path): path for path in stamps}
        rows = self.query(
            "SELECT f.path, f.size, f.modified, f.changed, f.digest, f.kind, v.vector, f.dated"
            " FROM files f LEFT JOIN vectors v"
            " ON f.kind = 'photo' AND v.encoder = ? AND v.digest = f.digest AND v.start = 0"
            f" WHERE f.path IN ({','.join('?' * len(paths))})",
            (encoder_id, *paths),
        )
        return {paths[row[0]]: row[4:] for row in rows if row[1:4] == stamps[paths[row[0]]]}

    def photo_vector(self, encoder_id: int, digest: bytes) -> bytes | None:
        found = self.query(
            "SELECT vector FROM vectors"
            " WHERE encoder = ? AND digest = ? AND start = 0 AND stop IS NULL",
            (encoder_id, digest),
        )
        return found[0][0] if found else None

    def keep(
        self,
        encoder_id: int,
        files: Iterable[FileRecord],
        vectors: Iterable[tuple[bytes, bytes]] = (),
    ) -> None:
        """Store files and photos' (digest, packed vector) pairs in one transaction."""
        with self.transaction() as database:
            database.executemany(
                "INSERT OR IGNORE INTO vectors (encoder, digest, start, vector)"
                " VALUES (?, ?, 0, ?)",
                ((encoder_id, digest, vector) for digest, vector in vectors),
            )
            # A changed file gets a new id, which is how the search index learns of it.
            database.executemany(
                "INSERT OR REPLACE INTO files"
                " (path, size, modified, changed, digest, kind, taken, dated)"
                " VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    (
                        os.fsencode(f.path),
                        f.stamp.size,
                        f.stamp.modified,
                        f.stamp.changed,
                        f.digest,
                        f.kind,
                        f.taken,
                        f.dated,
                    )
                    for f in files
                ),
            )
