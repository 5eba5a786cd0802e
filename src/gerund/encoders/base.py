"""What every encoder offers."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from gerund.encoders.phrase_cache import PhraseCache
from gerund.errors import GerundError
from gerund.model.arrays import Embeddings, Matrix
from gerund.system.progress import Progress, silent
from gerund.system.threads import batches, map_in_order

Pixels = NDArray[np.uint8]
"""(height, width, 3), or a batch of them."""
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u202a\u202b\u202c\u2060\ufeff"))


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

    # What it can do. Callers ask these, never its class.
    family: str = ""
    """The kind of network, such as "siglip", "clip", "resnet" or "vgg16"."""
    reads_text: bool = True
    """Whether `encode_phrases` works, so that actions can be told from their names."""
    crops: bool = False
    """Whether `prepare` keeps only the middle square. Otherwise it squashes the whole photo."""
    has_attention: bool = False
    """Whether `attention` works."""
    tunable: bool = False
    """Whether `layers` and `save_tuned` work."""
    fast: bool = False
    """Whether its vectors only approximate those of its `space`, in return for speed."""

    @cached_property
    def dimensions(self) -> int:
        """The vectors' width. Gerund's own encoders know it without running their model."""
        return self.encode_images([Image.new("RGB", (self.size, self.size))]).shape[1]

    def prepare(self, image: Image.Image) -> Pixels:
        """An upright RGB image as the model takes it."""
        return np.asarray(image.resize((self.size, self.size), Image.Resampling.BILINEAR))

    @abstractmethod
    def encode_pixels(self, pixels: Pixels) -> Embeddings:
        """Encode a batch of prepared photos. Several threads may call this at once."""

    @abstractmethod
    def encode_new_phrases(self, phrases: Sequence[str]) -> Embeddings:
        """Run the text model on a batch. Others call `encode_phrases`."""

    def attention(self, pixels: Pixels) -> Matrix:
        """How much of the pooled vector comes from each patch of one photo, as a square grid."""
        raise GerundError(f"The encoder '{self.name}' has no attention to show.")

    def layers(self) -> Any:
        """A new `torch.nn.Sequential` in float32, to train. Its output is not of unit length."""
        raise GerundError(f"The encoder '{self.name}' cannot be fine-tuned. Use a ResNet.")

    def save_tuned(self, layers: Any, folder: Path) -> "Encoder":
        """Write trained `layers` to a folder that `--encoder` takes."""
        raise GerundError(f"The encoder '{self.name}' cannot be fine-tuned. Use a ResNet.")

    def encode_images(self, images: Iterable[Image.Image]) -> Embeddings:
        """Encode at least one upright RGB image, on all cores, and store nothing."""

        def encode(batch: list[Image.Image]) -> Embeddings:
            return self.encode_pixels(np.stack([self.prepare(image) for image in batch]))

        done = map_in_order(encode, batches(images, self.batch_size), self.workers)
        return np.concatenate(list(done))

    def encode_phrases(self, phrases: Sequence[str], progress: Progress = silent) -> Embeddings:
        """Encode phrases, each at most once on this machine."""
        phrases = [normalised(phrase) for phrase in phrases]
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


def normalised(text: str) -> str:
    """One spelling for all that reads the same: tokenizers take each for a different word."""
    plain = unicodedata.normalize("NFKC", text.translate(_INVISIBLE))
    # NFKC splits the Thai and Lao vowel "am", which people always write whole.
    plain = plain.replace("\u0e4d\u0e32", "\u0e33").replace("\u0ecd\u0eb2", "\u0eb3")
    return " ".join(plain.split())
