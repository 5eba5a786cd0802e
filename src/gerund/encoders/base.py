"""What every encoder offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gerund.encoders.phrase_cache import PhraseCache
from gerund.model.arrays import Embeddings
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order

Pixels = NDArray[np.uint8]
"""(height, width, 3), or a batch of them."""


class Encoder(ABC):
    """Photos and phrases to unit vectors. Making one is cheap: weights load at the first use."""

    name: str
    """The hub name or folder, as `--encoder` takes it."""
    identity: str
    """Names the weights, the preprocessing and `--fast`. Only equal identities' vectors mix."""
    space: str
    """The identity without `--fast`: what phrase vectors and trained weights depend on."""
    size: int = 224
    """Decoders need give no more than this many pixels a side."""
    batch_size: int = 1
    """The most photos that a call of `encode_pixels` should get."""
    workers: int = 2
    """How many threads, each decoding and then encoding, keep the hardware busy."""
    keeps_text: bool = False
    """Whether the text model stays loaded beside the photos' one, as a server needs."""
    phrase_batch: ClassVar[int] = 16

    def prepare(self, image: Image.Image) -> Pixels:
        """An upright RGB image as the model takes it."""
        return np.asarray(image.resize((self.size, self.size), Image.Resampling.BILINEAR))

    @abstractmethod
    def encode_pixels(self, pixels: Pixels) -> Embeddings:
        """Encode a batch of prepared photos. Several threads may call this at once."""

    @abstractmethod
    def encode_new_phrases(self, phrases: Sequence[str]) -> Embeddings:
        """Run the text model on a batch. Others call `encode_phrases`."""

    def encode_images(self, images: Iterable[Image.Image]) -> Embeddings:
        """Encode at least one upright RGB image, on all cores, and store nothing."""

        def encode(batch: list[Image.Image]) -> Embeddings:
            return self.encode_pixels(np.stack([self.prepare(image) for image in batch]))

        done = map_in_order(encode, batches(images, self.batch_size), self.workers)
        return np.concatenate(list(done))

    def encode_phrases(self, phrases: Sequence[str], progress: Progress = silent) -> Embeddings:
        """Encode phrases, each at most once on this machine."""
        cache = PhraseCache(self.space)
        known = cache.find(phrases)
        new = [phrase for phrase in dict.fromkeys(phrases) if phrase not in known]
        for start in range(0, len(new), self.phrase_batch):
            progress("Reading phrases", start, len(new))
            batch = new[start : start + self.phrase_batch]
            known |= cache.keep(batch, self.encode_new_phrases(batch))
        if new:
            progress("Reading phrases", len(new), len(new))
        return np.stack([known[phrase] for phrase in phrases])
