"""What a reader of labels may learn from the other files that they name."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from gerund.errors import GerundError
from gerund.readers.boris import LengthOf
from gerund.readers.eaf import Eaf
from gerund.readers.locating import video_named_like


def _unknown_length(video: Path) -> float:
    raise GerundError(f"The labels' clock runs on from {video}, whose length is not known.")


def _linked_video(eaf: Path, labels: Path) -> Path:
    return Eaf(eaf).video if eaf.is_file() else video_named_like(labels.with_name(eaf.name))


@dataclass(frozen=True)
class Links:
    """Readers open no file but the labels' own except through these."""

    length_of: LengthOf = _unknown_length
    """A video's seconds, for a table whose clock runs on from video to video."""
    video_of: Callable[[Path, Path], Path] = _linked_video
    """The video of an ELAN file, given that file and the labels that name it."""
