"""SigLIP models on the CPU, through OpenVINO."""

import threading
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from gerund.encoders.base import Pixels
from gerund.encoders.hub import model_file
from gerund.encoders.pretrained import PretrainedEncoder
from gerund.errors import GerundError
from gerund.model.arrays import Embeddings, Matrix, unit
from gerund.system.threads import usable_cores

if TYPE_CHECKING:
    from gerund.encoders.openvino.runtime import Tower

MOST_STREAMS = 16


class SiglipEncoder(PretrainedEncoder):
    has_attention = True

    def __init__(self, name: str, config: dict[str, Any], fast: bool = False) -> None:
        super().__init__(name, config)
        self.fast = fast
        self.identity += "+merged" if fast else ""
        self.streams = min(usable_cores(), MOST_STREAMS)
        self.workers = self.streams + 2  # Beside those in the model, one decodes and one waits.
        self._vocabulary = model_file(name, "tokenizer.model")
        self._loading_vision, self._loading_text = threading.Lock(), threading.Lock()
        self._vision: Tower | None = None
        self._text: Tower | None = None

    def encode_pixels(self, pixels: Pixels) -> Embeddings:
        tower = self._vision_tower()
        return unit(np.stack([tower(photo[None])[0].ravel() for photo in pixels]))

    def attention(self, pixels: Pixels) -> Matrix:
        if self.fast:  # Merged tokens have no place in the photo.
            return SiglipEncoder(self.name, self.config).attention(pixels)
        shares = self._vision_tower()(pixels[None])[1][0].mean(axis=0)
        return shares.reshape(round(len(shares) ** 0.5), -1)

    def encode_new_phrases(self, phrases: Sequence[str]) -> Embeddings:
        table = self.weights.mapped("text_model.embeddings.token_embedding.weight")
        embedded = np.asarray(table[self.tokenize(phrases)], np.float32)
        return unit(self._text_tower()(embedded)[0][:, 0])

    def tokenize(self, phrases: Sequence[str]) -> np.ndarray:
        """As the model was trained: lower case, an end token, and padding to the full length."""
        length = self.config.get("text_config", {}).get("max_position_embeddings", 64)
        pieces = self._tokenizer
        tokens = np.full((len(phrases), length), pieces.pad_id())
        for row, phrase in zip(tokens, phrases, strict=True):
            numbers = [
                *pieces.encode(phrase.lower().encode(errors="replace"))[: length - 1],
                pieces.eos_id(),
            ]
            row[: len(numbers)] = numbers
        return tokens

    @cached_property
    def _tokenizer(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        try:
            return SentencePieceProcessor(model_proto=self._vocabulary.read_bytes())
        except RuntimeError as error:
            raise GerundError(
                f"{self._vocabulary} is damaged. Delete it and get it again."
            ) from error

    def _vision_tower(self) -> "Tower":
        from gerund.encoders.openvino.towers import vision_tower

        with self._loading_vision:
            if self._vision is None:
                if not self.keeps_text:  # Most runs are done with it, and both double the memory.
                    self._text = None
                self._vision = vision_tower(self, self.streams)
            return self._vision

    def _text_tower(self) -> "Tower":
        from gerund.encoders.openvino.towers import text_tower

        with self._loading_text:
            tower = self._text = self._text or text_tower(self)
            return tower
