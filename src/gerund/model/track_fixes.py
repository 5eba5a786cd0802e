"""The user's repairs to the people who were found: naming, joining, splitting and dropping."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np

from gerund.model.annotations import Annotation, subject_of
from gerund.model.arrays import Mask, Matrix
from gerund.model.observations import Observations
from gerund.model.people import Box, People, Track

_Part = tuple[Track, Observations]


@dataclass(frozen=True, slots=True)
class TrackFix:
    """It knows a person by their box at one time, as numbers change with the detector."""

    kind: Literal["name", "drop", "split", "join"]
    box: Box
    time: float
    """A split starts a new person here."""
    name: str = ""
    other_box: Box | None = None
    other_time: float = 0.0
    """Where the track is that a join adds."""
    given: bool = False
    """Whether it repairs the user's own boxes. It then leaves a detector's alone, and back."""
    content: bytes = b""
    id: int = 0
    about_a_person: ClassVar[bool] = True


def fixed(people: People, fixes: Sequence[TrackFix]) -> People:
    """After each fix in turn. The others keep their numbers, and one that finds nobody is idle."""
    if not (fixes and people.tracks):
        return people
    seen = people.seen
    parts = [(x, seen[seen.subjects == subject]) for subject, x in enumerate(people.tracks, 1)]
    last = max((x.person for x in people.tracks if isinstance(x.person, int)), default=0)

    def find(box: Box | None, time: float) -> int | None:
        tracks = tuple(track for track, _ in parts)
        return subject_of(Annotation(box=box, time=time), replace(people, tracks=tracks))

    for fix in fixes:
        if not (subject := find(fix.box, fix.time)):
            continue
        track, own = parts[place := subject - 1]
        if fix.kind == "name":
            parts[place] = replace(track, person=fix.name), own
        elif fix.kind == "drop":
            del parts[place]
        elif fix.kind == "split" and can_split(own, fix.time):
            parts[place : place + 1] = _split(track, own, fix.time, last := last + 1)
        elif (other := find(fix.other_box, fix.other_time)) and other != subject:
            parts[place] = _joined(parts[place], parts[other - 1])
            del parts[other - 1]
    numbered = [replace(x, subjects=np.full(len(x), n)) for n, (_, x) in enumerate(parts, 1)]
    tracks = tuple(track for track, _ in parts)
    return replace(people, tracks=tracks, seen=Observations.joined([seen[:0], *numbered]))


def can_split(seen: Observations, time: float) -> bool:
    """Whether the person is there both before and after."""
    return bool(len(seen) and seen.starts[0] < time < seen.stops[-1])


def seconds_together(first: Observations, second: Observations) -> float:
    """For how long two tracks are both in the picture."""
    return float((_covered(first, second.stops) - _covered(first, second.starts)).sum())


def _covered(seen: Observations, times: Matrix) -> Matrix:
    """The seconds for which the person has been there, by each time."""
    totals = np.cumsum(seen.seconds)
    edges = np.c_[seen.starts, seen.stops].ravel()
    return np.interp(times, edges, np.c_[totals - seen.seconds, totals].ravel())


def _split(track: Track, seen: Observations, time: float, number: int) -> list[_Part]:
    before, after = seen[seen.starts < time], seen[seen.stops > time]
    # Each part gets a sighting at the cut, as a user's own boxes may be far apart.
    cut, box = max(time - 1e-3, 0), track.box_at(time)[None]
    early, late = track.times < cut, track.times > time
    return [
        (
            Track(track.person, np.r_[track.times[early], cut], np.r_[track.boxes[early], box]),
            replace(before, stops=np.minimum(before.stops, time)),
        ),
        (
            Track(number, np.r_[time, track.times[late]], np.r_[box, track.boxes[late]]),
            replace(after, starts=np.maximum(after.starts, time)),
        ),
    ]


def _joined(first: _Part, second: _Part) -> _Part:
    """Where both are there, the first counts. A name wins over a number."""
    (track, seen), (other, more) = first, second
    more = more[~_there(seen, (more.starts + more.stops) / 2)]
    both = Observations.joined([seen, more])
    both = both[np.argsort(both.starts, kind="stable")]
    both = replace(both, stops=np.minimum(both.stops, np.r_[both.starts[1:], np.inf]))
    new = ~_there(seen, other.times)
    times, order = np.unique(np.r_[track.times, other.times[new]], return_index=True)
    named = isinstance(other.person, str) and not isinstance(track.person, str)
    boxes = np.r_[track.boxes, other.boxes[new]][order]
    return Track(other.person if named else track.person, times, boxes), both


def _there(seen: Observations, times: Matrix) -> Mask:
    return np.searchsorted(seen.starts, times, "right") > np.searchsorted(
        seen.stops, times, "right"
    )
