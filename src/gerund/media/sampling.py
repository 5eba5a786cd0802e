"""Choosing the frames worth encoding: one for each stretch in which the picture stays the same."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain, pairwise

from PIL import Image

from gerund.media.movement import Movement, describe, measure
from gerund.media.night import cleaned
from gerund.media.video import Video
from gerund.media.watching import Moment, watch
from gerund.model.arrays import Matrix

USUAL = 1.0
"""Seconds that a stretch lasts while the picture moves steadily."""
SHORTEST = 0.5
"""Seconds that it lasts at least, unless a cut ends it."""
LONGEST = 30.0
"""Seconds after which even a still picture is encoded again."""
SUDDEN = 0.07
"""A change of net speed, in picture sides a second, that ends a stretch early."""
_SLACK = 0.1  # looks fall on frames, so a little before their ticks


@dataclass(frozen=True, slots=True)
class Sample:
    start: float
    stop: float
    image: Image.Image
    movement: Matrix = field(compare=False)


@dataclass(slots=True)
class _Stretch:
    start: float
    early: list[Moment] = field(default_factory=list)
    """Its first few moments, one of which will stand for it."""
    steps: list[Matrix] = field(default_factory=list)

    def add(self, moment: Moment, step: Matrix) -> None:
        if moment.look.time - self.start < USUAL / 2 + _SLACK:
            self.early.append(moment)
        if moment.goes_on:
            self.steps.append(step)

    def middle(self, stop: float) -> Moment:
        """A frame from the middle stands for a moving stretch better than its first."""
        centre = (self.start + stop) / 2 + _SLACK / 2
        return min(self.early, key=lambda moment: abs(moment.look.time - centre))


def sample_frames(video: Video, size: int, start: float = 0.0) -> Iterator[Sample]:
    """Upright `size`×`size` pictures that cover the video from `start`, but for black stretches.

    Starting at the `stop` of an earlier sample gives the samples that would have followed it.
    """

    def finish(stretch: _Stretch, stop: float) -> Iterator[Sample]:
        if not (shown := stretch.middle(stop)).glimpse.black:
            picture = cleaned(video.picture(shown.look.frame, (size, size)))
            yield Sample(stretch.start, stop, picture, describe(stretch.steps))

    stretch: _Stretch | None = None
    # A time in a stream whose clock restarts can be found only by reading up to it.
    moments = watch(video, 0 if video.clock_may_restart else start - 1)
    # Reading ahead shows when the end is near. A header's length may be wrong, or missing.
    for moment, _ in pairwise(chain(moments, [None])):
        assert moment is not None
        time, step = moment.look.time, measure(moment.flow)
        if time < start:
            continue
        if stretch is None:
            stretch = _Stretch(time)
        elif _is_over(stretch, moment, step, video.end):
            yield from finish(stretch, time)
            stretch = _Stretch(time)
        stretch.add(moment, step)
    if stretch is not None:
        yield from finish(stretch, round(video.end, 6))


def _is_over(stretch: _Stretch, moment: Moment, step: Matrix, end: float) -> bool:
    shown, time = stretch.early[-1].glimpse, moment.look.time
    if moment.cut or moment.glimpse.black != shown.black:
        return True
    age = time - stretch.start
    if age < SHORTEST - _SLACK or end - time < SHORTEST - _SLACK:
        return False
    if age >= LONGEST or (moment.goes_on and is_sudden(stretch.steps, step)):
        return True
    return age >= USUAL - _SLACK and shown.differs(moment.glimpse)


def is_sudden(steps: list[Matrix], step: Matrix) -> bool:
    """Whether a drop or a rise starts or stops here, as in a fall or a jump."""
    lately = [float(Movement(*earlier).down) for earlier in steps[-4:]] or [0.0]
    return bool(abs(Movement(*step).down - sum(lately) / len(lately)) > SUDDEN)
