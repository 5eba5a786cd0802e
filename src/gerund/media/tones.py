"""High dynamic range (ITU-R BT.2100) to the ordinary colours that encoders were trained on."""

import numpy as np
from numpy.typing import NDArray

from gerund.model.arrays import Matrix

_PAPER_WHITE = 203.0  # nits
_BT2020_TO_SRGB = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)


def _pq_nits(signal: Matrix) -> Matrix:
    root = signal ** (1 / 78.84375)
    ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
    return 10_000 * ratio ** (1 / 0.1593017578125)


def _hlg_nits(signal: Matrix) -> Matrix:
    bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return 1000 * np.where(signal <= 0.5, signal**2 / 3, bright) ** 1.2


HDR_TRANSFERS = {16: _pq_nits, 18: _hlg_nits}
"""By their codes in ITU-T H.273, which FFmpeg uses."""


def to_standard_range(pixels: NDArray[np.uint16], transfer: int) -> NDArray[np.uint8]:
    """(height, width, 3). FFmpeg can do this too, but takes over a second a video to set up."""
    nits = HDR_TRANSFERS[transfer](pixels.astype(np.float32) / 65535)
    light = np.maximum(nits @ _BT2020_TO_SRGB.T, 0) / _PAPER_WHITE
    light /= np.cbrt(1 + light**3)  # leaves mid-tones alone and rolls highlights off towards 1
    return np.round(255 * light ** (1 / 2.2)).astype(np.uint8)
