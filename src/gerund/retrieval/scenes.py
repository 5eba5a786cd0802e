"""From one frame that matches a query to the stretch of video that matches with it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from gerund.library.store import Library, as_vectors
from gerund.model.arrays import Matrix
from gerund.model.observations import SCENE

SAME_SHOT = 0.86
"""Neighbouring frames that are less alike than this have a cut between them."""
NEARLY_AS_GOOD = 0.12
"""How far below the best frame's score, as a share of it, a frame still matches."""
LULL = 30.0
"""Seconds without a match that end a scene, for a camera that never cuts."""
_PAGE = 32


class Frame(NamedTuple):
    """A stored vector. A photo is a frame without a stop."""

    encoder: int
    digest: bytes
    start: float
    stop: float | None
    vector: Matrix
    finder: str = ""
    subject: int = SCENE
    box: bytes = b""
    """These three are a person's, as `library.people` stores them."""

    @property
    def track(self) -> tuple[bytes, str, int]:
        return self.digest, self.finder, self.subject


def read_frames(
    library: Library, people: bool, condition: str, values: Sequence[Any]
) -> list[Frame]:
    """The rows of people, or of whole pictures, that meet an SQL condition."""
    source = ", finder, subject, box FROM people_vectors" if people else " FROM vectors"
    find = f"SELECT encoder, digest, start, stop, vector{source} WHERE {condition}"
    rows = library.query(find, values)
    vectors = as_vectors([row[4] for row in rows])
    return [Frame(*row)._replace(vector=x) for row, x in zip(rows, vectors, strict=True)]


class Scenes:
    """The scenes that one search has found. Offer it frames from the best match down."""

    def __init__(self, library: Library, query: Matrix) -> None:
        self._library, self._query = library, query
        self._covered: dict[tuple[bytes, str, int], set[float]] = defaultdict(set)

    def around(self, frame: Frame) -> tuple[float, float] | None:
        """The start and end of the frame's scene, or None if a better frame stands for it."""
        covered = self._covered[frame.track]
        if frame.start in covered:
            return None
        peak = float(frame.vector @ self._query)
        floor = peak - NEARLY_AS_GOOD * abs(peak)
        before, joins_earlier = self._walk(frame, floor, forwards=False)
        after, joins_later = self._walk(frame, floor, forwards=True)
        scene = [*reversed(before), frame, *after]
        covered.update(each.start for each in scene)
        if joins_earlier or joins_later:
            return None
        return scene[0].start, scene[-1].stop or scene[-1].start

    def _walk(self, origin: Frame, floor: float, forwards: bool) -> tuple[list[Frame], bool]:
        """The frames up to the last match on one side, and whether they lead into a known scene."""
        walked: list[Frame] = []
        last_match, previous, kept = origin, origin, 0
        for frame in self._neighbours(origin, forwards):
            early, late = (last_match, frame) if forwards else (frame, last_match)
            lull = late.start - (early.stop or early.start)
            if lull > LULL or frame.vector @ previous.vector < SAME_SHOT:
                break
            if frame.start in self._covered[origin.track]:
                return walked, True
            walked.append(previous := frame)
            if frame.vector @ self._query >= floor:
                last_match, kept = frame, len(walked)
        return walked[:kept], False

    def _neighbours(self, frame: Frame, forwards: bool) -> Iterator[Frame]:
        beyond = "start > ? ORDER BY start" if forwards else "start < ? ORDER BY start DESC"
        track, key = "encoder = ? AND digest = ?", [frame.encoder, frame.digest]
        if people := frame.subject != SCENE:
            track += " AND finder = ? AND subject = ?"
            key += [frame.finder, frame.subject]
        page = f"{track} AND {beyond} LIMIT {_PAGE}"
        while frames := read_frames(self._library, people, page, [*key, frame.start]):
            yield from frames
            frame = frames[-1]
