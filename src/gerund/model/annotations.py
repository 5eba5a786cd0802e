"""What a user says that a file shows. A label in a table and a correction are the same thing."""

from dataclasses import dataclass
from pathlib import Path

from gerund.model.people import Box, PersonId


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
