"""Seeing what the library holds, forgetting part of it, and checking it."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import numpy as np

from gerund.library.people import damaged_people
from gerund.library.schema import CONTENT_TABLES, VECTOR_TABLES
from gerund.library.store import LENGTH_SLACK, Library
from gerund.retrieval.blocks import Block, Blocks, discard, discard_all
from gerund.retrieval.index import SearchIndex
from gerund.retrieval.scope import is_remote, path_ranges
from gerund.system.progress import Progress, silent

_PAGE = 10_000


@dataclass(frozen=True, slots=True)
class Holding:
    """The files at any depth below a folder."""

    folder: str
    photos: int
    videos: int
    bytes: int


def files_under(library: Library, places: Sequence[str]) -> Iterator[tuple[int, str, str, int]]:
    """The id, path, kind and size of the files under places, or of all files, a page at a time."""
    ranges = [span for place in places for span in path_ranges(place)] or [(b"", b"\xff")]
    for low, high in ranges:
        while rows := library.query(
            "SELECT id, path, kind, size FROM files WHERE path >= ? AND path < ? "
            f"ORDER BY path LIMIT {_PAGE}",
            (low, high),
        ):
            for number, path, kind, size in rows:
                yield number, os.fsdecode(path), kind, size
            low = rows[-1][1] + b"\x01"


def holdings(library: Library, places: Sequence[str] = ()) -> list[Holding]:
    """A row for each folder at the first level where the library's paths part."""
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for _, path, kind, size in files_under(library, places):
        counts = totals[os.path.dirname(path)]
        counts[kind] += 1
        counts["bytes"] += size
    parts = {
        folder: tuple(folder.split("/")) if is_remote(folder) else PurePath(folder).parts
        for folder in totals
    }
    depth = len(os.path.commonprefix(list(parts.values()))) + 1  # noqa: RUF071
    grouped: dict[str, Counter[str]] = defaultdict(Counter)
    for folder, counts in totals.items():
        # Never above a bucket, or a folder of the root.
        if is_remote(folder):
            grouped["/".join(parts[folder][: max(depth, 3)])].update(counts)
        else:
            grouped[str(PurePath(*parts[folder][: max(depth, 2)]))].update(counts)
    return [
        Holding(folder, counts["photo"], counts["video"], counts["bytes"])
        for folder, counts in sorted(grouped.items())
    ]


def holds(library: Library, places: Sequence[str]) -> bool:
    return next(files_under(library, places), None) is not None


def encoders(library: Library) -> list[tuple[str, str, int]]:
    """Each encoder's identity, name and number of vectors."""
    return library.query(
        "SELECT identity, name, (SELECT count(*) FROM vectors WHERE encoder = encoders.id) "
        "FROM encoders ORDER BY id"
    )


def is_missing(path: str) -> bool:
    """Whether the disk says that there is no such file. One that may not be looked at is there."""
    try:
        return not (is_remote(path) or os.stat(path))
    except OSError as error:
        return not isinstance(error, PermissionError)


def forget_files(library: Library, ids: Sequence[int]) -> None:
    """Delete files' rows, and all vectors whose content is then in no file."""
    unseen = "WHERE NOT EXISTS (SELECT 1 FROM files WHERE files.digest = {}.digest)"
    gone: dict[Any, Sequence[int]] = {"files": ids}
    library.query("PRAGMA secure_delete = ON")  # or the rows would linger in free pages
    with library.transaction() as database:
        database.executemany("DELETE FROM files WHERE id = ?", ((number,) for number in ids))
        for table in CONTENT_TABLES:
            if table in VECTOR_TABLES:
                found = database.execute(f"SELECT id FROM {table} {unseen.format(table)}")
                gone[table] = [number for (number,) in found]
            database.execute(f"DELETE FROM {table} {unseen.format(table)}")
    library.query("PRAGMA wal_checkpoint(PASSIVE)")
    discard(library, gone)


def faults(library: Library, progress: Progress = silent) -> Iterator[str]:
    """Damaged vectors, and where the search index differs. Other damage raises an error."""
    library.require_sound()
    if damaged := sum(len(_damaged_vectors(library, x, progress)) for x in VECTOR_TABLES):
        yield f"Stored vectors that are damaged: {damaged:,}"
        return
    if damaged := len(damaged_people(library)):
        yield f"Files whose people's boxes are damaged: {damaged:,}"
        return
    indexes = search_indexes(library)
    for blocks in [index.vectors for index in indexes] + [index.files for index in indexes[:1]]:
        yield from block_faults(blocks, progress)


def search_indexes(library: Library) -> list[SearchIndex]:
    """Each encoder's index of whole pictures, and of people."""
    return [
        SearchIndex(library, identity, people)
        for identity, _, _ in encoders(library)
        for people in (False, True)
    ]


def block_faults(blocks: Blocks, progress: Progress = silent) -> Iterator[str]:
    stored = list(blocks.stored())
    for done, (span, path, block) in enumerate(stored, 1):
        if block is None or not _agree(block, blocks.build(span)):
            yield f"{path} does not agree with the library"
        progress("Checking the search index", done, len(stored))


def clear_index(library: Library, progress: Progress = silent) -> int:
    """Delete the search index, and the vectors of content with a damaged one. Counts the latter."""
    scenes, people, looks = (_damaged_vectors(library, table, progress) for table in VECTOR_TABLES)
    people += damaged_people(library)
    with library.transaction() as database:
        for table in CONTENT_TABLES:
            damaged = people if table.startswith("people") else scenes
            damaged = looks if table == "second_looks" else damaged
            database.executemany(f"DELETE FROM {table} WHERE encoder = ? AND digest = ?", damaged)
        # The corrections may come from a backup, and not know the files that were edited since.
        database.execute("UPDATE compared SET last_file = 0")
    discard_all(library)
    return len(scenes) + len(people) + len(looks)


def _damaged_vectors(library: Library, table: str, progress: Progress) -> list[tuple[int, bytes]]:
    """The encoder and digest of each vector that has an odd size or length, or a bad movement."""
    usual: dict[int, int] = {}
    damaged = []
    last = library.query(f"SELECT coalesce(max(id), 0) FROM {table}")[0][0]
    for start in range(0, last + 1, _PAGE):
        rows = library.query(
            f"SELECT encoder, digest, vector, movement FROM {table} WHERE id >= ? AND id < ?",
            (start, start + _PAGE),
        )
        for (encoder, size), _ in Counter((row[0], len(row[2])) for row in rows).most_common():
            usual.setdefault(encoder, size)
        for encoder, digest, stored, movement in rows:
            whole = len(stored) == usual[encoder] and len(stored) % 2 == 0
            vector = np.frombuffer(stored if whole else b"", "<f2").astype(np.float32)
            if not abs((vector @ vector) ** 0.5 - 1) < LENGTH_SLACK or _is_bad(movement):
                damaged.append((encoder, digest))
        progress("Checking vectors", min(start + _PAGE, last), last)
    return damaged


def _is_bad(movement: bytes | None) -> bool:
    if not movement:
        return False
    return len(movement) % 2 == 1 or not np.isfinite(np.frombuffer(movement, "<f2")).all()


def _agree(stored: Block, fresh: Block) -> bool:
    """Whether a stored block has every row of a fresh one. It may also have rows deleted since."""
    if stored.keys() != fresh.keys():
        return False
    alive = np.isin(stored["ids"], fresh["ids"])
    exact = fresh.keys() - {"codes", "centre", "step"}
    if not all(np.array_equal(stored[name][alive], fresh[name]) for name in exact):
        return False
    if "codes" not in fresh or not alive.any():
        return True
    error = stored["centre"] - fresh["centre"] + stored["step"] * stored["codes"][alive]
    error -= fresh["step"] * fresh["codes"]
    return bool((np.abs(error) <= stored["step"] + fresh["step"] + 1e-6).all())
