"""Choosing the frames worth encoding: one for each stretch in which the picture stays the same."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gerund.media.decoding import TICK, Look
from gerund.media.video import Video

SHORTEST = 1.0
"""Seconds that a stretch lasts at least, unless a cut ends it."""
LONGEST = 30.0
"""Seconds after which even a still picture is encoded again."""
_SLACK = 0.1  # looks fall on frames, so a little before their ticks

_SIDE = 112
_WINDOW = 4  # cells a side: 1/28 of the picture, about half of one of the encoder's patches
_FAINT, _PLAIN = 8.0, 24.0  # mean change in a window, of 255: in a clean picture, and in any
_CUT = 12.0  # mean change over the whole picture from one look to the next
_BLACK = 36  # luma; video black is 16

Glimpse = NDArray[Any]
"""(3, _SIDE, _SIDE) of luma and chroma."""


@dataclass(frozen=True, slots=True)
class Sample:
    start: float
    stop: float
    image: Image.Image


@dataclass(slots=True)
class _Stretch:
    start: float
    look: Look
    """The frame that stands for the stretch."""
    glimpse: Glimpse


def sample_frames(video: Video, size: int, start: float = 0.0) -> Iterator[Sample]:
    """Upright `size`×`size` pictures that cover the video from `start`, but for black stretches.

    Starting at the `stop` of an earlier sample gives the samples that would have followed it.
    """

    def finish(stretch: _Stretch, stop: float) -> Iterator[Sample]:
        if not _is_black(stretch.glimpse):
            yield Sample(stretch.start, stop, video.picture(stretch.look.frame, (size, size)))

    stretch: _Stretch | None = None
    end = video.duration or 0.0
    # A time in a stream whose clock restarts can be found only by reading up to it.
    for look, glimpse, cut in _watch(video, 0 if video.clock_may_restart else start - 1):
        if look.time < start:
            continue
        if stretch is None:
            stretch = _Stretch(look.time, look, glimpse)
        elif cut or _is_over(stretch, look.time, glimpse, end):
            yield from finish(stretch, look.time)
            stretch = _Stretch(look.time, look, glimpse)
        elif look.time - stretch.start < SHORTEST / 2 + _SLACK:
            # A frame from the middle stands for a moving stretch better than its first.
            stretch.look, stretch.glimpse = look, glimpse
    if stretch is not None:
        yield from finish(stretch, round(video.end, 6))


def _watch(video: Video, seek_to: float) -> Iterator[tuple[Look, Glimpse, bool]]:
    """Each look, its glimpse, and whether a cut came just before it."""
    previous, previous_time, pace = None, 0.0, 0.0
    for look in video.looks(seek_to):
        glimpse = video.glimpse(look.frame, _SIDE).astype(np.int16)
        step = 0.0 if previous is None else _overall_change(previous, glimpse)
        if look.time - previous_time > 1.9 * TICK:
            pace = 0.0  # the last frame was held
        # A moving camera changes much at every look. A cut stands out from the pace before it.
        yield look, glimpse, step > _CUT + 1.5 * pace
        previous, previous_time, pace = glimpse, look.time, step


def _is_over(stretch: _Stretch, time: float, glimpse: Glimpse, end: float) -> bool:
    if _is_black(glimpse) != _is_black(stretch.glimpse):
        return True
    age = time - stretch.start
    if age < SHORTEST - _SLACK or 0 <= end - time < SHORTEST / 2:
        return False
    return age >= LONGEST or _has_moved(stretch.glimpse, glimpse)


def _is_black(glimpse: Glimpse) -> bool:
    return bool(glimpse[0].max() < _BLACK and np.abs(glimpse[1:] - 128).max() < 12)


def _windows(cells: NDArray[Any], side: int) -> NDArray[Any]:
    """Means over squares of `side` cells, along the last two axes."""
    *rest, height, width = cells.shape
    rows = cells.reshape(*rest, height // side, side, width).sum(axis=-2, dtype=np.float32)
    return rows.reshape(*rest, height // side, width // side, side).sum(axis=-1) / side**2


def _overall_change(before: Glimpse, after: Glimpse) -> float:
    """Blurred first, so that a shaking camera counts for little and a new scene for much."""
    return float(np.abs(_windows(after - before, 14)).sum(axis=0).mean())


def _has_moved(before: Glimpse, after: Glimpse) -> bool:
    """Judged where the change is greatest: a mean over the picture would hide a distant person."""
    change = _windows(np.abs(after - before).sum(axis=0), _WINDOW)
    noise = float(np.median(change))
    return bool(change.max() > min(_FAINT + 4 * noise, _PLAIN))
