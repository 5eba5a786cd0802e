"""What the pipeline says of a catalogue's rows, before any correction."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from gerund.answering.pipeline import Groups
from gerund.answering.recognising import Recognition
from gerund.collection.catalogue import Item, packed_vectors
from gerund.errors import UnreadableFile
from gerund.library.store import as_vectors
from gerund.model.answers import Answers
from gerund.model.arrays import Rows
from gerund.model.observations import Observations


@dataclass(frozen=True, slots=True, eq=False)
class Video:
    groups: Groups
    warning: str | None


@dataclass(frozen=True, eq=False)
class Predictions:
    """A snapshot, for the catalogue's first rows. Any that the library forgot are absent."""

    recognition: Recognition
    rows: int = 0
    photos: Groups = field(default_factory=dict)
    """Without their scores for each action, so that a million fit."""
    photo_rows: Rows = field(default_factory=lambda: np.empty(0, np.intp))
    videos: dict[int, Video] = field(default_factory=dict)

    def adding(self, items: Sequence[Item]) -> "Predictions":
        """With the next rows answered."""
        pipeline, workspace = self.recognition.predicting, self.recognition.workspace
        stored = {n: x for n, x in enumerate(packed_vectors(workspace, items)) if x}
        photos = self.photos
        if stored:
            seen = Observations.of(
                as_vectors(list(stored.values())),
                contents=[items[place].digest for place in stored],
                sources=[items[place].path for place in stored],
            )
            photos = {
                name: self._joined(name, replace(new, scores=new.scores[:, :0].copy()))
                for name, new in pipeline.predict(seen).items()
            }
        videos = dict(self.videos)
        for row, item in enumerate(items, self.rows):
            if item.kind == "video":
                with suppress(UnreadableFile):
                    footage = workspace.footage(item.digest, item.path)
                    videos[row] = Video(pipeline.predict_track(footage), footage.remark)
        rows = np.r_[self.photo_rows, self.rows + np.fromiter(stored, np.intp)]
        return Predictions(self.recognition, self.rows + len(items), photos, rows, videos)

    def _joined(self, group: str, new: Answers) -> Answers:
        return Answers.joined([self.photos[group], new]) if self.photos else new
