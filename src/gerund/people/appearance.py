"""What a box looks like: enough to tell people apart for a few seconds, and to notice a change."""

import numpy as np
from PIL import Image

from gerund.model.arrays import Matrix, unit

_FAINT, _PLAIN = 8.0, 24.0  # mean change in a window, of 255: in a clean picture, and in any
_WINDOW = 4  # cells a side
_BANDS, _ROWS, _COLUMNS = 3, 12, 12
_LUMA, _CHROMA = np.linspace(0, 255, 6), 128 + np.array([-60, -24, -8, 0, 8, 24, 60])
_MIDDLE = np.exp(-((np.linspace(-1, 1, _COLUMNS) / 0.6) ** 2))


def colours(image: Image.Image, boxes: Matrix) -> Matrix:
    """(boxes, bins), of unit length: the roots of each colour's share, in three bands of a box."""
    bins = len(_LUMA) * len(_CHROMA) ** 2
    if not len(boxes):
        return np.empty((0, _BANDS * bins), np.float32)
    shape, corners = (_COLUMNS, _BANDS * _ROWS), boxes * np.tile(image.size, 2)
    small = [image.resize(shape, Image.Resampling.BOX, tuple(x)).convert("YCbCr") for x in corners]
    pixels = np.array(small).reshape(len(boxes), _BANDS, -1, 3)
    luma, blue, red = (
        _between(pixels[..., channel], levels)
        for channel, levels in enumerate((_LUMA, _CHROMA, _CHROMA))
    )
    luma *= np.tile(_MIDDLE, _ROWS)[:, None]  # The sides of a box are mostly background.
    hues = (blue[..., None] * red[..., None, :]).reshape(*luma.shape[:3], -1)
    shares = luma.swapaxes(2, 3) @ hues  # (boxes, bands, lumas, hues)
    # Each band gets some of the whole box, as a person who lies down has no top and bottom.
    shares += shares.mean(axis=1, keepdims=True) / 2
    return unit(np.sqrt(shares).reshape(len(boxes), -1))


def _between(values: Matrix, levels: Matrix) -> Matrix:
    """(…, levels): each value, shared between the two levels that it lies between."""
    places = np.interp(values, levels, np.arange(len(levels)))[..., None]
    return np.maximum(1 - np.abs(places - np.arange(len(levels))), 0).astype(np.float32)


def patch(grey: Image.Image, box: Matrix, side: int = 32) -> Matrix:
    """(side, side): enough of a box to tell that something in it has changed."""
    corners = tuple(box * np.tile(grey.size, 2))
    return np.asarray(grey.resize((side, side), Image.Resampling.BOX, corners), np.float32)


def has_changed(before: Matrix, after: Matrix, gain: float) -> bool:
    """Judged where the change is greatest, as a mean would hide a moving hand."""
    windows = len(before) // _WINDOW
    change = np.abs(after - before).reshape(windows, _WINDOW, windows, _WINDOW).mean(axis=(1, 3))
    return bool(change.max() > min(_FAINT / gain + 4 * np.median(change), _PLAIN))
