"""What labels can only mean, once all of a file's are seen together."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any

from gerund.model.actions import words_of
from gerund.model.annotations import Annotation

NONE_WORDS = frozenset({"none of these", "none", "(none of these)", "negative", "negatives"})
"""Labels that mean no action, unless the list has an action of that name."""


def tiers_as_people(tiered: Iterable[Annotation]) -> list[Annotation]:
    """Tiers that share actions are not groups: without participants, each is for one person."""
    labels = list(tiered)
    tiers: dict[tuple[Path, str], set[str]] = {}
    for label in labels:
        if label.action and label.person is None:
            tiers.setdefault((label.path, words_of(label.action)), set()).add(label.group)
    people = {
        tier
        for (_, words), shared in tiers.items()
        if len(shared) > 1 and words not in NONE_WORDS
        for tier in shared
    }
    return [
        replace(x, group="", person=x.group) if x.group in people - {""} and x.person is None else x
        for x in labels
    ]


def held_between_sightings(table: Iterable[Annotation]) -> Iterator[Annotation]:
    """Where a person's rows have only a time and their actions differ, each lasts to the next."""
    labels = list(table)
    seen: dict[tuple[Path, Any], dict[float, set[str | None]]] = {}
    for x in labels:
        if x.time is not None and x.start is None:
            seen.setdefault((x.path, x.person), {}).setdefault(x.time, set()).add(x.action)
    ends: dict[tuple[Path, Any, float | None], float] = {}
    for (path, person), moments in seen.items():
        times = sorted(moments)
        if any(actions != moments[times[0]] for actions in moments.values()):
            for time, later in pairwise([*times, 2 * times[-1] - times[-2]]):
                ends[path, person, time] = time if person is None else later
    for x in labels:
        end = ends.get((x.path, x.person, x.time)) if x.start is None else None
        yield x if end is None else replace(x, start=x.time, end=end)
