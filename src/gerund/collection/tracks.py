"""Repairing the people who were found in a file."""

from dataclasses import replace

from gerund.collection.browsing import require_unedited
from gerund.collection.catalogue import Item
from gerund.collection.correcting import Target, anchored, find
from gerund.collection.editing import Change, nothing
from gerund.collection.live import Collection
from gerund.collection.wording import about, called, clock
from gerund.errors import GerundError
from gerund.model.annotations import Annotation, subject_of
from gerund.model.observations import Observations
from gerund.model.people import People, PersonId, Track
from gerund.model.track_fixes import TrackFix, can_split, fixed, seconds_together

LONGEST_NAME = 100
_TOGETHER = 1.0  # seconds for which two tracks of one person may overlap


class Person:
    """One of a file's people, as the user saw them. Each method plans a change."""

    def __init__(self, collection: Collection, target: Target) -> None:
        item, people, subject = find(collection, target)
        if not (people and subject):
            raise GerundError("Say which person.")
        require_unedited(collection, item)
        self._collection, self._target = collection, target
        self.item: Item = item
        self.people: People = people
        self.subject = subject
        self.track: Track = people.tracks[subject - 1]
        self.seen: Observations = people.seen[people.seen.subjects == subject]
        self.called = about(item, self.track.person, None, None)

    def name(self, name: str) -> Change:
        if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
            raise GerundError(f"Give a name of 1 to {LONGEST_NAME} characters.")
        if name == str(self.track.person):
            return nothing(f"That is the name of {self.called} already.")
        if name.isdecimal():
            raise GerundError("Numbers are for people with no name. Put a letter in it, as in P1.")
        if any(name == track.person for track in self.people.tracks):
            raise GerundError(f"Someone else here is called “{name}”. If they are one, join them.")
        fix = replace(self._fix(), name=name)
        return Change("people", f"Named {self.called} “{name}”.", fix=fix)

    def drop(self) -> Change:
        return Change("people", f"Dropped {self.called}.", fix=replace(self._fix(), kind="drop"))

    def join(self, person: PersonId) -> Change:
        other = Person(self._collection, replace(self._target, person=person))
        if self.item.kind != "video" or other.subject == self.subject:
            raise GerundError("Choose another person's track in the same video.")
        if (together := seconds_together(self.seen, other.seen)) > _TOGETHER:
            raise GerundError(
                f"Both are in the picture together for {together:.1f} seconds. Split off the part "
                "that is this person first, or drop a track that only repeats another."
            )
        there = other._fix()
        fix = replace(self._fix(), kind="join", other_box=there.box, other_time=there.time)
        return Change("people", f"Joined {called(other.track.person)} to {self.called}.", fix=fix)

    def split(self, time: float) -> Change:
        if not can_split(self.seen, time):
            raise GerundError("Go to a time that has this person both before and after it.")
        fix = replace(self._fix(time), kind="split")
        after = fixed(self.people, [fix])
        # An answer belongs to one person, so one that runs across the cut becomes two.
        history = self._collection.corrections.by_content().get(self.item.digest, ())
        own = {x.id: x for x in history if subject_of(x, self.people) == self.subject}
        if not any(len(self._parts(said, time, after)) > 1 for said in own.values()):
            own = {}
        again = [part for said in own.values() for part in self._parts(said, time, after)]
        new = called(after.tracks[self.subject].person)
        message = f"Split {self.called} at {clock(time)}. From there on it is {new}."
        return Change("people", message, corrections=again, fix=fix, removed=list(own))

    def _parts(self, said: Annotation, time: float, after: People) -> list[Annotation]:
        start, end = said.start or 0.0, float(self.seen.stops[-1]) if said.end is None else said.end
        spans = {self.subject: (start, min(end, time)), self.subject + 1: (max(start, time), end)}
        return [
            anchored(replace(said, start=first, end=last), after, subject)
            for subject, (first, last) in spans.items()
            if first < last
            and ((after.seen.starts < last) & (after.seen.stops > first))[
                after.seen.subjects == subject
            ].any()
        ]

    def _fix(self, time: float | None = None) -> TrackFix:
        time = float(self.track.times[len(self.track.times) // 2]) if time is None else time
        left, top, right, bottom = self.track.box_at(time).tolist()
        given = self._collection.looking.get("boxes") is not None
        box = (left, top, right, bottom)
        return TrackFix("name", box, time, given=given, content=self.item.digest)
