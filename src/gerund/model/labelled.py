"""Annotations joined to what was seen: what learning and evaluation work on."""

from dataclasses import dataclass, field

from gerund.model.annotations import Annotation
from gerund.model.observations import Footage, Observations


@dataclass(frozen=True, slots=True, eq=False)
class LabelledTrack:
    footage: Footage
    labels: list[Annotation]
    """Each with its start and end, within the footage."""
    whole: bool = True
    """Whether someone coded all of it, so that time with no label probably has no action."""


@dataclass(frozen=True, slots=True, eq=False)
class Labelled:
    stills: Observations | None = None
    """Photos, and people in photos. One with two labels has two rows."""
    labels: list[Annotation] = field(default_factory=list)
    """One for each row of `stills`."""
    tracks: list[LabelledTrack] = field(default_factory=list)

    @property
    def every_label(self) -> list[Annotation]:
        return [*self.labels, *(label for track in self.tracks for label in track.labels)]
