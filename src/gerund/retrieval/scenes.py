"""From one frame that matches a query to the stretch of video that matches with it."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from gerund.library.store import Library, as_vectors
from gerund.model.arrays import Matrix

SAME_SHOT = 0.86
"""Neighbouring frames that are less alike than this have a cut between them."""
NEARLY_AS_GOOD = 0.12
"""How far below the best frame's score, as a share of it, a frame still matches."""
LULL = 30.0
"""Seconds without a match that end a scene, for a camera that never cuts."""
_PAGE = 32


class Frame(NamedTuple):
    """A row of `vectors`. A photo is a frame without a stop."""

    encoder: int
    digest: bytes
    start: float
    stop: float | None
    vector: Matrix


class Scenes:
    """The scenes that one search has found. Offer it frames from the best match down."""

    def __init__(self, library: Library, query: Matrix) -> None:
        self._library, self._query = library, query
        self._covered: dict[bytes, set[float]] = defaultdict(set)

    def around(self, frame: Frame) -> tuple[float, float] | None:
        """The start and end of the frame's scene, or None if a better frame stands for it."""
        covered = self._covered[frame.digest]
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
            if frame.start in self._covered[origin.digest]:
                return walked, True
            walked.append(previous := frame)
            if frame.vector @ self._query >= floor:
                last_match, kept = frame, len(walked)
        return walked[:kept], False

    def _neighbours(self, frame: Frame, forwards: bool) -> Iterator[Frame]:
        beyond = "start > ? ORDER BY start" if forwards else "start < ? ORDER BY start DESC"
        while rows := self._library.query(
            "SELECT start, stop, vector FROM vectors "
            f"WHERE encoder = ? AND digest = ? AND {beyond} LIMIT {_PAGE}",
            (frame.encoder, frame.digest, frame.start),
        ):
            for row, vector in zip(rows, as_vectors([row[2] for row in rows]), strict=True):
                frame = Frame(frame.encoder, frame.digest, row[0], row[1], vector)
                yield frame
