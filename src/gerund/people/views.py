"""The views of a video in which people are looked for, two a second."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from av.video.frame import VideoFrame
from PIL import Image

from gerund.media.flow import Flow
from gerund.media.video import Video
from gerund.media.watching import Glimpse, Moment, watch
from gerund.people.crops import Picture

STEP = 0.5


@dataclass(frozen=True, slots=True)
class View:
    time: float
    until: float
    """The next view's time, or the video's end."""
    is_last: bool
    picture: Picture
    grey: Image.Image
    glimpse: Glimpse
    cut: bool
    """Whether a new shot starts here."""
    flows: tuple[Flow | None, ...]
    """How the picture moves from each look to the next, up to the next view."""


def views(video: Video, side: int, start: float = 0.0) -> Iterator[View]:
    """Starting at an earlier view's time gives that view and those that followed it."""

    def view(moments: list[Moment], until: float, is_last: bool) -> View:
        first, flows = moments[0], tuple(moment.flow for moment in moments if moment.goes_on)
        picture = Picture(partial(_decoded, video, first.look.frame), side)
        grey = picture.image.convert("L")
        return View(first.look.time, until, is_last, picture, grey, first.glimpse, first.cut, flows)

    held: list[Moment] = []
    for moment in watch(video, 0 if video.clock_may_restart else start - 1):
        if moment.look.time < start:
            continue
        if held and (moment.cut or _step(moment) > _step(held[0])):
            yield view(held, moment.look.time, is_last=False)
            held = []
        held.append(moment)
    if held:
        yield view(held, round(video.end, 6), is_last=True)


def _step(moment: Moment) -> int:
    """A look is the last frame before its tick, so a little early."""
    return math.floor(moment.look.time / STEP + 0.45)


def _decoded(video: Video, frame: VideoFrame, side: int) -> Image.Image:
    width, height = video.shown_size(frame)
    scale = min(side / min(width, height), 1)
    return video.picture(frame, (max(round(width * scale), 1), max(round(height * scale), 1)))
