"""A video's frames as vectors. Nothing here needs a library, so a cluster's workers can run it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from gerund.encoders.base import Encoder
from gerund.results import Embeddings, Matrix
from gerund.threads import batches, map_in_order

if TYPE_CHECKING:
    from gerund.media.sampling import Sample
    from gerund.media.video import Video

Stretch = tuple[float, float, Matrix]
"""A start and a stop in seconds, and the vector of the frame that stands for that time."""
_UNRELATED, _ALIKE = 0.7, 0.9  # cosines between frames across a cut, and within a shot


@dataclass(frozen=True, slots=True)
class Frames:
    """A whole video's stretches, in order. They meet, except across a black picture."""

    starts: Matrix
    stops: Matrix
    vectors: Embeddings
    end: float
    """Seconds read."""
    warning: str | None = None

    @property
    def seconds(self) -> Matrix:
        return self.stops - self.starts

    @property
    def continuity(self) -> Matrix:
        """(stretches − 1,): 1 where the next frame goes on with the scene, 0 where it is new."""
        cosines = np.einsum("td,td->t", self.vectors[:-1], self.vectors[1:])
        return np.clip((cosines - _UNRELATED) / (_ALIKE - _UNRELATED), 0, 1)


def encode_video(video: "Video", encoder: Encoder, start: float = 0.0) -> Iterator[Stretch]:
    """Decode, sample and encode from `start`, which is 0 or the stop of an earlier stretch.

    Afterwards `video.end` and `video.warning` say how much could be read.
    """
    from gerund.media.sampling import sample_frames  # loads FFmpeg

    def encode(samples: list["Sample"]) -> list[Stretch]:
        vectors = encoder.encode_pixels(np.stack([encoder.prepare(s.image) for s in samples]))
        return [(s.start, s.stop, vector) for s, vector in zip(samples, vectors, strict=True)]

    samples = batches(sample_frames(video, encoder.size, start), encoder.batch_size)
    for stretches in map_in_order(encode, samples, encoder.workers):
        yield from stretches
