"""What a user says that a file shows. A label in a table and a correction are the same thing."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gerund.model.observations import SCENE
from gerund.model.people import Box, People, PersonId, overlaps

SAME_PERSON = 0.5
"""The least overlap between an annotation's box and that of the person whom it is about."""
BUILT_IN_LIST = "the built in list"
"""In `among`, it rules out every answer from that list, and nothing of any other."""
_NEARLY_THEN = 0.5  # seconds


@dataclass(frozen=True, slots=True)
class Annotation:
    path: Path = Path()
    """Where a label says that the file is. A stored correction knows only its `content`."""
    action: str | None = None
    """None for none of these."""
    start: float | None = None
    end: float | None = None
    """Seconds into a video. None for all of it, and for a photo. Equal for a point event."""
    group: str = ""
    """The group that it answers, where a table says so. A listed action has its own."""
    person: PersonId | None = None
    box: Box | None = None
    """With neither a person nor a box, it is about the whole picture. A box wins over a person's
    number, as numbers change with the detector."""
    time: float | None = None
    """When the person is in the box, in a video."""
    content: bytes = b""
    """The file's digest, once it has been read."""
    among: frozenset[str] = frozenset()
    """The actions that it rules out in favour of its own, as `Action.words`."""
    id: int = 0
    """Its number among the stored corrections."""

    @property
    def about_a_person(self) -> bool:
        return self.person is not None or self.box is not None


def subject_of(said: Annotation, people: People | None) -> int | None:
    """Whom an annotation is about, among a file's people. None if that person was not found."""
    if not said.about_a_person:
        return SCENE
    tracks = dict(enumerate(people.tracks if people else (), SCENE + 1))
    if said.box is None:
        named = (subject for subject, x in tracks.items() if str(x.person) == str(said.person))
        return next(named, None)
    time = said.time if said.time is not None else ((said.start or 0) + (said.end or 0)) / 2
    there = {
        subject: track.box_at(time)
        for subject, track in tracks.items()
        if track.times[0] - _NEARLY_THEN <= time <= track.times[-1] + _NEARLY_THEN
    }
    shared = overlaps(np.array([said.box]), np.reshape(list(there.values()), (-1, 4)))[0]
    # Of a track's two parts, with one box between them, it is the one that holds this time.
    inside = np.array([tracks[x].times[0] <= time <= tracks[x].times[-1] for x in there])
    found = shared.max(initial=0) >= SAME_PERSON
    return list(there)[(shared + 1e-6 * inside).argmax()] if found else None
