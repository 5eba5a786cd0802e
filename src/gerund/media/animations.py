"""The frames that stand for an animated GIF, PNG, WebP or AVIF."""

from collections.abc import Callable
from itertools import islice

import numpy as np
from PIL import Image, ImageSequence

FORMATS = ("GIF", "PNG", "WEBP", "AVIF")
"""In the others, further frames are pages, a burst or previews."""
MOMENTS = 4
_MOST_FRAMES, _MOST_PIXELS = 1000, 500_000_000
_BLANK = 2.0  # A frame's spread of brightness, of 255.


def main_frames(
    image: Image.Image, finish: Callable[[Image.Image], Image.Image], wanted: int
) -> list[Image.Image]:
    """What shows at evenly spaced moments, leaving out the time that the picture is blank."""
    most = min(_MOST_FRAMES, max(_MOST_PIXELS // (image.width * image.height), 1))
    shown = []
    try:
        for frame in islice(ImageSequence.Iterator(image), most):
            glance = frame.resize((32, 32), Image.Resampling.NEAREST).convert("RGBA").convert("LA")
            blank = np.asarray(glance).std(axis=(0, 1)).max() < _BLANK
            # Browsers show a frame of 10 ms or less for 100.
            length = time if (time := frame.info.get("duration") or 0) > 10 else 100
            shown.append(length * (1e-6 if blank else 1))
    except (OSError, ValueError, IndexError, SyntaxError):
        if not shown:
            raise  # With later damage, viewers play what comes before it.
    ends = np.cumsum(shown)
    moments = (np.arange(wanted) + 0.5) / wanted * ends[-1]
    frames = []
    image.seek(0)
    for number in np.unique(np.searchsorted(ends, moments)):
        image.seek(int(number))
        frames.append(finish(image.copy()))
    return frames
