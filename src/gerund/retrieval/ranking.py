"""From the index's estimates to exact hits: files that exist, and one hit for each scene."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np

from gerund.library.people import Key, stored_person, unpack_numbers
from gerund.library.store import Library
from gerund.model.annotations import SAME_PERSON
from gerund.model.arrays import Matrix
from gerund.model.observations import SCENE
from gerund.model.people import Box, PersonId, overlaps
from gerund.retrieval.index import Ids, SearchIndex, TraitFilter
from gerund.retrieval.scenes import Frame, Scenes, read_frames
from gerund.retrieval.scope import File, Scope, file_columns, is_remote, read_files
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches

EDITED = "The file has changed since it was indexed. Index its folder again."

_SPARE = 100  # the best few may be this far down in the order of the estimates
_PER_STATEMENT = 500

Finders = Callable[[bytes, str], bool]
"""Given some content and how its people were found: whether those people are wanted."""


@dataclass(frozen=True, slots=True)
class Hit:
    file_id: int
    digest: bytes
    path: str
    kind: str
    score: float
    vector: Matrix = field(repr=False, compare=False)
    start: float | None = None
    end: float | None = None
    warning: str | None = None
    person: PersonId | None = None
    box: Box | None = None
    """Where the person is, at the moment of a video that matches best."""


@dataclass(slots=True)
class Ranking:
    hits: list[Hit] = field(default_factory=list)
    missing: set[str] = field(default_factory=set)
    """Files and whole folders that would have had hits, but are not on disk now."""


def rank(
    index: SearchIndex,
    query: Matrix,
    top: int,
    scope: Scope,
    wanted: TraitFilter | None = None,
    progress: Progress = silent,
    finders: Finders | None = None,
) -> Ranking:
    """The best `top` by exact score, from a shortlist that grows until it yields enough."""
    ranking = Ranking()
    ids, estimates = index.estimates(query, scope, wanted, progress)
    size = 2 * (top + _SPARE)
    while True:
        everything = size >= len(ids)
        shortlist = ids if everything else ids[np.argpartition(estimates, -size)[-size:]]
        frames = _best_first(index, shortlist, query)
        # Near the end of a shortlist, better frames may have been left just outside it.
        trusted = frames if everything else frames[: len(frames) // 2]
        if index.people:
            trusted = list(_each_person_once(trusted, finders))
        gone: set[str] = set()
        hits = _hits(index.library, trusted, query, scope, ranking.missing, gone)
        ranking.hits = list(islice(hits, top))
        if everything or len(ranking.hits) == top:
            return ranking
        if gone:
            # An unplugged drive may hold most of the library: rule it out at once.
            scope = replace(scope, outside=(*scope.outside, *gone))
            ids, estimates = index.estimates(query, scope, wanted, progress)
        size *= 4


def _best_first(index: SearchIndex, ids: Ids, query: Matrix) -> list[Frame]:
    frames = [
        frame
        for some in batches(np.sort(ids).tolist(), _PER_STATEMENT)
        for frame in read_frames(index.library, index.people, f"id {_among(some)}", some)
    ]
    if not frames:
        return []
    order = np.argsort(-(np.stack([frame.vector for frame in frames]) @ query), kind="stable")
    return [frames[row] for row in order]


def _each_person_once(frames: Sequence[Frame], finders: Finders | None) -> Iterator[Frame]:
    """Someone whom both a detector and the user's boxes show comes up by their better match."""
    shown: dict[bytes, dict[str, list[Frame]]] = defaultdict(dict)
    for frame in frames:
        if finders and not finders(frame.digest, frame.finder):
            continue
        rivals = [
            other.box
            for finder, others in shown[frame.digest].items()
            if finder != frame.finder
            for other in others
            if frame.stop is None or (other.start < frame.stop and frame.start < (other.stop or 0))
        ]
        shared = overlaps(unpack_numbers(frame.box, 4), unpack_numbers(b"".join(rivals), 4))
        if shared.max(initial=0) < SAME_PERSON:
            shown[frame.digest].setdefault(frame.finder, []).append(frame)
            yield frame


def _who(library: Library, frame: Frame) -> dict[str, Any]:
    if frame.subject == SCENE:
        return {}
    person = stored_person(library, Key(frame.encoder, frame.digest, frame.finder), frame.subject)
    return {"person": person, "box": tuple(unpack_numbers(frame.box, 4)[0].round(5).tolist())}


def _hits(
    library: Library,
    frames: Sequence[Frame],
    query: Matrix,
    scope: Scope,
    missing: set[str],
    gone_folders: set[str],
) -> Iterator[Hit]:
    scenes = Scenes(library, query)
    for some in batches(frames, _PER_STATEMENT):
        digests = list({frame.digest for frame in some})
        files = read_files(library, f"digest {_among(digests)}", digests)
        copies: dict[bytes, list[File]] = defaultdict(list)
        for file in compress(files, scope.allows(file_columns(files))):
            copies[file.digest].append(file)
        for frame in some:
            if frame.digest not in copies:
                continue
            span = (None, None) if frame.stop is None else scenes.around(frame)
            if span is None:
                continue
            (start, end), score = span, float(frame.vector @ query)
            absent, entries = [], set()
            for file in copies[frame.digest]:
                path = os.fsdecode(file.path)
                try:
                    warning = None if is_remote(path) or _is_unchanged(file, path) else EDITED
                    entry = _directory_entry(path)
                except OSError:
                    absent.append(path)
                    continue
                if entry in entries:
                    continue
                entries.add(entry)
                hit = Hit(file.id, file.digest, path, file.kind, score, frame.vector, start, end)
                yield replace(hit, warning=warning, **_who(library, frame))
            folders = {path: _missing_folder(path) for path in absent}
            gone_folders.update(filter(None, folders.values()))
            # Content that is still somewhere else was only moved.
            if len(absent) == len(copies[frame.digest]):
                missing.update(folder or path for path, folder in folders.items())


def _is_unchanged(file: File, path: str) -> bool:
    status = Path(path).stat()
    return (status.st_size, status.st_mtime_ns) == (file.size, file.modified)


def _directory_entry(path: str) -> str | tuple[int, int]:
    """The same for two spellings of a path: through a linked folder, or in another case."""
    status = None if is_remote(path) else os.lstat(path)
    alone = status and status.st_ino and status.st_nlink == 1
    return (status.st_dev, status.st_ino) if status and alone else path


def _missing_folder(path: str) -> str | None:
    """The highest folder above a path that does not exist."""
    return next((str(up) for up in reversed(Path(path).parents) if not os.path.lexists(up)), None)


def _among(values: Sequence[Any]) -> str:
    return f"IN ({', '.join('?' * len(values))})"
