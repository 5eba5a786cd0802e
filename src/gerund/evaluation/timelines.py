"""How well timelines agree with labels, over many videos."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gerund.answering.summarising import bouts
from gerund.evaluation.comparing import Comparison, in_milliseconds
from gerund.evaluation.figures import CONFUSIONS, ranking_figures
from gerund.evaluation.labelled import NONE as NONE_NAME
from gerund.model import metrics
from gerund.model.actions import Action
from gerund.model.answers import NONE, Answers
from gerund.model.arrays import Matrix
from gerund.model.people import PersonId
from gerund.model.result import Segment
from gerund.model.spans import Span

OVERLAPS = (10, 25, 50)
"""The percentages of intersection over union at which segments count as found."""
_STEP = 0.05  # seconds between the moments that the ranking measures see
_MOST_MOMENTS = 100_000


@dataclass
class Agreement:
    """One group's comparisons. Intervals resample whole videos, whose moments are alike."""

    actions: Sequence[Action]
    comparisons: list[Comparison] = field(default_factory=list)
    unlabelled: list[Comparison] = field(default_factory=list)
    """Of the tracks whose labels are all of other groups."""

    def add(
        self,
        answers: Answers,
        spans: Sequence[Span],
        path: Path = Path(),
        person: PersonId | None = None,
    ) -> None:
        """Judge one track's answers. A tree's broader answer stands for its best action."""
        count = len(self.actions)
        said = [
            in_milliseconds(
                x.start, x.end, place if place < count else int(answers.scores[row].argmax())
            )
            for x, row in bouts(answers)
            for place in [int(answers.choices[row])]
        ]
        comparison = Comparison(spans, said, count, path, person, answers)
        (self.comparisons if spans else self.unlabelled).append(comparison)

    def add_segments(self, segments: Sequence[Segment], spans: Sequence[Span]) -> None:
        """Judge a timeline that has no scores."""
        places: dict[str | None, int] = {x.name: n for n, x in enumerate(self.actions)}
        said = [Span(x.start, x.end, places.get(x.action, NONE)) for x in segments]
        self.comparisons.append(Comparison(spans, said, len(self.actions)))

    @property
    def labelled_seconds(self) -> float:
        return float(sum(x.seconds for x in self.comparisons))

    @property
    def right_seconds(self) -> float:
        return self.labelled_seconds - sum(x.wrong_seconds for x in self.comparisons)

    @property
    def overlaps(self) -> list[float]:
        """For each labelled segment, its overlap with the predicted one matched to it, or 0."""
        return [overlap for x in self.comparisons for overlap in x.bouts[0]]

    @property
    def predicted(self) -> int:
        return sum(x.bouts[1] for x in self.comparisons)

    def segment_f1(self, percent: int) -> float:
        return float(metrics.share(self._by_video(partial(_found, percent)).sum(axis=0)))

    def measures(self) -> dict[str, Any]:
        """Figures that have nothing to measure are NaN."""
        figures = self._rankings() | self._main_figures()
        for percent in OVERLAPS:
            found = self._by_video(partial(_found, percent))
            figures |= _with_interval(f"segment_f1_{percent}", metrics.share, found)
        figures |= {
            "segment_iou": metrics.mean(np.array(self.overlaps)),
            "labelled_seconds": self.labelled_seconds,
            "videos": len({x.path for x in self.comparisons}),
        }
        if points := [found for x in self.comparisons for found in x.points]:
            figures |= {"point_events": len(points), "point_recall": sum(points) / len(points)}
        return figures | {"per_action": self._per_action()} | self._people() | self._confusion()

    def _by_video(self, totals: Any) -> Matrix:
        """(videos, ...): the sum of some totals over each video's subjects."""
        videos: dict[Path, Matrix] = {}
        for x in self.comparisons:
            videos[x.path] = videos.get(x.path, 0) + np.asarray(totals(x), float)
        return np.array(list(videos.values()))

    def _main_figures(self) -> dict[str, Any]:
        margins = self._by_video(_margins)
        right = np.stack([margins[:, 0].sum(axis=1), margins[:, 1].sum(axis=1)], axis=1)
        accuracy = _with_interval("frame_accuracy", metrics.share, right)
        return accuracy | _with_interval("kappa", metrics.kappa_of_margins, margins)

    def _rankings(self) -> dict[str, Any]:
        total = self.labelled_seconds
        if not (total and any(x.scored for x in self.comparisons)):
            return {}
        parts = zip(*(x.ranked() for x in self.comparisons), strict=True)
        seconds, scores, true = map(np.concatenate, parts)
        count = min(max(round(total / _STEP), 100), _MOST_MOMENTS)
        moments = np.searchsorted(np.cumsum(seconds), (np.arange(count) + 0.5) * total / count)
        return ranking_figures(scores[moments], true[moments])

    def _per_action(self) -> list[dict[str, Any]]:
        seconds = self._by_video(lambda x: x.action_seconds.T)
        lows, highs = metrics.resampled_interval(metrics.share, seconds[..., [2, 0]])
        overall = seconds.sum(axis=0) + sum(x.action_seconds.T for x in self.unlabelled)
        rows = []
        for action, totals, low, high in zip(
            self.actions, overall, lows.tolist(), highs.tolist(), strict=False
        ):
            labelled, answered, both, elsewhere = totals.tolist()
            recall, precision, f1 = metrics.share(
                np.array([[both, labelled], [both, answered], [2 * both, labelled + answered]])
            ).tolist()
            if labelled or answered or elsewhere:
                rows.append(
                    {"action": action.name, "seconds": labelled}
                    | {"recall": recall, "recall_low": low, "recall_high": high}
                    | {"precision": precision, "f1": f1, "unjudged_seconds": elsewhere}
                )
        return rows

    def _people(self) -> dict[str, Any]:
        """A name is one person in every video, and a number only in its own."""
        people: dict[tuple[PersonId | None, str | None], Agreement] = {}
        for x in self.comparisons:
            key = (x.person, str(x.path) if isinstance(x.person, int) else None)
            people.setdefault(key, Agreement(self.actions)).comparisons.append(x)
        if all(person is None for person, _ in people):
            return {}
        rows = [
            {"person": person, "path": path, "labelled_seconds": own.labelled_seconds}
            | own._main_figures()
            for (person, path), own in people.items()
        ]
        return {"per_person": rows}

    def _confusion(self) -> dict[str, Any]:
        names = [*(action.name for action in self.actions), NONE_NAME]
        seconds: Counter[tuple[int, int]] = Counter()
        for x in self.comparisons:
            seconds.update(x.confusion)
        used = sorted({place for pair in seconds for place in pair})
        wrong = [(pair, length) for pair, length in seconds.most_common() if pair[0] != pair[1]]
        return {
            "confusions": [
                {"action": names[label], "taken_for": names[answer], "seconds": length}
                for (label, answer), length in wrong[:CONFUSIONS]
            ],
            "confusion_matrix": {
                "actions": [names[place] for place in used],
                "seconds": [[float(seconds[label, answer]) for answer in used] for label in used],
            },
        }


def _with_interval(name: str, figure: metrics.Figure, totals: Matrix) -> dict[str, Any]:
    bounds = metrics.resampled_interval(figure, totals)
    return {name: float(figure(totals.sum(axis=0))), f"{name}_interval": bounds.tolist()}


def _margins(comparison: Comparison) -> Matrix:
    margins = np.zeros((3, comparison.actions + 1))
    for (label, answer), seconds in comparison.confusion.items():
        margins[[0, 1, 2], [label, label, answer]] += [
            seconds * (label == answer),
            seconds,
            seconds,
        ]
    return margins


def _found(percent: int, comparison: Comparison) -> tuple[int, int]:
    overlaps, predicted = comparison.bouts
    return 2 * sum(x >= percent / 100 - 1e-9 for x in overlaps), predicted + len(overlaps)
