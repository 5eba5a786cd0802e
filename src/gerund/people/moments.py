"""The moments of a video at which people are looked for, two a second."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np
from av.video.frame import VideoFrame
from PIL import Image

from gerund.media.sampling import _watch as watch
from gerund.media.video import Video
from gerund.model.arrays import Matrix
from gerund.people.crops import Picture

STEP = 0.5
_FAINT, _PLAIN = 8.0, 24.0  # mean change in a window, of 255: in a clean picture, and in any
_WINDOW = 4  # cells a side


@dataclass(frozen=True, slots=True)
class Moment:
    time: float
    picture: Picture
    grey: Image.Image
    cut: bool
    """Whether another shot has begun since the last moment."""
    remaining: float
    """Seconds to the end that the header gives. Negative if it gives none."""


def moments(video: Video, side: int, start: float = 0.0) -> Iterator[Moment]:
    """Starting at an earlier moment's time gives that moment and those that followed it."""
    step, cut = -1, False
    for look, _, is_cut in watch(video, 0 if video.clock_may_restart else start - 1):
        cut |= is_cut
        # A look is the last frame before its tick, so a little early.
        now = math.floor(look.time / STEP + 0.45)
        if look.time < start:
            cut &= look.time > start - 0.8 * STEP  # The moment before has told of earlier ones.
        elif now > step:
            picture = Picture(partial(_decoded, video, look.frame), side)
            remaining = (video.duration or -1) - look.time
            yield Moment(look.time, picture, picture.image.convert("L"), cut, remaining)
            step, cut = now, False


def _decoded(video: Video, frame: VideoFrame, side: int) -> Image.Image:
    width, height = video.shown_size(frame)
    scale = min(side / min(width, height), 1)
    return video.picture(frame, (max(round(width * scale), 1), max(round(height * scale), 1)))


def patch(grey: Image.Image, box: Matrix, side: int = 32) -> Matrix:
    """(side, side): enough of a box to tell that something in it has changed."""
    corners = tuple(box * np.tile(grey.size, 2))
    return np.asarray(grey.resize((side, side), Image.Resampling.BOX, corners), np.float32)


def has_changed(before: Matrix, after: Matrix) -> bool:
    """Judged where the change is greatest, as a mean would hide a moving hand."""
    windows = len(before) // _WINDOW
    change = np.abs(after - before).reshape(windows, _WINDOW, windows, _WINDOW).mean(axis=(1, 3))
    return bool(change.max() > min(_FAINT + 4 * np.median(change), _PLAIN))
