"""The indexed files under some paths, held in memory as rows."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gerund.api.filters import Place
from gerund.api.workspace import Workspace
from gerund.errors import GerundError
from gerund.library.indexing import Entry
from gerund.library.scope import Mask, digest_keys, path_ranges

Rows = NDArray[np.intp]


class NotFound(GerundError):
    """The thing asked for is not in this collection."""


class Item(NamedTuple):
    id: int
    """Its id in the library's `files` table."""
    path: str
    digest: bytes
    kind: str


@dataclass(frozen=True, eq=False)
class Catalogue:
    """A snapshot, which threads share freely. A later one only adds rows, or hides some."""

    items: list[Item] = field(default_factory=list)
    row_at: dict[str, int] = field(default_factory=dict)
    """Each path's latest row."""
    ids: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    keys: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    """The start of each digest, to find content without a loop."""
    video: Mask = field(default_factory=lambda: np.empty(0, np.bool_))
    shown: Mask = field(default_factory=lambda: np.empty(0, np.bool_))
    """False where the file has gone, or has changed and has a later row."""
    folders: dict[str, int] = field(default_factory=dict)
    folder: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))

    def adding(self, new: Sequence[Item]) -> "Catalogue":
        folders = dict(self.folders)
        numbers = [
            folders.setdefault(item.path.rpartition(os.sep)[0], len(folders)) for item in new
        ]
        shown = np.r_[self.shown, np.ones(len(new), np.bool_)]
        shown[self.rows_at(item.path for item in new)] = False
        return Catalogue(
            [*self.items, *new],
            self.row_at | {item.path: row for row, item in enumerate(new, len(self.items))},
            np.r_[self.ids, [item.id for item in new]],
            np.r_[self.keys, content_keys(item.digest for item in new)],
            np.r_[self.video, [item.kind == "video" for item in new]],
            shown,
            folders,
            np.r_[self.folder, numbers],
        )

    def showing(self, paths: Iterable[str], shown: bool) -> "Catalogue":
        mask = self.shown.copy()
        mask[self.rows_at(paths)] = shown
        return self if np.array_equal(mask, self.shown) else replace(self, shown=mask)

    def rows_at(self, paths: Iterable[str]) -> list[int]:
        return [row for path in paths if (row := self.row_at.get(path)) is not None]

    def row(self, id: int) -> int:
        if not len(found := np.flatnonzero((self.ids == id) & self.shown)):
            raise NotFound("This file is not in the collection. It may have moved or changed.")
        return int(found[0])

    def under(self, place: str) -> Mask:
        inside = f"{place.rstrip(os.sep)}{os.sep}"
        wanted = [f"{folder}{os.sep}".startswith(inside) for folder in self.folders]
        return np.array(wanted, np.bool_)[self.folder]

    @cached_property
    def subfolders(self) -> list[tuple[str, str]]:
        """Each folder below the one that holds everything, and its path from there."""
        names = list(self.folders)
        used = [names[number] + os.sep for number in np.unique(self.folder[self.shown])]
        top = os.path.commonprefix(used).rfind(os.sep) + 1  # noqa: RUF071
        found = {
            folder[:end]
            for folder in used
            for end in range(top + 1, len(folder))
            if folder[end] == os.sep
        }
        return [(folder, folder[top:]) for folder in sorted(found)]


def content_keys(digests: Iterable[bytes]) -> NDArray[np.uint64]:
    return digest_keys(digests).view(np.uint64)[:, 0]


class Arrivals:
    """Follows the library, whoever writes to it, for files that the encoder has finished."""

    def __init__(self, workspace: Workspace, paths: Sequence[str], leave_out: Place | None) -> None:
        self._library = workspace.library
        self._encoder = workspace.library.encoder_id(workspace.encoder)
        self._ranges = [span for path in paths for span in path_ranges(path)] or [(b"", b"\xff")]
        # A folder that is asked for by name is shown, wherever it is.
        hidden = [os.path.join(leave_out, "")] if leave_out else []
        self._hidden = tuple(
            x for x in hidden if not any((path + os.sep).startswith(x) for path in paths)
        )
        self._last = 0
        self._unfinished: list[Item] = []

    def take(self) -> list[Item]:
        """What has become ready since the last call, in the order of the paths."""
        (last,) = self._library.query("SELECT coalesce(max(id), 0) FROM files")[0]
        # The plus picks the index: on paths for the first reading, and on ids for the later ones.
        path, id = ("+path", "id") if self._last else ("path", "+id")
        found = {
            row[0]: Item(row[0], os.fsdecode(row[1]), row[2], row[3])
            for low, high in (self._ranges if last > self._last else ())
            for row in self._library.query(
                f"SELECT id, path, digest, kind FROM files WHERE {path} >= ? AND {path} < ?"
                f" AND {id} > ? AND {id} <= ? AND (kind = 'video' OR EXISTS (SELECT 1 FROM vectors"
                " WHERE encoder = ? AND digest = files.digest AND start = 0)) ORDER BY path",
                (low, high, self._last, last, self._encoder),
            )
        }
        latest = {
            item.path: item
            for item in (*self._unfinished, *found.values())
            if not item.path.startswith(self._hidden)
        }
        ready: list[Item] = []
        self._last, self._unfinished = last, []
        for item in latest.values():
            (ready if item.kind == "photo" or self._watched(item) else self._unfinished).append(
                item
            )
        return ready

    def _watched(self, video: Item) -> bool:
        find = "SELECT 1 FROM videos WHERE encoder = ? AND digest = ? AND finished"
        return bool(self._library.query(find, (self._encoder, video.digest)))


def packed_vectors(workspace: Workspace, items: Sequence[Item]) -> list[bytes | None]:
    """The stored vector of each photo, for some thousands of items at most."""
    find = (
        "SELECT digest, vector FROM vectors WHERE encoder = ? AND start = 0 AND stop IS NULL"
        f" AND digest IN ({', '.join('?' * len(items))})"
    )
    library, digests = workspace.library, [item.digest for item in items]
    found = dict(library.query(find, [library.encoder_id(workspace.encoder), *digests]))
    return list(map(found.get, digests))


def to_entries(workspace: Workspace, items: Sequence[Item]) -> list[Entry]:
    forgotten = "the library has forgotten this file. Look for new files"
    return [
        Entry(
            x.path,
            x.kind,
            x.digest,
            None if packed or x.kind == "video" else forgotten,
            packed=packed,
        )
        for x, packed in zip(items, packed_vectors(workspace, items), strict=True)
    ]
