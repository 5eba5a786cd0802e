"""What one recognizer and one action list say of a catalogue's rows, before any correction."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from gerund.answering.deciding import answerable
from gerund.answering.recognising import Recognition
from gerund.answering.videos import tag_video
from gerund.collection.catalogue import Item, packed_vectors
from gerund.library.store import as_vectors
from gerund.model.arrays import Embeddings, Matrix
from gerund.model.result import Result
from gerund.recognizers.base import shown_scores

NONE, PENDING = -1, -2
"""Answers other than an action's place in the list."""


@dataclass(frozen=True, eq=False)
class Predictions:
    """A snapshot, for the catalogue's first rows. Photos are arrays, so that a million fit."""

    recognition: Recognition
    strictness: float
    answers: NDArray[np.int32] = field(default_factory=lambda: np.empty(0, np.int32))
    certainty: Matrix = field(default_factory=lambda: np.empty(0, np.float32))
    """The probability of each answer."""
    videos: dict[int, Result] = field(default_factory=dict)

    def adding(self, items: Sequence[Item]) -> "Predictions":
        """With the next rows scored."""
        workspace, actions = self.recognition.workspace, self.recognition.actions
        stored = packed_vectors(workspace, items)
        answers = np.full(len(items), PENDING, np.int32)
        certainty = np.ones(len(items), np.float32)
        if photos := {place: packed for place, packed in enumerate(stored) if packed}:
            places = list(photos)
            answers[places], certainty[places] = self._decide(as_vectors([*photos.values()]))
        videos = {
            row: tag_video(
                *(workspace.library, workspace.encoder, item.digest, self.recognition.scorer),
                actions,
                strictness=self.strictness,
            )
            for row, item in enumerate(items, len(self.answers))
            if item.kind == "video"
        }
        return replace(
            self,
            answers=np.r_[self.answers, answers],
            certainty=np.r_[self.certainty, certainty],
            videos=self.videos | videos,
        )

    def _decide(self, vectors: Embeddings) -> tuple[NDArray[np.intp], Matrix]:
        """What `decide` answers, without making a result for each photo."""
        scores = self.recognition.scorer(vectors)
        shown = shown_scores(scores)
        fits = np.ones(len(shown)) if scores.fits is None else scores.fits
        best = shown.max(axis=1)
        answered = answerable(fits, best, self.strictness)
        return np.where(answered, shown.argmax(axis=1), NONE), np.where(answered, best, 1 - fits)
