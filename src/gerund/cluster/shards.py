"""Parquet shards: the rows of one library, on their way into another.

A shard has a row for each vector, and one without a vector for a file that has none.
A file's people are all in its first row.
"""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gerund.library.entries import Entry
from gerund.library.people import Crop, Findings, Key, State, Trail, stored_findings, take_findings
from gerund.library.store import Library, Stamp, pack
from gerund.library.videos import stored_state

VERSION = 2

Row = dict[str, Any]

_FILE = {
    "size": pa.int64(),
    "modified": pa.int64(),
    "changed": pa.int64(),
    "digest": pa.binary(),
    "kind": pa.string(),
    "taken": pa.float64(),
}
_VECTOR = {"start": pa.float64(), "stop": pa.float64(), "vector": pa.list_(pa.float16())}
_VIDEO = {"read_until": pa.float64(), "warning": pa.string()}
_TRAIL = {"subject": pa.int64(), "person": pa.string(), "sightings": pa.binary()}
_CROP = {"subject": pa.int64(), "start": pa.float64(), "stop": pa.float64()}
_CROP |= dict.fromkeys(["box", "vector", "movement"], pa.binary())
_PEOPLE = {
    "read_until": pa.float64(),
    "left_out": pa.int64(),
    "tracks": pa.list_(pa.struct(_TRAIL)),
    "vectors": pa.list_(pa.struct(_CROP)),
}
_VERSION_1 = {"path": pa.binary(), **_FILE, **_VECTOR, **_VIDEO, "error": pa.string()}
_ADDED = {"dated": pa.int64(), "movement": pa.binary()}
_COLUMNS = {
    1: _VERSION_1,
    2: _VERSION_1 | _ADDED | {"finder": pa.string(), "people": pa.struct(_PEOPLE)},
}


def rows_of(library: Library, entry: Entry, path: str, stamp: Stamp | None = None) -> list[Row]:
    """All that a library of one encoder holds of a file, under another path and stamp if given."""
    if entry.error:
        return [{"path": os.fsencode(path), "error": entry.error}]
    names = [*_FILE, *_VECTOR, *_VIDEO, *_ADDED]
    found = library.query(
        f"SELECT {', '.join(names)} FROM files LEFT JOIN vectors USING (digest) "
        "LEFT JOIN videos USING (digest) WHERE path = ? ORDER BY start",
        [os.fsencode(entry.path)],
    )
    rows = [dict(zip(names, values, strict=True), path=os.fsencode(path)) for values in found]
    for row in rows:
        row["vector"] = row["vector"] and np.frombuffer(row["vector"], "<f2")
        if stamp:
            row.update(size=stamp.size, modified=stamp.modified, changed=stamp.changed)
    for key in library.query(
        "SELECT encoder, digest, finder FROM people WHERE digest = ?", [entry.digest]
    ):
        if findings := stored_findings(library, Key(*key)):
            rows[0] |= {"finder": key[2], "people": _from_findings(findings)}
    return rows


def _from_findings(findings: Findings) -> Row:
    return {
        "read_until": findings.state.read_until,
        "left_out": findings.state.left_out,
        # As JSON, which keeps the number 1 apart from the name "1".
        "tracks": [x._asdict() | {"person": json.dumps(x.person)} for x in findings.trails],
        "vectors": [crop._asdict() for crop in findings.crops],
    }


def _to_findings(people: Row) -> Findings:
    return Findings(
        [Trail(**x | {"person": json.loads(x["person"])}) for x in people["tracks"]],
        [Crop(**crop) for crop in people["vectors"]],
        State(people["read_until"], True, people["left_out"]),
    )


def to_shard(rows: list[Row], identity: str) -> bytes:
    buffer = pa.BufferOutputStream()
    table = pa.Table.from_pylist(rows, pa.schema(_COLUMNS[VERSION], _label(VERSION, identity)))
    pq.write_table(table, buffer, write_page_checksum=True)
    return bytes(buffer.getvalue())


def from_shard(shard: bytes, identity: str) -> dict[str, list[Row]]:
    """Each file's rows. Nothing, if the shard is damaged, too new, or of another encoder."""
    try:
        file = pq.ParquetFile(pa.BufferReader(shard), page_checksum_verification=True)
        table = file.read(use_threads=False)  # PyArrow 17's threads can abort a process at exit
    except (pa.ArrowException, OSError, ValueError):
        return {}
    known = [(_label(version, identity), [*names]) for version, names in _COLUMNS.items()]
    if (table.schema.metadata, table.schema.names) not in known:
        return {}
    empty = dict.fromkeys(_COLUMNS[VERSION])
    files: dict[str, list[Row]] = {}
    vectors = table["vector"].to_numpy()
    for row, vector in zip(table.drop_columns("vector").to_pylist(), vectors, strict=True):
        files.setdefault(os.fsdecode(row["path"]), []).append(empty | row | {"vector": vector})
    return files


def merge(library: Library, encoder_id: int, files: Iterable[list[Row]]) -> None:
    """Store whole files in one transaction. Content that the library has keeps its vectors."""
    with library.transaction() as database:
        for rows in files:
            file: Mapping[str, Any] = rows[0] | {"encoder": encoder_id}
            key = (encoder_id, file["digest"])
            has_video = file["kind"] == "video" and stored_state(library, key)[1]
            if file["kind"] == "video" and not has_video:
                # Another machine may cut a video at other times, so two readings never mix.
                database.execute("DELETE FROM vectors WHERE encoder = ? AND digest = ?", key)
                database.execute(
                    "INSERT OR REPLACE INTO videos (encoder, digest, read_until, finished, warning)"
                    " VALUES (:encoder, :digest, :read_until, 1, :warning)",
                    file,
                )
            database.executemany(
                "INSERT OR IGNORE INTO vectors (encoder, digest, start, stop, vector, movement) "
                "VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (*key, row["start"], row["stop"], pack(row["vector"]), row["movement"])
                    for row in rows
                    if row["vector"] is not None and not has_video
                ],
            )
            database.execute(
                f"INSERT OR REPLACE INTO files (path, {', '.join(_FILE)}, dated) "
                f"VALUES (:path, :{', :'.join(_FILE)}, coalesce(:dated, 0))",
                file,
            )
            if file["people"]:
                whole = _to_findings(file["people"])
                take_findings(library, database, Key(*key, file["finder"]), whole)


def _label(version: int, identity: str) -> dict[bytes, bytes]:
    return {b"gerund.shard": str(version).encode(), b"gerund.encoder": identity.encode()}
