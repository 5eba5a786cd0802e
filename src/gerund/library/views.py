"""One vector for a photo that one square cannot show: a panorama, or an animation."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from gerund.encoders.base import Encoder, Pixels
from gerund.library.entries import Entry
from gerund.library.store import pack
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.system.threads import batches

PANORAMA = 2.5
"""The ratio of sides past which squashing a photo loses its people."""
_WINDOW, _MOST_WINDOWS = 1.5, 15
_WITH_PEOPLE = ("a photo of a person.", "a photo of a person doing something.")
_WITHOUT = ("a photo of a landscape.", "a photo of an empty place with nobody in it.")
# Chosen on panoramas made from Stanford40's training photos. Views under the floor count equally.
_FLOOR, _SHARPNESS = 0.02, 200


def views(encoder: Encoder, frames: Sequence[Image.Image]) -> list[Pixels]:
    """A photo's frames as the model takes them, and half-overlapping windows of a panorama."""
    windows = _windows(frames[0]) if len(frames) == 1 else []
    return [encoder.prepare(image) for image in (*frames, *windows)]


def encode_photos(encoder: Encoder, photos: Sequence[tuple[Entry, list[Pixels]]]) -> None:
    """Give each entry one vector for its `views`."""
    every = batches((view for _, seen in photos for view in seen), encoder.batch_size)
    vectors = (vector for batch in every for vector in encoder.encode_pixels(np.stack(batch)))
    for entry, seen in photos:
        entry.packed = pack(_pooled(encoder, np.stack([next(vectors) for _ in seen])))
        entry.encoded = True


def _windows(image: Image.Image) -> list[Image.Image]:
    short, long = sorted(image.size)
    if long <= PANORAMA * short:
        return []
    count = min(math.ceil(2 * long / (_WINDOW * short)) - 1, _MOST_WINDOWS)
    step = long / (count + 1)
    spans = [(round(n * step), round((n + 2) * step)) for n in range(count)]
    wide = image.width > image.height
    return [image.crop((a, 0, b, short) if wide else (0, a, short, b)) for a, b in spans]


def _pooled(encoder: Encoder, vectors: Embeddings) -> Matrix:
    """The views that show people count most: a plain mean drowns them in scenery."""
    if len(vectors) == 1:
        return vectors[0]
    weights = np.ones(len(vectors))
    if encoder.reads_text:
        phrases = encoder.encode_phrases(_WITH_PEOPLE + _WITHOUT)
        peopled = np.maximum(vectors @ (phrases[:2].mean(0) - phrases[2:].mean(0)), _FLOOR)
        weights = np.exp(_SHARPNESS * (peopled - peopled.max()))
    return unit(weights @ vectors)
