"""Reading the files that a user's labels name, and joining each label to what was seen."""

import logging
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gerund.answering.pipeline import tracks
from gerund.errors import GerundError
from gerund.library.entries import Entry
from gerund.library.workspace import Workspace, stills
from gerund.model.actions import Action, words_of
from gerund.model.annotations import Annotation, subject_of
from gerund.model.labelled import Labelled, LabelledTrack
from gerund.model.observations import SCENE, Footage, Observations
from gerund.model.result import Result
from gerund.readers.filenames import walk
from gerund.readers.labels import read_labels

PathLike = str | os.PathLike[str]
NONE = "none of these"
_NONE_WORDS = {NONE, "none", "(none of these)", "negative", "negatives"}
log = logging.getLogger("gerund")


def users_labels(
    labelled: PathLike, actions: Sequence[Action] = (), negatives: PathLike | None = None
) -> list[Annotation]:
    """The labels, where words such as "none" mean none of these unless they are listed."""
    meaning_none = _NONE_WORDS - {action.words for action in actions}
    labels = [
        replace(label, action=None) if words_of(label.action or "") in meaning_none else label
        for label in read_labels(labelled)
    ]
    if negatives is None:
        return labels
    folder = Path(negatives).expanduser()
    found = [x for x in walk(str(folder)) if x.kind == "photo"] if folder.exists() else []
    if not found:
        raise GerundError(
            f"There are no photos in {folder}, the negative examples. Check the path."
        )
    return labels + [Annotation(Path(x.path)) for x in found]


def gather(workspace: Workspace, labels: Sequence[Annotation]) -> Labelled:
    """Index each labelled file. What cannot be read goes to the summary's errors."""
    photos: list[tuple[Entry, Annotation]] = []
    crops: list[tuple[Observations, Annotation]] = []
    videos: dict[tuple[bytes, int], LabelledTrack] = {}  # so that no copy lands in another fold
    for entry, own in labelled_entries(workspace, labels):
        subjects = [_subject(label, entry) for label in own]
        if entry.kind == "photo":
            for label, subject in zip(own, subjects, strict=True):
                if subject == SCENE:
                    photos.append((entry, label))
                elif subject and entry.people:
                    crops.append((entry.people.seen[subject - 1 : subject], label))
            continue
        footage = workspace.footage(entry.digest, entry.path)
        if footage.warning:
            log.warning("%s: %s", entry.path, footage.warning)
        if not len(footage.seen):
            error = "the picture is black throughout"
            workspace.summary.errors.append(Result(entry.path, error=error))
            continue
        for track in tracks(footage, entry.people):
            about = [
                x for x, subject in zip(own, subjects, strict=True) if subject == track.subject
            ]
            if timed := list(within(about, footage)):
                key = (entry.digest, track.subject)
                videos.setdefault(key, LabelledTrack(track, [])).labels.extend(timed)
    if not (photos or crops or videos):
        first = "".join(f" {x.path}: {x.error}." for x in workspace.summary.errors[:1])
        raise GerundError(f"None of the labelled photos or time can be read.{first}")
    seen = [stills([entry for entry, _ in photos])] * bool(photos) + [crop for crop, _ in crops]
    return Labelled(
        Observations.joined(seen) if seen else None,
        [label for _, label in (*photos, *crops)],
        list(videos.values()),
    )


def labelled_entries(
    workspace: Workspace, labels: Sequence[Annotation]
) -> Iterator[tuple[Entry, list[Annotation]]]:
    """Each readable file once, with its labels, which now know their content."""
    by_path: dict[str, list[Annotation]] = {}
    for label in labels:
        by_path.setdefault(str(label.path), []).append(label)
    for entry in workspace.files(by_path):
        if entry.error:
            continue
        own = by_path[entry.path]
        if entry.kind == "photo" and any(label.start is not None for label in own):
            raise GerundError(f"{entry.path} is a photo, so its label takes no times.")
        yield entry, [replace(label, content=entry.digest) for label in own]


def _subject(label: Annotation, entry: Entry) -> int | None:
    return subject_of(label, entry.people) if entry.people else SCENE


def within(labels: Sequence[Annotation], footage: Footage) -> Iterator[Annotation]:
    """The labels with both their times, cut to the time that could be read."""
    for label in labels:
        start, end = label.start or 0.0, footage.end if label.end is None else label.end
        # An end may be rounded up generously, but frames are some 25 times their seconds.
        if not footage.warning and (start > footage.end + 1 or end > 10 * (footage.end + 1)):
            raise GerundError(
                f'{label.path} is {footage.end:.1f} s long, but "{label.action or NONE}" runs from '
                f"{start:g} to {end:g} s. Give times in seconds, not in frames or milliseconds."
            )
        if start < (end := float(np.minimum(end, footage.end))):
            yield replace(label, start=start, end=end)
