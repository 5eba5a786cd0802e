"""Dark and grainy frames, made more like the photos that encoders were trained on."""

import numpy as np
from PIL import Image, ImageFilter

from gerund.model.arrays import Matrix

_DARK, _LIT, _MOST_GAIN = 100, 180, 8  # of the brightest fiftieth of the picture
_GRAINY = 2.0  # the standard deviation of grain, of 255


def cleaned(picture: Image.Image) -> Image.Image:
    """Any other picture is given back as it is."""
    grey = np.asarray(picture.convert("L"), np.float32)
    bright = max(float(np.percentile(grey[::4, ::4], 98)), 1)
    gain = min(_LIT / bright, _MOST_GAIN) if bright < _DARK else 1.0
    if gain > 1:
        picture = picture.point(lambda level: min(round(gain * level), 255))
    if (grain := gain * _grain(grey)) > _GRAINY:
        picture = picture.filter(ImageFilter.GaussianBlur(min(0.4 + grain / 20, 1.2)))
    return picture


def _grain(grey: Matrix) -> float:
    """Judged in the smoothest parts, so that leaves and gravel are not taken for grain."""
    side = (min(grey.shape) - 2) // 8
    fine = np.abs(np.diff(np.diff(grey, 2, axis=0), 2, axis=1))[: 8 * side, : 8 * side]
    # Immerkær's estimate: this filter's mean response to noise is 4.8 times its deviation.
    return float(np.percentile(fine.reshape(8, side, 8, side).mean(axis=(1, 3)), 20)) / 4.8
