"""Which files a search may return."""

import math
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gerund.library.store import Library
from gerund.retrieval.blocks import Block

Mask = NDArray[np.bool_]


class File(NamedTuple):
    id: int
    path: bytes
    digest: bytes
    kind: str
    taken: float
    size: int
    modified: int


def is_remote(path: str) -> bool:
    """Whether this is an address in object storage, such as s3://bucket/photo.jpg."""
    scheme, found, _ = path.partition("://")
    return bool(found) and len(scheme) > 1 and scheme.isalnum()


def path_ranges(place: str) -> tuple[tuple[bytes, bytes], tuple[bytes, bytes]]:
    """The half-open ranges of sorted paths that hold this very file, and all below this folder."""
    separator = b"/" if is_remote(place) else os.fsencode(os.sep)
    stem = os.fsencode(place).rstrip(separator)
    return (stem, stem + b"\x01"), (stem + separator, stem + bytes([separator[0] + 1]))


def digest_keys(digests: Iterable[bytes]) -> NDArray[np.uint32]:
    """(n, 2): the first eight bytes of each digest."""
    return np.array(list(digests), "S8").view("<u4").reshape(-1, 2)


def file_block(library: Library, span: range) -> Block:
    return file_columns(read_files(library, "id >= ? AND id < ?", (span.start, span.stop)))


def read_files(library: Library, condition: str, values: Sequence[Any]) -> list[File]:
    """Rows of `files` in the order of their paths, in which a folder is a slice."""
    columns = ", ".join(File._fields)
    rows = library.query(f"SELECT {columns} FROM files WHERE {condition} ORDER BY +path", values)
    return list(map(File._make, rows))


def file_columns(files: Sequence[File]) -> Block:
    """What filters look at."""
    ids, paths, digests, kinds, taken, *_ = zip(*files, strict=True) if files else [()] * 5
    return {
        "ids": np.array(ids, np.int64),
        "taken": np.array(taken, np.float64),
        "keys": digest_keys(digests),
        "video": np.array(kinds, np.str_) == "video",
        "paths": np.array(paths, np.bytes_),
    }


@dataclass(frozen=True, slots=True)
class Scope:
    """Conditions that must all hold. Places are absolute paths of files or folders."""

    within: tuple[tuple[str, ...], ...] = ()
    """A file must lie under one place of each group."""
    outside: tuple[str, ...] = ()
    since: float = -math.inf
    until: float = math.inf
    """Unix times; `until` itself is left out."""
    kind: str | None = None
    files: Mask | None = None
    """True at the ids of the files to allow. Ids past its end are not allowed."""

    @property
    def is_everything(self) -> bool:
        return self.files is None and self == Scope()

    def allows(self, files: Block) -> Mask:
        allowed: Mask = (files["taken"] >= self.since) & (files["taken"] < self.until)
        for places in self.within:
            allowed &= _under(files["paths"], places)
        if self.outside:
            allowed &= ~_under(files["paths"], self.outside)
        if self.kind:
            allowed &= files["video"] == (self.kind == "video")
        if self.files is not None:
            allowed &= self.files.take(files["ids"], mode="clip") & (files["ids"] < len(self.files))
        return allowed


def _under(paths: NDArray[np.bytes_], places: Sequence[str]) -> Mask:
    under = np.zeros(len(paths), np.bool_)
    width = paths.dtype.itemsize
    for low, high in (span for place in places for span in path_ranges(place)):
        if len(low) <= width:
            # Bounds of the paths' own width, or NumPy would copy them all to compare.
            first, last = np.searchsorted(paths, np.array([low, high], paths.dtype))
            if len(high) > width:
                last = np.searchsorted(paths, np.array(low, paths.dtype), side="right")
            under[first:last] = True
    return under
