"""Which files have each action. A file is in the pile of every action of anyone in it."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from gerund.answering.pipeline import Groups
from gerund.collection.timelines import Timeline
from gerund.model.answers import NONE
from gerund.model.arrays import Mask, Matrix, Rows
from gerund.model.observations import SCENE

_Key = tuple[str | None, str]
"""An action, or else the group in which the whole picture has none."""
_NOTHING = np.empty(0, np.intp), np.empty(0)


class Piles:
    def __init__(
        self, stills: Groups, rows: Rows, shown: Mask, timelines: Mapping[int, Timeline]
    ) -> None:
        self._first = ""
        self._stills: dict[_Key, tuple[Rows, Matrix]] = {}
        self._videos: dict[_Key, set[int]] = defaultdict(set)
        self._rows: dict[_Key, Rows] = {}
        self._crowded = any(answers.subjects.any() for answers in stills.values())
        for group, answers in stills.items():
            counted = shown & ((answers.choices != NONE) | (answers.subjects == SCENE))
            places = np.flatnonzero(counted)
            # Sixteen bits get NumPy's radix sort.
            short = np.int16 if len(answers.names) < 2**15 else np.intp
            places = places[np.argsort(answers.choices[places].astype(short), kind="stable")]
            edges = np.searchsorted(answers.choices[places], range(NONE, len(answers.names) + 1))
            for choice in (np.flatnonzero(np.diff(edges)) + NONE).tolist():
                own = places[edges[choice - NONE] : edges[choice - NONE + 1]]
                self._stills[self._key(answers.name(choice), group)] = (
                    rows[own],
                    answers.certainty[own],
                )
        for row, timeline in timelines.items():
            for (subject, group), tier in timeline.tiers.items():
                names = {stretch.action for stretch in tier.stretches} - {None}
                for name in names or [None] * (subject == SCENE):
                    self._videos[self._key(name, group)].add(row)
        groups = stills or [group for x in timelines.values() for _, group in x.tiers]
        self._first = next(iter(groups), "")

    def rows(self, name: str | None, group: str | None = None) -> Rows:
        """Those with an action. With no name, those with none in a group, by default the first."""
        if (key := self._key(name, group)) not in self._rows:
            rows = self._stills.get(key, _NOTHING)[0]
            rows = np.unique(rows) if self._crowded else rows
            self._rows[key] = np.r_[rows, np.fromiter(self._videos.get(key, ()), np.intp)]
        return self._rows[key]

    def surest(self, name: str | None, group: str | None, count: int) -> list[int]:
        rows, certainty = self._stills.get(key := self._key(name, group), _NOTHING)
        best = rows[np.argsort(-certainty, kind="stable")[: 4 * count]].tolist()
        return [*dict.fromkeys(best), *sorted(self._videos.get(key, ()))][:count]

    def _key(self, name: str | None, group: str | None) -> _Key:
        return name, "" if name else group or self._first
