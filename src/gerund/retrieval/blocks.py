"""Copies of a table's rows as arrays, a block for each span of ids.

Ids only grow and rows never change, so a span that is full is final. Its block goes to disk once,
and any process would write the same one, which is why no lock is needed. The newest rows stay in
memory. A block may still hold rows that were deleted since, so readers confirm what they find.
"""

import hashlib
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from gerund.errors import GerundError
from gerund.library.store import Library
from gerund.system.atomic import replacing
from gerund.system.progress import Progress, silent

VERSION = 1
SPAN = 32_768
_STEPS = 32  # a span that is not full is read in this many steps, so a new row costs little

Block = Mapping[str, NDArray[Any]]
Table = Literal["files", "vectors", "people_vectors"]

_IDENTIFYING = {
    "files": "id, digest, path, taken",
    "vectors": "id, digest, encoder, start",
    "people_vectors": "id, digest, encoder, start, finder, subject",
}


def index_folder(library: Library) -> Path:
    return library.folder / "search"


def discard(library: Library, rows: Mapping[Table, Iterable[int]]) -> None:
    """Delete the blocks that hold these rows. They are built again when they are next needed."""
    names = {f"*-{table}-*/{row - row % SPAN}-*.npy" for table in rows for row in rows[table]}
    _delete([path for name in names for path in index_folder(library).glob(name)])


def discard_all(library: Library) -> None:
    _delete([path for path in index_folder(library).rglob("*") if path.is_file()])


def _delete(paths: list[Path]) -> None:
    """As many as can be. Windows keeps a file for as long as any process has it mapped."""
    kept = []
    for path in paths:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            kept.append(f"{path}: {error.strerror}")
    if kept:
        raise GerundError(
            f"An outdated part of the search index cannot be deleted ({kept[0]}). Stop any other "
            "Gerund, such as `gerund serve`, then run: gerund library rebuild"
        )


class Blocks:
    """The blocks that `build` makes from a table. Several threads may share them."""

    def __init__(
        self, library: Library, table: Table, name: str, build: Callable[[range], Block]
    ) -> None:
        self.table, self.build = table, build
        self.folder = index_folder(library) / f"v{VERSION}-{table}-{name}"
        self._library = library
        self._held: dict[range, tuple[Block, Path | None, int | None]] = {}
        self._lock = threading.Lock()

    def spans(self) -> list[range]:
        """The spans that cover the table now: whole ones, then steps, then the rest."""
        end = self._library.query(f"SELECT coalesce(max(id) + 1, 0) FROM {self.table}")[0][0]
        spans, start = [], 0
        for size in (SPAN, SPAN // _STEPS):
            stop = end - end % size
            spans += [range(first, first + size) for first in range(start, stop, size)]
            start = stop
        return [*spans, range(start, end)] if start < end else spans

    def get(self, spans: list[range], progress: Progress = silent) -> list[Block]:
        with self._lock:
            self._held = {
                span: held
                for span in spans
                # Another process may have rebuilt a block, without the rows that it deleted.
                if (held := self._held.get(span)) and held[2] == _stamp(held[1])
            }
            for span in spans:
                if span not in self._held:
                    self._held[span] = self._load(span, spans, progress)
            return [self._held[span][0] for span in spans]

    def save(self, progress: Progress = silent) -> None:
        """Write the blocks of whole spans that are not on disk yet."""
        whole = [span for span in self.spans() if len(span) == SPAN]
        for span in whole:
            if not self._path(span).exists():
                self._load(span, whole, progress)

    def stored(self) -> Iterator[tuple[range, Path, Block | None]]:
        """Each block on disk, or None in place of one that cannot be read."""
        for span in self.spans():
            if len(span) == SPAN and (path := self._path(span)).exists():
                yield span, path, _read(path)

    def _load(
        self, span: range, spans: list[range], progress: Progress
    ) -> tuple[Block, Path | None, int | None]:
        if len(span) < SPAN:
            return self.build(span), None, None
        path = self._path(span)
        if (block := _read(path)) is None:
            block = self.build(span)
            # A library that cannot be written can still be searched.
            with suppress(GerundError):
                _write(block, path)
                _delete([old for old in self.folder.glob(f"{span.start}-*.npy") if old != path])
            block = _read(path) or block
            whole = sum(len(each) == SPAN for each in spans)
            progress("Building the search index", span.start // SPAN + 1, whole)
        return block, path, _stamp(path)

    def _path(self, span: range) -> Path:
        """Named for its first and last rows, so that a replaced database never meets old blocks."""
        ends = [
            self._library.query(
                f"SELECT {_IDENTIFYING[self.table]} FROM {self.table} "
                f"WHERE id >= ? AND id < ? ORDER BY id {order} LIMIT 1",
                (span.start, span.stop),
            )
            for order in ("ASC", "DESC")
        ]
        rows = repr([tuple(row) for end in ends for row in end])
        return self.folder / f"{span.start}-{hashlib.sha256(rows.encode()).hexdigest()[:16]}.npy"


def _stamp(path: Path | None) -> int | None:
    try:
        return path.stat().st_mtime_ns if path else None
    except OSError:
        return None


def _write(block: Block, path: Path) -> None:
    # One record whose fields are whole arrays: a single file, each column mappable in one piece.
    record = np.zeros(1, [(name, array.dtype, array.shape) for name, array in block.items()])
    for name, array in block.items():
        record[name][0] = array
    with replacing(path) as scratch:
        np.save(scratch, record)


def _read(path: Path) -> Block | None:
    try:
        record = np.asarray(np.lib.format.open_memmap(path, mode="r"))
    except (OSError, ValueError, SyntaxError):
        return None
    return {name: record[name][0] for name in record.dtype.names or ()} or None
