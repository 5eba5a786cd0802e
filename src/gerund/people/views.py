"""The views of a video in which people are looked for, two a second."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise, takewhile
from typing import NamedTuple

from av.video.frame import VideoFrame
from PIL import Image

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
    looks: tuple[tuple[float, Image.Image], ...]
    """Each look's time and grey picture, from this view to the next, as far as the shot goes."""


class _Look(NamedTuple):
    moment: Moment
    picture: Picture
    grey: Image.Image

    @property
    def time(self) -> float:
        return self.moment.look.time


def views(video: Video, side: int, start: float = 0.0) -> Iterator[View]:
    """Starting at an earlier view's time gives that view and those that followed it."""

    def view(looks: list[_Look], after: _Look | None) -> View:
        first, picture, grey = looks[0]
        later = takewhile(
            lambda pair: pair[0].moment.goes_on, pairwise([*looks, after] if after else looks)
        )
        greys = tuple((x.time, x.grey) for x in (looks[0], *(other for _, other in later)))
        until = after.time if after else round(video.end, 6)
        return View(
            first.look.time, until, not after, picture, grey, first.glimpse, first.cut, greys
        )

    held: list[_Look] = []
    for moment in watch(video, 0 if video.clock_may_restart else start - 1):
        if moment.look.time >= start:
            picture = Picture(partial(_decoded, video, moment.look.frame), side)
            look = _Look(moment, picture, picture.image.convert("L"))
            if held and (moment.cut or _step(moment) > _step(held[0].moment)):
                yield view(held, look)
                held = []
            held.append(look)
    if held:
        yield view(held, None)


def _step(moment: Moment) -> int:
    """A look is the last frame before its tick, so a little early."""
    return math.floor(moment.look.time / STEP + 0.45)


def _decoded(video: Video, frame: VideoFrame, side: int) -> Image.Image:
    width, height = video.shown_size(frame)
    scale = min(side / min(width, height), 1)
    return video.picture(frame, (max(round(width * scale), 1), max(round(height * scale), 1)))
