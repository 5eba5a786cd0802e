"""What changes from one look at a video to the next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gerund.media.decoding import TICK, Look
from gerund.media.flow import Flow
from gerund.media.video import Video
from gerund.system.threads import sparing_cores

_SIDE = 112
_WINDOW = 4  # cells a side: 1/28 of the picture, about half of one of the encoder's patches
_FAINT, _PLAIN = 8.0, 24.0  # mean change in a window, of 255: in a clean picture, and in any
_CUT = 12.0  # mean change over the whole picture from one look to the next
_FOLLOWED = 0.15  # a flow's grain, below which the camera's movement explains the change
_VIDEO_BLACK, _DARK, _LIT = 16, 36, 80  # luma
_MOST_GAIN = 4.0
_FEATURELESS = 5.0  # the range of luma in a blurred picture


@dataclass(frozen=True, slots=True, eq=False)
class Glimpse:
    """A small upright copy of a frame."""

    cells: NDArray[np.int16]
    """(3, _SIDE, _SIDE) of luma and chroma."""
    gain: float
    """How much fainter than by day a change is in this light."""
    black: bool

    @classmethod
    def of(cls, video: Video, look: Look) -> "Glimpse":
        cells = video.glimpse(look.frame, _SIDE).astype(np.int16)
        light = max(int(cells[0, ::4, ::4].sum()) / (_SIDE / 4) ** 2 - _VIDEO_BLACK, 1)
        # A night camera's picture is as dark as a fade, but has shapes in it.
        black = (
            cells[0].max() < _DARK
            and np.abs(cells[1:] - 128).max() < 12
            and np.ptp(_windows(cells[0], 8)) < _FEATURELESS
        )
        return cls(cells, min(max((_LIT - _VIDEO_BLACK) / light, 1), _MOST_GAIN), bool(black))

    def differs(self, other: "Glimpse") -> bool:
        """Judged where the change is greatest: a mean would hide a distant person."""
        change = _windows(np.abs(other.cells - self.cells).sum(axis=0, dtype=np.int16), _WINDOW)
        most, faint = change.max(), _FAINT / min(self.gain, other.gain)
        return bool(most > faint and most > min(faint + 4 * np.median(change), _PLAIN))

    def distance(self, other: "Glimpse") -> float:
        """Blurred first, so that a shaking camera counts for little and a new scene for much."""
        change = np.abs(_windows(other.cells - self.cells, 14))
        return float(change.sum()) / change[0].size


@dataclass(frozen=True, slots=True, eq=False)
class Moment:
    look: Look
    glimpse: Glimpse
    cut: bool
    """Whether a new shot starts here."""
    goes_on: bool = False
    """Whether the next look is of the same shot. If not, nothing is known of the movement."""
    flow: Flow | None = None
    """From here to the next look. None if the picture stays the same."""


def watch(video: Video, seek_to: float = 0.0) -> Iterator[Moment]:
    """A moment for each look. It depends on the two looks before it and the one after."""
    with sparing_cores():  # Its many small products would keep threads spinning beside the encoder.
        yield from _moments(video, seek_to)


def _moments(video: Video, seek_to: float) -> Iterator[Moment]:
    width, height = video.shown_size(video.first.frame)
    aspect, pace = width / height, 0.0
    held: Moment | None = None
    for look in video.looks(seek_to):
        glimpse, cut = Glimpse.of(video, look), False
        if held is not None:
            seconds, step = look.time - held.look.time, held.glimpse.distance(glimpse)
            flow = None
            if seconds > 0 and held.glimpse.differs(glimpse):
                flow = Flow.between(held.glimpse.cells[0], glimpse.cells[0], seconds, aspect)
            # A moving camera changes much at every look. A cut stands out from the pace before it.
            cut = step > _CUT + 1.5 * pace * (seconds < 1.9 * TICK)  # unless a frame was held
            cut &= not (flow and flow.camera.any() and flow.grain < _FOLLOWED)
            pace = step
            yield held if cut or seconds < TICK / 4 else replace(held, goes_on=True, flow=flow)
        held = Moment(look, glimpse, cut)
    if held is not None:
        yield held


def _windows(cells: NDArray[Any], side: int) -> NDArray[Any]:
    """Means over squares of `side` cells, along the last two axes."""
    means = _POOLS[side]
    return means @ cells.astype(np.float32) @ means.T


_POOLS = {
    side: np.repeat(np.eye(_SIDE // side, dtype=np.float32), side, axis=1) / side
    for side in (_WINDOW, 8, 14)
}
