"""Phrase vectors kept between runs."""

from collections.abc import Sequence

import numpy as np

from gerund.model.arrays import Embeddings, Matrix
from gerund.system.memo import Memo


class PhraseCache:
    def __init__(self, space: str) -> None:
        self._memo = Memo("phrases-2", space)

    def find(self, phrases: Sequence[str]) -> dict[str, Matrix]:
        found = self._memo.find(phrases)
        return {phrase: np.frombuffer(vector, "<f4") for phrase, vector in found.items()}

    def keep(self, phrases: Sequence[str], vectors: Embeddings) -> dict[str, Matrix]:
        kept = dict(zip(phrases, vectors.astype("<f4"), strict=True))
        self._memo.keep({phrase: vector.tobytes() for phrase, vector in kept.items()})
        return kept
