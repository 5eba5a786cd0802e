"""Recognising a corrected picture in new content, as after an edit of its metadata."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gerund.encoders.base import Encoder
from gerund.errors import UnreadableFile
from gerund.library.corrections import Corrections
from gerund.library.entries import Entry
from gerund.library.lost import Lost
from gerund.library.sameness import identify, identity_among
from gerund.library.store import Library, Stamp

if TYPE_CHECKING:
    from gerund.media.identity import Identity

_PAGE = 2000


def following(
    library: Library, encoder: Encoder, corrections: Corrections, batches: Iterable[list[Entry]]
) -> Iterator[list[Entry]]:
    """Pass on stored entries, once `corrections` answers for their digests."""
    follower = None
    for batch in batches:
        follower = follower or _Follower(library, encoder, corrections)
        follower.follow(batch)
        yield batch


class _Follower:
    def __init__(self, library: Library, encoder: Encoder, corrections: Corrections) -> None:
        self._library, self._corrections = library, corrections
        self._unidentified: set[bytes] = set()
        if corrections.exists() and (waiting := corrections.unidentified()):
            found = identify(library.folder, dict.fromkeys(waiting, Path()))
            corrections.note(found)
            self._unidentified = set(waiting) - found.keys()
        self._lost = Lost(library, encoder, self._unidentified)

    def follow(self, batch: list[Entry]) -> None:
        self._compare_new_files()
        for entry in batch if self._unidentified else ():
            if entry.path and not entry.error:
                self._adopt(entry)

    def _compare_new_files(self) -> None:
        """The library notes how far this got, so a killed run's files are covered too."""
        [(done, last)] = self._library.query(
            "SELECT last_file, (SELECT coalesce(max(id), 0) FROM files) FROM compared"
        )
        if last <= done:
            return
        while self._corrections.exists() and (
            rows := self._library.query(
                "SELECT id, digest, path, size, modified, changed FROM files"
                f" WHERE id > ? AND id <= ? ORDER BY id LIMIT {_PAGE}",
                (done, last),
            )
        ):
            found = {
                digest: identity
                for _, digest, path, *stamp in rows
                if (identity := self._corrected(digest, os.fsdecode(path), Stamp(*stamp)))
            }
            self._corrections.note(found)
            self._unidentified -= found.keys()
            done = rows[-1][0]
        with self._library.transaction() as database:
            database.execute("UPDATE compared SET last_file = max(last_file, ?)", [last])

    def _corrected(self, digest: bytes, path: str, stamp: Stamp) -> "Identity | None":
        """The file's identity, if it shows a corrected picture and the store does not know so."""
        from gerund.media.identity import opening_of

        if digest in self._unidentified:
            return identity_among(digest, [(path, stamp)])
        alike = {}
        if os.path.isfile(path):
            with suppress(OSError, UnreadableFile), open(path, "rb") as file:
                alike = self._corrections.pictures_opening(opening_of(file))
        if not alike or digest in alike:
            return None
        identity = identity_among(digest, [(path, stamp)])
        return identity if identity and identity.picture in alike.values() else None

    def _adopt(self, entry: Entry) -> None:
        lost = self._lost.shown_by(entry) & self._unidentified
        if lost and (identity := identity_among(entry.digest, [(entry.path, entry.stamp)])):
            self._corrections.note(dict.fromkeys({entry.digest, *lost}, identity))
            self._unidentified -= lost
