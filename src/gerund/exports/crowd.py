"""Who is where, and doing what, in a photo or at one moment of a video."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from gerund.exports.tiers import Tier, own_tiers
from gerund.model.people import Box, PersonId, Track
from gerund.model.result import Result, Segment

LONGEST_ABSENCE = 2.0
"""Seconds between two sightings, over which a person's box is still taken to move evenly."""


class Moving:
    """A person in a video, at any moment."""

    def __init__(self, person: Result) -> None:
        self.tiers = own_tiers(person)
        seen = person.track or ()
        boxes = np.array([sighting.box for sighting in seen]).reshape(-1, 4)
        self.track = Track(person.person or 0, np.array([x.time for x in seen]), boxes)
        self._segments = person.segments or ()
        ends = [*self.track.times, *(t for x in self._segments for t in (x.start, x.end))]
        self.start, self.end = min(ends, default=0.0), max(ends, default=0.0)

    def box_at(self, time: float) -> Box | None:
        """None while the person is out of view."""
        times = self.track.times
        if not (len(times) and self.start <= time <= self.end):
            return None
        after = int(np.searchsorted(times, time))
        between = 0 < after < len(times) and times[after] - times[after - 1] <= LONGEST_ABSENCE
        nearest = np.abs(times[max(after - 1, 0) : after + 1] - time).min()
        acting = (part := segment_at(self._segments, time)) and part.action is not None
        if not (between or nearest < 1e-3 or acting):
            return None
        left, top, right, bottom = self.track.box_at(time).tolist()
        return left, top, right, bottom


def segment_at(segments: Sequence[Segment], time: float) -> Segment | None:
    after = bisect_right(segments, time, key=lambda part: part.start)
    return segments[after - 1] if after and time < segments[after - 1].end else None


@dataclass(frozen=True, slots=True)
class Label:
    """One group's answer at one moment."""

    group: str
    action: str | None
    score: float | None


def labels(some: Iterable[Tier], time: float | None = None) -> list[Label]:
    """The first group's answer, even if it is none of these, and the other groups' actions."""
    found = []
    for tier in some:
        if time is None:
            label = Label(tier.group, tier.answer.action, tier.answer.answer_score)
        elif part := segment_at(tier.answer.segments or (), time):
            label = Label(tier.group, part.action, part.score)
        else:
            label = Label(tier.group, None, None)
        if tier.first or label.action:
            found.append(label)
    return found


@dataclass(frozen=True, slots=True)
class Boxed:
    person: PersonId | None
    box: Box
    labels: list[Label]


class Crowd:
    """A file's people, as they stand in a photo or at any moment of a video."""

    def __init__(self, result: Result) -> None:
        self._people = result.people or ()
        self.moving = [Moving(person) for person in self._people if person.track]

    def at(self, time: float | None = None) -> list[Boxed]:
        if time is None:
            return [Boxed(x.person, x.box, labels(own_tiers(x))) for x in self._people if x.box]
        seen = ((each, box) for each in self.moving if (box := each.box_at(time)))
        return [Boxed(each.track.person, box, labels(each.tiers, time)) for each, box in seen]
