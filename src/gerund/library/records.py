"""What the library notes of a file beside its vectors, and keeping those notes true."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import BinaryIO

from gerund.errors import GerundError
from gerund.library.entries import Entry
from gerund.library.store import FileRecord, Library, Stamp
from gerund.media.files import content_digest

_DATE_RULES = 1
"""Raise it when `media.dates` would date a file otherwise."""


def describe_file(
    path: str, kind: str, file: BinaryIO, status: os.stat_result, sidecars: Sequence[str]
) -> FileRecord:
    """Hash an open local file, and find its real kind and its date."""
    from gerund.media.dates import taken
    from gerund.media.photos import is_photo

    digest = content_digest(file)
    file.seek(0)
    head = file.read(12)
    # HEIC, AVIF and CR3 photos share MP4's container, under brands of their own.
    is_film = head[4:8] == b"ftyp" and head[8:11] not in b"hei hev mif msf avi crx".split()
    if kind == "video" or is_film:
        kind = "photo" if is_photo(file) else "video"
    dated = dating(sidecars)
    when = taken(path, kind, file, sidecars) or status.st_mtime
    return FileRecord(os.path.abspath(path), Stamp.of(status), digest, kind, when, dated)


def dating(sidecars: Sequence[str]) -> int:
    """A checksum of all that a date depends on, other than the file itself."""
    checksum = _DATE_RULES
    for sidecar in sidecars:
        with suppress(OSError):
            checksum = zlib.crc32(repr(Stamp.of(os.stat(sidecar))).encode(), checksum)
    return checksum


def redate(library: Library, known: Sequence[Entry]) -> None:
    """Date unchanged files again from their headers, as their sidecars or the rules changed."""
    from gerund.media.dates import taken

    rows = []
    for entry in known:
        with suppress(OSError), open(entry.path, "rb") as file:
            dated, modified = dating(entry.sidecars), os.fstat(file.fileno()).st_mtime
            when = taken(entry.path, entry.kind, file, entry.sidecars) or modified
            rows.append(((_stored(entry.path), entry.digest), when, dated))
    # A library that is read-only or full can still answer.
    with suppress(GerundError), library.transaction() as database:
        # A new date takes a new id, which is how the search index learns of it.
        kept = "path, size, modified, changed, digest, kind"
        database.executemany(
            f"INSERT OR REPLACE INTO files ({kept}, taken) SELECT {kept}, ? FROM files"
            " WHERE path = ? AND digest = ? AND taken != ?",
            [(when, *file, when) for file, when, _ in rows],
        )
        database.executemany(
            "UPDATE files SET dated = ? WHERE path = ? AND digest = ?",
            [(dated, *file) for file, _, dated in rows],
        )


def leave_out(library: Library, paths: Sequence[str]) -> None:
    """Drop what earlier scans noted at or below the paths. Vectors and corrections stay."""
    below = os.fsencode(os.sep)
    after = bytes([below[0] + 1])
    places = [(x, x + below, x + after) for x in map(_stored, paths)]
    there = "FROM files WHERE path = ? OR (path >= ? AND path < ?)"
    if stale := [x for x in places if library.query(f"SELECT 1 {there} LIMIT 1", x)]:
        with suppress(GerundError), library.transaction() as database:
            database.executemany(f"DELETE {there}", stale)


def _stored(path: str) -> bytes:
    return os.fsencode(os.path.abspath(path))
