"""The user's own boxes and tracks, from a table or from Python values."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from gerund.errors import GerundError, UnreadableFile
from gerund.library.entries import Entry, blaming
from gerund.model.annotations import Annotation
from gerund.model.people import PersonId, Track
from gerund.readers.boxes import read_boxes
from gerund.readers.subjects import check_box

Boxes = Any
"""A table, as a path, a data frame or rows; annotations; or values: those of one file, a list
with one for each file, or a mapping from paths to them.

A photo's value is (people, 4) fractions, or supervision's `Detections`, which counts in pixels.
A video's is a mapping from seconds to those.
"""


class GivenBoxes:
    def __init__(self, boxes: Boxes) -> None:
        self._by_path: dict[str, Any] = {}
        self._in_order: list[Any] | None = None
        self._used = 0
        if isinstance(boxes, Iterable) and iter(boxes) is boxes:
            boxes = list(boxes)
        first = boxes[0] if isinstance(boxes, list | tuple) and boxes else None
        is_row = isinstance(first, Mapping) and any(isinstance(name, str) for name in first)
        if is_row or isinstance(boxes, str | os.PathLike) or hasattr(boxes, "columns"):
            self._take(read_boxes(boxes))
        elif isinstance(first, Annotation):
            self._take(boxes)
        elif isinstance(boxes, Mapping) and not _is_by_time(boxes):
            for path, value in boxes.items():
                if not (isinstance(path, str | os.PathLike) and os.path.isfile(_real(path))):
                    raise GerundError(f"`boxes` names {path}, which is not a file. Check the path.")
                self._by_path[_real(path)] = value
        else:
            self._in_order = [boxes] if _is_one_value(boxes) else list(boxes)

    @property
    def paths(self) -> list[str]:
        return list(self._by_path)

    def names(self, path: str) -> bool:
        return _real(path) in self._by_path

    def tracks(self, entry: Entry) -> list[Track]:
        """Ask once for each file, in order. A file that the boxes do not name has no people."""
        name = entry.path or f"picture {self._used + 1}"
        if self._in_order is None:
            if not entry.path:
                raise GerundError(
                    "A picture in memory has no path for its boxes to name. "
                    "Give `boxes` as a list, with an item for each picture."
                )
            value = self._by_path.get(_real(entry.path), [])
        elif self._used < len(self._in_order):
            value, self._used = self._in_order[self._used], self._used + 1
        else:
            raise GerundError(f"`boxes` has nothing for {name}. {_ONE_EACH}")
        with blaming(entry):
            if not entry.error:
                rows = _rows(value, name, cache(lambda: _full_size(entry)))
                return _tracks(rows, name, entry.kind == "video")
        return []

    def require_all_used(self) -> None:
        if self._in_order and self._used < len(self._in_order):
            raise GerundError(
                f"`boxes` has {len(self._in_order)} items, for {self._used} file(s). {_ONE_EACH}"
            )

    def _take(self, rows: Iterable[Annotation]) -> None:
        real = cache(_real)
        for row in rows:
            if row.box is not None:
                self._by_path.setdefault(real(row.path), []).append(row)


_ONE_EACH = "Give a list with an item for each file, or a dict by path."


def digest_of(tracks: Sequence[Track]) -> str:
    digest = hashlib.sha256()
    for track in tracks:
        digest.update(f"{track.person!r} {len(track.times)}".encode(errors="surrogatepass"))
        digest.update(np.c_[track.times, track.boxes].astype("<f8").tobytes())
    return f"boxes-{digest.hexdigest()[:24]}"


def as_far_as(track: Track, end: float) -> Track:
    """A given track, once its video's length is known."""
    late = track.times[np.isfinite(track.times) & (track.times > end + 1)]
    if len(late):
        raise UnreadableFile(
            f"the row for person {track.person} at {late[0]:g} s is past its end, at {end:.1f} s. "
            "Give times in seconds, not in frames"
        )
    return Track(track.person, np.where(np.isinf(track.times), end, track.times), track.boxes)


def _real(path: str | os.PathLike[str]) -> str:
    return os.path.realpath(os.path.expanduser(path))


def _is_by_time(value: Any) -> bool:
    return isinstance(value, Mapping) and bool(value) and all(isinstance(x, Real) for x in value)


def _is_one_value(boxes: Any) -> bool:
    if hasattr(boxes, "xyxy") or isinstance(boxes, Mapping) or not isinstance(boxes, Iterable):
        return True
    items = list(boxes)
    inner = items[0] if items and isinstance(items[0], list | tuple | np.ndarray) else items
    return not items or (len(inner) > 0 and isinstance(inner[0], Real))


def _rows(value: Any, name: str, size: Callable[[], tuple[float, float]]) -> list[Annotation]:
    if isinstance(value, list) and value and isinstance(value[0], Annotation):
        return value
    rows = []
    for time, boxes in value.items() if _is_by_time(value) else [(None, value)]:
        when = "" if time is None else f" at {time:g} s"
        if time is not None and not 0 <= time < np.inf:
            raise GerundError(f"{name}: boxes{when} are not in the video. Count seconds from 0.")
        for row, person, box in _people(boxes, name, size):
            checked = check_box(box, f"{name}, box {row + 1}{when}")
            rows.append(Annotation(person=person, box=checked, time=time))
    return rows


def _people(boxes: Any, name: str, size: Callable[[], tuple[float, float]]) -> list[Any]:
    """Each person's row, name and box."""
    if hasattr(boxes, "xyxy"):
        # A detector's boxes may reach a little past the picture.
        corners = np.clip(boxes.xyxy / np.tile(size(), 2), 0, 1)
        ids = [None] * len(corners) if boxes.tracker_id is None else boxes.tracker_id.tolist()
        classes = [str(label).lower() for label in boxes.data.get("class_name", ())]
        return [
            (row, person, box)
            for row, (person, box) in enumerate(zip(ids, corners.tolist(), strict=True))
            # Trackers give -1 to a box that they do not follow yet.
            if person != -1 and ("person" not in classes or classes[row] == "person")
        ]
    try:
        corners = np.atleast_2d(np.asarray(boxes, float))
    except (TypeError, ValueError):
        corners = np.empty(1)
    if corners.size and (corners.ndim != 2 or corners.shape[1] != 4):
        raise GerundError(
            f"The boxes of {name} are not rows of left, top, right and bottom, nor Detections. "
            "For a video, give a dict from seconds to those."
        )
    return [(row, None, box) for row, box in enumerate(corners.reshape(-1, 4).tolist())]


def _full_size(entry: Entry) -> tuple[float, float]:
    if entry.kind == "video":
        from gerund.media.video import open_video

        with open_video(Path(entry.path)) as video:
            return video.shown_size(video.first.frame)
    from gerund.media.photos import open_photo

    return (entry.picture or open_photo(entry.path)).size


def _tracks(rows: Sequence[Annotation], name: str, is_video: bool) -> list[Track]:
    """Rows that name no one are numbered in order. The same box twice is one person."""
    named = {row.person for row in rows}
    free = (number for number in range(1, 2 * len(rows) + 1) if number not in named)
    by_box = {row.box: row.person for row in rows if row.person is not None and row.time is None}
    sightings: dict[PersonId, dict[float, Any]] = defaultdict(dict)
    several = len({row.time for row in rows}) < len({(row.time, row.box) for row in rows})
    for row in rows:
        if row.time and not is_video:
            raise GerundError(f"{name} is a photo, but its box has a time. Leave the time out.")
        timed = is_video and row.time is not None
        if row.person is None and timed and several:
            raise GerundError(
                f"{name}: the box at {row.time:g} s names no person, and others share its time. "
                "Give each box a person, or Detections a tracker_id."
            )
        person = row.person
        if person is None:
            anchor = None if timed else row.box
            person = by_box[anchor] = by_box[anchor] if anchor in by_box else next(free)
        # With no time, a box holds for all of a video, as for someone at their desk.
        for time in [row.time or 0.0] if timed or not is_video else [0.0, np.inf]:
            if sightings[person].setdefault(time, row.box) != row.box:
                when = f" at {time:g} s" if timed else ""
                raise GerundError(f"{name}: person {person} has two boxes{when}. Remove one.")
    return [
        Track(person, np.array(sorted(boxes), float), np.array([boxes[x] for x in sorted(boxes)]))
        for person, boxes in sightings.items()
    ]
