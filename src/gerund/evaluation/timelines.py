"""How well timelines agree with labelled segments. Time that no label covers is not judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from gerund.answering.summarising import bouts
from gerund.model.actions import Action
from gerund.model.answers import Answers
from gerund.model.arrays import Matrix
from gerund.model.metrics import mean_average_precision, recall_at_k, top_k_accuracy
from gerund.model.result import Segment
from gerund.model.spans import Span, joined, pieces

OVERLAPS = (10, 25, 50)
"""The percentages of intersection over union at which segments count as found."""
_STEP = 0.05  # seconds between the moments that the ranking measures see
_MOST_MOMENTS = 100_000


@dataclass
class Agreement:
    """Totals over videos."""

    actions: Sequence[Action]
    videos: int = 0
    labelled_seconds: float = 0.0
    right_seconds: float = 0.0
    predicted: int = 0
    overlaps: list[float] = field(default_factory=list)
    """For each labelled segment, its overlap with the predicted one matched to it, or 0."""
    _ranked: list[tuple[Matrix, Matrix, NDArray[np.bool_]]] = field(default_factory=list)

    def add(self, answers: Answers, spans: Sequence[Span]) -> None:
        """Judge one track's answers."""
        self.add_segments([segment for segment, _ in bouts(answers)], spans)
        middles, seconds, true = pieces(spans, answers.starts, len(self.actions))
        run = np.maximum(np.searchsorted(answers.starts, middles) - 1, 0)
        self._ranked.append((seconds * true.any(axis=1), answers.scores[run], true))

    def add_segments(self, segments: Sequence[Segment], spans: Sequence[Span]) -> None:
        """Judge segments that cover a video."""
        columns: dict[str | None, int] = {a.name: i for i, a in enumerate(self.actions)}
        starts = [segment.start for segment in segments]
        middles, seconds, true = pieces(spans, starts, len(self.actions))
        seconds = seconds * true.any(axis=1)
        owner = np.searchsorted(starts, middles) - 1
        said = np.array([columns.get(segment.action, -1) for segment in segments])
        right = (said[owner] >= 0) & true[np.arange(len(true)), said[owner]]
        self.videos += 1
        self.labelled_seconds += float(seconds.sum())
        self.right_seconds += float(seconds @ right)

        lengths = np.bincount(owner, seconds, len(segments))
        self.predicted += int(np.sum((said >= 0) & (lengths > 0)))
        runs, pairs = joined(spans), []
        for number, span in enumerate(runs):
            inside = slice(*np.searchsorted(middles, (span.start, span.end)))
            shared = np.bincount(owner[inside], seconds[inside], len(segments))
            for other in np.flatnonzero((said == span.action) & (shared > 0)):
                union = lengths[other] + span.end - span.start - shared[other]
                pairs.append((float(shared[other] / union), number, other))
        best, taken = [0.0] * len(runs), set()
        for overlap, number, other in sorted(pairs, reverse=True):  # each is matched at most once
            if not best[number] and other not in taken:
                best[number] = overlap
                taken.add(other)
        self.overlaps += best

    def segment_f1(self, percent: int) -> float:
        found = sum(overlap >= percent / 100 for overlap in self.overlaps)
        return 2 * found / (self.predicted + len(self.overlaps))

    def measures(self) -> dict[str, float]:
        seconds, scores, true = (np.concatenate(part) for part in zip(*self._ranked, strict=True))
        total = self.labelled_seconds
        count = min(max(round(total / _STEP), 100), _MOST_MOMENTS)
        moments = np.searchsorted(np.cumsum(seconds), (np.arange(count) + 0.5) * total / count)
        scores, true = scores[moments], true[moments]
        return {
            "top1": top_k_accuracy(scores, true, 1),
            "top5": top_k_accuracy(scores, true, 5),
            "map": mean_average_precision(scores, true),
            "recall_at_1": recall_at_k(scores, true, 1),
            "recall_at_5": recall_at_k(scores, true, 5),
            "frame_accuracy": self.right_seconds / total,
            **{f"segment_f1_{percent}": self.segment_f1(percent) for percent in OVERLAPS},
            "segment_iou": float(np.mean(self.overlaps)),
            "labelled_seconds": total,
            "videos": self.videos,
        }
