"""The indexed files under some paths, held in memory as rows."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gerund.errors import GerundError
from gerund.library.entries import Entry
from gerund.library.workspace import Workspace
from gerund.retrieval.scope import Mask, digest_keys

Rows = NDArray[np.intp]


class NotFound(GerundError):
    """The thing asked for is not in this collection."""


class Item(NamedTuple):
    id: int
    """Its id in the library's `files` table."""
    path: str
    digest: bytes
    kind: str

    @property
    def version(self) -> str:
        return self.digest[:8].hex()


Record = tuple[int, str, bytes, str]
"""An `Item` as a plain tuple, which the garbage collector does not keep visiting."""


@dataclass(frozen=True, eq=False)
class Catalogue:
    """A snapshot, which threads share freely. A later one only adds rows, or hides some."""

    records: list[Record] = field(default_factory=list)
    row_at: dict[str, int] = field(default_factory=dict)
    """Each path's latest row."""
    ids: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))
    keys: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    """The start of each digest, to find content without a loop."""
    video: Mask = field(default_factory=lambda: np.empty(0, np.bool_))
    shown: Mask = field(default_factory=lambda: np.empty(0, np.bool_))
    """False where the file has gone, or has changed and has a later row."""
    latest: Mask = field(default_factory=lambda: np.empty(0, np.bool_))
    """False where it has a later row. Such a row is never shown again."""
    folders: dict[str, int] = field(default_factory=dict)
    folder: NDArray[np.intp] = field(default_factory=lambda: np.empty(0, np.intp))

    def __len__(self) -> int:
        return len(self.records)

    def item(self, row: int) -> Item:
        return Item._make(self.records[row])

    def adding(self, new: Sequence[Record]) -> "Catalogue":
        """With at least one more row."""
        ids, paths, digests, kinds = (list(map(itemgetter(n), new)) for n in range(4))
        folders = dict(self.folders)
        numbers = [folders.setdefault(path.rpartition(os.sep)[0], len(folders)) for path in paths]
        fresh = np.ones(len(new), np.bool_)
        latest = np.r_[self.latest, fresh]
        latest[self.rows_at(self.row_at.keys() & paths)] = False
        return Catalogue(
            [*self.records, *new],
            self.row_at | dict(zip(paths, count(len(self)))),
            np.r_[self.ids, ids],
            np.r_[self.keys, content_keys(digests)],
            np.r_[self.video, [kind == "video" for kind in kinds]],
            np.r_[self.shown, fresh] & latest,
            latest,
            folders,
            np.r_[self.folder, numbers],
        )

    def showing(self, paths: Iterable[str], shown: bool) -> "Catalogue":
        mask = self.shown.copy()
        mask[self.rows_at(paths)] = shown
        return self if np.array_equal(mask, self.shown) else replace(self, shown=mask)

    def rows_at(self, paths: Iterable[str]) -> list[int]:
        return [row for path in paths if (row := self.row_at.get(path)) is not None]

    def rows_with(self, contents: Iterable[bytes]) -> list[int]:
        if not len(keys := content_keys(contents)):
            return []
        # A table of the keys' first bytes rules out most rows, far sooner than sorting would.
        possible = np.zeros(2**16, np.bool_)
        possible[keys.astype(np.uint16)] = True
        rows = np.flatnonzero(possible[self.keys.astype(np.uint16)] & self.shown)
        return rows[np.isin(self.keys[rows], keys)].tolist()

    @cached_property
    def distinct(self) -> Mask:
        """One shown row for each content."""
        rows, mask = np.flatnonzero(self.shown), np.zeros(len(self), np.bool_)
        mask[rows[np.unique(self.keys[rows], return_index=True)[1]]] = True
        return mask

    def row(self, id: int) -> int:
        if not len(found := np.flatnonzero((self.ids == id) & self.shown)):
            raise NotFound("This file is not in the collection. It may have moved or changed.")
        return int(found[0])

    def under(self, place: str) -> Mask:
        inside = f"{place.rstrip(os.sep)}{os.sep}"
        wanted = [f"{folder}{os.sep}".startswith(inside) for folder in self.folders]
        return np.array(wanted, np.bool_)[self.folder]

    @property
    def used_folders(self) -> list[str]:
        """Those that hold a shown file, each ending in a separator."""
        names = list(self.folders)
        return [names[number] + os.sep for number in np.unique(self.folder[self.shown])]

    @cached_property
    def subfolders(self) -> list[tuple[str, str]]:
        """Each folder below the one that holds everything, and its path from there."""
        used = self.used_folders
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


def packed_vectors(workspace: Workspace, items: Sequence[Item]) -> list[bytes | None]:
    """The stored vector of each photo, for some thousands of items at most."""
    find = (
        "SELECT digest, vector FROM vectors WHERE encoder = ? AND start = 0 AND stop IS NULL"
        f" AND digest IN ({', '.join('?' * len(items))})"
    )
    library, digests = workspace.library, [item.digest for item in items]
    found = dict(library.query(find, [library.encoder_id(workspace.encoder), *digests]))
    return list(map(found.get, digests))


def to_entries(workspace: Workspace, items: Sequence[Item], people: bool = True) -> list[Entry]:
    finder = workspace.finder if people else None
    forgotten = "the library has forgotten this file. Look for new files"
    return [
        Entry(
            x.path,
            x.kind,
            x.digest,
            None if packed or x.kind == "video" else forgotten,
            packed=packed,
            people=finder.stored(x.digest) if finder else None,
        )
        for x, packed in zip(items, packed_vectors(workspace, items), strict=True)
    ]
