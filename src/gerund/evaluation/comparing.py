"""Two timelines of one subject and group, side by side: the labels, and the answers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from gerund.evaluation.labelled import POINT_SECONDS
from gerund.model.answers import NONE, Answers
from gerund.model.arrays import Mask, Matrix
from gerund.model.people import PersonId
from gerund.model.spans import Span, joined, pieces


@dataclass(frozen=True, eq=False)
class Comparison:
    """Time that no label covers is not judged. Arrays have a last column for none of these."""

    labels: Sequence[Span]
    answers: Sequence[Span]
    """Gerund's, or a second coder's. Time that they leave blank is none of these."""
    actions: int
    path: Path = Path()
    person: PersonId | None = None
    scored: Answers | None = None
    """The scores behind Gerund's answers."""

    @cached_property
    def _pieces(self) -> tuple[Matrix, Matrix, Mask, Mask]:
        """Pieces in which nothing changes: their middles and seconds, and both sides' actions."""
        edges = np.ravel([(span.start, span.end) for span in (*self.labels, *self.answers)])
        edges = np.r_[edges, self.scored.starts if self.scored else ()]
        middles, seconds, true = pieces(self.labels, edges, self.actions + 1)
        *_, said = pieces(self.answers, edges, self.actions + 1)
        true[:, NONE] &= ~true[:, :NONE].any(axis=1)
        said[:, NONE] = ~said[:, :NONE].any(axis=1)
        return middles, seconds, true, said

    @cached_property
    def _judged(self) -> Matrix:
        _, seconds, true, _ = self._pieces
        return seconds * true.any(axis=1)

    @cached_property
    def confusion(self) -> dict[tuple[int, int], float]:
        """Seconds by label and answer. Where several are true, one that both sides give counts."""
        _, _, true, said = self._pieces
        both = true & said
        agreed = both.any(axis=1, keepdims=True)
        label, answer = (np.where(agreed, both, side).argmax(axis=1) for side in (true, said))
        seconds: dict[tuple[int, int], float] = defaultdict(float)
        for piece in np.flatnonzero(self._judged):
            seconds[int(label[piece]), int(answer[piece])] += float(self._judged[piece])
        return dict(seconds)

    @cached_property
    def action_seconds(self) -> Matrix:
        """(4, actions + 1): labelled, answered, both, and answered outside the labelled time."""
        _, seconds, true, said = self._pieces
        judged = self._judged
        return np.array(
            [judged @ true, judged @ said, judged @ (true & said), (seconds - judged) @ said]
        )

    @cached_property
    def bouts(self) -> tuple[list[float], int]:
        """Each labelled bout's overlap with the answer matched to it, and the answers' count."""
        middles, *_ = self._pieces
        before = np.r_[0, np.cumsum(self._judged)]

        def judged(starts: Matrix, ends: Matrix) -> Matrix:
            first, last = np.searchsorted(middles, starts), np.searchsorted(middles, ends)
            return np.maximum(before[last] - before[first], 0)

        true, said = (_lasting(side) for side in (self.labels, self.answers))
        starts, ends, actions = np.reshape([(x.start, x.end, x.action) for x in said], (-1, 3)).T
        lengths, pairs = judged(starts, ends), []
        for number, span in enumerate(true):
            near = np.flatnonzero(
                (actions == span.action) & (starts < span.end) & (ends > span.start)
            )
            shared = np.minimum(ends[near], span.end) - np.maximum(starts[near], span.start)
            overlaps = shared / (lengths[near] + span.end - span.start - shared)
            pairs += [(x, number, other) for x, other in zip(overlaps.tolist(), near, strict=True)]
        best, taken = [0.0] * len(true), set()
        for overlap, number, other in sorted(pairs, reverse=True):  # each is matched at most once
            if not best[number] and other not in taken:
                best[number] = min(overlap, 1.0)
                taken.add(other)
        return best, int(np.sum(lengths > 0))

    @cached_property
    def points(self) -> list[bool]:
        """For each point event, whether its action is answered at about that time."""
        half = POINT_SECONDS / 2
        return [
            any(
                x.action == point.action and x.start - half <= point.start <= x.end + half
                for x in self.answers
            )
            for point in self.labels
            if point.start == point.end and point.action != NONE
        ]

    def ranked(self) -> tuple[Matrix, Matrix, Mask]:
        """Each piece's judged seconds, scores and true actions."""
        middles, _, true, _ = self._pieces
        scores: Matrix = np.zeros((len(middles), self.actions))
        if self.scored:
            rows = np.maximum(np.searchsorted(self.scored.starts, middles) - 1, 0)
            scores = self.scored.scores[rows]
        return self._judged, scores, true[:, :NONE]

    @property
    def seconds(self) -> float:
        return sum(self.confusion.values())

    @property
    def wrong_seconds(self) -> float:
        return sum(
            seconds for (label, answer), seconds in self.confusion.items() if label != answer
        )


def in_milliseconds(start: float, end: float, action: int) -> Span:
    """As other tools keep times, so that their rounding is no disagreement."""
    return Span(round(start, 3), round(end, 3), action)


def _lasting(spans: Sequence[Span]) -> list[Span]:
    return joined([span for span in spans if span.action != NONE and span.end > span.start])
