"""People in the library: their boxes and vectors, by content and by how they were found."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from gerund.errors import GerundError, UnreadableFile
from gerund.library.store import Library, as_vectors
from gerund.library.videos import as_movement
from gerund.model.arrays import Matrix
from gerund.model.observations import Observations
from gerund.model.people import People, PersonId, Track

FORGOTTEN = "it was taken out of the library while being read; run again"
_DAMAGED = "The library holds a damaged track. Run: gerund library rebuild"
_KEY = "encoder = ? AND digest = ? AND finder = ?"


class Key(NamedTuple):
    encoder: int
    digest: bytes
    finder: str
    """A detector's identity, or a digest of the user's boxes."""


class Crop(NamedTuple):
    """A person in a photo, or a stretch of a track, as stored."""

    subject: int
    start: float
    stop: float | None
    box: bytes
    vector: bytes
    movement: bytes | None = None


class Trail(NamedTuple):
    """A track, or the next part of one, as stored."""

    subject: int
    person: PersonId
    sightings: bytes


class State(NamedTuple):
    read_until: float = 0.0
    finished: bool = False
    left_out: int = 0
    tracker: str | None = None
    """What an unfinished video needs to go on from `read_until`."""


class Findings(NamedTuple):
    """All the people of a photo, or those of a video since its last part."""

    trails: Sequence[Trail] = ()
    crops: Sequence[Crop] = ()
    state: State = State(finished=True)

    def people(self, digest: bytes = b"", source: Any = None) -> People:
        tracks = []
        for trail in self.trails:
            sightings = unpack_numbers(trail.sightings, 5)
            tracks.append(Track(trail.person, sightings[:, 0], sightings[:, 1:]))
        subjects, starts, stops, boxes, vectors, moves = (
            zip(*self.crops, strict=True) if self.crops else [()] * 6
        )
        seen = Observations.of(
            as_vectors(vectors),
            contents=digest,
            sources=source,
            subjects=np.searchsorted([trail.subject for trail in self.trails], subjects) + 1,
            starts=starts,
            stops=[stop or 0 for stop in stops],
            boxes=unpack_numbers(b"".join(boxes), 4),
            movement=as_movement(moves),
        )
        return People(tuple(tracks), seen, self.state.left_out)


def pack_numbers(numbers: Matrix | Sequence[Any]) -> bytes:
    return np.asarray(numbers, "<f8").tobytes()


def unpack_numbers(stored: bytes, width: int) -> Matrix:
    """Rows that end in a box."""
    if not _are_boxes(stored, width):
        raise GerundError(_DAMAGED)
    return np.frombuffer(stored, "<f8").reshape(-1, width)


def _are_boxes(stored: bytes, width: int) -> bool:
    if not isinstance(stored, bytes) or len(stored) % (8 * width):
        return False
    rows = np.frombuffer(stored, "<f8").reshape(-1, width)
    low, high = rows[:, -4:-2], rows[:, -2:]
    return bool(np.isfinite(rows).all() and ((low >= 0) & (low < high) & (high < 1.001)).all())


def damaged_people(library: Library) -> list[tuple[int, bytes]]:
    """The encoder and digest of each file with a bad box, or with a track that lacks a part."""
    damaged = set()
    parts = (("people_tracks", "sightings", 5), ("people_vectors", "box", 4))
    with library.transaction(writing=False) as database:
        for (table, column, width), (other, _, _) in zip(parts, parts[::-1], strict=True):
            same = " AND ".join(f"o.{x} = t.{x}" for x in (*Key._fields, "subject"))
            paired = f"EXISTS (SELECT 1 FROM {other} o WHERE {same})"
            rows = database.execute(f"SELECT encoder, digest, {column}, {paired} FROM {table} t")
            damaged |= {
                row[:2] for row in rows if not (row[2] and row[3] and _are_boxes(row[2], width))
            }
    return sorted(damaged)


def stored_state(library: Library, key: Key) -> State:
    found = library.query(f"SELECT {', '.join(State._fields)} FROM people WHERE {_KEY}", key)
    return State._make(found[0]) if found else State()


def stored_findings(library: Library, key: Key) -> Findings | None:
    """None until the whole file has been read."""

    def rows(table: str, row: Any, order: str) -> list[Any]:
        find = f"SELECT {', '.join(row._fields)} FROM {table} WHERE {_KEY} ORDER BY {order}"
        return list(map(row._make, library.query(find, key)))

    with library.transaction(writing=False):
        if not (state := stored_state(library, key)).finished:
            return None
        trails = rows("people_tracks", Trail, "subject")
        crops = rows("people_vectors", Crop, "subject, start")
    if {trail.subject for trail in trails} != {crop.subject for crop in crops}:
        raise GerundError(_DAMAGED)
    return Findings(trails, crops, state)


def stored_person(library: Library, key: Key, subject: int) -> PersonId:
    find = f"SELECT person FROM people_tracks WHERE {_KEY} AND subject = ?"
    return next((person for (person,) in library.query(find, (*key, subject))), subject)


def keep_findings(library: Library, key: Key, findings: Findings, since: float = 0.0) -> None:
    """Add what was found from `since` on. Of two runs on one file, whichever is ahead wins."""
    with library.transaction() as database:
        stored = stored_state(library, key)
        if stored.read_until < since:
            raise UnreadableFile(FORGOTTEN)
        if not (stored.finished or stored.read_until > since):
            _add(database, key, findings)


def take_findings(
    library: Library, database: sqlite3.Connection, key: Key, whole: Findings
) -> None:
    """Within a transaction: another library's people of a file, unless this one has them all."""
    if not stored_state(library, key).finished:
        for table in ("people_tracks", "people_vectors"):
            database.execute(f"DELETE FROM {table} WHERE {_KEY}", key)
        _add(database, key, whole)


def _add(database: sqlite3.Connection, key: Key, findings: Findings) -> None:
    _put(database, "people", State, key, [findings.state])
    _put(database, "people_vectors", Crop, key, findings.crops)
    find = f"SELECT sightings FROM people_tracks WHERE {_KEY} AND subject = ?"
    for trail in findings.trails:
        (earlier,) = database.execute(find, (*key, trail.subject)).fetchone() or [b""]
        longer = trail._replace(sightings=earlier + trail.sightings)
        _put(database, "people_tracks", Trail, key, [longer])


def _put(database: sqlite3.Connection, table: str, row: Any, key: Key, rows: Iterable[Any]) -> None:
    columns = [*Key._fields, *row._fields]
    database.executemany(
        f"INSERT OR REPLACE INTO {table} ({', '.join(columns)})"
        f" VALUES ({', '.join('?' * len(columns))})",
        [(*key, *values) for values in rows],
    )
