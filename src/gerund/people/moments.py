"""The moments of a video at which people are looked for, two a second."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from av.video.frame import VideoFrame
from PIL import Image

from gerund.media.sampling import _watch as watch
from gerund.media.video import Video
from gerund.people.crops import Picture

STEP = 0.5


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
