"""The separate pictures of a collage or a split screen, which are no context for each other."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gerund.encoders.base import Pixels
from gerund.model.arrays import Mask, Matrix
from gerund.model.observations import WHOLE
from gerund.model.people import areas, shared_areas

_SIDE = 640  # pixels on the longer side that are looked at
_SAMPLES = 48
_SMALLEST = 0.12  # of the picture's shorter side
_STEP, _SHARPER = 10, 2.0  # a seam's jump in colour: of 255, and against the jumps beside it
_SEAM = 0.55  # the share of a line that must jump
_PLAIN = 6  # of 255: the most that a border's colour varies
_OVERHANG = 0.12  # of a box, past a seam

Panel = tuple[int, int, int, int]


def panels(image: Image.Image, people: Matrix) -> Matrix:
    """(panels, 4) fractions. An ordinary photo is one panel."""
    factor = max(image.size) // _SIDE
    small = image.reduce(factor) if factor > 1 else image
    pixels, scale = np.asarray(small), np.tile(small.size, 2)
    least = max(round(_SMALLEST * min(small.size)), 8)
    found = _split(pixels, (0, 0, scale[0], scale[1]), people * scale, least)
    parts = np.reshape(found, (-1, 4)) / scale
    housed = shared_areas(people, parts).sum(axis=1) > areas(people) / 2
    return parts if len(parts) > 1 and housed.all() else np.array([WHOLE])


def _split(pixels: Pixels, panel: Panel, people: Matrix, least: int) -> list[Panel]:
    """Cut along the clearest seam, and then each half in the same way."""
    left, top, right, bottom = panel = _trimmed(pixels, panel)
    if min(right - left, bottom - top) < least:
        return []
    centres = (people[:, :2] + people[:, 2:]) / 2
    people = people[((centres > (left, top)) & (centres < (right, bottom))).all(axis=1)]
    part, seams = pixels[top:bottom, left:right], []
    for axis, lines in enumerate((part.swapaxes(0, 1), part)):
        along = people[:, 1 - axis :: 2] - panel[1 - axis]
        scores = _seamness(lines, people[:, axis::2] - panel[axis], along)
        scores[:least] = scores[-least:] = 0
        seams.append((scores.max(), axis, panel[axis] + int(scores.argmax())))
    score, axis, place = max(seams)
    if score < _SEAM:
        return [panel]
    # The seam is on one side of this line or on the other, so neither half gets it.
    halves = [(left, top, place, bottom), (place + 1, top, right, bottom)]
    if axis:
        halves = [(left, top, right, place), (left, place + 1, right, bottom)]
    return [inner for half in halves for inner in _split(pixels, half, people, least)]


def _seamness(lines: Pixels, across: Matrix, along: Matrix) -> Matrix:
    """For each of (lines, length, 3): the share of it at which the colour jumps.

    People span `across` the lines and `along` them. An edge that passes behind one is no seam.
    """
    samples = _sampled(lines)
    # Over two pixels, as a picture that was shrunk has its seams in between them.
    jumps = np.pad(np.abs(samples[..., 2:] - samples[..., :-2]).max(axis=0), ((0, 0), (3, 3)))
    here, beside = jumps[:, 2:-2], np.maximum(jumps[:, :-4], jumps[:, 4:])
    plain = np.pad(_is_plain(samples), 1)
    thin_gutter = plain[:-2] | plain[2:]  # Its two edges are too near to stand out from each other.
    sharp = (here > _STEP) & ((here > _SHARPER * beside) | thin_gutter)
    # Pictures of different shapes meet along only part of a line. The rest is bare ground.
    bare = (np.maximum(here, beside) <= 1).mean(axis=0)
    scores = sharp.mean(axis=0) / np.maximum(1 - bare, 0.5)
    spans = np.clip(along * len(sharp) / lines.shape[1], 0, len(sharp) - 1).astype(int)
    for (low, high), (first, last) in zip(across, spans, strict=True):
        slack = _OVERHANG * (high - low)
        inside = slice(max(round(low + slack), 0), round(high - slack))
        scores[inside] *= sharp[first : last + 1, inside].mean(axis=0) >= _SEAM
    return scores


def _sampled(lines: Pixels) -> NDArray[np.int16]:
    """(3, samples, lines): a few dozen places along each line."""
    step = max(lines.shape[1] // _SAMPLES, 1)
    return np.ascontiguousarray(lines[:, step // 2 :: step].T, np.int16)


def _is_plain(samples: NDArray[np.int16]) -> Mask:
    return np.ptp(samples, axis=1).max(axis=0) <= _PLAIN


def _trimmed(pixels: Pixels, panel: Panel) -> Panel:
    """Without a plain border."""
    left, top, right, bottom = panel
    part = pixels[top:bottom, left:right]
    across, down = (
        np.flatnonzero(~_is_plain(_sampled(lines))) for lines in (part.swapaxes(0, 1), part)
    )
    if not (len(across) and len(down)):
        return left, top, left, top
    return left + across[0], top + down[0], left + across[-1] + 1, top + down[-1] + 1
